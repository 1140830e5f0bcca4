// Joins the sources under page/ and a report's data into one HTML file.
#ifndef HOST_REPORT_PAGE_H
#define HOST_REPORT_PAGE_H

#include <stddef.h>

#include "host/base/json.h"

// Refuses a path that page_write should not, or could not, write to. `option` gave it.
stampede_status page_check_path(const char *path, const char *option, stampede_error *error);
stampede_status page_write(const char *path, const json_t *data, size_t *bytes,
                           stampede_error *error);

#endif

// Jansson values from numbers and text that JSON cannot hold as they are.
#ifndef HOST_BASE_JSON_H
#define HOST_BASE_JSON_H

#include <jansson.h>

#include "host/base/error.h"

// JSON has no NaN or infinity, so those become null.
json_t *json_number(double value);
// For a path or a name that may not be UTF-8.
json_t *json_text(const char *string);

// These take the value over. A null value or container means that memory has run out.
stampede_status json_put(json_t *object, const char *key, json_t *value, stampede_error *error);
stampede_status json_add(json_t *array, json_t *value, stampede_error *error);

#endif

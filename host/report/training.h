// What a run folder tells of its training: the settings and the learning curves.
#ifndef HOST_REPORT_TRAINING_H
#define HOST_REPORT_TRAINING_H

#include "host/base/json.h"

// Puts "settings" and "curves" in `run`, for whichever of the two files the folder has.
stampede_status training_describe(const char *folder, json_t *run, stampede_error *error);

#endif

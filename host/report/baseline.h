// Chooses the controller that a run is shown beside.
#ifndef HOST_REPORT_BASELINE_H
#define HOST_REPORT_BASELINE_H

#include "host/train/subject.h"

// Starts as {0}, and must not move once it is chosen.
typedef struct {
    const controller *controller;
    const char *name;
    controller own;
    archive file;
    config_file config;
} baseline;

// The controller in the user's file, if it fits the run's task.
stampede_status baseline_open(baseline *self, const char *path, const subject *run,
                              stampede_error *error);
// What the run at `path` started from, or else its first opponent, or else an untrained network.
stampede_status baseline_choose(baseline *self, const char *path, const subject *run,
                                stampede_error *error);
void baseline_destroy(baseline *self);

#endif

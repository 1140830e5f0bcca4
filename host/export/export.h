// Writes a controller as a file of its own.
#ifndef HOST_EXPORT_EXPORT_H
#define HOST_EXPORT_EXPORT_H

#include <stdbool.h>

#include <stampede/train.h>

#include "host/base/error.h"

typedef struct {
    const char *controller;
    const char *output;          // its ending gives the format
    const char *config;          // null, or the world to store in place of the controller's own
    const char *const *settings; // for that world
    const char *from_dialect;    // of the controller, if it is FCL; null detects it
    const char *dialect;         // of the output if that is FCL, and else as `from_dialect`
    stampede_listener listener;
    bool reseal; // the controller is an .h5 file that another program has changed
    bool world;  // write the header with which a game plays the task, and not the controller
} export_options;

stampede_status export_controller(const export_options *options, stampede_error *error);

#endif

// What a replay's seats sensed, did and earned, frame by frame, for page/plots.js.
#ifndef HOST_REPORT_PLOTS_H
#define HOST_REPORT_PLOTS_H

#include "host/base/json.h"
#include "host/engine/replay.h"

// Puts "plots" in `out`, and "states" if the controller names them.
stampede_status plots_describe(const replay *played, const scenario *world,
                               const controller *control, json_t *out, stampede_error *error);

#endif

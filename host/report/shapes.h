// A replay's drawing, for page/tracks.js.
#ifndef HOST_REPORT_SHAPES_H
#define HOST_REPORT_SHAPES_H

#include "host/base/json.h"
#include "host/engine/replay.h"

// Puts "scene", "tracks" and "texts" in `out`. A track follows one drawing call from frame to
// frame, so that the page can move it smoothly, and what stands still costs nothing.
stampede_status shapes_describe(const replay *played, json_t *out, stampede_error *error);

#endif

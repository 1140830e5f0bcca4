// A run's champion on the page: its replays, and what its kind can show of its insides.
#ifndef HOST_REPORT_CHAMPION_H
#define HOST_REPORT_CHAMPION_H

#include "host/base/json.h"
#include "host/engine/engine.h"
#include "host/report/standings.h"
#include "host/report/styles.h"
#include "host/train/subject.h"

typedef struct {
    engine *device;
    const subject *run;
    const controller *baseline;
    uint64_t seed;
    uint32_t episodes;        // that were judged
    uint32_t picked[3];       // the best, a typical and the worst of them
    int sharers;              // runs on the page, among which its size is shared
    const standings *league;  // its pairings are replayed too
    const uint32_t *replayed; // and so are these episodes
    int replayed_count;
    const json_t *failures;  // null, or groups, of which the first get a replay each
    bool shows_all_failures; // as many as eval prints
    style_sheet *styles;     // some of its cells are replayed
} champion_request;

// Puts "replays" and "summary" in `out`, with "variables" and "rules", or "diagram", if it has
// them.
stampede_status champion_describe(const champion_request *request, json_t *out,
                                  stampede_error *error);

#endif

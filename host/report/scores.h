// How a controller does in each of the first evaluation episodes, which are those of `eval`.
#ifndef HOST_REPORT_SCORES_H
#define HOST_REPORT_SCORES_H

#include "host/base/json.h"
#include "host/engine/rollout.h"

typedef struct {
    uint32_t episodes;
    uint32_t *records; // [episode][word]
    size_t words;
} score_sheet;

// The sheet lives in `pool`.
stampede_status scores_play(arena *pool, engine *device, const scenario *world,
                            const controller *control, uint64_t seed, uint32_t episodes,
                            score_sheet *sheet, stampede_error *error);

// Groups the sheet's failures, as failures_describe does. If there are any, it plays the episodes
// again for their places.
stampede_status scores_failures(engine *device, const scenario *world, const controller *control,
                                uint64_t seed, const score_sheet *sheet, json_t **failures,
                                stampede_error *error);

// With the keys of `eval --json`, and the return's 95% margin.
json_t *scores_json(const score_sheet *sheet, const scenario *world);
// Episode by episode against a baseline: the mean gain in return, and the shares won and lost.
json_t *scores_compare(const score_sheet *sheet, const score_sheet *baseline);

// The episodes with the highest, the median and the lowest return. One that is not finite is
// lowest.
stampede_status scores_pick(arena *pool, const score_sheet *sheet, uint32_t picked[3],
                            stampede_error *error);

#endif

// Trains an actor on briefly, so that it learns to live with its limits.
#ifndef HOST_CAST_COACH_H
#define HOST_CAST_COACH_H

#include "host/cast/stage.h"

// Whether its kind can be trained on. What people wrote or tuned by hand is left as it is.
bool coach_can_train(const controller *original);

// Gives the actor the genes, in `pool`, that had the highest validation return under its limits.
// `round` sets its training episodes apart from those of other calls.
stampede_status coach_train(stage *boards, actor *pupil, int iterations, uint32_t round,
                            arena *pool, stampede_error *error);

#endif

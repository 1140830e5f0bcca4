// 150,000 runners in races of three, with the runner's source compiled in as a game would have it.
#ifndef BENCH_CASES_RUNTIME_RACE_H
#define BENCH_CASES_RUNTIME_RACE_H

#include <stampede/runtime.h>

#include "host/task/task.h"

typedef struct runtime_races runtime_races;

// The order of a runner's row; null-ended.
extern const char *const runtime_race_senses[];

// With the parameters of `runner`, which is that task. Gives null without memory; free it with
// free.
runtime_races *runtime_races_create(const task_spec *runner);
// Plays one tick of every race, starts again those that are over, and gives how many runners moved.
double runtime_races_step(runtime_races *self, const stampede_controller *control, bool in_batches);
uint64_t runtime_races_digest(const runtime_races *self);

// Acts for so many characters, in one batch or one by one.
void act_for_all(const stampede_controller *control, bool in_batches, size_t count,
                 const float *senses, float *actions);

#endif

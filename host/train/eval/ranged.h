// The parameters that differ between episodes, and the values that an episode gives them.
#ifndef HOST_TRAIN_EVAL_RANGED_H
#define HOST_TRAIN_EVAL_RANGED_H

#include "host/task/task.h"

typedef struct {
    const task_spec *task;
    uint64_t seed;
    int count;
    int places[MAX_PARAMETERS]; // among the task's parameters
    int level;                  // of these, the first grid; or -1
} ranged_set;

void ranged_find(ranged_set *self, const task_spec *task, uint64_t seed);

static inline const task_parameter *ranged_at(const ranged_set *self, int number) {
    return &self->task->parameters[self->places[number]];
}

// Whether its values are an option's words, a switch's, or grids.
bool ranged_is_listed(const task_parameter *parameter);
// Gives each one's value in an episode of `eval`. A word is given by its number among all that the
// task declares, and a grid by its place in the config's list.
void ranged_draw(const ranged_set *self, uint32_t episode, double *values);
// Of a value that is listed: its word, or its file's name. A grid that is stored with a controller
// has no name, and gets its number in `room`.
const char *ranged_name(const task_parameter *parameter, int value, number_text *room);

#endif

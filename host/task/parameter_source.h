// A task's parameters in a kernel: constants for those that never vary, rows of the team for the
// others, and the grids' cells in a buffer.
#ifndef HOST_TASK_PARAMETER_SOURCE_H
#define HOST_TASK_PARAMETER_SOURCE_H

#include "host/task/task.h"

// The grids lie in their order, and with `fans` a level's fans follow it (kernels/base/level.h).
size_t grids_word_count(const task_spec *task, bool fans);
void grids_write_words(const task_spec *task, bool fans, float *words);

// How many rows hold an episode's own values.
int parameters_row_count(const task_spec *task);
// Which of an episode's draws a parameter takes. All grids take one, so lists of files that are
// equally long go together.
static inline int parameter_draw(const task_spec *task, int place) {
    return task->parameters[place].key.type == KEY_PATH ? MAX_PARAMETERS : place;
}

// Writes parameters_get and, if any parameter varies, ranged_choose and ranged_get, for
// kernels/engine/team.cl. They need kernels/engine/curriculum.h.
void parameters_emit(const task_spec *task, bool fans, text *out);

#endif

// Where a task says that its characters are: in its drawing, or in its state.
#ifndef HOST_TASK_PLACE_H
#define HOST_TASK_PLACE_H

#include "host/task/task.h"

typedef enum {
    PLACE_FROM_NOWHERE,
    PLACE_FROM_DRAWING,
    PLACE_FROM_STATE, // an x and a y, or x_m and y_m, and so on, chosen by their names
} place_origin;

place_origin task_place_origin(const task_spec *task);
// Writes state_place, for kernels/engine/place.cl. It gives NaN if the state holds no position.
void task_emit_state_place(const task_spec *task, text *out);

#endif

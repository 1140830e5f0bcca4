// Writes a controller into a kernel's source.
#ifndef HOST_ENGINE_PLAYER_SOURCE_H
#define HOST_ENGINE_PLAYER_SOURCE_H

#include "host/controllers/controller.h"
#include "host/task/source.h"

typedef struct {
    int number;
    const controller *brain;
    const float *known; // its values, if they never change
    bool per_lane;      // see lane_value in kernels/base/lanes.h
} kernel_player;

// Defines player_NUMBER(values, senses, memory, actions), whose senses and actions are in the
// task's order. The controller must fit the task.
stampede_status player_source(source_text *source, const kernel_player *player,
                              const task_ports *task, stampede_error *error);

// Writes statements that fill `lane_float in[]`, in the controller's order, from `senses[]`.
void player_emit_senses(const controller *brain, const task_ports *task, text *out);

#endif

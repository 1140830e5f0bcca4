// Writes a controller into a kernel's source.
#ifndef HOST_ENGINE_PLAYER_SOURCE_H
#define HOST_ENGINE_PLAYER_SOURCE_H

#include "host/controllers/controller.h"
#include "host/task/source.h"

typedef struct {
    int number;
    const controller *controller;
    const float *known; // its values, if they never change
    bool per_lane;      // see lane_value in kernels/base/lanes.h
    bool tiled;         // it then takes a tile_room after its values (kernels/engine/tiles.cl)
    int shown;          // above 0, it takes `outputs` last, and leaves so many of its outputs there
} kernel_player;

// Defines player_NUMBER(values, senses, memory, actions), whose senses and actions are in the
// task's order. The controller must fit the task.
stampede_status player_source(source_text *source, const kernel_player *player,
                              const task_ports *task, stampede_error *error);

// For a learner that takes the decisions itself. Defines trainee_perceive(senses, memory) and
// trainee_move(senses, memory, actions), which apply any human limits before and after each.
void player_emit_limits(const controller *control, const task_ports *task, text *out);

// The constant memory that each table of these controllers may take on a GPU, as TABLE_ROOM.
int player_table_room(const controller *const *players, int count);

// Writes statements that fill `lane_float in[]`, in the controller's order, from `senses[]`.
void player_emit_senses(const controller *control, const task_ports *task, text *out);
// Writes statements that set `actions[]` + `suffix` for the task's actions that it does not set.
void player_emit_resting(const controller *control, const task_ports *task, const char *suffix,
                         text *out);

#endif

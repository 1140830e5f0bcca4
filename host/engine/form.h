// The ways in which a rollout can divide its work. All give the same bits, and tuner.h chooses.
#ifndef HOST_ENGINE_FORM_H
#define HOST_ENGINE_FORM_H

#include "host/controllers/controller.h"
#include "host/engine/scenario.h"
#include "host/engine/tuner.h"
#include "kernels/engine/launch.h"

typedef enum {
    FORM_EPISODE, // a work-item plays whole episodes alone: one on a GPU, many in a CPU's lanes
    FORM_SEAT,    // a work-item for each seat
    FORM_TILE,    // a work-item for each episode, and the work-group shares the trainee's network
} form_family;

typedef struct {
    form_family family;
    int group_items;
    int group_episodes;  // unless FORM_EPISODE
    bool team_is_global; // with FORM_SEAT, where local memory is too small
} rollout_form;

// What the choice rests on.
typedef struct {
    const engine *device;
    const scenario *world;
    const controller *trainee;
    task_sizes sizes;
    size_t individuals, episodes; // of a batch
} form_needs;

// Lists the forms that fit the device and could win, and names them in `named`.
void forms_list(const form_needs *needs, rollout_form forms[MAX_FORMS], tuning *named);
void form_name(const rollout_form *form, char name[FORM_NAME_SIZE]);
// Whether two forms run the same program.
bool forms_share_program(const rollout_form *a, const rollout_form *b);

// How many individuals' values a work-group of FORM_EPISODE keeps in local memory; 0 if they are
// too many, and are read from global memory.
int form_group_individuals(const scenario *world, const controller *trainee);
// The bytes of one episode of FORM_SEAT.
size_t form_crew_bytes(const task_sizes *sizes);

// ---- The host's side of kernels/engine/tiles.cl: how a network is packed, and each layer's tile.

// The most units that a sample has in local memory.
int tiles_width(const network_layers *layers);
// The work-items that so many samples need, if no tile has more than `tile` sums.
int tiles_items(const network_layers *layers, int samples, int tile);

// For the kernel `pack`.
pack_arguments tiles_packing(const network_layers *layers, int layer);

// Defines network_tiled(room, inputs, outputs), for a work-group of so many samples and items.
void tiles_emit(const network_layers *layers, int samples, int items, text *out);

#endif

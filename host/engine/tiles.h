// The host's side of kernels/engine/tiles.cl: how a network is packed, and each layer's tile.
#ifndef HOST_ENGINE_TILES_H
#define HOST_ENGINE_TILES_H

#include "host/controllers/controller.h"
#include "kernels/engine/launch.h"

// The most units that a sample has in local memory.
int tiles_width(const network_layers *layers);
// The work-items that so many samples need, if no tile has more than `tile` sums.
int tiles_items(const network_layers *layers, int samples, int tile);

// For the kernel `pack`.
pack_arguments tiles_packing(const network_layers *layers, int layer);

// Defines network_tiled(room, inputs, outputs), for a work-group of so many samples and items.
void tiles_emit(const network_layers *layers, int samples, int items, text *out);

#endif

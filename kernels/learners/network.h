// What the host and the kernels that train networks agree on. The networks of a population share
// one shape, but each may use only the first so many units of its hidden layers; the weights of the
// others stay 0.
#ifndef STAMPEDE_NETWORK_H
#define STAMPEDE_NETWORK_H

#include "../base/dialect.h"

enum {
    OPTIMISER_ADAM,
    OPTIMISER_SGD,
    OPTIMISER_RPROP,
};

// A network's numbers lie as [NETWORK_PARTS][PART_FLOATS], each part in the order of an mlp's
// genes.
enum {
    PART_WEIGHTS,
    PART_TARGET,   // the weights of the target network
    PART_MOMENTUM, // the mean gradient; under RPROP, the last one
    PART_SCALE,    // Adam's mean squared gradient; RPROP's step, or 0 at first
    NETWORK_PARTS,
};

enum {
    // Rows that are multiplied together: enough to hide an fma's latency, few enough for registers.
    TILE_ROWS = 8,
    // Rows are padded to a multiple of this, so that no vector of any width reads out of bounds.
    ROW_ALIGNMENT = 16,
};

// Where a layer lies. The rest of its places are in the network's own workspace.
typedef struct {
    int inputs, outputs;
    int weights;      // in a part
    int in, in_row;   // [sample][in_row]: its inputs, and then their errors
    int out, out_row; // likewise
    int gradient;     // [input, padded][out_row], after a row for the bias
    int transposed;   // its weights as [output][in_row]
} network_layer;

typedef struct {
    float learning_rate;
    int32_t hidden;  // the most units that it uses of a hidden layer
    uint32_t age;    // updates before this iteration's first; it stops growing at 2^24
    uint32_t phase;  // of that update, since the target network was last set
    uint32_t filled; // rows of its replay that hold experience
    uint32_t head;   // the one to write next
    uint32_t added;  // by this iteration's episodes: the device sets it
} network_status;

typedef struct {
    uint32_t seed_low, seed_high, iteration;
    uint32_t first_network, networks;
    uint32_t first_update, updates; // in this launch, counted from the iteration's first
} update_arguments;

#endif

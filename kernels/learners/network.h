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

// A network's numbers lie as [NETWORK_PARTS][PART_FLOATS], and then its transposed weights.
enum {
    PART_WEIGHTS,
    PART_TARGET,   // the weights of the target network
    PART_MOMENTUM, // the mean gradient; under RPROP, the last one
    PART_SCALE,    // Adam's mean squared gradient; RPROP's step, or 0 at first
    NETWORK_PARTS,
};

enum {
    // Every matrix's rows and columns are padded with zeros to a multiple of this, so that vectors
    // of any width are aligned, and a sum may run on to such a multiple.
    PADDING = 16,
};

// Where a layer lies. A workspace starts with the gradients, as [chunk][PART_FLOATS].
typedef struct {
    int inputs, outputs;
    int in_row, out_row; // floats from one row of a matrix of so many columns to the next
    int weights;         // in a part: a row of biases, then [input][out_row]
    int transposed;      // after the parts: [output][in_row]; the first layer has none
    int in, in_errors;   // in a workspace: [sample][in_row]; the first layer has no errors
    int out, out_errors; // likewise [sample][out_row]
    int staged;          // whether its products go through local memory
    // Its gradient is cut into blocks, which are numbered through all layers.
    int block_rows, block_columns, first_block, blocks;
} network_layer;

typedef struct {
    float learning_rate;
    int32_t hidden;  // the most units that it uses of a hidden layer
    uint32_t age;    // updates before this iteration's first; it stops growing at 2^24
    uint32_t phase;  // of that update, since the target network was last set
    uint32_t filled; // rows of its transition buffer that are in use
    uint32_t head;   // the one to write next
    uint32_t added;  // by this iteration's episodes: the device sets it
} network_status;

// The arguments of the kernels in descent.cl.
typedef struct {
    uint32_t first_task; // of this launch, counted through all networks
    uint32_t update;     // counted from the iteration's first
    uint32_t updates;    // in this launch, where a crew has a whole network
    // For the learner's random numbers.
    uint32_t seed_low, seed_high, iteration, first_network;
} descent_arguments;

#endif

// What the host and es.cl agree on.
#ifndef STAMPEDE_ES_H
#define STAMPEDE_ES_H

#include "gene_range.h"

typedef struct {
    uint32_t key[2]; // the iteration's
    float step_size;
    uint32_t first, count; // of the individuals to make, or of the pairs to weigh
} es_arguments;

#endif

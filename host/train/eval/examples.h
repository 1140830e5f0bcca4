// The few episodes that stand for a group of failures.
#ifndef HOST_TRAIN_EVAL_EXAMPLES_H
#define HOST_TRAIN_EVAL_EXAMPLES_H

#include <stdbool.h>
#include <stdint.h>

#include "host/base/json.h"

enum {
    MOST_EXAMPLES = 3
};

// Starts as {0}.
typedef struct {
    uint32_t episodes[MOST_EXAMPLES];
    int count;
} example_list;

// Keeps the first that are offered.
static inline void examples_offer(example_list *self, uint32_t episode) {
    if (self->count < MOST_EXAMPLES)
        self->episodes[self->count++] = episode;
}

static inline json_t *examples_json(const example_list *self) {
    json_t *episodes = json_array();
    for (int i = 0; i < self->count; i++)
        json_array_append_new(episodes, json_integer(self->episodes[i]));
    return episodes;
}

#endif

// The remedy for a name that is not known: the nearest known one, or else all of them.
#ifndef HOST_BASE_SUGGEST_H
#define HOST_BASE_SUGGEST_H

#include <stddef.h>

// Starts as {.wanted = name}.
typedef struct {
    const char *wanted;
    const char *nearest;
    size_t distance;
    char known[900];
    char remedy[1024];
} suggestion;

// `known` must outlive the suggestion.
void suggestion_offer(suggestion *hint, const char *known);
// "Did you mean 'x'?" or "Choose from: a, b."
const char *suggestion_remedy(suggestion *hint);

#endif

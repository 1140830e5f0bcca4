// What a learner's kernel file includes. It then defines the two functions below, and descent.cl
// makes updates of them.
#include "../engine/kernel.h"
#include "optimiser.cl"

typedef struct {
    descent_arguments arguments;
    uint32_t update;             // counted from the iteration's first
    const_floats examples;       // the learner's own two buffers
    STAMPEDE_GLOBAL void *notes; // which it may change
} lesson;

// Fills the slice's sample_inputs, calls network_forward, and fills its sample_errors.
STAMPEDE_FUNCTION void lesson_errors(const network *net, slice own, const lesson *now);
// Whether the update first copies the weights into PART_TARGET. The copy is made late, so
// lesson_errors must then read PART_WEIGHTS in its place.
STAMPEDE_FUNCTION bool lesson_sets_target(const network *net, const lesson *now);

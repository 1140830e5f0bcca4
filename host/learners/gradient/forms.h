// The ways to divide an update among a device's work-items.
#ifndef HOST_LEARNERS_GRADIENT_FORMS_H
#define HOST_LEARNERS_GRADIENT_FORMS_H

#include "host/engine/tuner.h"
#include "host/learners/gradient/layout.h"

// Lists those that are worth timing, the best guess first, and gives their number.
int descent_forms(const engine *device, const network_layout *layout, size_t networks,
                  const descent_form *forms[MAX_FORMS]);

// About the multiply-adds of one network's update, with an allowance for the optimiser.
double descent_cost(const network_layout *layout);

#endif

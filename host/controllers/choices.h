// Actions that are all choices, as Q-learning needs. One number stands for a choice of each: it has
// a digit for each action, and the first is the most significant.
#ifndef HOST_CONTROLLERS_CHOICES_H
#define HOST_CONTROLLERS_CHOICES_H

#include "host/controllers/ports.h"

// Refuses a continuous action, or more than `most` combinations. `user` is the kind that needs the
// choices. Messages do not say where.
stampede_status choices_check(const port_list *actions, const char *user, int most,
                              stampede_error *error);
int choices_count(const port_list *actions);
// The place of the action's choice that is nearest to `wanted`; the lower on a tie.
int nearest_choice(const port *action, float wanted);

// Writes statements that set `TARGET[action]` + `suffix` to each action's value, from the int
// `choice`. They use it up.
void choices_emit_values(const port_list *actions, const char *target, const char *suffix,
                         text *out);

#endif

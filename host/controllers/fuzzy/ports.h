// How a rule base's variables meet senses and actions.
#ifndef HOST_CONTROLLERS_FUZZY_PORTS_H
#define HOST_CONTROLLERS_FUZZY_PORTS_H

#include "host/controllers/controller.h"
#include "host/controllers/fuzzy/program.h"

// One for each of the controller's actions.
typedef struct {
    fuzzy_action *items;
    int count;
} action_list;

// The ports are the task's, if there is a task; else they are the variables' own ranges.
stampede_status fuzzy_make_ports(controller *self, const rule_base *base, const task_ports *task,
                                 action_list *actions, stampede_error *error);
// Adds the commitments that are not actions yet: those that `offered` names or, if null, all.
stampede_status fuzzy_make_commitments(controller *self, const rule_base *base,
                                       const port_list *offered, action_list *actions,
                                       stampede_error *error);

#endif

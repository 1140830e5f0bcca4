// What commands can ask of a `fuzzy` controller beyond what every kind offers.
#ifndef HOST_CONTROLLERS_FUZZY_FUZZY_H
#define HOST_CONTROLLERS_FUZZY_FUZZY_H

#include "host/controllers/controller.h"
#include "host/rules/rule_base.h"

// From the text of an FLL or FCL file. With a task, its actions are that task's.
stampede_status controller_from_rules(controller *self, const char *name, const char *content,
                                      fuzzy_dialect dialect, const task_ports *task,
                                      stampede_error *error);

// A controller from a file has its genes compiled in. This makes it read them, as one in training
// does.
stampede_status fuzzy_make_trainable(controller *self, stampede_error *error);

// The dialect of a controller that came from FCL; else null.
const char *fuzzy_dialect_name(const controller *self);

// Whether it came from a file whose program is not what its rules compile to today.
bool fuzzy_runs_stored_program(const controller *self);

// The rule base before any tuning, which has the same names.
const rule_base *fuzzy_start(const controller *self);
// Makes a copy of the rule base, as the controller's genes have it.
stampede_status fuzzy_rule_base(const controller *self, arena *pool, rule_base *base,
                                stampede_error *error);

// Adds an action OUTPUT_TERM for each term of each output: how committed the rules are to it.
stampede_status fuzzy_add_commitments(controller *self, stampede_error *error);

#endif

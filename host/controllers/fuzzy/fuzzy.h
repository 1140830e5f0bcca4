// What commands can ask of a `fuzzy` controller beyond what every kind offers.
#ifndef HOST_CONTROLLERS_FUZZY_FUZZY_H
#define HOST_CONTROLLERS_FUZZY_FUZZY_H

#include "host/controllers/controller.h"
#include "host/rules/rule_base.h"

extern const controller_kind fuzzy_kind;

// A controller from a file has its genes compiled in. This makes it read them, as one in training
// does.
stampede_status fuzzy_make_trainable(controller *self, stampede_error *error);

// Whether it came from a file whose program is not what its rules compile to today.
bool fuzzy_runs_stored_program(const controller *self);

// The rule base before any tuning, which has the same names.
const rule_base *fuzzy_start(const controller *self);
// Makes a copy of the rule base, as the controller's genes have it.
stampede_status fuzzy_rule_base(const controller *self, arena *pool, rule_base *base,
                                stampede_error *error);

// The file that a tuned rule base started from.
typedef struct {
    char *content;  // null if there is none
    bool has_rules; // else training made its own, and kept only the sets
} starting_rules;

stampede_status fuzzy_stored_start(arena *pool, const archive *store, starting_rules *start,
                                   stampede_error *error);

// Adds an action OUTPUT_TERM for each term of each output: how committed the rules are to it.
stampede_status fuzzy_add_commitments(controller *self, stampede_error *error);

#endif

// The table of learners, and choosing one from it. No learner includes this.
#ifndef HOST_LEARNERS_KINDS_H
#define HOST_LEARNERS_KINDS_H

#include "host/learners/learner.h"

// Null-ended.
extern const learner_kind *const learner_kinds[];

// Those of the learner that the config names, or null.
const config_default *learner_defaults(const config_file *config, bool in_league);

// From the config's `learner` section. `trainee` must outlive the learner.
stampede_status learner_create(learner *self, config_file *config, controller *trainee,
                               stampede_error *error);

#endif

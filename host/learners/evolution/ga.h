// What the benchmark needs of the `ga` learner, beyond learner.h.
#ifndef HOST_LEARNERS_EVOLUTION_GA_H
#define HOST_LEARNERS_EVOLUTION_GA_H

#include "host/learners/evolution/breed.h"
#include "host/learners/learner.h"

const breeding_rules *ga_rules(const learner *self);

#endif

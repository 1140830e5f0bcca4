// All that a config describes: a scenario, a controller, a learner, and how long to train.
#ifndef HOST_TRAIN_EXPERIMENT_H
#define HOST_TRAIN_EXPERIMENT_H

#include "host/learners/learner.h"
#include "host/train/critic.h"
#include "host/train/curriculum.h"
#include "host/train/league/roles.h"

enum {
    MAX_ITERATIONS = 100000000
};

// Starts as {0}, and must not move once it is read.
typedef struct {
    config_file config;
    int64_t seed, iterations, checkpoint_every;
    int64_t validation_episodes, validation_candidates;
    float validation_share;
    bool checks;
    float target_return; // NaN for none
    critic_rules critic;
    curriculum_rules curriculum;
    scenario world;
    controller trainee; // these two are a league's first role's
    learner method;
    league_rules league;
} experiment;

// `settings` is a null-ended list of "key.path=value", or null.
stampede_status experiment_read(experiment *self, const char *path, const char *const *settings,
                                stampede_error *error);
// The same, once self->config is filled. `stored` is as for scenario_read.
stampede_status experiment_take(experiment *self, const archive *stored, stampede_error *error);
void experiment_destroy(experiment *self);

// Writes the reference page for every key, as Markdown.
void experiment_describe_keys(text *out);

#endif

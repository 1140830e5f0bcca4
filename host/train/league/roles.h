// What a config says of a league: its keys, and the roles that learn in it. A league without
// `roles` has one role, which has no name and meets its own past selves.
#ifndef HOST_TRAIN_LEAGUE_ROLES_H
#define HOST_TRAIN_LEAGUE_ROLES_H

#include "host/learners/learner.h"

enum {
    MAX_ROLES = 8,
    MAX_POOL_SIZE = 256,
};

// Bit N stands for seat N.
typedef uint64_t seat_set;

static inline bool seat_is_in(seat_set seats, int seat) {
    return (seats >> seat & 1U) != 0;
}

typedef struct {
    const char *name;
    seat_set seats;
    config_file view; // the config, with this role's keys in the place of the top level's
    controller *trainee;
    learner *method;
    // Those two are the experiment's for the first role, and these for the others.
    controller own_trainee;
    learner own_method;
} league_role;

// Starts as {0}, which is no league. It must not move once it is read.
typedef struct {
    int64_t size, every, episodes, exploiter_iterations;
    float latest_share, variant_share, variant_size, draw_cost;
    bool change_sides;
    int role_count;
    league_role roles[MAX_ROLES];
    uint32_t
        guest_roles[MAX_SEATS]; // for each of the world's opponents, a bit for each it can play
} league_rules;

extern const config_key league_keys[], role_keys[];

stampede_status league_is_wanted(const config_file *config, bool *wanted, stampede_error *error);

// Reads the keys, and creates each role's controller and learner. The first role's go into
// `trainee` and `method`.
stampede_status league_rules_take(league_rules *self, config_file *config, const scenario *world,
                                  controller *trainee, learner *method, stampede_error *error);
void league_rules_destroy(league_rules *self);

#endif

// The runs of a sweep: one for each combination of the varied values, and each seed. The sweep's
// folder holds their run folders, and sweep.json, which lists them.
#ifndef HOST_TRAIN_SWEEP_PLAN_H
#define HOST_TRAIN_SWEEP_PLAN_H

#include "host/base/arena.h"
#include "host/base/json.h"

#define SWEEP_LIST "sweep.json"

enum {
    MAX_SWEEP_RUNS = 4096,
    MAX_VARIED_KEYS = 16,
};

typedef struct {
    const char *key;
    const char **values;
    int count;
} varied_key;

// Starts as {0}.
typedef struct {
    arena pool;
    const char *const *fixed; // "key=value" for all the runs; null-ended, or null
    varied_key keys[MAX_VARIED_KEYS];
    int key_count;
    int setting_count; // combinations of their values
    int64_t *seeds;    // null if the config gives the first of them
    int seed_count;
} sweep_plan;

// `varied` is a null-ended list of "key=a,b,...", or null. `seeds` is 0 if it is not given.
stampede_status sweep_plan_read(sweep_plan *self, const char *const *fixed,
                                const char *const *varied, int seeds, stampede_error *error);
// Gives the null-ended "key=value" list of one run. A negative `seed` leaves the config's.
const char **sweep_plan_settings(sweep_plan *self, int setting, int64_t seed);
// Gives that run's entry in sweep.json: {name, settings, seed}. The name is its folder's.
json_t *sweep_plan_entry(sweep_plan *self, int setting, int64_t seed);

// Gives the entries of the file at `path`, for the caller to free.
stampede_status sweep_list_read(const char *path, json_t **entries, stampede_error *error);
stampede_status sweep_list_write(const char *path, json_t *entries, stampede_error *error);

#endif

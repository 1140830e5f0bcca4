// The benchmark's cases. Each times the device and its baseline in turns, on the same work, and
// fails unless both give the same result. docs/project/performance.md has the figures.
#ifndef BENCH_CASES_CASES_H
#define BENCH_CASES_CASES_H

#include "host/engine/tuner.h"

enum {
    DEVICE,
    BASELINE,
    SIDES,
};

// What one unit of work asks of the device, at the least; 0 where it is not counted. A case that
// uses one of a CPU's cores multiplies these by their number.
typedef struct {
    double multiply_adds; // by a network's weights
    double bytes;         // to and from the device's memory
} unit_cost;

// One case's work, on both sides. Its `prepare` fills all but the first field.
typedef struct workload {
    engine *engines; // [SIDES]: the device, and the plain-C twin
    void *detail;    // the case's own
    // Does the work once, and gives how much that was. With `digest`, it also hashes the result.
    stampede_status (*run)(struct workload *self, int side, double *units, uint64_t *digest,
                           stampede_error *error);
    // Called before `detail` is freed, even if `prepare` fails.
    void (*release)(void *detail);
    const char *baseline; // what that side is
    unit_cost cost;
} workload;

typedef stampede_status bench_prepare(workload *work, stampede_error *error);

typedef struct {
    const char *name; // null ends the table
    const char *unit;
    bench_prepare *prepare;
} bench_case;

extern const bench_case bench_cases[];

typedef struct {
    double rate, baseline_rate;
    const char *baseline;
    unit_cost cost;
    // On a GPU: what each form of the case's kernel took for the same sample of its work.
    struct {
        char name[FORM_NAME_SIZE];
        double seconds;
    } forms[MAX_FORMS];
    int form_count;
    char subject[64]; // as the tuner names it
} bench_result;

stampede_status bench_run(const bench_case *chosen, engine engines[SIDES], bench_result *result,
                          stampede_error *error);

// For cases: makes a zeroed work->detail, and gives it, or null.
void *workload_start(workload *work, size_t detail_size, void (*release)(void *detail));

// races.c
bench_prepare prepare_runner_mlp, prepare_runner_mlp_wide, prepare_physiology_step,
    prepare_steering_fuzzy, prepare_flock_vector, prepare_runner_behaviour, prepare_door_tree,
    prepare_jump_vector;
bench_prepare prepare_fuzzy_inference, prepare_mlp_forward; // inference.c
bench_prepare prepare_mlp_backprop, prepare_mlp_backprop_wide,
    prepare_mlp_backprop_large;                                             // backprop.c
bench_prepare prepare_ppo;                                                  // ppo.c
bench_prepare prepare_qtable_update;                                        // table.c
bench_prepare prepare_ga_breeding;                                          // breeding.c
bench_prepare prepare_runtime, prepare_runtime_fuzzy, prepare_runtime_race; // runtime.c

#endif

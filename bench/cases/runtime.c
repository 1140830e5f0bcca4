// The cases that time the game runtime, on one core. Their baseline is the same controller asked
// about one character at a time.
#include <stampede/runtime.h>
#include <stdlib.h>

#include "bench/cases/cases.h"
#include "bench/cases/reference.h"
#include "bench/cases/runtime_race.h"
#include "host/base/digest.h"
#include "host/base/embedded.h"
#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/kinds.h"
#include "host/controllers/ship.h"

enum {
    CHARACTERS = 500,
    MOST_COLUMNS = 9,
};

typedef struct {
    reference_race race;
    controller rules;
    stampede_controller *loaded;
    float senses[CHARACTERS * MOST_COLUMNS], actions[CHARACTERS * MOST_COLUMNS];
    runtime_races *races[SIDES];
} crowd;

static void release(void *detail) {
    crowd *self = detail;
    for (int side = 0; side < SIDES; side++)
        free(self->races[side]);
    stampede_unload(self->loaded);
    controller_destroy(&self->rules);
    reference_destroy(&self->race);
}

static stampede_status run_crowd(workload *work, int side, double *units, uint64_t *digest,
                                 stampede_error *error) {
    (void)error;
    crowd *self = work->detail;
    memset(self->actions, 0, digest ? sizeof self->actions : 0);
    act_for_all(self->loaded, side == DEVICE, CHARACTERS, self->senses, self->actions);
    *units = CHARACTERS;
    if (digest)
        *digest = digest_add(0, self->actions, sizeof self->actions);
    return STAMPEDE_OK;
}

static stampede_status start(workload *work, stampede_error *error) {
    crowd *self = workload_start(work, sizeof *self, release);
    work->baseline = "one character at a time";
    return self ? reference_read(&self->race, NULL, error) : NO_MEMORY(error);
}

static stampede_status fill_crowd(workload *work, const controller *control,
                                  stampede_error *error) {
    crowd *self = work->detail;
    TRY(ship_to_runtime(control, NULL, &self->loaded, error));
    draw_senses(control, CHARACTERS, self->senses);
    work->run = run_crowd;
    return STAMPEDE_OK;
}

stampede_status prepare_runtime(workload *work, stampede_error *error) {
    TRY(start(work, error));
    controller *control = &((crowd *)work->detail)->race.plan.trainee;
    draw_weights(control);
    return fill_crowd(work, control, error);
}

stampede_status prepare_runtime_fuzzy(workload *work, stampede_error *error) {
    TRY(start(work, error));
    controller *rules = &((crowd *)work->detail)->rules;
    const char *path = "configs/steering-start.fll";
    TRY(controller_from_text(rules, &fuzzy_kind, path, embedded_find(path), NULL, error));
    return fill_crowd(work, rules, error);
}

static stampede_status run_races(workload *work, int side, double *units, uint64_t *digest,
                                 stampede_error *error) {
    (void)error;
    crowd *self = work->detail;
    *units = runtime_races_step(self->races[side], self->loaded, side == DEVICE);
    if (digest)
        *digest = runtime_races_digest(self->races[side]);
    return STAMPEDE_OK;
}

stampede_status prepare_runtime_race(workload *work, stampede_error *error) {
    TRY(start(work, error));
    crowd *self = work->detail;
    const scenario *world = &self->race.plan.world;
    const char *path = "configs/pacesetter.fll";
    TRY(controller_from_text(&self->rules, &fuzzy_kind, path, embedded_find(path),
                             &world->task.ports, error));
    TRY(ship_to_runtime(&self->rules, runtime_race_senses, &self->loaded, error));
    for (int side = 0; side < SIDES; side++) {
        self->races[side] = runtime_races_create(&world->task);
        if (!self->races[side])
            return NO_MEMORY(error);
    }
    work->run = run_races;
    return STAMPEDE_OK;
}

#include "host/report/baseline.h"

#include "host/base/file.h"
#include "host/controllers/human.h"
#include "host/controllers/kinds.h"
#include "host/learners/evolution/breed.h"

stampede_status baseline_open(baseline *self, const char *path, const subject *run,
                              stampede_error *error) {
    const task_ports *ports = &run->plan.world.task.ports;
    self->controller = &self->own;
    self->name = path;
    TRY(controller_open(&self->own, path, ports, &self->file, error));
    return controller_check_fit(&self->own, ports, error);
}

static stampede_status make_untrained(baseline *self, const task_ports *ports,
                                      stampede_error *error) {
    TRY(config_parse(&self->config, "the baseline", "controller: mlp", error));
    TRY(controller_create(&self->own, &self->config, ports, error));
    const breeding_rules one = {.population = 1};
    breed_first(&(breeding){&one, &self->own, .seed = 1, .threads = 1}, self->own.genes);
    return STAMPEDE_OK;
}

// A start that best.h5 does not keep is in the run's config, or in a file that it
// names; if that has gone, another baseline serves.
static bool find_start(baseline *self, const char *folder, const task_ports *ports) {
    stampede_error ignored;
    const char *path = path_join(&self->config.pool, folder, "config.yaml");
    if (path && path_is_folder(folder) &&
        config_read(&self->config, path, &ignored) == STAMPEDE_OK &&
        controller_create(&self->own, &self->config, ports, &ignored) == STAMPEDE_OK &&
        self->own.genes_are_set)
        return true;
    baseline_destroy(self);
    return false;
}

stampede_status baseline_choose(baseline *self, const char *path, const subject *run,
                                stampede_error *error) {
    const scenario *world = &run->plan.world;
    const controller_kind *kind = run->controller.kind;
    if (kind->load_start)
        TRY(kind->load_start(&run->controller, &run->file, &world->task.ports, &self->own, error));
    const bool is_stored = self->own.kind != NULL;
    const bool started = is_stored || find_start(self, path, &world->task.ports);
    self->controller = &self->own;
    if (is_stored) {
        self->own.decision_ticks = run->controller.decision_ticks;
        if (run->controller.limits && self->own.actions.count == run->controller.actions.count)
            TRY(human_give(&self->own, run->controller.limits, error));
    }
    if (started) {
        self->name = is_stored ? "the rules before tuning" : "the starting values";
        return STAMPEDE_OK;
    }
    // In a league's world the opponent is the champion itself, or has another role.
    if (world->opponent_count > 0 && !archive_find(&run->file, "champion", "role")) {
        self->name = world->opponent_count > 1 ? "the first opponent" : "the opponent";
        self->controller = &world->opponents[0];
        return STAMPEDE_OK;
    }
    self->name = "an untrained network";
    return make_untrained(self, &world->task.ports, error);
}

void baseline_destroy(baseline *self) {
    controller_destroy(&self->own);
    archive_destroy(&self->file);
    config_destroy(&self->config);
    *self = (baseline){0};
}

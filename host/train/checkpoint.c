#include "host/train/checkpoint.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/controllers/ship.h"
#include "host/store/store.h"

stampede_status run_state_crown(run_state *state, const controller *brain, const float *genes,
                                stampede_error *error) {
    const size_t length = controller_length(brain, genes);
    float *room = realloc(state->champion, (length + 1) * sizeof *room);
    if (!room)
        return NO_MEMORY(error);
    state->champion = memcpy(room, genes, length * sizeof *room);
    return STAMPEDE_OK;
}

void run_state_destroy(run_state *state) {
    history_destroy(&state->past);
    free(state->champion);
    *state = (run_state){0};
}

static void save_champion(const experiment *plan, const run_state *state, archive *store) {
    controller_save(&plan->brain, state->champion, store, "controller");
    scenario_save(&plan->world, store);
    archive_add_text(store, "champion", "learner", plan->method.kind->name);
    if (state->champion_origin[0])
        archive_add_text(store, "champion", "origin", state->champion_origin);
    archive_add_integer(store, "champion", "seed", plan->seed);
    archive_add_integer(store, "champion", "iteration", state->champion_iteration);
    archive_add_real(store, "champion", "validation_return", state->champion_return);
    archive_add_real(store, "champion", "validation_success_rate", state->champion_success_rate);
}

static void save_genes(const experiment *plan, const run_state *state, archive *store) {
    archive_add_vector(store, "run", "champion_genes", ARRAY_FLOAT32, state->champion,
                       controller_length(&plan->brain, state->champion));
}

static void save_progress(const experiment *plan, const run_state *state, archive *store) {
    archive_add_integer(store, "run", "iterations", state->iterations);
    archive_add_integer(store, "run", "steps", state->steps);
    learner_save(&plan->method, store);
}

stampede_status checkpoint_write_champion(const experiment *plan, const run_state *state,
                                          const char *path, stampede_error *error) {
    archive store = {0};
    save_champion(plan, state, &store);
    const stampede_status status = ship_write(&store, path, error);
    archive_destroy(&store);
    return status;
}

stampede_status checkpoint_write(const experiment *plan, const run_state *state, const char *path,
                                 stampede_error *error) {
    archive store = {0};
    text settings = {0};
    for (int i = 0; i < plan->config.setting_count; i++) {
        const config_setting *setting = &plan->config.settings[i];
        if (!setting->free_on_resume)
            text_add(&settings, "%s: %s\n", setting->key, setting->value);
    }
    save_champion(plan, state, &store);
    archive_add_built_text(&store, "run", "settings", &settings);
    // Where the genes vary in number, the controller's own datasets give them back.
    if (!plan->brain.kind->length)
        save_genes(plan, state, &store);
    save_progress(plan, state, &store);
    history_save(&state->past, &store);
    const stampede_status status = ship_write(&store, path, error);
    archive_destroy(&store);
    return status;
}

stampede_status checkpoint_digest(const experiment *plan, const run_state *state, uint64_t *digest,
                                  stampede_error *error) {
    archive store = {0};
    if (state->champion)
        save_genes(plan, state, &store);
    save_progress(plan, state, &store);
    *digest = archive_digest(&store);
    const bool failed = store.failed;
    archive_destroy(&store);
    return failed ? NO_MEMORY(error) : STAMPEDE_OK;
}

// A key that only one side knows belongs to another kind or another release, and is passed over.
static void compare_settings(const config_file *config, char *stored, text *changes) {
    for (char *line; (line = next_line(&stored));) {
        for (int i = 0; i < config->setting_count; i++) {
            const config_setting *setting = &config->settings[i];
            const size_t length = strlen(setting->key);
            if (strncmp(line, setting->key, length) == 0 && strncmp(line + length, ": ", 2) == 0 &&
                strcmp(line + length + 2, setting->value) != 0)
                text_add(changes, "; %s was %s and is now %s", setting->key, line + length + 2,
                         setting->value);
        }
    }
}

// Both are written afresh for the comparison, so it does not matter which release stored one.
static bool same_controller(const controller *now, const float *genes, const controller *before) {
    return now->kind == before->kind &&
           controller_digest(now, genes) == controller_digest(before, before->genes);
}

static bool same_opponent(const controller *now, const archive *store, const char *group) {
    controller before = {0};
    stampede_error ignored;
    const bool same = controller_load(&before, store, group, &ignored) == STAMPEDE_OK &&
                      same_controller(now, now->genes, &before);
    controller_destroy(&before);
    return same;
}

// Gives the stored champion's genes, or null unless they make the same controller of `brain`.
static const float *champion_genes(const controller *brain, const controller *before,
                                   const archive *store) {
    named_array genes = {"champion_genes", ARRAY_FLOAT32, 1, {(uint64_t)brain->gene_count}, NULL};
    stampede_error ignored;
    bool fit = brain->kind == before->kind;
    if (brain->kind->length) {
        genes.data = before->genes;
        fit = fit && brain->actions.count == before->actions.count;
        for (int i = 0; fit && i < brain->actions.count; i++)
            fit = ports_allow_the_same(&brain->actions.items[i], &before->actions.items[i]);
    } else {
        fit = fit && archive_get(store, "run", &genes, &ignored) == STAMPEDE_OK &&
              controller_genes_are_legal(brain, genes.data);
    }
    return fit && same_controller(brain, genes.data, before) ? genes.data : NULL;
}

static void compare_files(const experiment *plan, const archive *store, text *changes) {
    const scenario *world = &plan->world;
    char name[64];
    for (int i = 0; i <= world->opponent_count; i++) {
        format_into(name, sizeof name, "scenario/opponent_%d", i);
        if (i == world->opponent_count ? archive_find(store, name, "kind") != NULL
                                       : !same_opponent(&world->opponents[i], store, name))
            text_add(changes, "; opponent %d has changed", i + 1);
    }
    for (int i = 0; i < world->task.parameter_count; i++) {
        const number_grid *grid = &world->task.parameters[i].grid;
        format_into(name, sizeof name, "grid_%d", i);
        const named_array *before = archive_find(store, "scenario", name);
        if (!before != !grid->cells ||
            (before &&
             (before->type != ARRAY_FLOAT32 || before->shape[0] != (uint64_t)grid->height ||
              before->shape[1] != (uint64_t)grid->width ||
              memcmp(before->data, grid->cells, array_bytes(before)) != 0)))
            text_add(changes, "; the grid '%s' has changed", world->task.parameters[i].key.name);
    }
}

static stampede_status check_same_run(experiment *plan, const archive *store, bool same_brain,
                                      text *changes, stampede_error *error) {
    char *settings;
    bool same_task;
    TRY(archive_get_text(store, "run", "settings", &plan->config.pool, &settings, error));
    TRY(scenario_is_stored_task(&plan->world, store, &same_task, error));
    if (!same_task)
        text_add(changes, "; the task %s has changed", plan->world.task_name);
    compare_settings(&plan->config, settings, changes);
    compare_files(plan, store, changes);
    if (changes->length == 0 && !same_brain)
        text_add(changes, "; the controller in %s has changed", plan->brain.name);
    TRY(text_status(changes, error));
    if (changes->length == 0)
        return STAMPEDE_OK;
    return BAD_INPUT(
        error,
        "%s: this run cannot resume, because %.1200s. Undo that (the config.yaml beside "
        "it has the run's own settings), or start another run with --out.",
        store->name, changes->chars + 2);
}

static stampede_status load_state(experiment *plan, run_state *state, const archive *store,
                                  stampede_error *error) {
    TRY(archive_get_integer(store, "run", "iterations", 1, MAX_ITERATIONS, &state->iterations,
                            error));
    TRY(archive_get_integer(store, "run", "steps", 0, INT64_MAX / 2, &state->steps, error));
    TRY(archive_get_integer(store, "champion", "iteration", 0, state->iterations,
                            &state->champion_iteration, error));
    TRY(archive_get_real(store, "champion", "validation_return", &state->champion_return, error));
    TRY(archive_get_real(store, "champion", "validation_success_rate",
                         &state->champion_success_rate, error));
    char *origin = "";
    if (archive_find(store, "champion", "origin"))
        TRY(archive_get_text(store, "champion", "origin", &plan->config.pool, &origin, error));
    format_into(state->champion_origin, sizeof state->champion_origin, "%s", origin);
    TRY(history_load(&state->past, store, (int)state->iterations, error));
    return learner_load(&plan->method, store, error);
}

static stampede_status load(experiment *plan, run_state *state, const archive *store,
                            controller *before, text *changes, stampede_error *error) {
    TRY(controller_load(before, store, "controller", error));
    const float *genes = champion_genes(&plan->brain, before, store);
    TRY(check_same_run(plan, store, genes != NULL, changes, error));
    TRY(run_state_crown(state, &plan->brain, genes, error));
    return load_state(plan, state, store, error);
}

stampede_status checkpoint_read(experiment *plan, run_state *state, const char *path,
                                stampede_error *error) {
    archive store = {0};
    controller before = {0};
    text changes = {0};
    stampede_status status = store_read(&store, path, error);
    if (status == STAMPEDE_OK)
        status = load(plan, state, &store, &before, &changes, error);
    text_destroy(&changes);
    controller_destroy(&before);
    archive_destroy(&store);
    return status;
}

#include "host/train/checkpoint.h"

#include <stdlib.h>
#include <string.h>

#include "host/controllers/meaning.h"
#include "host/controllers/ship.h"

stampede_status run_state_crown(run_state *state, const controller *trainee, const float *genes,
                                stampede_error *error) {
    const size_t length = controller_length(trainee, genes);
    float *room = realloc(state->champion, (length + 1) * sizeof *room);
    if (!room)
        return NO_MEMORY(error);
    state->champion = memcpy(room, genes, length * sizeof *room);
    return STAMPEDE_OK;
}

void run_state_destroy(run_state *state) {
    history_destroy(&state->past);
    free(state->champion);
    league_destroy(state->rivals);
    *state = (run_state){0};
}

stampede_status run_state_crown_role(run_state *state, const ladder *table, int part,
                                     stampede_error *error) {
    const int entrant = ladder_champion(table, part);
    const standing own = ladder_standing(table, part, entrant);
    state->champion_iteration = table->iterations[entrant];
    state->champion_return = own.mean_return;
    state->champion_success_rate = own.success_rate;
    format_into(state->champion_origin, sizeof state->champion_origin, "%s",
                table->origins[entrant] == ORIGIN_EXPLOITER ? "an exploiter" : "");
    return run_state_crown(state, table->rules->roles[part].trainee,
                           ladder_genes(table, part, entrant), error);
}

static void save_facts(const experiment *plan, const learner *method, const run_state *state,
                       archive *store) {
    archive_add_text(store, "champion", "learner", method->kind->name);
    if (state->champion_origin[0])
        archive_add_text(store, "champion", "origin", state->champion_origin);
    if (state->inexact_device[0])
        archive_add_text(store, "champion", "inexact_device", state->inexact_device);
    archive_add_integer(store, "champion", "seed", plan->seed);
    archive_add_integer(store, "champion", "iteration", state->champion_iteration);
    archive_add_real(store, "champion", "validation_return", state->champion_return);
    archive_add_real(store, "champion", "validation_success_rate", state->champion_success_rate);
}

// Its world has the champions of the other seats as its opponents.
static stampede_status save_role(const experiment *plan, const run_state *state, int part,
                                 archive *store, stampede_error *error) {
    const ladder *table = league_ladder(state->rivals);
    const league_role *played = &plan->league.roles[part];
    int champions[MAX_ROLES];
    for (int i = 0; i < plan->league.role_count; i++)
        champions[i] = ladder_champion(table, i);
    role_seating *seating = arena_take(&store->pool, 1, sizeof *seating);
    if (!seating)
        return NO_MEMORY(error);
    seating_fix(seating, &plan->world, table, part, champions);
    controller_save(played->trainee, ladder_genes(table, part, champions[part]), store,
                    "controller");
    scenario_save(&seating->world, store);
    run_state own = {0};
    memcpy(own.inexact_device, state->inexact_device, sizeof own.inexact_device);
    const stampede_status status = run_state_crown_role(&own, table, part, error);
    save_facts(plan, played->method, &own, store);
    archive_add_text(store, "champion", "role", played->name);
    run_state_destroy(&own);
    return status;
}

stampede_status checkpoint_build_champion(const experiment *plan, const run_state *state, int part,
                                          archive *champion, stampede_error *error) {
    if (state->rivals) {
        TRY(save_role(plan, state, part, champion, error));
    } else {
        controller_save(&plan->trainee, state->champion, champion, "controller");
        scenario_save(&plan->world, champion);
        save_facts(plan, &plan->method, state, champion);
    }
    return ship_prepare(champion, error);
}

static void save_genes(const experiment *plan, const run_state *state, archive *store) {
    archive_add_vector(store, "run", "champion_genes", ARRAY_FLOAT32, state->champion,
                       controller_length(&plan->trainee, state->champion));
}

static void save_progress(const experiment *plan, const run_state *state, archive *store) {
    archive_add_integer(store, "run", "iterations", state->iterations);
    archive_add_integer(store, "run", "steps", state->steps);
    if (plan->validation_share < 1.0f)
        archive_add_integer(store, "run", "validation_steps", state->validation_steps);
    if (plan->curriculum.stages > 0)
        archive_add_integer(store, "run", "stages_passed", state->stages_passed);
    learner_save(&plan->method, store);
    if (state->rivals)
        league_save(state->rivals, store);
}

stampede_status checkpoint_build(const experiment *plan, const run_inputs *inputs,
                                 const run_state *state, const archive *champion,
                                 archive *checkpoint, stampede_error *error) {
    archive_copy_group(champion, "controller/", checkpoint);
    archive_copy_group(champion, "champion/", checkpoint);
    scenario_save(&plan->world, checkpoint); // as the config has it, for a resume to compare
    archive_copy_group(&inputs->record, "", checkpoint);
    // Where the genes vary in number, the controller's own datasets give them back.
    if (!plan->trainee.kind->length)
        save_genes(plan, state, checkpoint);
    save_progress(plan, state, checkpoint);
    learner_save_worlds(&plan->method, checkpoint);
    if (plan->method.kind->explain)
        plan->method.kind->explain(&plan->method, checkpoint);
    if (state->rivals)
        league_save_worlds(state->rivals, checkpoint);
    history_save(&state->past, checkpoint);
    return checkpoint->failed ? NO_MEMORY(error) : STAMPEDE_OK;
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

// Gives the stored champion's genes, or null unless they make the same controller of `trainee`.
static const float *champion_genes(const controller *trainee, const controller *before,
                                   const archive *store) {
    named_array genes = {"champion_genes", ARRAY_FLOAT32, 1, {(uint64_t)trainee->gene_count}, NULL};
    stampede_error ignored;
    bool fit = trainee->kind == before->kind;
    if (trainee->kind->length) {
        genes.data = before->genes;
        fit = fit && trainee->actions.count == before->actions.count;
        for (int i = 0; fit && i < trainee->actions.count; i++)
            fit = ports_allow_the_same(&trainee->actions.items[i], &before->actions.items[i]);
    } else {
        fit = fit && archive_get(store, "run", &genes, &ignored) == STAMPEDE_OK &&
              controller_genes_are_legal(trainee, genes.data);
    }
    // Both are written afresh for the comparison, so it does not matter which release stored one.
    fit =
        fit && controller_meaning(trainee, genes.data) == controller_meaning(before, before->genes);
    return fit ? genes.data : NULL;
}

// Of the champion's texts that are stored only if they are not empty.
static stampede_status load_remark(experiment *plan, const archive *store, const char *name,
                                   char *out, size_t size, stampede_error *error) {
    char *remark = "";
    if (archive_find(store, "champion", name))
        TRY(archive_get_text(store, "champion", name, &plan->config.pool, &remark, error));
    format_into(out, size, "%s", remark);
    return STAMPEDE_OK;
}

stampede_status checkpoint_load_progress(experiment *plan, run_state *state, const archive *store,
                                         stampede_error *error) {
    TRY(archive_get_integer(store, "run", "iterations", 1, MAX_ITERATIONS, &state->iterations,
                            error));
    TRY(archive_get_integer(store, "run", "steps", 0, INT64_MAX / 2, &state->steps, error));
    if (archive_find(store, "run", "validation_steps"))
        TRY(archive_get_integer(store, "run", "validation_steps", 0, state->steps,
                                &state->validation_steps, error));
    TRY(archive_get_integer(store, "champion", "iteration", 0, state->iterations,
                            &state->champion_iteration, error));
    TRY(archive_get_real(store, "champion", "validation_return", &state->champion_return, error));
    TRY(archive_get_real(store, "champion", "validation_success_rate",
                         &state->champion_success_rate, error));
    TRY(load_remark(plan, store, "origin", state->champion_origin, sizeof state->champion_origin,
                    error));
    TRY(load_remark(plan, store, "inexact_device", state->inexact_device,
                    sizeof state->inexact_device, error));
    if (plan->curriculum.stages > 0)
        TRY(archive_get_integer(store, "run", "stages_passed", 0, plan->curriculum.stages,
                                &state->stages_passed, error));
    TRY(history_load(&state->past, store, (int)state->iterations, error));
    if (state->rivals)
        TRY(league_load(state->rivals, store, error));
    return learner_load(&plan->method, store, error);
}

stampede_status checkpoint_load_champion(const experiment *plan, const run_inputs *inputs,
                                         run_state *state, const archive *store,
                                         stampede_error *error) {
    text changes = {0};
    stampede_status status = ladder_compare(&plan->league, store, &changes, error);
    if (status == STAMPEDE_OK && changes.length > 0)
        status = refuse_change(store, changes.chars + 2, error);
    text_destroy(&changes);
    TRY(status);
    controller before = {0};
    status = controller_load(&before, store, "controller", error);
    const float *genes =
        status == STAMPEDE_OK ? champion_genes(&plan->trainee, &before, store) : NULL;
    if (status == STAMPEDE_OK)
        status = run_inputs_compare(inputs, plan, store, genes != NULL, error);
    if (status == STAMPEDE_OK && genes)
        status = run_state_crown(state, &plan->trainee, genes, error);
    controller_destroy(&before);
    return status;
}

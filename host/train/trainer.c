#include "host/train/trainer.h"

#include <stdlib.h>

#include "host/base/file.h"
#include "host/controllers/adopt.h"
#include "host/train/notice.h"
#include "host/train/together.h"

static stampede_status write_role(trainer *self, int part, bool can_wait, stampede_error *error) {
    archive champion = {.name = self->folder.role_files[part]};
    stampede_status status =
        checkpoint_build_champion(&self->plan, &self->state, part, &champion, error);
    if (status == STAMPEDE_OK)
        status = run_folder_save_champion(&self->folder, &champion, champion.name, can_wait, error);
    archive_destroy(&champion);
    return status;
}

stampede_status trainer_write(trainer *self, bool is_new, const config_file *config,
                              stampede_error *error) {
    archive champion = {.name = self->folder.best};
    archive checkpoint = {0};
    const bool can_wait = is_new && self->folder.is_in_step;
    stampede_status status =
        checkpoint_build_champion(&self->plan, &self->state, 0, &champion, error);
    if (status == STAMPEDE_OK)
        status = checkpoint_build(&self->plan, &self->inputs, &self->state, &champion, &checkpoint,
                                  error);
    if (status == STAMPEDE_OK)
        status = run_folder_save(&self->folder, is_new ? &checkpoint : NULL, &champion, config,
                                 &self->state.past, error);
    archive_destroy(&checkpoint);
    archive_destroy(&champion);
    for (int part = 0; status == STAMPEDE_OK && part < self->folder.role_count; part++)
        status = write_role(self, part, can_wait, error);
    return status;
}

static stampede_status resume(trainer *self, stampede_error *error) {
    experiment *plan = &self->plan;
    TRY(checkpoint_load_progress(plan, &self->state, &self->earlier.checkpoint, error));
    if (!self->earlier.lends_files)
        archive_destroy(&self->earlier.checkpoint);
    self->saved = self->state.iterations;
    // A total that the run has passed does not go into its config.
    const bool has_passed = plan->iterations < self->saved;
    plan->iterations = has_passed ? self->saved : plan->iterations;
    notice(&self->listener, "resuming after iteration %s of %s",
           show_count((uint64_t)self->saved).chars, show_count((uint64_t)plan->iterations).chars);
    if (self->options->from)
        notice(&self->listener,
               "note: a run that resumes does not read --from. To start from %s, pass --overwrite "
               "or another --out.",
               self->options->from);
    const bool keeps_config = has_passed && path_exists(self->folder.config);
    return self->writes ? trainer_write(self, false, keeps_config ? NULL : &plan->config, error)
                        : STAMPEDE_OK;
}

static bool resumes(const trainer *self) {
    return self->options->start == STAMPEDE_START_RESUME && self->folder.had_checkpoint;
}

static stampede_status check_is_unused(const trainer *self, const char *champion,
                                       stampede_error *error) {
    const scenario *world = &self->plan.world;
    for (int i = -1; i < world->opponent_count; i++) {
        if (controller_uses_file(i < 0 ? &self->plan.trainee : &world->opponents[i], champion))
            return BAD_INPUT(error,
                             "%s: %s uses the file that training will replace. Export it, and "
                             "name the copy; or train in another folder.",
                             champion, i < 0 ? self->plan.trainee.name : "an opponent");
    }
    return STAMPEDE_OK;
}

// A resume compares the opponents, and a cell of this very run would have changed by then.
static stampede_status check_cells_are_unused(trainer *self, stampede_error *error) {
    const name_list *paths = &self->plan.world.opponent_paths;
    for (int i = 0; i < paths->count; i++) {
        const char *run = path_without_cell(&self->plan.config.pool, paths->values[i]);
        if (run != paths->values[i] && (path_same_file(run, self->folder.path) ||
                                        path_same_file(run, self->folder.checkpoint)))
            return BAD_INPUT(error,
                             "%s: this opponent is a cell of the run that training will replace. "
                             "Export it, and name the copy; or train in another folder.",
                             paths->values[i]);
    }
    return STAMPEDE_OK;
}

// With roles, `from` is a folder with a file for each.
static stampede_status adopt(trainer *self, const char *from, stampede_error *error) {
    experiment *plan = &self->plan;
    const task_ports *ports = &plan->world.task.ports;
    if (self->folder.role_count == 0)
        return controller_adopt(&plan->trainee, from, ports, &self->carried_over, error);
    for (int part = 0; part < self->folder.role_count; part++) {
        const char *name = path_name(self->folder.role_files[part]);
        const char *file = path_join(&plan->config.pool, from, name);
        if (file && !path_exists(file))
            return BAD_INPUT(error,
                             "%s: this holds no %s. With roles, --from takes a folder that has a "
                             "file for each.",
                             from, name);
        TRY(file ? controller_adopt(plan->league.roles[part].trainee, file, ports,
                                    &self->carried_over, error)
                 : NO_MEMORY(error));
    }
    return STAMPEDE_OK;
}

// What is wrong with the input shows here, before a device is opened or anything is written.
static stampede_status read_input(trainer *self, stampede_error *error) {
    const stampede_train_options *options = self->options;
    experiment *plan = &self->plan;
    if (!options->config || !options->out || !options->out[0])
        return BAD_INPUT(error, "training needs a config and a run folder. Name both.");
    TRY(run_folder_open(&self->folder, options->out, self->writes, error));
    TRY(resumes(self) ? resume_read(&self->earlier, self->folder.checkpoint, plan, options, error)
                      : experiment_read(plan, options->config, options->settings, error));
    TRY(run_inputs_take(&self->inputs, plan, error));
    for (int part = 0; plan->league.role_count > 1 && part < plan->league.role_count; part++) {
        TRY(run_folder_add_role(&self->folder, plan->league.roles[part].name, error));
        TRY(check_is_unused(self, self->folder.role_files[part], error));
    }
    TRY(run_folder_check(&self->folder, options->start, error));
    TRY(check_is_unused(self, self->folder.best, error));
    TRY(check_cells_are_unused(self, error));
    if (resumes(self))
        return checkpoint_load_champion(plan, &self->inputs, &self->state,
                                        &self->earlier.checkpoint, error);
    return options->from ? adopt(self, options->from, error) : STAMPEDE_OK;
}

static stampede_status build_kernels(trainer *self, stampede_error *error) {
    experiment *plan = &self->plan;
    TRY(self->shared_device ? engine_open_beside(&self->device, self->shared_device, error)
                            : engine_open(&self->device, &self->options->compute, error));
    TRY(share_join(&self->device, &self->ranks, error));
    league **rivals = &self->state.rivals;
    if (plan->league.role_count > 0)
        TRY(league_create(&plan->league, &plan->world, rivals, error));
    const scenario *world = *rivals ? league_world(*rivals) : &plan->world;
    if (self->ranks.link.rank == 0)
        TRY(checks_begin(&self->checks, &self->device, plan, world, &self->listener,
                         self->options->stop, error));
    TRY(learner_start(&plan->method, &self->device, world, error));
    TRY(rollout_create(&self->device, world, &plan->trainee, &self->episodes, error));
    return *rivals ? league_start(*rivals, &self->device, self->episodes, error) : STAMPEDE_OK;
}

static stampede_status rehearse(trainer *self, stampede_error *error) {
    TRY(ranks_open(&self->ranks, &self->options->ranks, error));
    TRY(read_input(self, error));
    return self->shared_device ? build_kernels(self, error) : STAMPEDE_OK;
}

stampede_status trainer_rehearse(const stampede_train_options *options, engine *shared_device,
                                 trainer_visit *visit, void *context, stampede_error *error) {
    trainer *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    self->options = options;
    self->shared_device = shared_device;
    stampede_status status = rehearse(self, error);
    if (status == STAMPEDE_OK && visit)
        status = visit(self, context, error);
    trainer_close(self);
    free(self);
    return status;
}

stampede_status trainer_start(trainer *self, stampede_error *error) {
    const stampede_train_options *options = self->options;
    experiment *plan = &self->plan;
    TRY(read_input(self, error));
    self->state.past.method = plan->method.kind;
    TRY(validation_create(&self->judged, plan, error));
    TRY(build_kernels(self, error));
    if (self->writes)
        TRY(run_folder_claim(&self->folder, options->start, error));
    if (resumes(self))
        TRY(resume(self, error));
    else if (options->start == STAMPEDE_START_RESUME)
        notice(&self->listener, "%s has no checkpoint yet, so the run starts from the beginning",
               options->out);
    notice_lines(&self->listener, plan->config.notes);
    notice_engine(&self->listener, &self->device);
    notice_controller(&self->listener, &plan->trainee);
    notice_seating(&self->listener, &plan->world);
    notice_lines(&self->listener, text_string(&self->carried_over));
    return together_begin(plan, &self->state, &self->device, &self->listener, error);
}

void trainer_close(trainer *self) {
    validation_destroy(&self->judged);
    run_state_destroy(&self->state);
    text_destroy(&self->carried_over);
    checks_destroy(&self->checks);
    rollout_destroy(self->episodes);
    experiment_destroy(&self->plan);
    run_inputs_destroy(&self->inputs);
    earlier_run_destroy(&self->earlier);
    engine_close(&self->device);
    run_folder_close(&self->folder);
    ranks_close(&self->ranks);
}

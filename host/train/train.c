// The training loop: iterate, validate, keep the champion, and save. Where there are several ranks,
// each runs all of it, and only the first writes or reports.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/busy.h"
#include "host/base/file.h"
#include "host/train/notice.h"
#include "host/train/together.h"
#include "host/train/trainer.h"

// Checkpoints come this often, unless they would then take more than this share of the time.
#define CHECKPOINT_SECONDS 10.0
#define CHECKPOINT_SHARE 0.02
#define LONG_JUDGING_SECONDS 0.7

stampede_train_options stampede_default_train_options(void) {
    return (stampede_train_options){.compute.device = STAMPEDE_BEST_DEVICE};
}

// A run that has met a target needs no more iterations than it has had.
static int64_t total_iterations(const trainer *self) {
    const bool met =
        self->state.iterations > 0 &&
        (self->state.champion_return >= self->plan.target_return || self->learner_has_finished);
    return met ? self->state.iterations : self->plan.iterations;
}

static void ask_if_learner_has_finished(trainer *self) {
    const learner *method = &self->plan.method;
    self->learner_has_finished = method->kind->has_finished && method->kind->has_finished(method);
}

static stampede_progress progress_of(const trainer *self) {
    const run_state *state = &self->state;
    const int rows = state->past.rows;
    return (stampede_progress){state->iterations,
                               total_iterations(self),
                               (uint64_t)state->steps,
                               rows > 0 ? state->past.columns[HISTORY_SECONDS][rows - 1] : 0.0,
                               state->champion_return,
                               state->champion_success_rate,
                               critic_verdict(&self->plan.critic, &state->past)};
}

static bool is_over(const trainer *self) {
    return self->state.iterations >= total_iterations(self) ||
           critic_verdict(&self->plan.critic, &self->state.past) >= STAMPEDE_CRITIC_PASSED;
}

static void note_unsaved(trainer *self, bool has_unsaved) {
    if (has_unsaved != self->has_unsaved)
        (has_unsaved ? busy_begin : busy_end)(BUSY_UNSAVED);
    self->has_unsaved = has_unsaved;
}

static stampede_status save(trainer *self, stampede_error *error) {
    if (self->saved == self->state.iterations)
        return STAMPEDE_OK;
    const double began = os_seconds();
    TRY(learner_fetch(&self->plan.method, error));
    if (self->writes)
        TRY(trainer_write(self, true, &self->plan.config, error));
    self->saved = self->state.iterations;
    note_unsaved(self, false);
    self->save_seconds = os_seconds() - began;
    self->save_at = os_seconds() + fmax(CHECKPOINT_SECONDS, self->save_seconds / CHECKPOINT_SHARE);
    return STAMPEDE_OK;
}

static stampede_status report_faults(trainer *self, const learner_report *report,
                                     const char *stream, bool fatal, stampede_error *error) {
    if (report->faulty_individuals == 0 || (self->warned_of_fault && !fatal))
        return STAMPEDE_OK;
    self->warned_of_fault = true;
    char fault[1024];
    format_into(
        fault, sizeof fault,
        "%s: the return was %s in %s episode %u of iteration %d (individual %zu, and %zu of "
        "%zu in all)",
        self->plan.world.task_name, name_of_fault(report->fault.faulty_return), stream,
        report->fault.faulty_episode, (int)self->state.iterations + 1, report->first_faulty,
        report->faulty_individuals, report->individuals);
    if (fatal)
        return BAD_INPUT(error,
                         "%s, so training stops. Look for a division by "
                         "zero or a negative square root in the task's reward.",
                         fault);
    notice(&self->listener, "warning: %s. Such individuals rank last.", fault);
    return STAMPEDE_OK;
}

static bool betters_champion(const trainer *self) {
    const validation *judged = &self->judged;
    return judged->request.individuals > 0 && !self->state.rivals &&
           (!self->state.champion || self->plan.method.kind->names_champion ||
            judged->scores[judged->best].mean_return > self->state.champion_return);
}

// Makes the best candidate the champion.
static stampede_status crown(trainer *self, int64_t iteration, const char *origin,
                             stampede_error *error) {
    run_state *state = &self->state;
    const validation *judged = &self->judged;
    const controller *trainee = &self->plan.trainee;
    state->champion_iteration = iteration;
    state->champion_return = judged->scores[judged->best].mean_return;
    state->champion_success_rate = judged->scores[judged->best].success_rate;
    format_into(state->champion_origin, sizeof state->champion_origin, "%s", origin);
    return run_state_crown(
        state, trainee, judged->request.genes + judged->best * (size_t)trainee->gene_count, error);
}

// An earlier controller is the first champion, so no learner can lose it.
static stampede_status crown_start(trainer *self, stampede_error *error) {
    run_state *state = &self->state;
    validation_nominate_one(&self->judged, self->plan.trainee.genes);
    TRY(validation_play(&self->judged, self->episodes, error));
    TRY(crown(self, 0, "an earlier controller", error));
    state->steps = (int64_t)self->judged.steps;
    notice(&self->listener,
           "it starts with success %.4f and return %.6g on the validation episodes",
           state->champion_success_rate, state->champion_return);
    return STAMPEDE_OK;
}

// For learner_step. A validation that fails here ends the run after the learner's turn.
static double champion_success_rate(void *context) {
    trainer *self = context;
    stampede_error later;
    return self->is_validating && validation_wait(&self->judged, &later) == STAMPEDE_OK &&
                   betters_champion(self)
               ? self->judged.scores[self->judged.best].success_rate
               : self->state.champion_success_rate;
}

static stampede_status record(trainer *self, stampede_error *error) {
    run_state *state = &self->state;
    const learner_report *report = &self->report;
    const rollout_score best = self->judged.request.individuals > 0
                                   ? self->judged.scores[self->judged.best]
                                   : (rollout_score){NAN, NAN};
    double critic_rate;
    TRY(critic_try(&self->plan.critic, self->episodes, state->champion, (uint64_t)self->plan.seed,
                   state->iterations, &critic_rate, error));
    double row[HISTORY_COLUMNS] = {
        [HISTORY_ITERATION] = (double)state->iterations,
        [HISTORY_STEPS] = (double)state->steps,
        [HISTORY_SECONDS] =
            (isnan(critic_rate) ? self->judged.ended_at : os_seconds()) - self->started,
        [HISTORY_BEST_RETURN] = report->best_return,
        [HISTORY_MEAN_RETURN] = report->mean_return,
        [HISTORY_SUCCESS_RATE] = report->success_rate,
        [HISTORY_VALIDATION_RETURN] = best.mean_return,
        [HISTORY_VALIDATION_SUCCESS_RATE] = best.success_rate,
        [HISTORY_CHAMPION_RETURN] = state->champion_return,
        [HISTORY_CHAMPION_SUCCESS_RATE] = state->champion_success_rate,
        [HISTORY_CRITIC_SUCCESS_RATE] = critic_rate,
        [HISTORY_UPDATE_RMS] = report->update_rms,
    };
    memcpy(row + HISTORY_LEARNERS_OWN, report->figures, sizeof report->figures);
    TRY(history_add(&state->past, row, error));
    return run_folder_add_row(&self->folder, &state->past, error);
}

// The learner's own best is tried, since the final world may not yet tell its candidates apart.
static stampede_status follow_curriculum(trainer *self, stampede_error *error) {
    const curriculum_rules *rules = &self->plan.curriculum;
    run_state *state = &self->state;
    const int64_t before = state->stages_passed;
    TRY(curriculum_try(rules, self->episodes, self->judged.request.genes, (uint64_t)self->plan.seed,
                       state->iterations, &state->stages_passed, &state->steps, error));
    if (state->stages_passed > before)
        notice(&self->listener, "curriculum: passed stage %d of %d in iteration %d",
               (int)state->stages_passed, (int)rules->stages, (int)state->iterations);
    return STAMPEDE_OK;
}

// Enters an iteration whose candidates have played in the run's state.
static stampede_status end_iteration(trainer *self, stampede_error *error) {
    run_state *state = &self->state;
    const validation *judged = &self->judged;
    const learner_report report = learner_summarise(judged->scores, judged->request.individuals);
    // Such a first champion could still be bettered, but not at the price of an older run's.
    const bool fatal = report.faulty_individuals == report.individuals && state->iterations == 0 &&
                       path_exists(self->folder.best);
    TRY(report_faults(self, &report, "validation", fatal, error));
    if (judged->request.individuals > 0)
        self->validation_seconds = judged->seconds;
    if (betters_champion(self))
        TRY(crown(self, state->iterations + 1, judged->origins[judged->best], error));
    state->iterations++;
    state->steps += (int64_t)(self->report.own_steps + judged->steps);
    state->validation_steps += (int64_t)judged->steps;
    TRY(follow_curriculum(self, error));
    TRY(record(self, error));
    note_unsaved(self, true);
    return STAMPEDE_OK;
}

static void tell_progress(const trainer *self) {
    if (self->listener.progress) {
        const stampede_progress progress = progress_of(self);
        self->listener.progress(&progress, self->listener.context);
    }
}

// Between the learner's step and the end of its judging, a run cannot be saved. So that a request
// to stop need not wait for long judging, all before that is saved first, unless saving is slow
// too: a large population would then spend its time on checkpoints.
static bool judging_is_long(const trainer *self, int64_t iteration) {
    const validation *judged = &self->judged;
    const double played =
        (double)judged->request.episodes * fmax((double)judged->request.individuals, 1.0);
    const critic_rules *critic = &self->plan.critic;
    const double more = critic_is_due(critic, iteration) ? (double)critic->episodes : 0.0;
    const double long_seconds = fmax(LONG_JUDGING_SECONDS, 4.0 * self->save_seconds);
    return self->validation_seconds * (played + more) > long_seconds * played;
}

static bool checkpoint_is_due(const trainer *self, int64_t done) {
    const int64_t every = self->plan.checkpoint_every;
    return done == 1 || judging_is_long(self, done + 1) ||
           (every > 0 ? done % every == 0 : os_seconds() >= self->save_at);
}

// The learner cannot be turned back, so it goes on before an iteration's validation has ended only
// if the run can neither stop there, nor be saved, nor pass a stage. That gains where one run
// leaves a GPU part idle.
static bool may_overlap_validation(const trainer *self) {
    const experiment *plan = &self->plan;
    const int64_t done = self->state.iterations + 1;
    return self->device.wide && self->device.worker_count == 1 && !self->shared_device &&
           done < plan->iterations && !self->learner_has_finished && isnan(plan->target_return) &&
           self->state.stages_passed == plan->curriculum.stages &&
           !critic_is_due(&plan->critic, done) && !checkpoint_is_due(self, done);
}

static void count_time(stampede_time_split *split, const backend *before, const backend *after,
                       double seconds) {
    const double kernel = after->kernel_seconds - before->kernel_seconds;
    const double transfer = after->transfer_seconds - before->transfer_seconds;
    split->kernel_seconds += kernel;
    split->transfer_seconds += transfer;
    split->breeding_seconds += seconds - kernel - transfer;
}

// Lets the learner take its next step, and ends the iteration that was validated meanwhile.
static stampede_status learn(trainer *self, stampede_error *error) {
    learner *method = &self->plan.method;
    const uint64_t steps_before = rollout_get_totals(self->episodes).steps;
    const learner_step step = {self->episodes,
                               (uint64_t)self->plan.seed,
                               (uint32_t)(self->state.iterations + self->is_validating),
                               self->options->compute.threads,
                               self->options->stop,
                               champion_success_rate,
                               self,
                               curriculum_ease(&self->plan.curriculum, self->state.stages_passed),
                               self->state.stages_passed};
    league *rivals = self->state.rivals;
    if (rivals)
        TRY(league_prepare(rivals, &step, error));
    learner_report report;
    stampede_status status = method->kind->iterate(method, &step, &report, error);
    if (self->is_validating) {
        self->is_validating = false;
        TRY(validation_wait(&self->judged, error));
        TRY(end_iteration(self, error));
        tell_progress(self);
    }
    if (status == STAMPEDE_OK)
        status = report_faults(self, &report, "training",
                               report.faulty_individuals == report.individuals, error);
    // A device that has failed cannot be trusted with the state that it holds.
    self->is_savable = status != STAMPEDE_OK && !(status == STAMPEDE_FAILED && method->kind->fetch);
    TRY(status);
    if (report.news[0])
        notice(&self->listener, "%s", report.news);
    if (rivals)
        TRY(league_follow(rivals, &step, &report.own_steps, error));
    self->report = report;
    self->report.own_steps += rollout_get_totals(self->episodes).steps - steps_before;
    ask_if_learner_has_finished(self);
    return STAMPEDE_OK;
}

// It does not depend on the number of iterations, so a run that is made longer stays the same run.
static bool validation_is_due(const trainer *self) {
    const run_state *state = &self->state;
    const int64_t iteration = state->iterations + 1;
    const double steps = (double)state->steps + (double)self->report.own_steps;
    return (iteration & (iteration - 1)) == 0 || self->plan.method.kind->names_champion ||
           (double)state->validation_steps <= self->plan.validation_share * steps;
}

// A league's round robin takes the place of validation, and has been played.
static stampede_status take_standings(trainer *self, stampede_error *error) {
    const ladder *table = league_ladder(self->state.rivals);
    const int newest = ladder_newest(table);
    const standing own = ladder_standing(table, 0, newest);
    self->judged.request.individuals = table->iterations[newest] > self->state.iterations;
    self->judged.scores[0] =
        (rollout_score){(float)own.mean_return, (float)own.success_rate, NO_EPISODE};
    return run_state_crown_role(&self->state, table, 0, error);
}

static stampede_status validate(trainer *self, stampede_error *error) {
    const bool is_due = !self->state.rivals && validation_is_due(self);
    TRY(validation_nominate(&self->judged, &self->plan, error)); // a curriculum tries the best too
    if (!is_due)
        self->judged.request.individuals = 0;
    const bool overlaps = is_due && may_overlap_validation(self);
    self->judged.request.stop = overlaps || self->has_unsaved ? NULL : self->options->stop;
    if (overlaps) {
        TRY(validation_begin(&self->judged, &self->device, &self->plan, error));
        self->is_validating = true;
        return STAMPEDE_OK;
    }
    TRY(validation_play(&self->judged, self->episodes, error));
    if (self->state.rivals)
        TRY(take_standings(self, error));
    TRY(end_iteration(self, error));
    return ranks_meet(&self->ranks,
                      is_over(self) || checkpoint_is_due(self, self->state.iterations), error);
}

static stampede_status run_iteration(trainer *self, stampede_error *error) {
    const double began = os_seconds();
    const backend before = *self->device.on;
    TRY(learn(self, error));
    TRY(validate(self, error));
    const double saving = os_seconds();
    count_time(&self->time_split, &before, self->device.on, saving - began);
    if (self->is_validating)
        return STAMPEDE_OK;
    if (self->ranks.words[0].value) // the first rank's clock decides
        TRY(save(self, error));
    self->time_split.checkpoint_seconds += os_seconds() - saving;
    tell_progress(self);
    return STAMPEDE_OK;
}

static stampede_status run_iterations(trainer *self, stampede_error *error) {
    TRY(trainer_start(self, error));
    if (self->state.iterations > 0)
        ask_if_learner_has_finished(self);
    self->save_at = os_seconds() + CHECKPOINT_SECONDS;
    self->started = os_seconds() - progress_of(self).seconds;
    if (self->carried_over.length > 0 && self->state.iterations == 0 && !self->state.rivals)
        TRY(crown_start(self, error));
    while (!is_over(self))
        TRY(run_iteration(self, error));
    return STAMPEDE_OK;
}

// The last whole iteration is worth keeping, if every rank is still at its end.
static stampede_status save_if_whole(trainer *self, stampede_error *error) {
    TRY(ranks_meet(&self->ranks, self->is_savable, error));
    for (int rank = 0; rank < self->ranks.link.count; rank++) {
        if (!self->ranks.words[rank].value)
            return STAMPEDE_OK;
    }
    return save(self, error);
}

static void add_to_message(stampede_error *error, const char *words) {
    const size_t length = strlen(error->message);
    format_into(error->message + length, sizeof error->message - length, "%s", words);
}

// Gives `status`, unless saving fails too.
static stampede_status rescue(trainer *self, stampede_status status, stampede_error *error) {
    stampede_error unsaved;
    const bool failed =
        ranks_settle(&self->ranks, save_if_whole(self, &unsaved), &unsaved) != STAMPEDE_OK;
    if (failed && status == STAMPEDE_INTERRUPTED) {
        *error = unsaved;
        status = STAMPEDE_FAILED;
    } else if (failed) {
        add_to_message(error, " Nor could the latest iterations be saved: ");
        add_to_message(error, unsaved.message);
    }
    return status;
}

static void tell_learners_figures(const trainer *self) {
    const history *past = &self->state.past;
    text line = {0};
    for (int i = HISTORY_LEARNERS_OWN; past->rows > 0 && history_column_name(past, i); i++)
        text_add(&line, "%s%s %.7g", line.length > 0 ? ", " : "", history_column_name(past, i),
                 past->columns[i][past->rows - 1]);
    notice_lines(&self->listener, text_string(&line));
    text_destroy(&line);
}

static stampede_status finish(trainer *self, stampede_status status, stampede_train_result *result,
                              stampede_error *error) {
    result->progress = progress_of(self);
    TRY(learner_fetch(&self->plan.method, error));
    TRY(checkpoint_digest(&self->plan, &self->state, &result->digest, error));
    TRY(together_end(self->episodes, &self->device, result->digest, &self->listener, error));
    result->roles = (uint64_t)self->plan.league.role_count;
    result->time_split = self->time_split;
    result->exchanges = self->ranks.exchanges;
    result->exchanged_bytes = self->ranks.exchanged_bytes;
    if (status == STAMPEDE_INTERRUPTED && self->saved == 0)
        error_write(error, "stopped in the first iteration, so there was nothing to save.");
    else if (status == STAMPEDE_INTERRUPTED)
        error_write(error, "stopped after iteration %s, and saved in %s. Pass --resume to go on.",
                    show_count((uint64_t)self->saved).chars, self->folder.path);
    else if (!isfinite(self->state.champion_return))
        return BAD_INPUT(error,
                         "%s: no candidate had a finite return in every validation episode, "
                         "so the run has no champion. Mend the task's reward.",
                         self->plan.world.task_name);
    TRY(status);
    tell_learners_figures(self);
    if (self->folder.is_behind && trainer_write(self, false, NULL, error) != STAMPEDE_OK) {
        add_to_message(error, " The run is saved, so pass --resume.");
        return STAMPEDE_FAILED;
    }
    TRY(checks_end(&self->checks, self->state.champion, self->folder.best, error));
    for (int part = 0; self->writes && (part == 0 || part < self->plan.league.role_count); part++) {
        learner *method = part == 0 ? &self->plan.method : self->plan.league.roles[part].method;
        if (method->kind->conclude)
            TRY(method->kind->conclude(method, error));
    }
    return STAMPEDE_OK;
}

static stampede_status run(trainer *self, stampede_train_result *result, stampede_error *error) {
    stampede_status status = ranks_settle(&self->ranks, run_iterations(self, error), error);
    if (status != STAMPEDE_OK)
        status = rescue(self, status, error);
    if (status == STAMPEDE_OK || status == STAMPEDE_INTERRUPTED)
        status = ranks_settle(&self->ranks, finish(self, status, result, error), error);
    if (status == STAMPEDE_FAILED && self->folder.is_resumable)
        add_to_message(error, " The last checkpoint is whole: pass --resume to go on from it.");
    return status;
}

stampede_status train_beside(const stampede_train_options *options, engine *shared_device,
                             stampede_train_result *result, stampede_error *error) {
    trainer *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    self->options = options;
    self->shared_device = shared_device;
    stampede_status status = ranks_open(&self->ranks, &options->ranks, error);
    self->writes = self->ranks.link.rank == 0;
    if (self->writes)
        self->listener = options->listener;
    if (status == STAMPEDE_OK)
        status = run(self, result, error);
    note_unsaved(self, false);
    trainer_close(self);
    free(self);
    return status;
}

stampede_status stampede_train(const stampede_train_options *options, stampede_train_result *result,
                               stampede_error *error) {
    return train_beside(options, NULL, result, error);
}

// The trial that training runs, so that `check` finds whatever would stop a run. Without a C
// compiler, these are its only checked episodes.
#include "host/trial/trial.h"

#include "host/check/parts.h"
#include "kernels/base/random.h"

static void take_fault(checker *self, const trial_fault *fault) {
    static const finding_kind kinds[] = {
        [STAMPEDE_FAULT_INDEX] = FOUND_INDEX,   [STAMPEDE_FAULT_SEAT] = FOUND_INDEX,
        [STAMPEDE_FAULT_PROP] = FOUND_INDEX,    [STAMPEDE_FAULT_DIVISOR] = FOUND_DIVISION,
        [STAMPEDE_FAULT_ASSERT] = FOUND_CRASH,  [STAMPEDE_FAULT_LOOP] = FOUND_ENDLESS_LOOP,
        [STAMPEDE_FAULT_POINTER] = FOUND_INDEX, [STAMPEDE_FAULT_BYTES] = FOUND_INDEX,
        [STAMPEDE_FAULT_NAN] = FOUND_NAN};
    const bool is_prop = fault->phase >= STAMPEDE_PHASE_RESET_PROP;
    const play_moment moment = {NOT_IN_PLAY, fault->tick, is_prop ? NOT_IN_PLAY : fault->owner,
                                is_prop ? fault->owner : NOT_IN_PLAY, fault->phase};
    report_add(self->report, kinds[fault->kind], fault->place, &moment, "%s", fault->message);
}

static void take_episodes(checker *self, const trial_result *result) {
    check_report *report = self->report;
    report->episodes = result->episodes;
    report->ticks = result->ticks;
    for (int i = 0; i < report->sense_count; i++)
        report->senses[i].seen =
            (self->options.controller ? result->controlled : result->senses)[i];
    check_senses(self, NULL);
    report_part(report, PART_EPISODES, true,
                "%d on the device, %s ticks in all. With a C compiler, casts, shifts and overflows "
                "are checked too, and a NaN is traced to its cause",
                report->episodes, show_count(report->ticks).chars);
}

static stampede_status play(checker *self, engine *device, stampede_error *error) {
    const rollout_request request = {
        .genes = player_genes(self, 0),
        .individuals = 1,
        .episodes = self->options.episodes > 0 ? (uint32_t)self->options.episodes : TRIAL_EPISODES,
        .seed = (uint64_t)self->plan.seed,
        .stream = STAMPEDE_STREAM_VALIDATION};
    trial *episodes = NULL;
    trial_result result;
    TRY(trial_create(device, &self->plan.world, &self->player, &episodes, error));
    const stampede_status status = trial_play(episodes, &request, &result, error);
    if (status == STAMPEDE_OK && result.fault.kind != STAMPEDE_FAULT_NONE)
        take_fault(self, &result.fault);
    if (status == STAMPEDE_OK && !self->report->parts[PART_EPISODES].checked)
        take_episodes(self, &result);
    trial_destroy(episodes);
    return status;
}

stampede_status check_trial(checker *self, stampede_error *error) {
    const bool adds_nothing = self->plan.world.task.built_in || self->options.episodes == 1;
    const bool has_compiler = self->report->parts[PART_EPISODES].checked;
    if (has_compiler ? adds_nothing : self->options.compute.backend == STAMPEDE_BACKEND_C)
        return STAMPEDE_OK;
    engine device = {0};
    // The device's own part explains a device that does not open, and a task that does not build.
    const bool opens = engine_open(&device, &self->options.compute, error) == STAMPEDE_OK;
    const stampede_status status = opens ? play(self, &device, error) : STAMPEDE_OK;
    engine_close(&device);
    return status == STAMPEDE_BAD_INPUT ? STAMPEDE_OK : status;
}

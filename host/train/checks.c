#include "host/train/checks.h"

#include <stampede/task.h>

#include "host/train/notice.h"
#include "kernels/base/random.h"

#define MOSTLY 0.5
#define ROUNDING 1e-5 // of a sum of rewards, as a share of their sizes

static stampede_status play(task_checks *self, const float *genes, float ease, trial_result *result,
                            stampede_error *error) {
    const rollout_request request = {.genes = genes,
                                     .individuals = 1,
                                     .episodes = TRIAL_EPISODES,
                                     .seed = (uint64_t)self->plan->seed,
                                     .stream = STAMPEDE_STREAM_VALIDATION,
                                     .stop = self->stop,
                                     .ease = ease};
    return trial_play(self->episodes, &request, result, error);
}

static stampede_status refuse(const trial_fault *fault, const char *player, const char *outcome,
                              stampede_error *error) {
    return BAD_INPUT(error, "%s:%d: %s That happened to %s %d in tick %d, with %s. %s",
                     fault->place.file, fault->place.line, fault->message,
                     fault->phase >= STAMPEDE_PHASE_RESET_PROP ? "prop" : "seat", fault->owner,
                     fault->tick, fault->is_random ? "random actions" : player, outcome);
}

// Random play may keep to a small part of a range, but the champion's may be meant to.
static void name_senses(task_checks *self, const sense_tally *tallies, bool at_start) {
    const port_list *senses = &self->plan->world.task.ports.senses;
    for (int i = 0; i < senses->count; i++) {
        const port *sense = &senses->items[i];
        char message[768];
        if (self->named[i] || port_find(&self->plan->trainee.senses, sense->name) < 0)
            continue;
        self->named[i] =
            sense_leaves_range(sense, &tallies[i], MOSTLY, message, sizeof message) ||
            (at_start && sense_uses_sliver(sense, &tallies[i], message, sizeof message));
        const source_place place = trial_place_of_sense(self->episodes, sense);
        if (self->named[i])
            notice(self->listener, "warning: %s:%d: in %s, %s", place.file, place.line,
                   at_start ? "a trial before training" : "the champion's play", message);
    }
}

static const controller *player_in(const scenario *world, const controller *trainee, int seat) {
    return world->players[seat] == TRAINEE ? trainee : &world->opponents[world->players[seat] - 1];
}

static stampede_status check_sights(const experiment *plan, const scenario *world,
                                    const controller *trainee, const trial_result *result,
                                    stampede_error *error) {
    int seat = 0;
    while (seat < world->seats && result->sights[seat] != STAMPEDE_SIGHT_ELSEWHERE)
        seat++;
    if (seat == world->seats)
        return STAMPEDE_OK;
    const controller *player = player_in(world, trainee, seat);
    const char *remedy = plan->league.role_count > 1 ? "Mend that role's 'seats' or 'senses'."
                         : plan->league.role_count == 1
                             ? "Where seats differ, give each kind a controller with 'roles'."
                             : "Mend 'learner_seats', the 'opponents', or the senses.";
    return BAD_INPUT(error,
                     "%s: this controller sits in seat %d, for which the task sets none of its "
                     "senses, such as '%s'. It sets them for other seats. %s",
                     player->name, seat, player->senses.items[0].name, remedy);
}

static stampede_status check_stakes(const experiment *plan, const scenario *world,
                                    const trial_result *result, stampede_error *error) {
    if (world->learner_seat_count == 1 || world->learner_seat_count < world->seats ||
        !(result->net_rewards < ROUNDING * result->stakes))
        return STAMPEDE_OK;
    return BAD_INPUT(error,
                     "%s: the learner holds all %d seats, whose rewards cancel, so every return "
                     "would be 0. Add 'league: true' to train it against its own past selves, or "
                     "name 'opponents'.",
                     plan->config.name, (int)world->seats);
}

stampede_status checks_of_seats(engine *device, const experiment *plan, const controller *judged,
                                stampede_error *error) {
    const scenario *world = &plan->world;
    bool is_partial = false;
    for (int seat = 0; seat < world->seats; seat++) {
        const controller *player = player_in(world, judged, seat);
        is_partial |= controller_reads_senses(player) &&
                      player->senses.count < world->task.ports.senses.count;
    }
    if (!plan->checks || world->task.built_in || world->seats == 1 || !is_partial)
        return STAMPEDE_OK;
    task_checks self = {plan};
    trial_result result;
    // What else is wrong with the task, the episodes themselves will show.
    const bool has_played =
        trial_create(device, world, judged, &self.episodes, error) == STAMPEDE_OK &&
        play(&self, judged->genes, 0.0f, &result, error) == STAMPEDE_OK &&
        result.fault.kind == STAMPEDE_FAULT_NONE;
    checks_destroy(&self);
    return has_played ? check_sights(plan, world, judged, &result, error) : STAMPEDE_OK;
}

stampede_status checks_begin(task_checks *self, engine *device, const experiment *plan,
                             const scenario *world, const stampede_listener *listener,
                             const volatile sig_atomic_t *stop, stampede_error *error) {
    *self = (task_checks){plan, listener, stop};
    if (!plan->checks || plan->world.task.built_in)
        return STAMPEDE_OK;
    const stampede_status status =
        trial_create(device, world, &plan->trainee, &self->episodes, error);
    if (status == STAMPEDE_BAD_INPUT) {
        self->unbuilt = *error;
        return STAMPEDE_OK;
    }
    TRY(status);
    trial_result result;
    static const float empty[1] = {0.0f}; // a table has no genes until it has learnt
    // In the world that a curriculum starts with, and then in the final one.
    for (int ease = plan->curriculum.stages > 0 ? 1 : 0; ease >= 0; ease--) {
        TRY(play(self, plan->trainee.genes ? plan->trainee.genes : empty, (float)ease, &result,
                 error));
        if (result.fault.kind != STAMPEDE_FAULT_NONE)
            return refuse(&result.fault, "the controller as it starts",
                          "Nothing was trained. 'stampede check' may tell more.", error);
    }
    TRY(check_sights(plan, world, &plan->trainee, &result, error));
    TRY(check_stakes(plan, world, &result, error));
    name_senses(self, result.senses, true);
    return STAMPEDE_OK;
}

stampede_status checks_end(task_checks *self, const float *champion, const char *saved,
                           stampede_error *error) {
    if (self->unbuilt.message[0])
        notice(self->listener,
               "warning: the task was not checked, since it does not build with the checks in it. "
               "Run 'stampede check'. (%.600s)",
               self->unbuilt.message);
    if (!self->episodes)
        return STAMPEDE_OK;
    trial_result result;
    const stampede_status status = play(self, champion, 0.0f, &result, error);
    if (status == STAMPEDE_INTERRUPTED)
        error_write(error, "stopped while the champion was checked. It is saved in %s.", saved);
    TRY(status);
    if (result.fault.kind == STAMPEDE_FAULT_NONE) {
        name_senses(self, result.controlled, false);
        return STAMPEDE_OK;
    }
    char outcome[1024];
    format_into(outcome, sizeof outcome,
                "The run is saved, but %.800s would act otherwise in a game: mend the task, and "
                "train again, with --from if you like.",
                saved);
    return refuse(&result.fault, "the champion", outcome, error);
}

void checks_destroy(task_checks *self) {
    trial_destroy(self->episodes);
    *self = (task_checks){0};
}

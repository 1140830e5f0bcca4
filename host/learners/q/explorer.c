#include "host/learners/q/explorer.h"

#include <stdlib.h>

#include "host/controllers/ports.h"
#include "host/engine/player_source.h"
#include "kernels/base/exact_math.h"

enum {
    SCHEDULE_COOLING,
    SCHEDULE_ALTERNATING,
};

// Where each episode has its traces at once, as on a GPU. No device may change how episodes are
// cut.
#define TRACE_BYTES 0x1p29
// A scaled return beyond this is far from what the defaults suit.
#define LARGE_RETURN 30.0

const char *const exploration_schedules[] = {"cooling", "alternating", NULL};

float exploration_cooled(const exploration *rules, float first, float last, uint32_t iteration) {
    if (iteration >= rules->cooling_iterations)
        return last;
    const float progress = (float)iteration / (float)rules->cooling_iterations;
    return first * stampede_exp(progress * stampede_log(last / first));
}

float exploration_temperature(const exploration *rules, uint32_t iteration) {
    if (rules->schedule == SCHEDULE_ALTERNATING)
        return iteration % 2 == 0 ? rules->temperature : rules->final_temperature;
    return exploration_cooled(rules, rules->temperature, rules->final_temperature, iteration);
}

int64_t explorer_longest_episode(const scenario *world, const controller *trainee) {
    return (world->max_ticks + trainee->decision_ticks - 1) / trainee->decision_ticks;
}

static size_t game_traces(const explorer *self, int game) {
    return (size_t)self->episodes[game] * (size_t)self->worlds[game]->learner_seat_count;
}

stampede_status explorer_plan(explorer *self, const exploration *rules, const scenario *world,
                              stampede_error *error) {
    scenario *mirror = self->mirror = malloc(sizeof *mirror);
    if (!mirror)
        return NO_MEMORY(error);
    *mirror = *world;
    mirror->seated_opponents = 0;
    mirror->learner_seat_count = (int)world->seats;
    for (int seat = 0; seat < world->seats; seat++)
        mirror->players[seat] = TRAINEE;
    self->rules = rules;
    self->worlds[AGAINST_OPPONENTS] = world;
    self->worlds[AGAINST_ITSELF] = mirror;
    if (world->seated_opponents > 0)
        self->episodes[AGAINST_ITSELF] =
            (uint32_t)round((double)rules->episodes * rules->self_play);
    self->episodes[AGAINST_OPPONENTS] = (uint32_t)rules->episodes - self->episodes[AGAINST_ITSELF];
    self->traces = game_traces(self, AGAINST_OPPONENTS) + game_traces(self, AGAINST_ITSELF);
    return STAMPEDE_OK;
}

static void write_glue(const explorer *self, int game, const controller *trainee, text *out) {
    const exploration *rules = self->rules;
    text_add(out, "#define TRACES %zu\n#define FIRST_TRACE %zu\n", self->traces,
             game == AGAINST_ITSELF ? game_traces(self, AGAINST_OPPONENTS) : 0);
    text_add(out, "#define DISCOUNT %s\n#define REWARD_SCALE %s\n#define RANDOM_SHARE %s\n",
             show_literal(rules->discount).chars, show_literal(rules->reward_scale).chars,
             show_literal(rules->random_share).chars);
    const task_ports *task = &self->worlds[game]->task.ports;
    text_add(out,
             "STAMPEDE_FUNCTION void choice_put(int choice, lane_row *actions, int lane) {\n"
             "    float own[%d];\n",
             trainee->actions.count);
    choices_emit_values(&trainee->actions, "own", "", out);
    for (int i = 0; i < trainee->actions.count; i++)
        text_add(out, "    actions[%d].of[lane] = own[%d];\n",
                 port_find(&task->actions, trainee->actions.items[i].name), i);
    player_emit_resting(trainee, task, ".of[lane]", out);
    text_add(out, "}\n");
}

stampede_status explorer_build(explorer *self, engine *device, const controller *trainee,
                               const explorer_source *kernel, stampede_error *error) {
    stampede_status status = STAMPEDE_OK;
    for (int game = 0; status == STAMPEDE_OK && game < GAME_KINDS; game++) {
        if (self->episodes[game] == 0)
            continue;
        const double episode_bytes =
            4.0 * (double)kernel->trace_words * self->worlds[game]->learner_seat_count;
        self->most_episodes[game] =
            (uint32_t)fmin(TRACE_BYTES / fmax(episode_bytes, 1.0), self->episodes[game]);
        text glue = {0};
        write_glue(self, game, trainee, &glue);
        text_add(&glue, "%s", kernel->glue);
        status = text_status(&glue, error);
        const explorer_source whole = {glue.chars, kernel->file, kernel->trace_words};
        if (status == STAMPEDE_OK)
            status = rollout_create_exploring(device, self->worlds[game], trainee, &whole,
                                              &self->games[game], error);
        text_destroy(&glue);
    }
    return status;
}

void explorer_destroy(explorer *self) {
    for (int game = 0; game < GAME_KINDS; game++)
        rollout_destroy(self->games[game]);
    free(self->mirror);
    *self = (explorer){0};
}

// Only a kernel with traces has its episodes cut into several requests, and that has one
// individual.
static stampede_status play_game(explorer *self, int game, rollout_request *request,
                                 rollout_score *scores, stampede_error *error) {
    for (uint32_t played = 0; played < self->episodes[game]; played += request->episodes) {
        const uint32_t left = self->episodes[game] - played;
        const rollout_score before = played > 0 ? scores[0] : (rollout_score){0};
        request->episodes = left < self->most_episodes[game] ? left : self->most_episodes[game];
        TRY(rollout_score_all(self->games[game], request, scores, error));
        request->first_episode += request->episodes;
        if (scores->faulty_episode != NO_EPISODE)
            break;
        const float share = (float)played / (float)(played + request->episodes);
        scores->mean_return += share * (before.mean_return - scores->mean_return);
        scores->success_rate += share * (before.success_rate - scores->success_rate);
    }
    return STAMPEDE_OK;
}

stampede_status explorer_play(explorer *self, const learner_step *step, rollout_request request,
                              rollout_score *scores, learner_report *report,
                              stampede_error *error) {
    request = learner_request(step, request);
    uint64_t steps = 0;
    rollout_score *next = scores;
    for (int game = 0; game < GAME_KINDS; game++) {
        if (!self->games[game])
            continue;
        steps -= rollout_get_totals(self->games[game]).steps;
        TRY(play_game(self, game, &request, next, error));
        steps += rollout_get_totals(self->games[game]).steps;
        for (size_t i = 0; i < request.individuals; i++) {
            if (next[i].faulty_episode < scores[i].faulty_episode)
                scores[i] = next[i];
        }
        next += request.individuals;
    }
    *report = learner_summarise(scores, request.individuals);
    report->own_steps = steps;
    const double size = fabs(report->mean_return);
    if (!self->has_noted_scale && size * self->rules->reward_scale > LARGE_RETURN) {
        self->has_noted_scale = true;
        format_into(
            report->news, sizeof report->news,
            "note: returns are about %.3g, and Q-learning's defaults suit values near 1. If it "
            "stalls, set learner.reward_scale to %.1g.",
            report->mean_return, 1.0 / size);
    }
    return STAMPEDE_OK;
}

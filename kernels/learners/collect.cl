// Plays a segment (segments.h) for the `ppo` learner, with actions drawn from each agent's policy.
// A work-item has LANES worlds of one agent. It follows the engine's source and the glue of
// host/learners/policy/glue.c, which defines policy_look, draws_put and the capitals used here.
#include "../engine/segment.cl"
#include "policy.cl"
#include "segments.h"

// No phase of a task has this number.
#define PHASE_DRAW 0x101U
#define TEAMS ((WORLDS + LANES - 1) / LANES) // of an agent

// Where a work-item writes, from its first world on.
typedef struct {
    int lanes;                  // that have a world
    STAMPEDE_GLOBAL float *row; // of the first seat, in the present decision
    STAMPEDE_GLOBAL world_tally *tallies;
} collector;

STAMPEDE_FUNCTION STAMPEDE_GLOBAL float *row_of(const collector *own, int lane, int rank) {
    return own->row + (size_t)(lane * LEARNER_SEATS + rank) * ROW_FLOATS;
}

STAMPEDE_FUNCTION void note_fault(STAMPEDE_GLOBAL world_tally *tally, uint32_t fault, int tick,
                                  float value) {
    if (tally->fault != FAULT_NONE)
        return;
    tally->fault = fault;
    tally->faulty_tick = tick;
    tally->faulty_value = value;
}

// After policy_weigh. A choice with no chance is never drawn.
STAMPEDE_FUNCTION lane_float action_draw(const lane_team *team, int seat, int action,
                                         const lane_row *outputs, const lane_row *chances) {
    const action_head head = action_heads[action];
    lane_row random;
    FOR_LANES(lane) {
        uint32_t words[4] = {(uint32_t)team->tick[lane], (uint32_t)seat, (uint32_t)action,
                             PHASE_DRAW};
        stampede_philox(team->key[0][lane], team->key[1][lane], words);
        random.of[lane] = head.choices > 0 ? stampede_word_uniform(words[0])
                                           : stampede_words_normal(words[0], words[1]);
    }
    if (head.choices == 0)
        return lane_fma(random.all, lane_exp(outputs[head.deviation].all), outputs[head.first].all);
    lane_float drawn = lane_all(0.0f), below = lane_all(0.0f);
    for (int k = 0; k < head.choices; k++) {
        const lane_float chance = chances[head.first + k].all;
        drawn = (chance > lane_all(0.0f)) & (below <= random.all) ? lane_all((float)k) : drawn;
        below += chance;
    }
    return drawn;
}

// NaN counts as too large.
STAMPEDE_FUNCTION lane_float largest_output(const lane_row *outputs) {
    lane_float largest = lane_all(0.0f);
    for (int i = 0; i < OUTPUTS; i++) {
        const lane_float size = lane_max(outputs[i].all, -outputs[i].all);
        largest = size <= lane_all(LARGEST_OUTPUT) ? largest : size;
    }
    return largest;
}

// Opens the seat's row, and fills move->actions. The row after the segment leaves no mark.
STAMPEDE_FUNCTION void seat_decide(lane_worlds *worlds, const stampede_parameters *parameters,
                                   const team_buffers *buffers, const collector *own, int seat,
                                   int rank, bool is_after, seat_move *move) {
    lane_team *team = &worlds->team;
    lane_row senses[SENSES], inputs[INPUTS], outputs[OUTPUTS], chances[OUTPUTS], draws[HEADS];
    lane_row memory[MEMORY + 1];
    world_observe(worlds, parameters, seat, is_after, senses);
    seat_recall(team, seat, memory);
    trainee_perceive(senses, memory);
    policy_look(buffers->values, senses, memory, inputs, outputs);
#if WORDS
    for (int word = 0; word < WORDS; word++)
        memory[word].all = mlp_remember(memory[word].all, outputs[FIRST_WORD + word].all,
                                        outputs[FIRST_WORD + WORDS + word].all);
#endif
    const lane_row largest = {largest_output(outputs)};
    for (int output = 0; MASKED && output < FIRST_WORD; output++) {
        if (flag_inputs[output] >= 0)
            outputs[output].all = inputs[flag_inputs[output]].all > lane_all(0.0f)
                                      ? lane_all(FORBIDDEN_LOGIT)
                                      : outputs[output].all;
    }
    policy_weigh(outputs, chances);
    STAMPEDE_FOR(action, HEADS) {
        draws[action].all = action_draw(team, seat, action, outputs, chances);
    }
    const lane_row log_chance = {policy_log_chance(outputs, draws)};
    draws_put(draws, move->actions);
    trainee_move(senses, memory, move->actions);
    if (!is_after)
        seat_keep(team, seat, TRAINEE, memory);

    for (int lane = 0; lane < own->lanes; lane++) {
        STAMPEDE_GLOBAL float *row = row_of(own, lane, rank);
        const int status = team->status[seat][lane];
        const int kind = worlds->timed_out[seat][lane] ? KIND_LOOK
                         : status == STAMPEDE_ENDED    ? KIND_ENDED
                         : status == STAMPEDE_WAITING  ? KIND_WAITING
                         : is_after                    ? KIND_LOOK
                                                       : KIND_DECISION;
        row[ROW_KIND] = (float)kind;
        row[ROW_LOG_CHANCE] = log_chance.of[lane];
        for (int input = 0; input < INPUTS; input++)
            row[ROW_INPUTS + input] = inputs[input].of[lane];
        for (int action = 0; action < HEADS; action++)
            row[ROW_DRAWS + action] = draws[action].of[lane];
        if (kind == KIND_DECISION && largest.of[lane] != 0.0f)
            note_fault(&own->tallies[lane], FAULT_OUTPUT, team->tick[lane], largest.of[lane]);
        worlds->timed_out[seat][lane] &= (int)is_after;
    }
}

STAMPEDE_FUNCTION void seat_close(const lane_worlds *worlds, const collector *own, int seat,
                                  int rank, const lane_row *rewards) {
    const lane_team *team = &worlds->team;
    for (int lane = 0; lane < own->lanes; lane++) {
        STAMPEDE_GLOBAL float *row = row_of(own, lane, rank);
        const bool goes_on =
            team->status[seat][lane] != STAMPEDE_ENDED || worlds->timed_out[seat][lane];
        row[ROW_REWARD] = rewards->of[lane];
        row[ROW_GOES_ON] = goes_on ? 1.0f : 0.0f;
#if MASKS
        for (int each = 0; each < SEATS; each++) {
            if (team->closed_mask[each].of[lane] > 0.0f)
                note_fault(&own->tallies[lane], FAULT_MASK, team->tick[lane] - 1,
                           team->closed_mask[each].of[lane] - 1.0f);
        }
#endif
        if (!stampede_is_finite(rewards->of[lane]))
            note_fault(&own->tallies[lane], FAULT_REWARD, team->tick[lane] - 1, rewards->of[lane]);
    }
}

// Plays the ticks of one decision, and closes its rows.
STAMPEDE_FUNCTION void decision_play(lane_worlds *worlds, const stampede_parameters *parameters,
                                     const team_buffers *buffers, const collector *own,
                                     seat_move *moves, STAMPEDE_GLOBAL uint32_t *records) {
    lane_team *team = &worlds->team;
    lane_row rewards[SEATS];
    int first_ticks[LANES];
    FOR_SEATS(seat) {
        rewards[seat].all = lane_all(0.0f);
    }
    FOR_LANES(lane) {
        first_ticks[lane] = team->tick[lane];
    }
    for (int tick = 0; tick < player_decision_ticks(TRAINEE); tick++) {
        uint32_t over = team_tick(team, parameters, buffers, moves);
        FOR_SEATS(seat) {
            if (seat_player(seat) == TRAINEE)
                rewards[seat].all += moves[seat].reward.all;
        }
        while (over) {
            const int lane = highest_bit(over);
            over ^= 1U << lane;
            STAMPEDE_GLOBAL const uint32_t *record = records + team->job[lane];
            const size_t stride = buffers->launch->jobs;
            const float cost = world_finish(worlds, parameters, buffers, lane, records);
            // With a discount, a cost at the end would pay to put off. So a draw earns nothing
            // here, and any other ending earns that much.
            for (int seat = 0; POOL && seat < SEATS; seat++)
                rewards[seat].of[lane] += team_match(team, draw_cost) - cost;
            own->tallies[lane].episodes++;
            own->tallies[lane].successes += record[RECORD_SUCCESSES * stride];
            own->tallies[lane].total_return += stampede_bits_float(record[RECORD_RETURN * stride]);
        }
    }
    for (int lane = 0; lane < own->lanes; lane++)
        own->tallies[lane].ticks += (uint32_t)(team->tick[lane] - first_ticks[lane]);
    for (int seat = 0, rank = 0; seat < SEATS; seat++) {
        if (seat_player(seat) == TRAINEE)
            seat_close(worlds, own, seat, rank++, &rewards[seat]);
    }
}

// Every agent meets the same episodes, as far as they start at the same decision of the same world.
KERNEL_BODY void collect_item(uint32_t item, uint32_t items, const collect_arguments *launch,
                              STAMPEDE_GLOBAL const float *restrict policies,
                              STAMPEDE_GLOBAL const float *fixed, STAMPEDE_GLOBAL kept_world *kept,
                              STAMPEDE_GLOBAL float *segments, STAMPEDE_GLOBAL world_tally *tallies,
                              STAMPEDE_GLOBAL uint32_t *records) {
    const uint32_t agent = item / TEAMS, first = item % TEAMS * LANES;
    const uint32_t first_job = agent * WORLDS + first;
    rollout_arguments episodes = {launch->seed_low, launch->seed_high, STAMPEDE_STREAM_TRAINING,
                                  launch->segment};
    episodes.episodes = WORLDS;
    episodes.ease = launch->ease;
    episodes.jobs = items / TEAMS * WORLDS;
    const team_buffers buffers = {&episodes, policies + (size_t)agent * POLICY_FLOATS,
                                  fixed + OPPONENTS_START};
    collector own = {WORLDS - first < LANES ? (int)(WORLDS - first) : LANES, 0,
                     tallies + first_job};
    stampede_parameters parameters;
    parameters_get(fixed, &parameters);

    lane_worlds worlds = {0};
    team_take_match(&worlds.team, &buffers, first / MATCH_WORLDS);
    for (int lane = 0; lane < LANES; lane++) {
        if (lane < own.lanes)
            world_restore(&worlds, lane, first_job + lane, kept + first_job + lane);
        else
            lane_idle(&worlds.team, lane);
    }
    for (uint32_t row = launch->first_row; row < launch->end_row; row++) {
        own.row = segments + agent * SEGMENT_FLOATS +
                  ((size_t)row * COLUMNS + (size_t)first * LEARNER_SEATS) * ROW_FLOATS;
        episodes.first_episode = row * WORLDS;
        for (int lane = 0; lane < own.lanes; lane++)
            world_renew(&worlds, &parameters, &buffers, lane, first_job + lane);
        seat_move moves[SEATS];
        for (int seat = 0, rank = 0; seat < SEATS; seat++) {
            if (seat_player(seat) == TRAINEE)
                seat_decide(&worlds, &parameters, &buffers, &own, seat, rank++, row == HORIZON,
                            &moves[seat]);
        }
        if (row < HORIZON)
            decision_play(&worlds, &parameters, &buffers, &own, moves, records);
    }
    for (int lane = 0; lane < own.lanes; lane++)
        world_keep(&worlds, lane, kept + first_job + lane);
}
KERNEL(collect, collect_arguments, 6, (item, items, &launch, b0, b1, b2, b3, b4, b5))

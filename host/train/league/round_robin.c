#include "host/train/league/round_robin.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/random.h"

enum {
    PAIRING_MATCHES = 2, // so that both sides of a duel are played
    LEAST_SAMPLE = 8,    // of draws and of losses, to compare their returns
};

_Static_assert(PAIRING_MATCHES *MAX_POOL_SLOTS <= MATCH_COUNT, "one table holds a whole row");

typedef struct {
    double count, returns;
} outcome_sum;

typedef struct {
    ladder *table;
    int part;
    role_seating *seating;
    rollout *episodes;
    rollout_request request;
    float *genes; // of the request
    uint32_t *records;
    size_t words;
    outcome_sum draws, losses;
} round_robin;

match match_against(const ladder *table, const role_seating *seating, int entrant, uint32_t place) {
    const bool is_guest = entrant < table->guests;
    return (match){(uint32_t)(is_guest ? table->room : entrant),
                   is_guest ? 1 + seating->drawn.pooled + entrant : 0,
                   seating->turns[place % (uint32_t)seating->turn_count]};
}

// The pairing's records start at `first`, and lie `stride` records apart.
static void enter_pairing(round_robin *self, int entrant, int opponent, size_t first,
                          size_t stride) {
    const scenario *world = &self->seating->world;
    const size_t episodes = (size_t)PAIRING_MATCHES * self->request.match_episodes;
    double sums[RESULT_PARTS] = {0.0};
    for (size_t episode = 0; episode < episodes; episode++) {
        const uint32_t *record = self->records + (first + episode * stride) * self->words;
        const float earned = stampede_bits_float(record[RECORD_RETURN]);
        const bool is_draw = record_successes(world, record) == 0;
        const bool is_loss = !is_draw && record[RECORD_SUCCESSES] == 0;
        sums[RESULT_WINS] += (double)record[RECORD_SUCCESSES] / world->learner_seat_count;
        sums[RESULT_LOSSES] += is_loss;
        sums[RESULT_RETURNS] += isfinite(earned) ? earned : -INFINITY;
        if ((is_draw || is_loss) && isfinite(earned)) {
            outcome_sum *sum = is_draw ? &self->draws : &self->losses;
            *sum = (outcome_sum){sum->count + 1.0, sum->returns + earned};
        }
    }
    for (int kind = 0; kind < RESULT_PARTS; kind++)
        *ladder_result(self->table, self->part, kind, entrant, opponent) =
            (float)(sums[kind] / (double)episodes);
}

// Plays each of the `players` against `opponents` entrants from `first_opponent` on.
static stampede_status play(round_robin *self, const int *players, size_t count, int first_opponent,
                            int opponents, stampede_error *error) {
    const ladder *table = self->table;
    const lineup *drawn = &self->seating->drawn;
    for (int i = 0; i < PAIRING_MATCHES * opponents; i++)
        self->seating->drawn.matches[i] =
            match_against(table, self->seating, first_opponent + i / PAIRING_MATCHES,
                          (uint32_t)i + self->request.iteration);
    const size_t genes = (size_t)table->rules->roles[self->part].trainee->gene_count;
    for (size_t i = 0; i < count; i++)
        memcpy(self->genes + i * genes, ladder_genes(table, self->part, players[i]),
               genes * sizeof *self->genes);
    const size_t episodes = (size_t)PAIRING_MATCHES * self->request.match_episodes;
    self->request.genes = self->genes;
    self->request.individuals = count;
    self->request.episodes = (uint32_t)episodes * (uint32_t)opponents;
    TRY(rollout_record(self->episodes, &self->request, self->records, error));
    for (int i = 0; i < opponents; i++) {
        const int opponent = first_opponent + i;
        const bool meets =
            opponent >= table->guests || drawn->replaces[drawn->pooled + opponent] != 0;
        for (size_t own = 0; meets && own < count; own++)
            enter_pairing(self, players[own], opponent, (size_t)i * episodes * count + own, count);
    }
    return STAMPEDE_OK;
}

static stampede_status play_newcomer(round_robin *self, stampede_error *error) {
    ladder *table = self->table;
    const int newcomer = table->count - 1;
    if (ladder_contends(table, newcomer))
        TRY(play(self, &newcomer, 1, 0, table->count, error));
    if (newcomer == ladder_newest(table) && self->draws.count >= LEAST_SAMPLE &&
        self->losses.count >= LEAST_SAMPLE) {
        const double lead =
            self->draws.returns / self->draws.count - self->losses.returns / self->losses.count;
        table->draw_costs[self->part] = (float)fmin(fmax(lead, 0.0), 1e30);
    }
    int others[MAX_POOL_SLOTS];
    size_t count = 0;
    for (int entrant = 0; entrant < newcomer; entrant++) {
        others[count] = entrant;
        count += ladder_contends(table, entrant);
    }
    return count > 0 ? play(self, others, count, newcomer, 1, error) : STAMPEDE_OK;
}

stampede_status round_robin_play(ladder *table, int part, role_seating *seating, rollout *episodes,
                                 uint64_t seed, stampede_error *error) {
    const uint32_t half = ((uint32_t)table->rules->episodes + 1) / PAIRING_MATCHES;
    round_robin self = {table,
                        part,
                        seating,
                        episodes,
                        {.seed = seed,
                         .stream = STAMPEDE_STREAM_VALIDATION,
                         .iteration = (uint32_t)table->iterations[table->count - 1],
                         .match_episodes = half},
                        .words = rollout_record_words(episodes)};
    self.records =
        calloc((size_t)table->count * PAIRING_MATCHES * half, self.words * sizeof *self.records);
    self.genes =
        calloc((size_t)table->count,
               (size_t)table->rules->roles[part].trainee->gene_count * sizeof *self.genes + 1);
    const stampede_status status =
        self.records && self.genes ? play_newcomer(&self, error) : NO_MEMORY(error);
    free(self.records);
    free(self.genes);
    return status;
}

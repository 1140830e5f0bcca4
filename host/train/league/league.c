#include "host/train/league/league.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/controllers/kinds.h"
#include "host/learners/evolution/breed.h"
#include "host/learners/kinds.h"
#include "host/train/league/round_robin.h"
#include "kernels/base/random.h"

enum {
    VARIANTS = 16,         // new in each iteration; their slots follow that of the latest
    ENTERING_VARIANTS = 2, // with each entry of the learner's
};

_Static_assert(MAX_SEATS + MAX_POOL_SIZE + 2 + VARIANTS <= MAX_POOL_SLOTS,
               "a pool has a slot for each");
_Static_assert((int)MAX_ROLES <= (int)MAX_POOLED, "a world can seat all other roles");

#define GOLDEN_STEP 0x9E3779B9U

typedef struct {
    role_seating seating;
    rollout *episodes; // the trainer's, for the first role
    learner exploiter;
    controller untrained; // the exploiter's, which knows nothing of --from
    float *variant;       // room for its genes
    char groups[2][48];   // of the learner and the exploiter, in a checkpoint
} side;

struct league {
    league_rules *rules;
    engine *device;
    ladder table;
    value_pool pool;
    side sides[MAX_ROLES];
};

stampede_status league_create(league_rules *rules, const scenario *world, league **created,
                              stampede_error *error) {
    const size_t slots = (size_t)(world->opponent_count + rules->size + 2 + VARIANTS);
    const size_t slot_floats = seating_offset(rules, rules->role_count);
    // The genes and the values here, and the values again for each role's kernels.
    TRY(memory_check((2.0 + 4.0 * rules->role_count) * (double)(slots * slot_floats) *
                         sizeof(float),
                     "Make league.size or the controller smaller.", error, "the league's pool"));
    league *self = *created = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    self->rules = rules;
    TRY(ladder_create(&self->table, rules, world->opponent_count, error));
    self->pool = (value_pool){slots, slot_floats,
                              arena_take(&self->table.pool, slots * slot_floats, sizeof(float))};
    for (int part = 0; part < rules->role_count; part++) {
        side *own = &self->sides[part];
        seating_draw_from(&own->seating, world, rules, part, &self->pool);
        format_into(own->groups[0], sizeof own->groups[0], "league/role_%d/learner", part);
        format_into(own->groups[1], sizeof own->groups[1], "league/role_%d/exploiter", part);
        own->variant = arena_take(&self->table.pool, (size_t)rules->roles[part].trainee->gene_count,
                                  sizeof *own->variant);
        if (!own->variant)
            return NO_MEMORY(error);
        if (part > 0)
            rules->roles[part].method->group = own->groups[0];
    }
    return self->pool.values ? STAMPEDE_OK : NO_MEMORY(error);
}

void league_destroy(league *self) {
    if (!self)
        return;
    for (int part = 0; part < self->rules->role_count; part++) {
        learner_destroy(&self->sides[part].exploiter);
        controller_destroy(&self->sides[part].untrained);
        if (part > 0)
            rollout_destroy(self->sides[part].episodes);
    }
    ladder_destroy(&self->table);
    free(self);
}

const scenario *league_world(const league *self) {
    return &self->sides[0].seating.world;
}

const ladder *league_ladder(const league *self) {
    return &self->table;
}

static stampede_status renew_exploiter(league *self, int part, stampede_error *error) {
    side *own = &self->sides[part];
    league_role *played = &self->rules->roles[part];
    learner_destroy(&own->exploiter);
    played->view.setting_count = 0;
    if (!own->untrained.kind)
        TRY(controller_create(&own->untrained, &played->view, &own->seating.world.task.ports,
                              error));
    TRY(learner_create(&own->exploiter, &played->view, &own->untrained, error));
    own->exploiter.group = own->groups[1];
    return learner_start(&own->exploiter, self->device, &own->seating.world, error);
}

stampede_status league_start(league *self, engine *device, rollout *episodes,
                             stampede_error *error) {
    self->device = device;
    self->sides[0].episodes = episodes;
    for (int part = 0; part < self->rules->role_count; part++) {
        side *own = &self->sides[part];
        const league_role *played = &self->rules->roles[part];
        if (part > 0) {
            TRY(learner_start(played->method, device, &own->seating.world, error));
            TRY(rollout_create(device, &own->seating.world, played->trainee, &own->episodes,
                               error));
        }
        if (self->rules->exploiter_iterations > 0)
            TRY(renew_exploiter(self, part, error));
    }
    return STAMPEDE_OK;
}

// ---- The pool

static void express(league *self, int part, const float *genes, int slot) {
    controller_express(self->rules->roles[part].trainee, genes,
                       self->pool.values + (size_t)slot * self->pool.slot_floats +
                           seating_offset(self->rules, part));
    self->pool.stamps[slot]++;
}

static void express_slot(league *self, int slot) {
    for (int part = 0; part < self->rules->role_count; part++)
        express(self, part, ladder_genes(&self->table, part, slot), slot);
}

// Past selves all come to play alike, and a player need not. Variants keep turtles, cowards and
// rushers in the learner's mind, although none of those has ever been strong. Each is made from
// one of the first `bases` entrants.
static void make_variant(const league *self, int part, const learner_step *step, int number,
                         int bases, float *genes) {
    const ladder *table = &self->table;
    const controller *trainee = self->rules->roles[part].trainee;
    uint32_t words[4] = {(uint32_t)(number * MAX_ROLES + part), step->iteration,
                         STAMPEDE_STREAM_LEAGUE, 1U};
    stampede_philox((uint32_t)step->seed, (uint32_t)(step->seed >> 32), words);
    int base =
        table->guests + (int)stampede_word_below(words[0], (uint32_t)(bases - table->guests));
    while (!ladder_contends(table, base))
        base = (base > table->guests ? base : bases) - 1;
    memcpy(genes, ladder_genes(table, part, base), (size_t)trainee->gene_count * sizeof *genes);
    if (trainee->kind->vary)
        trainee->kind->vary(trainee, words + 2,
                            self->rules->variant_size * stampede_word_uniform(words[1]), genes);
}

static void renew_variants(league *self, const learner_step *step) {
    for (int i = 0; i < VARIANTS * self->rules->role_count; i++) {
        const int part = i / VARIANTS, number = i % VARIANTS;
        make_variant(self, part, step, number, self->table.count, self->sides[part].variant);
        express(self, part, self->sides[part].variant, self->table.room + 1 + number);
    }
}

static void express_from(league *self, int first) {
    for (int slot = first; slot < self->table.count; slot++)
        express_slot(self, slot);
}

// The newcomer is what the learners, or their exploiters, now offer; or the variant of that
// `number`.
static stampede_status admit(league *self, entrant_origin origin, int number,
                             const learner_step *step, stampede_error *error) {
    ladder *table = &self->table;
    const int newcomer =
        ladder_add(table, origin, origin == ORIGIN_START ? 0 : step->iteration + 1);
    for (int part = 0; part < self->rules->role_count; part++) {
        learner *exploiter = &self->sides[part].exploiter;
        float *genes = ladder_genes(table, part, newcomer);
        if (origin == ORIGIN_EXPLOITER)
            exploiter->kind->nominate(exploiter, 1, genes);
        else if (origin == ORIGIN_VARIANT)
            make_variant(self, part, step, number, newcomer, genes);
        else
            memcpy(genes, ladder_genes(table, part, table->room),
                   (size_t)self->rules->roles[part].trainee->gene_count * sizeof *genes);
    }
    express_slot(self, newcomer);
    for (int part = 0; part < self->rules->role_count; part++)
        TRY(round_robin_play(table, part, &self->sides[part].seating, self->sides[part].episodes,
                             step->seed, error));
    express_from(self, ladder_thin(table));
    return STAMPEDE_OK;
}

// Each learner has random numbers of its own. `life` is 0, or counts exploiters from 1.
static uint64_t seed_of(const learner_step *step, int part, uint32_t life) {
    uint32_t key[2];
    stampede_derive_key((uint32_t)step->seed, (uint32_t)(step->seed >> 32), STAMPEDE_STREAM_LEAGUE,
                        life, (uint32_t)(MAX_ROLES + part), key);
    return (uint64_t)key[1] << 32 | key[0];
}

static stampede_status open_pool(league *self, const learner_step *step, stampede_error *error) {
    ladder *table = &self->table;
    for (int guest = 0; guest < table->guests; guest++)
        ladder_add(table, ORIGIN_GUEST, 0);
    for (int part = 0; part < self->rules->role_count; part++) {
        const controller *trainee = self->rules->roles[part].trainee;
        float *latest = ladder_genes(table, part, table->room);
        const breeding_rules one = {.population = 1};
        if (trainee->genes_are_set)
            memcpy(latest, trainee->genes, (size_t)trainee->gene_count * sizeof *latest);
        else
            breed_first(&(breeding){&one, trainee, .seed = seed_of(step, part, 0), .threads = 1},
                        latest);
    }
    express_slot(self, table->room);
    return admit(self, ORIGIN_START, 0, step, error);
}

// ---- Training

static bool has_variants(const league_rules *rules) {
    bool can_vary = false;
    for (int part = 0; part < rules->role_count; part++)
        can_vary |= rules->roles[part].trainee->kind->vary != NULL;
    return can_vary && rules->variant_share > 0.0f && rules->variant_size > 0.0f;
}

// In some games any variant is easily beaten, and they would only waste the learner's time.
static double variant_share(const league *self, int part) {
    const ladder *table = &self->table;
    double weights[2] = {0.0}, counts[2] = {0.0}; // of the others, and of the variants
    for (int entrant = table->guests; entrant < table->count; entrant++) {
        weights[table->origins[entrant] == ORIGIN_VARIANT] += ladder_weight(table, part, entrant);
        counts[table->origins[entrant] == ORIGIN_VARIANT]++;
    }
    const double share = has_variants(self->rules) ? self->rules->variant_share : 0.0;
    const double worth = counts[1] > 0.0 ? weights[1] / counts[1] / (weights[0] / counts[0]) : 1.0;
    return share * worth / (share * worth + 1.0 - share);
}

// For training, where a draw has its cost.
static void set_match(league *self, int part, uint32_t number, int slot) {
    role_seating *seating = &self->sides[part].seating;
    match *drawn = &seating->drawn.matches[number];
    *drawn = match_against(&self->table, seating, slot, number);
    drawn->draw_cost = self->rules->draw_cost * self->table.draw_costs[part];
}

// Steps of the golden ratio through the weights spread any first few matches evenly.
static void draw_matches(league *self, int part, const learner_step *step) {
    const ladder *table = &self->table;
    double ends[MAX_POOL_SLOTS], total = 0.0;
    for (int entrant = 0; entrant < table->count; entrant++)
        ends[entrant] = total += ladder_weight(table, part, entrant);
    uint32_t key[2];
    stampede_derive_key((uint32_t)step->seed, (uint32_t)(step->seed >> 32), STAMPEDE_STREAM_LEAGUE,
                        step->iteration, (uint32_t)part, key);
    const double latest_share = self->rules->latest_share;
    const double pool_share = (1.0 - latest_share) * (1.0 - variant_share(self, part));
    int variants = 0;
    for (uint32_t number = 0; number < MATCH_COUNT; number++) {
        const double point = stampede_word_uniform(key[0] + number * GOLDEN_STEP);
        int slot = 0;
        while (slot < table->count && point * total >= ends[slot] * pool_share)
            slot++;
        if (slot == table->count)
            slot = point < pool_share + latest_share ? table->room
                                                     : table->room + 1 + variants++ % VARIANTS;
        set_match(self, part, number, slot);
    }
}

stampede_status league_prepare(league *self, const learner_step *step, stampede_error *error) {
    if (self->table.count == 0)
        TRY(open_pool(self, step, error));
    renew_variants(self, step);
    draw_matches(self, 0, step);
    return STAMPEDE_OK;
}

static double no_success(void *unused) {
    (void)unused;
    return 0.0;
}

static stampede_status take_step(league *self, int part, learner *method, learner_step step,
                                 uint64_t *steps, stampede_error *error) {
    step.episodes = self->sides[part].episodes;
    step.stop = NULL;
    step.champion_success_rate = no_success;
    learner_report report;
    TRY(method->kind->iterate(method, &step, &report, error));
    *steps += report.own_steps;
    if (report.faulty_individuals < report.individuals)
        return STAMPEDE_OK;
    return BAD_INPUT(error,
                     "%s: no return in the seats of the role '%s' was finite, so training stops. "
                     "Look for a division by zero or a negative square root in the task's reward.",
                     league_world(self)->task_name, self->rules->roles[part].name);
}

static stampede_status exploit(league *self, int part, learner_step step, uint64_t *steps,
                               stampede_error *error) {
    side *own = &self->sides[part];
    const uint32_t life = step.iteration / (uint32_t)self->rules->exploiter_iterations;
    step.seed = seed_of(&step, part, 1 + life);
    step.iteration %= (uint32_t)self->rules->exploiter_iterations;
    if (life > 0 && step.iteration == 0)
        TRY(renew_exploiter(self, part, error));
    const int champion = ladder_champion(&self->table, (part + 1) % self->rules->role_count);
    for (uint32_t number = 0; number < MATCH_COUNT; number++)
        set_match(self, part, number, champion);
    return take_step(self, part, &own->exploiter, step, steps, error);
}

static uint64_t others_steps(const league *self) {
    uint64_t steps = 0;
    for (int part = 1; part < self->rules->role_count; part++)
        steps += rollout_get_totals(self->sides[part].episodes).steps;
    return steps;
}

stampede_status league_follow(league *self, const learner_step *step, uint64_t *steps,
                              stampede_error *error) {
    const league_rules *rules = self->rules;
    const uint64_t before = others_steps(self);
    for (int part = 1; part < rules->role_count; part++) {
        learner_step own = *step;
        own.seed = seed_of(step, part, 0);
        draw_matches(self, part, step);
        TRY(take_step(self, part, rules->roles[part].method, own, steps, error));
    }
    for (int part = 0; rules->exploiter_iterations > 0 && part < rules->role_count; part++)
        TRY(exploit(self, part, *step, steps, error));
    for (int part = 0; part < rules->role_count; part++) {
        learner *method = rules->roles[part].method;
        method->kind->nominate(method, 1, ladder_genes(&self->table, part, self->table.room));
    }
    express_slot(self, self->table.room);
    const int64_t done = (int64_t)step->iteration + 1;
    if (rules->exploiter_iterations > 0 && done % rules->exploiter_iterations == 0)
        TRY(admit(self, ORIGIN_EXPLOITER, 0, step, error));
    for (int i = 0; has_variants(rules) && done % rules->every == 0 && i < ENTERING_VARIANTS; i++)
        TRY(admit(self, ORIGIN_VARIANT, VARIANTS + i, step, error));
    if (done % rules->every == 0 || (done <= 8 && (done & (done - 1)) == 0))
        TRY(admit(self, ORIGIN_LEARNER, 0, step, error));
    *steps += others_steps(self) - before;
    draw_matches(self, 0, step); // for the critic and a curriculum
    return STAMPEDE_OK;
}

// ---- In a checkpoint

// The learners that the trainer does not know of. Gives how many.
static int list_learners(const league *self, const learner **found) {
    int count = 0;
    for (int part = 0; part < self->rules->role_count; part++) {
        if (part > 0)
            found[count++] = self->rules->roles[part].method;
        if (self->rules->exploiter_iterations > 0)
            found[count++] = &self->sides[part].exploiter;
    }
    return count;
}

void league_save(const league *self, archive *store) {
    const learner *learners[2 * MAX_ROLES];
    ladder_save(&self->table, store);
    for (int i = 0, count = list_learners(self, learners); i < count; i++)
        learner_save(learners[i], store);
}

void league_save_worlds(const league *self, archive *store) {
    const learner *learners[2 * MAX_ROLES];
    ladder_save_controllers(&self->table, store);
    for (int i = 0, count = list_learners(self, learners); i < count; i++)
        learner_save_worlds(learners[i], store);
}

stampede_status league_load(league *self, const archive *store, stampede_error *error) {
    const learner *learners[2 * MAX_ROLES];
    TRY(ladder_load(&self->table, store, error));
    express_from(self, self->table.guests);
    express_slot(self, self->table.room);
    for (int i = 0, count = list_learners(self, learners); i < count; i++)
        TRY(learner_load((learner *)learners[i], store, error));
    return STAMPEDE_OK;
}

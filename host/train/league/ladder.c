#include "host/train/league/ladder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/controllers/meaning.h"

#define GROUP "league"
// So that one who is always beaten is still met, and what beats it is not forgotten.
#define LEAST_WEIGHT 0.01
#define DRAW_WEIGHT 0.05
#define ELO_PER_LOG 173.71779f

static const char *const result_names[RESULT_PARTS] = {"wins", "losses", "returns"};

static size_t gene_count(const ladder *self, int part) {
    return (size_t)self->rules->roles[part].trainee->gene_count;
}

stampede_status ladder_create(ladder *self, const league_rules *rules, int guests,
                              stampede_error *error) {
    self->rules = rules;
    self->guests = guests;
    self->room = guests + (int)rules->size + 1;
    const size_t room = (size_t)self->room;
    self->origins = arena_take(&self->pool, room, sizeof *self->origins);
    self->iterations = arena_take(&self->pool, room, sizeof *self->iterations);
    bool made = self->origins && self->iterations;
    for (int part = 0; part < rules->role_count; part++) {
        self->genes[part] =
            arena_take(&self->pool, room + 1, gene_count(self, part) * sizeof(float));
        made = made && self->genes[part];
        for (int kind = 0; kind < RESULT_PARTS; kind++) {
            self->results[part][kind] = arena_take(&self->pool, room * room, sizeof(float));
            made = made && self->results[part][kind];
        }
    }
    return made ? STAMPEDE_OK : NO_MEMORY(error);
}

void ladder_destroy(ladder *self) {
    arena_destroy(&self->pool);
    *self = (ladder){0};
}

float *ladder_genes(const ladder *self, int part, int entrant) {
    return self->genes[part] + (size_t)entrant * gene_count(self, part);
}

float *ladder_result(const ladder *self, int part, int kind, int entrant, int opponent) {
    return self->results[part][kind] + (ptrdiff_t)entrant * self->room + opponent;
}

static double wins(const ladder *self, int part, int entrant, int opponent) {
    return *ladder_result(self, part, RESULT_WINS, entrant, opponent);
}

int ladder_add(ladder *self, entrant_origin origin, int64_t iteration) {
    const int added = self->count++;
    self->origins[added] = origin;
    self->iterations[added] = iteration;
    for (int part = 0; part < self->rules->role_count; part++) {
        for (int i = 0; i < RESULT_PARTS * self->count; i++)
            *ladder_result(self, part, i % RESULT_PARTS, added, i / RESULT_PARTS) =
                *ladder_result(self, part, i % RESULT_PARTS, i / RESULT_PARTS, added) =
                    STAMPEDE_NAN;
    }
    return added;
}

// ---- Standings

int ladder_newest(const ladder *self) {
    int newest = self->count - 1;
    while (newest > self->guests && self->origins[newest] > ORIGIN_LEARNER)
        newest--;
    return newest;
}

static int compare_rising(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// One that has no row is rated by the other side's results.
static double points_of(const ladder *self, int part, int entrant, int other) {
    const bool is_passive = !ladder_contends(self, entrant);
    const int row = is_passive ? other : entrant, column = is_passive ? entrant : other;
    const int side = is_passive ? (part + 1) % self->rules->role_count : part;
    const double lead =
        wins(self, side, row, column) - *ladder_result(self, side, RESULT_LOSSES, row, column);
    return 0.5 + (is_passive ? -0.5 : 0.5) * lead;
}

static double rating_of(const ladder *self, int part, int entrant) {
    double points = 0.0, met = 0.0;
    for (int other = 0; other < self->count; other++) {
        const double more = points_of(self, part, entrant, other);
        points += isnan(more) ? 0.0 : more;
        met += isnan(more) ? 0.0 : 1.0;
    }
    const double slack = 0.5 / (double)self->rules->episodes; // so that all wins are finite too
    return met > 0.0
               ? ELO_PER_LOG * stampede_log((float)((points + slack) / (met - points + slack)))
               : STAMPEDE_NAN;
}

standing ladder_standing(const ladder *self, int part, int entrant) {
    standing sum = {.rating = rating_of(self, part, entrant)};
    double rates[MAX_POOL_SLOTS];
    int met = 0;
    for (int other = 0; other < self->count; other++) {
        if (isnan(wins(self, part, entrant, other)))
            continue;
        sum.success_rate += rates[met++] = wins(self, part, entrant, other);
        sum.mean_return += *ladder_result(self, part, RESULT_RETURNS, entrant, other);
    }
    qsort(rates, (size_t)met, sizeof *rates, compare_rising);
    const int hardest = (met + 3) / 4;
    for (int i = 0; i < hardest; i++)
        sum.worst += rates[i] / hardest;
    sum.success_rate /= met;
    sum.mean_return /= met;
    return sum;
}

// Where none succeeds more often than another, the return decides; and then the later one wins.
int ladder_champion(const ladder *self, int part) {
    int champion = ladder_newest(self);
    double best = -INFINITY, best_return = -INFINITY;
    for (int entrant = self->guests; entrant < self->count; entrant++) {
        if (!ladder_contends(self, entrant))
            continue;
        const standing own = ladder_standing(self, part, entrant);
        const double score = isfinite(own.mean_return) ? own.success_rate + own.worst : -1.0;
        if (score > best || (score == best && own.mean_return >= best_return)) {
            champion = entrant;
            best = score;
            best_return = own.mean_return;
        }
    }
    return champion;
}

// A failure counts most where there is something to learn: if it is a loss, or if some entrant has
// won there. Two who always draw teach each other little.
double ladder_weight(const ladder *self, int part, int entrant) {
    const int newest = ladder_newest(self);
    const double won = wins(self, part, newest, entrant);
    double best = won;
    for (int other = self->guests; other < self->count; other++)
        best = fmax(best, wins(self, part, other, entrant));
    const double mendable =
        fmax(best - won, *ladder_result(self, part, RESULT_LOSSES, newest, entrant));
    return isnan(won) ? 0.0 : (1.0 - won) * (mendable + DRAW_WEIGHT) + LEAST_WEIGHT;
}

// ---- Leaving

// The square of the gap between two rates, less what chance adds to it on average. Without that,
// two who lose every game in different ways would seem more alike than two copies of one player.
static double gap_between(const ladder *self, double a, double b) {
    const double chance = (a * (1.0 - a) + b * (1.0 - b)) / (double)(self->rules->episodes - 1);
    return isnan(a + b) ? 0.0 : (a - b) * (a - b) - chance;
}

static double distance_between(const ladder *self, int a, int b) {
    double sum = 0.0;
    for (int part = 0; part < self->rules->role_count; part++) {
        for (int other = 0; other < self->count; other++)
            sum += gap_between(self, wins(self, part, a, other), wins(self, part, b, other)) +
                   gap_between(self, wins(self, part, other, a), wins(self, part, other, b));
    }
    return sum;
}

static int choose_leaver(const ladder *self) {
    bool stays[MAX_POOL_SLOTS] = {false};
    stays[ladder_newest(self)] = stays[self->count - 1] = true;
    for (int part = 0; part < self->rules->role_count; part++)
        stays[ladder_champion(self, part)] = true;
    // Variants differ more than past selves do, and would crowd them out.
    int variants = 0, removable_selves = 0;
    for (int entrant = self->guests; entrant < self->count; entrant++) {
        variants += !ladder_contends(self, entrant);
        removable_selves += ladder_contends(self, entrant) && !stays[entrant];
    }
    const bool self_leaves = variants <= self->rules->size / 2 && removable_selves > 0;
    for (int entrant = self->guests; entrant < self->count; entrant++)
        stays[entrant] |= ladder_contends(self, entrant) != self_leaves;
    int leaver = self->guests;
    double least = INFINITY;
    for (int older = self->guests; older < self->count; older++) {
        for (int newer = older + 1; newer < self->count; newer++) {
            const double distance =
                stays[older] && stays[newer] ? INFINITY : distance_between(self, older, newer);
            leaver = distance >= least ? leaver : stays[older] ? newer : older;
            least = fmin(distance, least);
        }
    }
    return leaver;
}

static void close_gap(void *items, size_t item_bytes, int gap, int count) {
    char *at = (char *)items + (size_t)gap * item_bytes;
    memmove(at, at + item_bytes, (size_t)(count - gap) * item_bytes);
}

int ladder_thin(ladder *self) {
    if (self->count < self->room)
        return self->count;
    const int leaver = choose_leaver(self), left = --self->count;
    close_gap(self->origins, sizeof *self->origins, leaver, left);
    close_gap(self->iterations, sizeof *self->iterations, leaver, left);
    for (int part = 0; part < self->rules->role_count; part++) {
        close_gap(self->genes[part], gene_count(self, part) * sizeof(float), leaver, left);
        for (int kind = 0; kind < RESULT_PARTS; kind++) {
            close_gap(self->results[part][kind], (size_t)self->room * sizeof(float), leaver, left);
            for (int row = 0; row < left; row++)
                close_gap(ladder_result(self, part, kind, row, 0), sizeof(float), leaver, left);
        }
    }
    return leaver;
}

// ---- In a checkpoint

void ladder_save(const ladder *self, archive *store) {
    const size_t count = (size_t)self->count;
    archive_add_vector(store, GROUP, "origins", ARRAY_INT64, self->origins, count);
    archive_add_vector(store, GROUP, "iterations", ARRAY_INT64, self->iterations, count);
    for (int part = 0; part < self->rules->role_count; part++) {
        const char *group = archive_group(store, GROUP "/role_%d", part);
        archive_add_text(store, group, "name", self->rules->roles[part].name);
        archive_add_matrix(store, group, "genes", ARRAY_FLOAT32, self->genes[part], count,
                           gene_count(self, part));
        archive_add_vector(store, group, "latest", ARRAY_FLOAT32,
                           ladder_genes(self, part, self->room), gene_count(self, part));
        archive_add_vector(store, group, "draw_cost", ARRAY_FLOAT32, &self->draw_costs[part], 1);
        for (int kind = 0; kind < RESULT_PARTS; kind++) {
            float *rows = arena_take(&store->pool, count * count, sizeof *rows);
            for (size_t i = 0; rows && i < count * count; i++)
                rows[i] = *ladder_result(self, part, kind, (int)(i / count), (int)(i % count));
            archive_add_matrix(store, group, result_names[kind], ARRAY_FLOAT32, rows, count, count);
        }
        float *ratings = arena_take(&store->pool, count, sizeof *ratings);
        for (size_t i = 0; ratings && i < count; i++)
            ratings[i] = (float)rating_of(self, part, (int)i);
        archive_add_vector(store, group, "ratings", ARRAY_FLOAT32, ratings, count);
    }
}

void ladder_save_controllers(const ladder *self, archive *store) {
    for (int part = 1; part < self->rules->role_count; part++)
        controller_save(self->rules->roles[part].trainee, ladder_genes(self, part, self->room),
                        store, archive_group(store, GROUP "/role_%d/controller", part));
}

static bool has_stored_name(const league_role *own, const archive *store, const char *group) {
    arena pool = {0};
    stampede_error ignored;
    char *name;
    const bool same =
        archive_get_text(store, group, "name", &pool, &name, &ignored) == STAMPEDE_OK &&
        same_name(name, own->name);
    arena_destroy(&pool);
    return same;
}

static bool has_stored_controller(const controller *trainee, const archive *store,
                                  const char *group) {
    char inner[64];
    format_into(inner, sizeof inner, "%s/controller", group);
    named_array latest = {"latest", ARRAY_FLOAT32, 1, {(uint64_t)trainee->gene_count}, NULL};
    controller before = {0};
    stampede_error ignored;
    const bool same =
        archive_get(store, group, &latest, &ignored) == STAMPEDE_OK &&
        controller_genes_are_legal(trainee, latest.data) &&
        controller_load(&before, store, inner, &ignored) == STAMPEDE_OK &&
        controller_meaning(trainee, latest.data) == controller_meaning(&before, before.genes);
    controller_destroy(&before);
    return same;
}

// The first role's controller is compared as any run's is.
stampede_status ladder_compare(const league_rules *rules, const archive *store, text *changes,
                               stampede_error *error) {
    if ((archive_find(store, GROUP, "origins") != NULL) != (rules->role_count > 0))
        text_add(changes, "; it had %s league, and now has %s", rules->role_count > 0 ? "no" : "a",
                 rules->role_count > 0 ? "one" : "none");
    for (int part = 0; part < rules->role_count && changes->length == 0; part++) {
        const league_role *own = &rules->roles[part];
        char group[32];
        format_into(group, sizeof group, GROUP "/role_%d", part);
        if (!has_stored_name(own, store, group))
            text_add(changes, "; its roles had other names, or another order");
        else if (part > 0 && !has_stored_controller(own->trainee, store, group))
            text_add(changes, "; the controller of the role '%s' has changed", own->name);
    }
    return text_status(changes, error);
}

static stampede_status load_array(const archive *store, const char *group, named_array wanted,
                                  void *out, stampede_error *error) {
    TRY(archive_get(store, group, &wanted, error));
    memcpy(out, wanted.data, array_bytes(&wanted));
    return STAMPEDE_OK;
}

static bool role_is_sound(const ladder *self, int part) {
    const controller *trainee = self->rules->roles[part].trainee;
    bool sound = self->draw_costs[part] >= 0.0f && isfinite(self->draw_costs[part]) &&
                 controller_genes_are_legal(trainee, ladder_genes(self, part, self->room));
    for (int entrant = self->guests; entrant < self->count; entrant++) {
        sound = sound && controller_genes_are_legal(trainee, ladder_genes(self, part, entrant));
        for (int other = 0; other < self->count; other++) {
            const double won = wins(self, part, entrant, other);
            sound = sound &&
                    ((won >= 0.0 && won <= 1.0) ||
                     (isnan(won) && (other < self->guests || !ladder_contends(self, entrant))));
        }
    }
    return sound;
}

static stampede_status load_role(ladder *self, int part, const archive *store,
                                 stampede_error *error) {
    const size_t count = (size_t)self->count, genes = gene_count(self, part);
    char group[32];
    format_into(group, sizeof group, GROUP "/role_%d", part);
    TRY(load_array(store, group, (named_array){"genes", ARRAY_FLOAT32, 2, {count, genes}},
                   self->genes[part], error));
    TRY(load_array(store, group, (named_array){"latest", ARRAY_FLOAT32, 1, {genes}},
                   ladder_genes(self, part, self->room), error));
    TRY(load_array(store, group, (named_array){"draw_cost", ARRAY_FLOAT32, 1, {1}},
                   &self->draw_costs[part], error));
    for (int kind = 0; kind < RESULT_PARTS; kind++) {
        named_array rows = {result_names[kind], ARRAY_FLOAT32, 2, {count, count}, NULL};
        TRY(archive_get(store, group, &rows, error));
        for (size_t row = 0; row < count; row++)
            memcpy(ladder_result(self, part, kind, (int)row, 0),
                   (const float *)rows.data + row * count, count * sizeof(float));
    }
    return role_is_sound(self, part)
               ? STAMPEDE_OK
               : archive_refuse(store, group, "*", "holds values out of range", error);
}

stampede_status ladder_load(ladder *self, const archive *store, stampede_error *error) {
    named_array origins = {"origins", ARRAY_INT64, 1, {ANY_LENGTH}, NULL};
    TRY(archive_get(store, GROUP, &origins, error));
    if (origins.shape[0] <= (uint64_t)self->guests || origins.shape[0] >= (uint64_t)self->room)
        return archive_refuse(store, GROUP, origins.name, "has too few or too many entrants",
                              error);
    self->count = (int)origins.shape[0];
    memcpy(self->origins, origins.data, array_bytes(&origins));
    TRY(load_array(store, GROUP, (named_array){"iterations", ARRAY_INT64, 1, {origins.shape[0]}},
                   self->iterations, error));
    for (int i = 0; i < self->count; i++) {
        if (self->origins[i] < 0 || self->origins[i] >= ORIGINS || self->iterations[i] < 0 ||
            self->iterations[i] > INT32_MAX ||
            (self->origins[i] == ORIGIN_GUEST) != (i < self->guests))
            return archive_refuse(store, GROUP, "*", "holds values out of range", error);
    }
    if (!ladder_contends(self, ladder_newest(self)))
        return archive_refuse(store, GROUP, origins.name, "has no entrant of the learner's", error);
    for (int part = 0; part < self->rules->role_count; part++)
        TRY(load_role(self, part, store, error));
    return STAMPEDE_OK;
}

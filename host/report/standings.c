#include "host/report/standings.h"

#include <math.h>

#include "host/base/file.h"
#include "host/base/suggest.h"
#include "host/report/series.h"
#include "host/store/store.h"

#define SHARE_STEP 0.001

// An iteration's number, after a letter unless it is the learner's own. Guests, and the variants of
// one iteration, are counted: g1, v40a, v40b.
static number_text entrant_name(const ladder *table, int entrant) {
    const int64_t origin = table->origins[entrant], iteration = table->iterations[entrant];
    int alike = 0;
    for (int other = 0; other < entrant; other++)
        alike += table->origins[other] == origin && table->iterations[other] == iteration;
    number_text name;
    if (origin == ORIGIN_GUEST)
        format_into(name.chars, sizeof name.chars, "g%d", alike + 1);
    else if (origin == ORIGIN_VARIANT)
        format_into(name.chars, sizeof name.chars, "v%d%c", (int)iteration, 'a' + alike % 26);
    else
        format_into(name.chars, sizeof name.chars, "%s%d", origin == ORIGIN_EXPLOITER ? "x" : "",
                    (int)iteration);
    return name;
}

static stampede_status find_entrant(const ladder *table, const char *pairing, char *name, int first,
                                    int *found, stampede_error *error) {
    suggestion hint = {.wanted = trim(name)};
    number_text names[MAX_POOL_SLOTS];
    for (*found = first; *found < table->count; ++*found) {
        names[*found] = entrant_name(table, *found);
        if (same_name(names[*found].chars, hint.wanted))
            return STAMPEDE_OK;
        suggestion_offer(&hint, names[*found].chars);
    }
    return BAD_INPUT(error, "--pairing %s: the pool has no entrant '%s' for that side. %s", pairing,
                     hint.wanted, suggestion_remedy(&hint));
}

static stampede_status add_pairing(standings *self, const char *pairing, stampede_error *error) {
    char names[64];
    format_into(names, sizeof names, "%s", pairing);
    char *comma = strchr(names, ',');
    if (!comma)
        return BAD_INPUT(error, "--pairing %s: this needs two entrants. Write it like 120,40.",
                         pairing);
    if (self->pairing_count > MAX_PAIRINGS)
        return BAD_INPUT(error, "--pairing %s: a report takes up to %d. Name fewer.", pairing,
                         MAX_PAIRINGS);
    *comma = '\0';
    int *pair = self->pairings[self->pairing_count];
    TRY(find_entrant(&self->table, pairing, names, self->table.guests, &pair[0], error));
    TRY(find_entrant(&self->table, pairing, comma + 1, 0, &pair[1], error));
    if (isnan(*ladder_result(&self->table, 0, RESULT_WINS, pair[0], pair[1])))
        return BAD_INPUT(error, "--pairing %s: these two have not met. Name a row, then a column.",
                         pairing);
    bool is_new = true;
    for (int i = 0; i < self->pairing_count; i++)
        is_new = is_new && memcmp(self->pairings[i], pair, sizeof self->pairings[i]) != 0;
    self->pairing_count += is_new;
    return STAMPEDE_OK;
}

static void add_hardest(standings *self) {
    const ladder *table = &self->table;
    int *pair = self->pairings[self->pairing_count++];
    pair[0] = pair[1] = ladder_champion(table, 0);
    for (int other = 0; other < table->count; other++) {
        if (*ladder_result(table, 0, RESULT_WINS, pair[0], other) <
            *ladder_result(table, 0, RESULT_WINS, pair[0], pair[1]))
            pair[1] = other;
    }
}

stampede_status standings_open(standings *self, const char *folder, const char *const *pairings,
                               stampede_error *error) {
    const char *checkpoint = path_join(&self->checkpoint.pool, folder, "checkpoint.h5");
    const char *config = path_join(&self->checkpoint.pool, folder, "config.yaml");
    if (!checkpoint || !config)
        return NO_MEMORY(error);
    TRY(store_read(&self->checkpoint, checkpoint, error));
    // The guests' files may have gone, and the checkpoint has them.
    config_file stored = {0};
    stampede_status status = scenario_stored_config(&self->checkpoint, &stored, error);
    if (status == STAMPEDE_OK)
        status = config_read(&self->plan.config, config, error);
    if (status == STAMPEDE_OK)
        status = config_copy_entry(&self->plan.config, &stored, "opponents", error);
    config_destroy(&stored);
    TRY(status);
    TRY(experiment_take(&self->plan, &self->checkpoint, error));
    if (self->plan.league.role_count == 0)
        return BAD_INPUT(error, "%s: this has no league, and the checkpoint has. Restore it.",
                         config);
    TRY(ladder_create(&self->table, &self->plan.league, self->plan.world.opponent_count, error));
    TRY(ladder_load(&self->table, &self->checkpoint, error));
    add_hardest(self);
    for (; pairings && *pairings; pairings++)
        TRY(add_pairing(self, *pairings, error));
    return STAMPEDE_OK;
}

void standings_close(standings *self) {
    ladder_destroy(&self->table);
    experiment_destroy(&self->plan);
    archive_destroy(&self->checkpoint);
}

static json_t *row_json(const ladder *table, int part, int kind, int entrant) {
    double row[MAX_POOL_SLOTS];
    for (int other = 0; other < table->count; other++)
        row[other] = *ladder_result(table, part, kind, entrant, other);
    return series_json(row, table->count, SHARE_STEP);
}

static stampede_status add_role(const ladder *table, int part, json_t *roles,
                                stampede_error *error) {
    json_t *rows = json_array();
    TRY(json_add(roles,
                 json_pack("{so si so}", "name", json_text(table->rules->roles[part].name),
                           "champion", ladder_champion(table, part), "rows", rows),
                 error));
    for (int entrant = 0; entrant < table->count; entrant++) {
        if (!ladder_contends(table, entrant))
            continue;
        const standing own = ladder_standing(table, part, entrant);
        TRY(json_add(rows,
                     json_pack("{si so so so so so}", "entrant", entrant, "rating",
                               json_number(own.rating), "success", json_number(own.success_rate),
                               "worst", json_number(own.worst), "wins",
                               row_json(table, part, RESULT_WINS, entrant), "losses",
                               row_json(table, part, RESULT_LOSSES, entrant)),
                     error));
    }
    return STAMPEDE_OK;
}

stampede_status standings_describe(const standings *self, json_t *run, stampede_error *error) {
    const ladder *table = &self->table;
    json_t *names = json_array(), *roles = json_array();
    TRY(json_put(run, "league",
                 json_pack("{so so si}", "entrants", names, "roles", roles, "episodes",
                           (int)(table->rules->episodes + 1) / 2 * 2),
                 error));
    for (int entrant = 0; entrant < table->count; entrant++)
        TRY(json_add(names, json_string(entrant_name(table, entrant).chars), error));
    for (int part = 0; part < table->rules->role_count; part++)
        TRY(add_role(table, part, roles, error));
    return STAMPEDE_OK;
}

controller standings_seat(const standings *self, int pairing, role_seating *seating) {
    const ladder *table = &self->table;
    const int own = self->pairings[pairing][0], rival = self->pairings[pairing][1];
    int entrants[MAX_ROLES];
    for (int part = 0; part < table->rules->role_count; part++) {
        const bool plays = rival >= table->guests || table->rules->guest_roles[rival] >> part & 1U;
        entrants[part] = plays ? rival : own;
    }
    seating_fix(seating, &self->plan.world, table, 0, entrants);
    controller player = self->plan.trainee;
    player.genes = ladder_genes(table, 0, own);
    return player;
}

number_text standings_pairing_name(const standings *self, int pairing) {
    number_text name;
    format_into(name.chars, sizeof name.chars, "%s,%s",
                entrant_name(&self->table, self->pairings[pairing][0]).chars,
                entrant_name(&self->table, self->pairings[pairing][1]).chars);
    return name;
}

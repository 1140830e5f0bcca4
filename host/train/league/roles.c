#include "host/train/league/roles.h"

#include <string.h>

#include "host/base/characters.h"
#include "host/controllers/kinds.h"
#include "host/learners/kinds.h"

enum {
    MAX_NAME_LENGTH = 32
};

const config_key league_keys[] = {
    {"size", KEY_INTEGER, .offset = offsetof(league_rules, size), "64", 3, MAX_POOL_SIZE,
     .help = "The most entrants in the pool, besides guests."},
    {"every", KEY_INTEGER, .offset = offsetof(league_rules, every), "20", 1, 1e8,
     .help = "Iterations between entries to the pool. Iterations 1, 2, 4 and 8 make one too."},
    {"episodes", KEY_INTEGER, .offset = offsetof(league_rules, episodes), "32", 2, 1024,
     .help = "Of each pairing in the round robin, rounded up to an even number."},
    {"latest_share", KEY_REAL, .offset = offsetof(league_rules, latest_share), "0.1", 0, 1,
     .help = "The share of training episodes against the latest iteration, and not the pool."},
    {"variant_share", KEY_REAL, .offset = offsetof(league_rules, variant_share), "0.7", 0, 1,
     .help = "Of the rest, the share against new variants, if those in the pool are as hard as the "
             "other entrants."},
    {"variant_size", KEY_REAL, .offset = offsetof(league_rules, variant_size), "4", 0, 100,
     .help = "The most that a variant leans toward random actions, beside its own preferences."},
    {"draw_cost", KEY_REAL, .offset = offsetof(league_rules, draw_cost), "1", 0, 10,
     .help = "In training a draw loses this many times its lead in return over a loss."},
    {"exploiter_iterations", KEY_INTEGER, .offset = offsetof(league_rules, exploiter_iterations),
     "0", 0, 1e8,
     .help = "If not 0, a second learner trains against the champion alone. After so many "
             "iterations it enters the pool, and starts afresh."},
    {"change_sides", KEY_SWITCH, .offset = offsetof(league_rules, change_sides), "true",
     .help = "Without roles: whether the learner takes turns in the other seats."},
    {0},
};

const config_key role_keys[] = {
    {"seats", KEY_INTEGERS, .low = 0, MAX_SEATS - 1, .help = "Counted from 0. Required."},
    {"senses", KEY_NAMES, .help = "Short for `controller.senses`."},
    {"actions", KEY_NAMES, .help = "Short for `controller.actions`."},
    {"controller", KEY_SECTION, .fallback = "",
     .help = "As at the top level, whose keys stand unless this names another kind."},
    {"learner", KEY_SECTION, .fallback = "", .help = "Likewise."},
    {0},
};

static bool is_within(const char *key, const char *section) {
    return same_name(key, section) || config_key_within(key, section);
}

static const char *where_is_league(const config_file *config) {
    const config_entry *entry = config_first_within(config, "roles");
    entry = entry ? entry : config_first_within(config, "league");
    return entry ? entry->where : config_where(config, "", "league");
}

stampede_status league_is_wanted(const config_file *config, bool *wanted, stampede_error *error) {
    const config_entry *key = config_first_within(config, "roles");
    key = key ? key : config_first_within(config, "league");
    *wanted = key != NULL;
    if (!config_find(config, "", "league"))
        return STAMPEDE_OK;
    config_file scratch = {.name = config->name, config->entries, config->entry_count};
    const stampede_status status =
        config_take(&scratch, "", &(config_key){"league", KEY_SWITCH}, wanted, error);
    config_destroy(&scratch);
    if (status == STAMPEDE_OK && key && !*wanted)
        return BAD_INPUT(error, "%s: '%s' needs a league, which %s turns off. Remove one of them.",
                         key->where, key->key, config_where(config, "", "league"));
    return status;
}

// ---- A role's view of the config

static const char *kind_named(const config_file *config, const char *section) {
    const config_entry *entry = config_find(config, section, "kind");
    entry = entry ? entry : config_find(config, "", section);
    return entry && entry->count > 0 ? entry->values[0] : NULL;
}

static bool is_short_key(const char *key) {
    return same_name(key, "senses") || same_name(key, "actions");
}

// `entry` has the key that follows the role's name.
static stampede_status view_put(config_file *view, config_entry entry, stampede_error *error) {
    if (is_short_key(entry.key))
        entry.key = arena_format(&view->pool, "controller.%s", entry.key);
    else if (same_name(entry.key, "controller") || same_name(entry.key, "learner"))
        entry.key = arena_format(&view->pool, "%s.kind", entry.key);
    if (!entry.key)
        return NO_MEMORY(error);
    const bool is_kind =
        same_name(entry.key, "controller.kind") || same_name(entry.key, "learner.kind");
    const config_entry *shared = config_find(view, "", entry.key);
    if (shared && shared->overrides && !entry.overrides && !is_kind) // an option beats the file
        return STAMPEDE_OK;
    config_remove(view, entry.key);
    entry.overrides |= is_kind; // so that it takes the place of the top level's short form
    ARENA_ADD(&view->pool, view->entries, view->entry_count, error, entry);
    return STAMPEDE_OK;
}

static stampede_status make_view(league_role *own, const config_file *config, const char *section,
                                 stampede_error *error) {
    config_file *view = &own->view;
    *view = (config_file){.name = config->name, .ignores_defaults = config->ignores_defaults};
    for (int i = 0; i < 2; i++) {
        const char *part = i == 0 ? "controller" : "learner";
        char inner[128];
        format_into(inner, sizeof inner, "%s.%s", section, part);
        const char *shared = kind_named(config, part), *special = kind_named(config, inner);
        shared = shared ? shared : i == 0 ? controller_kinds[0]->name : learner_kinds[0]->name;
        for (const config_entry *entry = config->entries;
             entry < config->entries + config->entry_count; entry++) {
            if (is_within(entry->key, part) && (!special || same_name(shared, special)))
                ARENA_ADD(&view->pool, view->entries, view->entry_count, error, *entry);
        }
    }
    for (int i = 0; i < config->entry_count; i++) {
        config_entry entry = config->entries[i];
        entry.key = config_key_within(entry.key, section);
        if (entry.key && (entry.count > 0 || entry.is_list))
            TRY(view_put(view, entry, error));
    }
    view->defaults = learner_defaults(view, true);
    return STAMPEDE_OK;
}

// The view's settings become the config's, under the role's name.
static stampede_status share_settings(const league_role *own, config_file *config,
                                      const char *section, stampede_error *error) {
    for (int i = 0; i < own->view.setting_count; i++) {
        config_setting setting = own->view.settings[i];
        const char *inner = config_key_within(setting.key, "controller");
        if (own->name[0])
            setting.key = arena_format(&config->pool, "%s.%s", section,
                                       inner && is_short_key(inner) ? inner : setting.key);
        if (!setting.key)
            return NO_MEMORY(error);
        ARENA_ADD(&config->pool, config->settings, config->setting_count, error, setting);
    }
    return STAMPEDE_OK;
}

// ---- Roles and seats

// A role's champion is a file of its name, beside the run's own.
static bool is_role_name(const char *name) {
    return name[0] && strlen(name) <= MAX_NAME_LENGTH && is_plain_name(name) &&
           !same_name(name, "best") && !same_name(name, "checkpoint");
}

static stampede_status find_roles(league_rules *self, config_file *config, stampede_error *error) {
    for (int i = 0; i < config->entry_count; i++) {
        const config_entry *entry = &config->entries[i];
        const char *rest = config_key_within(entry->key, "roles");
        if (!rest)
            continue;
        const char *name = arena_copy(&config->pool, rest, strcspn(rest, "."));
        if (!name)
            return NO_MEMORY(error);
        if (!is_role_name(name))
            return BAD_INPUT(error,
                             "%s: a role's champion is saved under its name, so it cannot be "
                             "'%s'. Use up to %d letters, digits, '_' and '-', and not 'best' or "
                             "'checkpoint'.",
                             entry->where, name, MAX_NAME_LENGTH);
        if (!strchr(rest, '.'))
            return BAD_INPUT(error, "%s: the role '%s' needs keys, as in '%s: {seats: [0, 1]}'.",
                             entry->where, name, name);
        int known = 0;
        while (known < self->role_count && !same_name(self->roles[known].name, name))
            known++;
        if (known == MAX_ROLES)
            return BAD_INPUT(error, "%s: a task has at most %d roles. Let teams share one.",
                             entry->where, MAX_ROLES);
        if (known == self->role_count)
            self->roles[self->role_count++].name = name;
    }
    return STAMPEDE_OK;
}

static seat_set seats_of(const integer_list *listed) {
    seat_set seats = 0;
    for (int i = 0; i < listed->count; i++)
        seats |= (seat_set)1 << listed->values[i];
    return seats;
}

static stampede_status take_seats(league_rules *self, league_role *own, config_file *config,
                                  const scenario *world, const char *section,
                                  stampede_error *error) {
    TRY(config_check_keys(config, section, (const config_key *const[]){role_keys, NULL}, error));
    config_key key = role_keys[0];
    key.high = (double)world->seats - 1;
    integer_list listed;
    TRY(config_take(config, section, &key, &listed, error));
    own->seats = seats_of(&listed);
    if (own->seats == 0)
        return BAD_INPUT(error, "%s: the role '%s' has no seat. Give it some, as in 'seats: [0]'.",
                         config_first_within(config, section)->where, own->name);
    for (const league_role *other = self->roles; other < own; other++) {
        for (int seat = 0; seat < world->seats; seat++) {
            if (seat_is_in(own->seats & other->seats, seat))
                return BAD_INPUT(
                    error, "%s: the roles '%s' and '%s' both have seat %d. Give it to one.",
                    config_where(config, section, key.name), other->name, own->name, seat);
        }
    }
    return STAMPEDE_OK;
}

static stampede_status check_seats(const league_rules *self, const config_file *config,
                                   const scenario *world, stampede_error *error) {
    const bool are_named = self->roles[0].name[0] != '\0';
    seat_set taken = 0;
    for (int i = 0; i < self->role_count; i++)
        taken |= self->roles[i].seats;
    int empty = 0;
    while (empty < world->seats && seat_is_in(taken, empty))
        empty++;
    if (are_named && world->learner_seats.count > 0)
        return BAD_INPUT(error, "%s: the roles say who sits where. Remove 'learner_seats'.",
                         config_where(config, "", "learner_seats"));
    if (are_named && empty < world->seats)
        return BAD_INPUT(error, "%s: no role has seat %d. Add it to a role's 'seats'.",
                         where_is_league(config), empty);
    if (self->role_count == 1 && empty == world->seats)
        return BAD_INPUT(
            error, "%s: the learner has every seat, so it has nobody to play. %s",
            are_named ? where_is_league(config) : config_where(config, "", "learner_seats"),
            are_named ? "Add a second role, or write 'league: true' in place of 'roles'."
                      : "Leave some out for its past selves.");
    return STAMPEDE_OK;
}

static int count_shared(const port_list *some, const port_list *others) {
    int count = 0;
    for (int i = 0; i < some->count; i++)
        count += port_find(others, some->items[i].name) >= 0;
    return count;
}

// The roles whose actions it sets; and of those, any whose senses it reads.
static uint32_t roles_of_guest(const league_rules *self, const controller *guest) {
    uint32_t acts = self->role_count == 1, sees = 0;
    for (int i = 0; i < self->role_count; i++) {
        const controller *own = self->roles[i].trainee;
        acts |= (uint32_t)(count_shared(&own->actions, &guest->actions) == own->actions.count) << i;
        sees |= (uint32_t)(count_shared(&own->senses, &guest->senses) > 0) << i;
    }
    return controller_reads_senses(guest) && (acts & sees) ? acts & sees : acts;
}

static stampede_status place_guests(league_rules *self, const config_file *config,
                                    const scenario *world, stampede_error *error) {
    if (world->opponent_count + self->role_count >= MAX_SEATS)
        return BAD_INPUT(error, "%s: this league has room for %d opponents. List fewer.",
                         config_where(config, "", "opponents"), MAX_SEATS - 1 - self->role_count);
    for (int guest = 0; guest < world->opponent_count; guest++) {
        self->guest_roles[guest] = roles_of_guest(self, &world->opponents[guest]);
        if (self->guest_roles[guest] == 0)
            return BAD_INPUT(
                error, "%s: %s fits no role. It has to set all of some role's actions.",
                config_where(config, "", "opponents"), world->opponent_paths.values[guest]);
    }
    return STAMPEDE_OK;
}

static stampede_status take_role(league_rules *self, league_role *own, config_file *config,
                                 const scenario *world, stampede_error *error) {
    char section[64];
    format_into(section, sizeof section, "roles.%s", own->name);
    if (own->name[0])
        TRY(take_seats(self, own, config, world, section, error));
    else
        own->seats = world->learner_seats.count > 0 ? seats_of(&world->learner_seats) : 1U;
    TRY(make_view(own, config, section, error));
    TRY(controller_create(own->trainee, &own->view, &world->task.ports, error));
    own->method->metrics = world->task.metrics;
    TRY(learner_create(own->method, &own->view, own->trainee, error));
    if (!own->method->kind->league_defaults)
        return BAD_INPUT(error,
                         "%s: the learner %s cannot play in a league. Use ppo, es, cma or ga.",
                         own->method->where, own->method->kind->name);
    return share_settings(own, config, section, error);
}

stampede_status league_rules_take(league_rules *self, config_file *config, const scenario *world,
                                  controller *trainee, learner *method, stampede_error *error) {
    if (world->seats == 1)
        return BAD_INPUT(error, "%s: a league needs opponents, and this task has one seat. %s",
                         where_is_league(config),
                         world->task.most_seats > 1 ? "Raise 'seats', or remove the league."
                                                    : "Remove the league.");
    TRY(config_check_keys(config, "league", (const config_key *const[]){league_keys, NULL}, error));
    TRY(config_take_all(config, "league", league_keys, self, error));
    TRY(find_roles(self, config, error));
    if (self->role_count == 0)
        self->roles[self->role_count++].name = "";
    if (self->size < self->role_count + 2)
        return BAD_INPUT(error,
                         "%s: the pool keeps each role's champion, and two more. Give at least %d.",
                         config_where(config, "league", "size"), self->role_count + 2);
    for (league_role *own = self->roles; own < self->roles + self->role_count; own++) {
        own->trainee = own == self->roles ? trainee : &own->own_trainee;
        own->method = own == self->roles ? method : &own->own_method;
        TRY(take_role(self, own, config, world, error));
    }
    TRY(check_seats(self, config, world, error));
    return place_guests(self, config, world, error);
}

void league_rules_destroy(league_rules *self) {
    for (league_role *own = self->roles; own < self->roles + self->role_count; own++) {
        learner_destroy(&own->own_method);
        controller_destroy(&own->own_trainee);
        config_destroy(&own->view);
    }
}

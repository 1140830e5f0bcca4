#include "host/train/sweep/plan.h"

#include <stdlib.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/config/config.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

enum {
    LIST_VERSION = 1,
    LONGEST_NAME = 160, // of a run's folder, before its digest and seed
};

static char *key_of(arena *pool, const char *setting) {
    char *key = arena_copy(pool, setting, strcspn(setting, "="));
    return key ? trim(key) : NULL;
}

// Up to the next comma that is outside brackets and quotes. Gives null if those do not pair up.
static const char *end_of_value(const char *at) {
    int depth = 0;
    for (bool starts = true; *at && (*at != ',' || depth > 0); at++) {
        if (starts && (*at == '"' || *at == '\'') && !(at = strchr(at + 1, *at)))
            return NULL;
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        starts = strchr("[{,:", *at) || (starts && *at == ' ');
    }
    return depth == 0 ? at : NULL;
}

// Whether a comma has cut a number such as 1,024 or 0,05 in two.
static bool is_cut_number(const char *left, const char *right) {
    double number;
    return parse_real(left, &number) && parse_real(right, &number) && right[0] == '0' &&
           strspn(right, "0123456789") > 1;
}

static stampede_status split_values(arena *pool, const char *option, varied_key *out,
                                    stampede_error *error) {
    const char *at = strchr(option, '=');
    out->key = key_of(pool, option);
    if (!out->key)
        return NO_MEMORY(error);
    if (!at || !out->key[0])
        return BAD_INPUT(error, "this varies nothing. Write --vary key.path=A,B.");
    while (*at) {
        const char *start = at + 1;
        if (!(at = end_of_value(start)))
            return BAD_INPUT(error, "a bracket or a quote has no partner. Write lists as in "
                                    "--vary 'controller.hidden=[16],[32,32]'.");
        if (out->count == MAX_SWEEP_RUNS)
            return BAD_INPUT(error, "a sweep has at most %d runs. List fewer.", MAX_SWEEP_RUNS);
        char *value = arena_copy(pool, start, (size_t)(at - start));
        const char **added;
        ARENA_APPEND(pool, out->values, out->count, added, error);
        if (!value)
            return NO_MEMORY(error);
        *added = trim(value);
        if (!**added)
            return BAD_INPUT(error, "value %d is empty. Remove the comma, or give a value.",
                             out->count);
        if (out->count > 1 && is_cut_number(added[-1], *added))
            return BAD_INPUT(error,
                             "a comma parts values, so %s,%s would be two. Write numbers like 1024 "
                             "and 0.05.",
                             added[-1], *added);
    }
    return STAMPEDE_OK;
}

// Adds a value as a folder's name can hold it: [32, 32] as 32+32, and of a path the file's name.
// Gives false if that loses something.
static bool add_to_name(const char *value, text *name) {
    if (strcmp(value, "[]") == 0)
        value = "none";
    bool is_whole = path_name(value) == value;
    for (const char *at = path_name(value); *at; at++) {
        if (strchr(NAME_CHARACTERS, *at) || *at == ',')
            text_add(name, "%c", *at == ',' ? '+' : *at);
        else if (*at != '[' && *at != ']' && !(*at == ' ' && at > value && at[-1] == ','))
            is_whole = false;
    }
    return is_whole;
}

// Two such values would be one run twice, or share a folder where letter case does not count.
static bool is_same_value(const char *a, const char *b) {
    double numbers[2];
    if (parse_real(a, &numbers[0]) && parse_real(b, &numbers[1]))
        return numbers[0] == numbers[1];
    text names[2] = {0};
    const bool same = add_to_name(a, &names[0]) && add_to_name(b, &names[1])
                          ? same_name(text_string(&names[0]), text_string(&names[1]))
                          : strcmp(a, b) == 0;
    text_destroy(&names[0]);
    text_destroy(&names[1]);
    return same;
}

static stampede_status take_seeds(sweep_plan *self, const varied_key *listed,
                                  stampede_error *error) {
    if (self->seed_count > 0)
        return BAD_INPUT(error, "the seeds are given twice. Keep this or --seeds.");
    self->seed_count = listed->count;
    self->seeds = arena_take(&self->pool, (size_t)listed->count, sizeof *self->seeds);
    if (!self->seeds)
        return NO_MEMORY(error);
    for (int i = 0; i < listed->count; i++) {
        if (!parse_integer(listed->values[i], &self->seeds[i]) || self->seeds[i] < 0)
            return BAD_INPUT(error, "'%s' is not a seed. Give whole numbers from 0.",
                             listed->values[i]);
    }
    return STAMPEDE_OK;
}

static stampede_status take_option(sweep_plan *self, const char *option, stampede_error *error) {
    varied_key found = {0};
    TRY(split_values(&self->pool, option, &found, error));
    for (int i = 0; i < found.count; i++) {
        for (int earlier = 0; earlier < i; earlier++) {
            if (is_same_value(found.values[earlier], found.values[i]))
                return BAD_INPUT(error, "%s is listed twice. Keep one.", found.values[i]);
        }
    }
    for (const char *const *fixed = self->fixed; fixed && *fixed; fixed++) {
        const char *key = key_of(&self->pool, *fixed);
        if (key && same_name(key, found.key))
            return BAD_INPUT(error, "another option sets %s for all the runs. Keep one.", *fixed);
    }
    if (same_name(found.key, "seed"))
        return take_seeds(self, &found, error);
    for (int i = 0; i < self->key_count; i++) {
        if (same_name(self->keys[i].key, found.key))
            return BAD_INPUT(error, "%s is varied twice. List all its values in one option.",
                             found.key);
    }
    if (self->key_count == MAX_VARIED_KEYS)
        return BAD_INPUT(error,
                         "a sweep varies at most %d keys. Use --set for those that are fixed.",
                         MAX_VARIED_KEYS);
    self->keys[self->key_count++] = found;
    return STAMPEDE_OK;
}

stampede_status sweep_plan_read(sweep_plan *self, const char *const *fixed,
                                const char *const *varied, int seeds, stampede_error *error) {
    self->fixed = fixed;
    self->seed_count = seeds;
    for (; varied && *varied; varied++) {
        char where[256];
        format_into(where, sizeof where, "--vary %s", *varied);
        TRY(error_at(take_option(self, *varied, error), error, where));
    }
    self->seed_count = self->seed_count > 0 ? self->seed_count : 1;
    double runs = self->seed_count;
    for (int i = 0; i < self->key_count; i++)
        runs *= self->keys[i].count;
    if (runs > MAX_SWEEP_RUNS)
        return BAD_INPUT(error,
                         "a sweep has at most %d runs, and these options make %.0f. Use fewer "
                         "values or seeds.",
                         MAX_SWEEP_RUNS, runs);
    self->setting_count = (int)runs / self->seed_count;
    return STAMPEDE_OK;
}

// The last key changes fastest.
static const char *value_in(const sweep_plan *self, int setting, int key) {
    for (int later = key + 1; later < self->key_count; later++)
        setting /= self->keys[later].count;
    return self->keys[key].values[setting % self->keys[key].count];
}

const char **sweep_plan_settings(sweep_plan *self, int setting, int64_t seed) {
    size_t count = 0;
    while (self->fixed && self->fixed[count])
        count++;
    const char **list = arena_take(&self->pool, count + MAX_VARIED_KEYS + 2, sizeof *list);
    if (!list)
        return NULL;
    for (size_t i = 0; i < count; i++)
        list[i] = self->fixed[i];
    for (int i = 0; i < self->key_count; i++, count++) {
        // Setting a section clears its keys, so it goes before any of them.
        const char *key = self->keys[i].key;
        size_t place = 0;
        while (place < count && !config_key_within(list[place], key))
            place++;
        memmove(list + place + 1, list + place, (count - place) * sizeof *list);
        list[place] = arena_format(&self->pool, "%s=%s", key, value_in(self, setting, i));
        if (!list[place])
            return NULL;
    }
    if (seed >= 0)
        list[count] = arena_format(&self->pool, "seed=%" PRId64, seed);
    return seed < 0 || list[count] ? list : NULL;
}

static const char *last_part(const char *key) {
    const char *dot = strrchr(key, '.');
    return dot ? dot + 1 : key;
}

// "population" for learner.population, unless another key ends so too.
static const char *short_key(const sweep_plan *self, int key) {
    const char *whole = self->keys[key].key;
    for (int other = 0; other < self->key_count; other++) {
        if (other != key && same_name(last_part(self->keys[other].key), last_part(whole)))
            return whole;
    }
    return last_part(whole);
}

// A name depends on the run's own values alone, so a sweep can gain values and seeds.
json_t *sweep_plan_entry(sweep_plan *self, int setting, int64_t seed) {
    json_t *settings = json_object();
    text name = {0};
    uint64_t digest = 0;
    bool is_whole = true;
    for (int i = 0; i < self->key_count; i++) {
        const char *value = value_in(self, setting, i);
        is_whole &= add_to_name(short_key(self, i), &name);
        text_add(&name, "=");
        is_whole &= add_to_name(value, &name);
        text_add(&name, ",");
        digest = digest_add(digest, value, strlen(value));
        name.failed |= json_object_set_new(settings, self->keys[i].key, json_text(value)) != 0;
    }
    is_whole &= name.length <= LONGEST_NAME;
    char folder[2 * LONGEST_NAME];
    format_into(folder, sizeof folder, "%.*s%.*s%sseed=%" PRId64, LONGEST_NAME, text_string(&name),
                is_whole ? 0 : 12, show_digest(digest).chars, is_whole ? "" : ",", seed);
    json_t *entry = name.failed ? NULL
                                : json_pack("{ss sO sI}", "name", folder, "settings", settings,
                                            "seed", (json_int_t)seed);
    json_decref(settings);
    text_destroy(&name);
    return entry;
}

// The file may be a stranger's, so a name must not lead out of the sweep's folder.
static bool is_entry(json_t *entry) {
    const char *name, *key;
    json_t *settings, *value;
    json_int_t seed;
    if (json_unpack(entry, "{ss so sI}", "name", &name, "settings", &settings, "seed", &seed) !=
            0 ||
        !json_is_object(settings) || json_object_size(settings) > MAX_VARIED_KEYS ||
        name[strspn(name, NAME_CHARACTERS "=,+")] || !strchr(name, '='))
        return false;
    json_object_foreach(settings, key, value) {
        if (!json_is_string(value))
            return false;
    }
    return true;
}

static stampede_status take_entries(const char *path, json_t *list, json_t **entries,
                                    stampede_error *error) {
    const json_int_t version = json_integer_value(json_object_get(list, "sweep_version"));
    if (version > LIST_VERSION)
        return BAD_INPUT(error, "%s: a later release wrote this. Use a newer Stampede.", path);
    json_t *runs = json_object_get(list, "runs");
    bool is_whole =
        version > 0 && json_array_size(runs) > 0 && json_array_size(runs) <= MAX_SWEEP_RUNS;
    for (size_t i = 0; is_whole && i < json_array_size(runs); i++)
        is_whole = is_entry(json_array_get(runs, i));
    if (!is_whole)
        return BAD_INPUT(error,
                         "%s: this is not a list of a sweep's runs. Move it away, and run the "
                         "sweep's command again: its runs are kept.",
                         path);
    *entries = json_incref(runs);
    return STAMPEDE_OK;
}

stampede_status sweep_list_read(const char *path, json_t **entries, stampede_error *error) {
    text content = {0};
    stampede_status status = file_read_text(path, MEBIBYTES(16), &content, error);
    json_t *list = json_loads(text_string(&content), 0, NULL);
    if (status == STAMPEDE_OK)
        status = take_entries(path, list, entries, error);
    json_decref(list);
    text_destroy(&content);
    return status;
}

stampede_status sweep_list_write(const char *path, json_t *entries, stampede_error *error) {
    json_t *list = json_pack("{si sO}", "sweep_version", LIST_VERSION, "runs", entries);
    char *dumped = json_dumps(list, JSON_INDENT(2));
    const stampede_status status =
        dumped ? file_replace(path, (byte_span[]){{dumped, strlen(dumped)}, {"\n", 1}}, 2, error)
               : NO_MEMORY(error);
    free(dumped);
    json_decref(list);
    return status;
}

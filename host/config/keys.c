#include "host/config/keys.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "host/base/file.h"
#include "host/base/suggest.h"
#include "host/config/paths.h"
#include "host/config/yaml_tree.h"

const config_key config_kind_keys[] = {{.name = "kind", .type = KEY_CHOICE}, {0}};

static const config_key *find_key(const config_key *const *tables, const char *name) {
    for (; *tables; tables++) {
        for (const config_key *key = *tables; key->name; key++) {
            if (same_name(key->name, name))
                return key;
        }
    }
    return NULL;
}

static stampede_status check_entry(const config_entry *entry, const char *rest,
                                   const config_key *const *tables, stampede_error *error) {
    char name[256];
    const size_t length = strcspn(rest, ".");
    format_into(name, sizeof name, "%.*s", (int)length, rest);
    const int through_name = (int)(rest + length - entry->key);
    const config_key *key = find_key(tables, name);
    if (!key) {
        suggestion hint = {.wanted = name};
        for (; *tables; tables++) {
            for (key = *tables; key->name; key++)
                suggestion_offer(&hint, key->name);
        }
        return BAD_INPUT(error, "%s: unknown key '%.*s'. %s", entry->where, through_name,
                         entry->key, suggestion_remedy(&hint));
    }
    if (rest[length] == '.' && key->type != KEY_SECTION)
        return BAD_INPUT(error,
                         "%s: '%.*s' takes a value, not keys such as '%s'. Write '%s: "
                         "value', and check the indentation.",
                         entry->where, through_name, entry->key, rest + length + 1, name);
    if (rest[length] == '\0' && key->type == KEY_SECTION && entry->count > 0 &&
        (entry->is_list || !key->fallback))
        return BAD_INPUT(error,
                         "%s: '%s' holds keys, not a value. Write them as 'key: value' on "
                         "indented lines below it.",
                         entry->where, entry->key);
    return STAMPEDE_OK;
}

stampede_status config_check_keys(const config_file *config, const char *section,
                                  const config_key *const *tables, stampede_error *error) {
    for (int i = 0; i < config->entry_count; i++) {
        const char *rest = config_key_within(config->entries[i].key, section);
        if (rest)
            TRY(check_entry(&config->entries[i], rest, tables, error));
    }
    return STAMPEDE_OK;
}

// One key being read.
typedef struct {
    config_file *config;
    const config_key *key;
    config_entry entry; // the config's, or one that holds the default
    text shown;         // its value as YAML
    stampede_error *error;
    bool names_files;
} key_reader;

static bool takes_reals(const config_key *key) {
    return key->type == KEY_REAL || key->type == KEY_REALS;
}

static number_text show_bound(const config_key *key, double bound) {
    return takes_reals(key) ? show_float((float)bound) : show_double(bound);
}

static stampede_status refuse_number(const key_reader *reader, const char *value, bool is_number) {
    const config_key *key = reader->key;
    return BAD_INPUT(
        reader->error, "%s: '%s' is '%s', which is %s. Give a %snumber from %s to %s%s.",
        reader->entry.where, reader->entry.key, value,
        is_number          ? "out of range"
        : takes_reals(key) ? "not a number"
                           : "not a whole number",
        takes_reals(key) ? "" : "whole ", show_bound(key, key->low).chars,
        show_bound(key, key->high).chars,
        !strchr(value, ',') ? (!takes_reals(key) && strchr(value, '.') ? ", with no point" : "")
        : key->type == KEY_INTEGERS ? ", or a list of them in brackets"
        : key->type == KEY_REALS    ? ", with no comma (0.5), or a list of them in brackets"
                                    : ", with no comma (0.5, 10000)");
}

static stampede_status read_integer(key_reader *reader, const char *value, int64_t *out) {
    const bool is_number = parse_integer(value, out);
    if (!is_number || (double)*out < reader->key->low || (double)*out > reader->key->high)
        return refuse_number(reader, value, is_number);
    text_add(&reader->shown, "%" PRId64, *out);
    return STAMPEDE_OK;
}

static stampede_status read_real(key_reader *reader, const char *value, float *out) {
    double wide = 0.0;
    const bool is_number = parse_real(value, &wide);
    *out = (float)wide;
    if (!is_number || *out < (float)reader->key->low || *out > (float)reader->key->high)
        return refuse_number(reader, value, is_number);
    TRY(error_at(check_whole_in_float(value, wide, reader->error), reader->error,
                 reader->entry.where));
    text_add(&reader->shown, "%s", show_float(*out).chars);
    return STAMPEDE_OK;
}

static stampede_status read_switch(key_reader *reader, const char *value, bool *out) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (int word = 0; word < COUNT_OF(words); word++) {
        if (same_name(value, words[word])) {
            *out = word % 2 == 1;
            text_add(&reader->shown, "%s", words[word % 2]);
            return STAMPEDE_OK;
        }
    }
    return BAD_INPUT(reader->error, "%s: '%s' is '%s', which is not a switch. Give true or false.",
                     reader->entry.where, reader->entry.key, value);
}

// Gives the value's place among the key's choices, or -1.
static int find_choice(key_reader *reader, const char *value, suggestion *hint) {
    const char *const *choices = reader->key->choices;
    for (int choice = 0; choices && choices[choice]; choice++) {
        if (same_name(value, choices[choice])) {
            text_add(&reader->shown, yaml_means_null(value) ? "\"%s\"" : "%s", choices[choice]);
            return choice;
        }
        suggestion_offer(hint, choices[choice]);
    }
    return -1;
}

static stampede_status read_choice(key_reader *reader, const char *value, int *out) {
    suggestion hint = {.wanted = value};
    *out = find_choice(reader, value, &hint);
    if (*out < 0)
        return BAD_INPUT(reader->error, "%s: '%s' cannot be '%s'. %s", reader->entry.where,
                         reader->entry.key, value, suggestion_remedy(&hint));
    return STAMPEDE_OK;
}

static stampede_status read_path(key_reader *reader, const char *value, const char **out) {
    const config_entry *entry = &reader->entry;
    suggestion hint = {.wanted = value};
    const int choice = find_choice(reader, value, &hint);
    if (choice >= 0) {
        *out = reader->key->choices[choice];
        return STAMPEDE_OK;
    }
    if (!entry->folder) {
        if (strncmp(value, STORED_PREFIX, strlen(STORED_PREFIX)) != 0)
            return BAD_INPUT(reader->error,
                             "%s: '%s' names '%s', but only a config file may name other files. "
                             "Pass one with --config.",
                             entry->where, entry->key, value);
        *out = value;
        text_add_quoted(&reader->shown, value);
        return STAMPEDE_OK;
    }
    if (!value[0])
        return BAD_INPUT(reader->error, "%s: '%s' names no file. Give a path, or remove it.",
                         entry->where, entry->key);
    *out = config_path_locate(&reader->config->pool, entry, value);
    const char *absolute = *out ? config_path_from_root(&reader->config->pool, *out) : NULL;
    if (!absolute)
        return NO_MEMORY(reader->error);
    if (!path_exists(*out) && reader->key->choices && !strpbrk(value, "./"))
        return BAD_INPUT(reader->error,
                         "%s: '%s' is '%s', which is neither built in nor a file. %s", entry->where,
                         entry->key, value, suggestion_remedy(&hint));
    if (!path_exists(path_without_cell(&reader->config->pool, *out)) &&
        !(reader->key->flags & KEY_MAY_BE_NEW))
        return config_path_refuse(&reader->config->pool, entry, value, *out, reader->error);
    text_add_quoted(&reader->shown, absolute);
    reader->names_files = true;
    return STAMPEDE_OK;
}

static stampede_status check_commas(const key_reader *reader) {
    const config_entry *entry = &reader->entry;
    if (!entry->glued) // a default
        return STAMPEDE_OK;
    bool has_spaced = false;
    for (int i = 1; i < entry->count; i++)
        has_spaced |= !entry->glued[i];
    for (int i = 1; i < entry->count; i++) {
        if (entry->glued[i] && may_be_one_number(entry->values[i - 1], entry->values[i],
                                                 takes_reals(reader->key), has_spaced))
            return BAD_INPUT(reader->error,
                             "%s: in '%s', '%s,%s' could be one number or two. Write numbers like "
                             "1024 and 0.5, and put a space after each comma between them.",
                             entry->where, entry->key, entry->values[i - 1], entry->values[i]);
    }
    return STAMPEDE_OK;
}

static stampede_status read_list(key_reader *reader, void *field) {
    if (reader->key->type == KEY_INTEGERS || reader->key->type == KEY_REALS)
        TRY(check_commas(reader));
    const int count = reader->entry.count;
    int64_t *integers = arena_take(&reader->config->pool, (size_t)count, sizeof *integers);
    const char **names = arena_take(&reader->config->pool, (size_t)count, sizeof *names);
    float *reals = arena_take(&reader->config->pool, (size_t)count, sizeof *reals);
    if (!integers || !names || !reals)
        return NO_MEMORY(reader->error);
    text_add(&reader->shown, "[");
    for (int i = 0; i < count; i++) {
        names[i] = reader->entry.values[i];
        text_add(&reader->shown, "%s", i > 0 ? ", " : "");
        if (reader->key->type == KEY_INTEGERS)
            TRY(read_integer(reader, names[i], &integers[i]));
        else if (reader->key->type == KEY_REALS)
            TRY(read_real(reader, names[i], &reals[i]));
        else if (reader->key->type == KEY_PATHS)
            TRY(read_path(reader, names[i], &names[i]));
        else
            text_add_quoted(&reader->shown, names[i]);
    }
    text_add(&reader->shown, "]");
    if (reader->key->type == KEY_INTEGERS)
        *(integer_list *)field = (integer_list){integers, count};
    else if (reader->key->type == KEY_REALS)
        *(real_list *)field = (real_list){reals, count};
    else
        *(name_list *)field = (name_list){names, count};
    return STAMPEDE_OK;
}

static stampede_status read_key(key_reader *reader, void *field) {
    const key_type type = reader->key->type;
    const config_entry *entry = &reader->entry;
    if (type == KEY_INTEGERS || type == KEY_REALS || type == KEY_NAMES || type == KEY_PATHS)
        return read_list(reader, field);
    if (entry->is_list)
        return BAD_INPUT(reader->error, "%s: '%s' is a list. Give one value.", entry->where,
                         entry->key);
    if (entry->count == 0) {
        if (type == KEY_REAL) // only reals and paths may have no default
            *(float *)field = NAN;
        else
            *(const char **)field = NULL;
        text_add(&reader->shown, "null");
        return STAMPEDE_OK;
    }
    switch (type) {
    case KEY_INTEGER:
        return read_integer(reader, entry->values[0], field);
    case KEY_REAL:
        return read_real(reader, entry->values[0], field);
    case KEY_SWITCH:
        return read_switch(reader, entry->values[0], field);
    case KEY_CHOICE:
        return read_choice(reader, entry->values[0], field);
    default:
        return read_path(reader, entry->values[0], field);
    }
}

static stampede_status add_setting(key_reader *reader) {
    config_file *config = reader->config;
    TRY(text_status(&reader->shown, reader->error));
    config_setting *added;
    ARENA_APPEND(&config->pool, config->settings, config->setting_count, added, reader->error);
    *added = (config_setting){reader->entry.key,
                              arena_format(&config->pool, "%s", text_string(&reader->shown)),
                              (reader->key->flags & KEY_FREE_ON_RESUME) != 0, reader->names_files};
    return added->value ? STAMPEDE_OK : NO_MEMORY(reader->error);
}

static void apply_default(const config_default *table, config_entry *entry) {
    for (; table && table->key; table++) {
        if (!same_name(table->key, entry->key))
            continue;
        entry->values = (const char **)table->values;
        for (entry->count = 0;
             entry->count < COUNT_OF(table->values) && table->values[entry->count];)
            entry->count++;
    }
}

static stampede_status take_entry(config_file *config, const char *section, const config_key *key,
                                  const config_entry *found, void *target, stampede_error *error) {
    const char *fallback = key->fallback;
    key_reader reader = {
        .config = config,
        .key = key,
        .entry = {.values = &fallback, .count = fallback ? 1 : 0, .where = config->name},
        .error = error};
    if (found)
        reader.entry = *found;
    reader.entry.key =
        arena_format(&config->pool, "%s%s%s", section, section[0] ? "." : "", key->name);
    if (!found && reader.entry.key && !config->ignores_defaults)
        apply_default(config->defaults, &reader.entry);
    stampede_status status =
        reader.entry.key ? read_key(&reader, (char *)target + key->offset) : NO_MEMORY(error);
    if (status == STAMPEDE_OK)
        status = add_setting(&reader);
    text_destroy(&reader.shown);
    return status;
}

stampede_status config_take(config_file *config, const char *section, const config_key *key,
                            void *target, stampede_error *error) {
    return take_entry(config, section, key, config_find(config, section, key->name), target, error);
}

stampede_status config_take_all(config_file *config, const char *section, const config_key *table,
                                void *target, stampede_error *error) {
    for (const config_key *key = table; key->name; key++) {
        if (key->type != KEY_SECTION)
            TRY(config_take(config, section, key, target, error));
    }
    return STAMPEDE_OK;
}

stampede_status config_take_kind(config_file *config, const char *section, const char *const *kinds,
                                 int *kind, stampede_error *error) {
    config_key key = config_kind_keys[0];
    key.fallback = kinds[0];
    key.choices = kinds;
    const config_entry *found = config_find(config, section, key.name);
    const config_entry *short_form = config_find(config, "", section);
    if (found && short_form && !found->overrides)
        return BAD_INPUT(error, "%s: '%s' is set twice, also at %s. Keep one.", found->where,
                         found->key, short_form->where);
    return take_entry(config, section, &key, found ? found : short_form, kind, error);
}

static void describe_values(const config_key *key, text *out) {
    static const char *const types[] = {
        [KEY_INTEGER] = "whole number",
        [KEY_REAL] = "number",
        [KEY_SWITCH] = "true or false",
        [KEY_CHOICE] = "",
        [KEY_INTEGERS] = "list of whole numbers",
        [KEY_REALS] = "list of numbers",
        [KEY_NAMES] = "list of names",
        [KEY_PATH] = "path",
        [KEY_PATHS] = "list of paths",
        [KEY_SECTION] = "keys",
    };
    text_add(out, "%s", types[key->type]);
    for (int choice = 0; key->choices && key->choices[choice]; choice++)
        text_add(out, "%s`%s`", choice > 0 || key->type != KEY_CHOICE ? ", " : "",
                 key->choices[choice]);
    if (key->low < key->high)
        text_add(out, ", %s to %s", show_bound(key, key->low).chars,
                 show_bound(key, key->high).chars);
}

void config_describe_keys(const config_key *const *tables, text *out) {
    text_add(out, "| key | values | default | meaning |\n|---|---|---|---|\n");
    for (; *tables; tables++) {
        for (const config_key *key = *tables; key->name; key++) {
            text_add(out, "| `%s` | ", key->name);
            describe_values(key, out);
            text_add(out, " | %s | %s |\n", key->fallback ? key->fallback : "", key->help);
        }
    }
}

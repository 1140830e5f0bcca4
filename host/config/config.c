#include "host/config/config.h"

#include <string.h>

#include "host/base/file.h"
#include "host/base/name_index.h"
#include "host/config/paths.h"
#include "host/config/yaml_tree.h"

enum {
    MAX_KEYS = 4096,
    MAX_KEY_LENGTH = 256,
    MAX_LIST_LENGTH = 4096,
    MAX_VALUE_LENGTH = 4096,
};

// Adds one YAML text's values to the end of config->entries.
typedef struct {
    config_file *config;
    config_entry common; // what its entries share; `where` is the file's or the option's name
    name_index keys;     // all that it has named, sections too
    stampede_error *error;
} flattener;

static stampede_status take_values(flattener *self, const yaml_item *item, config_entry *entry) {
    entry->is_list = item->type == ITEM_LIST;
    entry->count = entry->is_list ? item->count : item->type == ITEM_SCALAR;
    if (entry->count > MAX_LIST_LENGTH)
        return BAD_INPUT(self->error, "%s: '%s' has more than %d values. Shorten it.", entry->where,
                         entry->key, MAX_LIST_LENGTH);
    entry->values = arena_take(&self->config->pool, (size_t)entry->count, sizeof *entry->values);
    bool *glued = arena_take(&self->config->pool, (size_t)entry->count, sizeof *glued);
    entry->glued = glued;
    if (!entry->values || !glued)
        return NO_MEMORY(self->error);
    for (int i = 0; i < entry->count; i++) {
        const yaml_item *value = entry->is_list ? item->entries[i].value : item;
        if (value->type != ITEM_SCALAR)
            return BAD_INPUT(self->error, "%s: the list '%s' holds %s. Write it like [1, 2, 3].",
                             entry->where, entry->key,
                             value->type == ITEM_EMPTY ? "an empty value"
                                                       : "more than plain values");
        if (strlen(value->value) > MAX_VALUE_LENGTH)
            return BAD_INPUT(self->error,
                             "%s: '%s' has a value of more than %d characters. Shorten it.",
                             entry->where, entry->key, MAX_VALUE_LENGTH);
        entry->values[i] = value->value;
        glued[i] = i > 0 && yaml_are_glued(item->entries[i - 1].value, value);
    }
    return STAMPEDE_OK;
}

static stampede_status note_key(flattener *self, const config_entry *entry) {
    if (strlen(entry->key) > MAX_KEY_LENGTH || self->keys.count == MAX_KEYS ||
        self->config->entry_count == MAX_KEYS)
        return BAD_INPUT(self->error,
                         "%s: a config has at most %d keys, counting what aliases stand for, of at "
                         "most %d characters. Check that this is the right file.",
                         entry->where, MAX_KEYS, MAX_KEY_LENGTH);
    if (name_index_find(&self->keys, 0, entry->key) >= 0)
        return BAD_INPUT(self->error, "%s: '%s' is set twice. Keep one.", entry->where, entry->key);
    return name_index_add(&self->config->pool, &self->keys, 0, entry->key, 0, self->error);
}

static stampede_status add_map(flattener *self, const char *section, const yaml_item *map);

static stampede_status add_item(flattener *self, config_entry entry, const yaml_item *item) {
    config_file *config = self->config;
    TRY(entry.key && entry.where ? note_key(self, &entry) : NO_MEMORY(self->error));
    if (item->type == ITEM_MAP && item->count > 0)
        return add_map(self, entry.key, item);
    TRY(take_values(self, item, &entry));
    ARENA_ADD(&config->pool, config->entries, config->entry_count, self->error, entry);
    return STAMPEDE_OK;
}

static const char *where_is(flattener *self, const yaml_item *key) {
    return self->common.overrides
               ? self->common.where
               : arena_format(&self->config->pool, "%s:%d", self->common.where, key->line);
}

static stampede_status add_map(flattener *self, const char *section, const yaml_item *map) {
    for (int i = 0; i < map->count; i++) {
        const yaml_item *key = map->entries[i].key;
        config_entry entry = self->common;
        entry.key =
            arena_format(&self->config->pool, "%s%s%s", section, section[0] ? "." : "", key->value);
        entry.where = where_is(self, key);
        TRY(add_item(self, entry, map->entries[i].value));
    }
    return STAMPEDE_OK;
}

static stampede_status read_whole(config_file *config, const char *name, config_entry common,
                                  const char *yaml, stampede_error *error) {
    common.where = config->name = arena_format(&config->pool, "%s", name);
    const yaml_item *root;
    TRY(config->name ? yaml_read_tree(&config->pool, name, yaml, &root, error) : NO_MEMORY(error));
    if (root->type == ITEM_SCALAR || root->type == ITEM_LIST)
        return BAD_INPUT(error,
                         "%s:%d: a config is made of 'key: value' lines. Check that "
                         "this is the right file, and that a space follows each colon.",
                         name, root->line);
    return add_map(&(flattener){config, common, {0}, error}, "", root);
}

stampede_status config_read(config_file *config, const char *path, stampede_error *error) {
    const char *real = path_absolute(&config->pool, path);
    const config_entry common = {.folder = path_folder(&config->pool, path),
                                 .real_folder = real ? path_folder(&config->pool, real) : NULL};
    if (!common.folder || !common.real_folder)
        return NO_MEMORY(error);
    text yaml = {0};
    stampede_status status = yaml_read_text(path, &yaml, error);
    if (status == STAMPEDE_OK)
        status = read_whole(config, path, common, text_string(&yaml), error);
    text_destroy(&yaml);
    return status;
}

stampede_status config_parse(config_file *config, const char *name, const char *yaml,
                             stampede_error *error) {
    return read_whole(config, name, (config_entry){0}, yaml, error);
}

stampede_status config_parse_stored(config_file *config, const archive *store, const char *group,
                                    const char *dataset, char **yaml, stampede_error *error) {
    TRY(archive_get_text(store, group, dataset, &config->pool, yaml, error));
    char name[1024];
    format_into(name, sizeof name, "%s/%s/%s", store->name, group, dataset);
    return config_parse(config, name, *yaml, error);
}

static stampede_status override_one(config_file *config, const char *assignment,
                                    stampede_error *error) {
    const size_t key_length = strcspn(assignment, "=");
    if (!assignment[key_length] || strspn(assignment, " \t") == key_length)
        return BAD_INPUT(error, "--set %s: this sets nothing. Write --set key.path=value.",
                         assignment);
    char *key = arena_format(&config->pool, "%s", assignment);
    const char *where = arena_format(&config->pool, "--set %s", assignment);
    if (!key || !where)
        return NO_MEMORY(error);
    key[key_length] = '\0';
    const char *value = trim(key + key_length + 1);
    const config_entry entry = {trim(key), .where = where, .folder = "", .overrides = true};
    const yaml_item *root;
    TRY(yaml_read_option(&config->pool, where, value, &root, error));
    // An option has no comments, so "run #2" is all one path.
    yaml_item item = *root;
    if (item.type == ITEM_SCALAR && item.inner.start == 0 && value[item.inner.end])
        item.value = value;

    config_remove(config, entry.key);
    return add_item(&(flattener){config, entry, {0}, error}, entry, &item);
}

stampede_status config_override(config_file *config, const char *const *assignments,
                                stampede_error *error) {
    for (; assignments && *assignments; assignments++)
        TRY(override_one(config, *assignments, error));
    return STAMPEDE_OK;
}

void config_destroy(config_file *config) {
    arena_destroy(&config->pool);
    *config = (config_file){0};
}

const char *config_key_within(const char *key, const char *section) {
    const size_t length = strlen(section);
    if (length == 0)
        return key;
    char start[MAX_KEY_LENGTH + 1];
    if (length > MAX_KEY_LENGTH || strlen(key) <= length || key[length] != '.')
        return NULL;
    memcpy(start, key, length);
    start[length] = '\0';
    return same_name(start, section) ? key + length + 1 : NULL;
}

const config_entry *config_find(const config_file *config, const char *section, const char *name) {
    for (int i = 0; i < config->entry_count; i++) {
        const config_entry *entry = &config->entries[i];
        const char *rest = config_key_within(entry->key, section);
        if (rest && same_name(rest, name))
            return entry->count > 0 || entry->is_list ? entry : NULL;
    }
    return NULL;
}

const config_entry *config_first_within(const config_file *config, const char *section) {
    for (int i = 0; i < config->entry_count; i++) {
        if (config_key_within(config->entries[i].key, section))
            return &config->entries[i];
    }
    return NULL;
}

void config_remove(config_file *config, const char *key) {
    int kept = 0;
    for (int i = 0; i < config->entry_count; i++) {
        const char *other = config->entries[i].key;
        if (!same_name(other, key) && !config_key_within(other, key))
            config->entries[kept++] = config->entries[i];
    }
    config->entry_count = kept;
}

stampede_status config_copy_entry(config_file *config, const config_file *from, const char *key,
                                  stampede_error *error) {
    const config_entry *found = config_find(from, "", key);
    config_remove(config, key);
    if (!found)
        return STAMPEDE_OK;
    arena *pool = &config->pool;
    const config_entry copy = {
        arena_format(pool, "%s", key), arena_take(pool, (size_t)found->count, sizeof *copy.values),
        found->count, found->is_list, .where = arena_format(pool, "%s", found->where)};
    bool made = copy.key && copy.values && copy.where;
    for (int i = 0; made && i < copy.count; i++)
        made = (copy.values[i] = arena_format(pool, "%s", found->values[i])) != NULL;
    if (!made)
        return NO_MEMORY(error);
    ARENA_ADD(pool, config->entries, config->entry_count, error, copy);
    return STAMPEDE_OK;
}

const char *config_where(const config_file *config, const char *section, const char *name) {
    const config_entry *entry = config_find(config, section, name);
    return entry ? entry->where : config->name;
}

static stampede_status write_paths(arena *pool, const char *value, const char *folder, text *out,
                                   stampede_error *error) {
    const yaml_item *root;
    TRY(yaml_read_option(pool, folder, value, &root, error));
    const bool is_list = root->type == ITEM_LIST;
    text_add(out, "%s", is_list ? "[" : "");
    for (int i = 0; i < (is_list ? root->count : 1); i++) {
        const yaml_item *item = is_list ? root->entries[i].value : root;
        const char *path = config_path_from_folder(pool, folder, item->value);
        if (!path)
            return NO_MEMORY(error);
        text_add(out, "%s", i > 0 ? ", " : "");
        text_add_quoted(out, path);
    }
    text_add(out, "%s", is_list ? "]" : "");
    return STAMPEDE_OK;
}

static void write_value(const config_setting *setting, const char *folder, text *out) {
    arena pool = {0};
    stampede_error ignored;
    if (!folder || !setting->names_files)
        text_add(out, "%s", setting->value);
    else if (write_paths(&pool, setting->value, folder, out, &ignored) != STAMPEDE_OK)
        out->failed = true;
    text_add(out, "\n");
    arena_destroy(&pool);
}

void config_write_settings(const config_file *config, const char *folder, text *out) {
    for (int i = 0; i < config->setting_count; i++) {
        if (strchr(config->settings[i].key, '.'))
            continue;
        text_add(out, "%s: ", config->settings[i].key);
        write_value(&config->settings[i], folder, out);
    }
    // A section's keys are read together, so they lie together.
    const char *previous = "";
    for (int i = 0; i < config->setting_count; i++) {
        const config_setting *setting = &config->settings[i];
        const char *dot = strchr(setting->key, '.');
        if (!dot)
            continue;
        const int length = (int)(dot - setting->key);
        if (strncmp(previous, setting->key, (size_t)length + 1) != 0)
            text_add(out, "\n%.*s:\n", length, setting->key);
        text_add(out, "  %s: ", dot + 1);
        write_value(setting, folder, out);
        previous = setting->key;
    }
    for (const char *line = config->notes; line && *line;) {
        const size_t length = strcspn(line, "\n");
        text_add(out, "%s# %.*s\n", line == config->notes ? "\n" : "", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

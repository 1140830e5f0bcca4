#include "host/base/config.h"

#include <string.h>

#include "host/base/file.h"
#include "host/base/yaml_syntax.h"

enum {
    MAX_DEPTH = 16,
    MAX_ENTRIES = 4096,
    MAX_KEY_LENGTH = 256,
    MAX_LIST_LENGTH = 4096,
};

typedef struct {
    const char *name, *key;
} yaml_anchor;

// Reads one YAML text into the end of config->entries.
typedef struct {
    config_file *config;
    const char *name;   // of the file or option
    const char *folder; // for the entries
    bool is_file;       // so messages give lines
    yaml_parser_t parser;
    yaml_event_t event;
    yaml_anchor *anchors;
    int anchor_count;
    const char **keys; // all that were named, sections too
    int key_count;
    stampede_error *error;
} yaml_reader;

static const char *place(yaml_reader *reader, yaml_mark_t mark) {
    const char *where =
        reader->is_file ? arena_format(&reader->config->pool, "%s:%zu", reader->name, mark.line + 1)
                        : NULL;
    return where ? where : reader->name;
}

static const char *here(yaml_reader *reader) {
    return place(reader, reader->event.start_mark);
}

static stampede_status advance(yaml_reader *reader) {
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return STAMPEDE_OK;
    return error_at(syntax_refuse(&reader->parser, reader->error), reader->error,
                    place(reader, syntax_fault_mark(&reader->parser)));
}

static stampede_status add_entry(yaml_reader *reader, config_entry entry) {
    config_file *config = reader->config;
    if (config->entry_count == MAX_ENTRIES)
        return BAD_INPUT(reader->error, "%s: there are more than %d keys. Remove some.",
                         entry.where, MAX_ENTRIES);
    config_entry *added;
    ARENA_APPEND(&config->pool, config->entries, config->entry_count, added, reader->error);
    *added = entry;
    return STAMPEDE_OK;
}

static stampede_status add_value(yaml_reader *reader, config_entry *entry) {
    if (entry->count == MAX_LIST_LENGTH)
        return BAD_INPUT(reader->error, "%s: '%s' has more than %d values. Shorten it.",
                         entry->where, entry->key, MAX_LIST_LENGTH);
    const char **added;
    ARENA_APPEND(&reader->config->pool, entry->values, entry->count, added, reader->error);
    char *copy = arena_copy(&reader->config->pool, (const char *)reader->event.data.scalar.value,
                            reader->event.data.scalar.length);
    if (!copy)
        return NO_MEMORY(reader->error);
    *added = trim(copy);
    return STAMPEDE_OK;
}

static stampede_status note_anchor(yaml_reader *reader, const yaml_char_t *name, const char *key) {
    if (!name)
        return STAMPEDE_OK;
    yaml_anchor *added;
    ARENA_APPEND(&reader->config->pool, reader->anchors, reader->anchor_count, added,
                 reader->error);
    *added = (yaml_anchor){arena_format(&reader->config->pool, "%s", (const char *)name), key};
    return added->name ? STAMPEDE_OK : NO_MEMORY(reader->error);
}

// What follows `outer` in `key`, if `key` is that key or one inside it.
static const char *key_after(const char *key, const char *outer) {
    return same_name(key, outer) || config_key_within(key, outer) ? key + strlen(outer) : NULL;
}

static stampede_status read_alias(yaml_reader *reader, config_entry entry) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    int anchor = reader->anchor_count - 1;
    while (anchor >= 0 && strcmp(reader->anchors[anchor].name, name) != 0)
        anchor--;
    if (anchor < 0 || key_after(entry.key, reader->anchors[anchor].key))
        return BAD_INPUT(reader->error, "%s: *%s names no earlier value. Mark one with &%s.",
                         entry.where, name, name);
    for (int i = 0, count = reader->config->entry_count; i < count; i++) {
        config_entry copy = reader->config->entries[i];
        const char *rest = key_after(copy.key, reader->anchors[anchor].key);
        if (!rest)
            continue;
        copy.key = arena_format(&reader->config->pool, "%s%s", entry.key, rest);
        copy.where = entry.where;
        TRY(copy.key ? add_entry(reader, copy) : NO_MEMORY(reader->error));
    }
    return STAMPEDE_OK;
}

static stampede_status read_map(yaml_reader *reader, const char *section, int depth);

// Reads the value that starts at the current event.
static stampede_status read_value(yaml_reader *reader, const char *key, const char *where,
                                  int depth) {
    config_entry entry = {.key = key, .where = where, .folder = reader->folder};
    const yaml_event_t *event = &reader->event;
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return read_alias(reader, entry);
    case YAML_MAPPING_START_EVENT:
        TRY(note_anchor(reader, event->data.mapping_start.anchor, key));
        return read_map(reader, key, depth + 1);
    case YAML_SEQUENCE_START_EVENT:
        TRY(note_anchor(reader, event->data.sequence_start.anchor, key));
        entry.is_list = true;
        for (;;) {
            TRY(advance(reader));
            if (event->type == YAML_SEQUENCE_END_EVENT)
                return add_entry(reader, entry);
            if (event->type != YAML_SCALAR_EVENT)
                return BAD_INPUT(reader->error,
                                 "%s: the list '%s' holds more than plain values. Write it like "
                                 "[1, 2, 3].",
                                 here(reader), key);
            TRY(add_value(reader, &entry));
        }
    default:
        TRY(note_anchor(reader, event->data.scalar.anchor, key));
        if (!syntax_is_null(event))
            TRY(add_value(reader, &entry));
        return add_entry(reader, entry);
    }
}

static stampede_status note_key(yaml_reader *reader, const char *key, const char *where) {
    if (strlen(key) > MAX_KEY_LENGTH || reader->key_count == MAX_ENTRIES)
        return BAD_INPUT(reader->error,
                         "%s: a config has at most %d keys, of at most %d characters. Check that "
                         "this is the right file.",
                         where, MAX_ENTRIES, MAX_KEY_LENGTH);
    for (int i = 0; i < reader->key_count; i++) {
        if (same_name(reader->keys[i], key))
            return BAD_INPUT(reader->error, "%s: '%s' is set twice. Keep one.", where, key);
    }
    const char **added;
    ARENA_APPEND(&reader->config->pool, reader->keys, reader->key_count, added, reader->error);
    *added = key;
    return STAMPEDE_OK;
}

static stampede_status read_map(yaml_reader *reader, const char *section, int depth) {
    if (depth > MAX_DEPTH)
        return BAD_INPUT(reader->error, "%s: keys nest more than %d deep. Check the indentation.",
                         here(reader), MAX_DEPTH);
    for (;;) {
        TRY(advance(reader));
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return STAMPEDE_OK;
        const char *where = here(reader);
        if (reader->event.type != YAML_SCALAR_EVENT)
            return BAD_INPUT(reader->error, "%s: a key must be a plain name. Write 'key: value'.",
                             where);
        const char *key = arena_format(&reader->config->pool, "%s%s%s", section,
                                       section[0] ? "." : "", reader->event.data.scalar.value);
        TRY(key ? note_key(reader, key, where) : NO_MEMORY(reader->error));
        TRY(advance(reader));
        TRY(read_value(reader, key, where, depth));
    }
}

// Reads the text as the value of `key`, or as the whole config if that is null.
static stampede_status read_document(yaml_reader *reader, const char *key) {
    TRY(advance(reader));
    TRY(advance(reader));
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return key ? add_entry(reader, (config_entry){.key = key, .where = reader->name})
                   : STAMPEDE_OK;
    TRY(advance(reader));
    if (!key && reader->event.type != YAML_MAPPING_START_EVENT)
        return BAD_INPUT(reader->error,
                         "%s: a config is made of 'key: value' lines. Check that "
                         "this is the right file, and that a space follows each colon.",
                         here(reader));
    TRY(key ? read_value(reader, key, reader->name, 0) : read_map(reader, "", 0));
    for (;;) {
        TRY(advance(reader));
        const yaml_event_type_t type = reader->event.type;
        if (type == YAML_STREAM_END_EVENT)
            return STAMPEDE_OK;
        if (type != YAML_DOCUMENT_START_EVENT && type != YAML_DOCUMENT_END_EVENT &&
            !(type == YAML_SCALAR_EVENT && syntax_is_null(&reader->event)))
            return BAD_INPUT(reader->error,
                             "%s: a second YAML document starts here. Remove the '---' above it.",
                             here(reader));
    }
}

static stampede_status read_yaml(yaml_reader *reader, const char *yaml, const char *key) {
    if (!reader->name || !yaml_parser_initialize(&reader->parser))
        return NO_MEMORY(reader->error);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)yaml, strlen(yaml));
    const stampede_status status = read_document(reader, key);
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
    return status;
}

static stampede_status read_whole(config_file *config, const char *name, const char *folder,
                                  const char *yaml, stampede_error *error) {
    config->name = arena_format(&config->pool, "%s", name);
    yaml_reader reader = {
        .config = config, .name = config->name, .folder = folder, .is_file = true, .error = error};
    return read_yaml(&reader, yaml, NULL);
}

stampede_status config_read(config_file *config, const char *path, stampede_error *error) {
    text yaml = {0};
    stampede_status status = yaml_read_text(path, &yaml, error);
    if (status == STAMPEDE_OK) {
        const char *folder = path_folder(&config->pool, path);
        status =
            folder ? read_whole(config, path, folder, text_string(&yaml), error) : NO_MEMORY(error);
    }
    text_destroy(&yaml);
    return status;
}

stampede_status config_parse(config_file *config, const char *name, const char *yaml,
                             stampede_error *error) {
    return read_whole(config, name, NULL, yaml, error);
}

static stampede_status override_one(config_file *config, const char *assignment,
                                    stampede_error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment)
        return BAD_INPUT(error, "--set %s: this sets nothing. Write --set key.path=value.",
                         assignment);
    char *key = arena_copy(&config->pool, assignment, (size_t)(equals - assignment));
    if (!key)
        return NO_MEMORY(error);
    key = trim(key);
    int kept = 0;
    for (int i = 0; i < config->entry_count; i++) {
        if (!key_after(config->entries[i].key, key))
            config->entries[kept++] = config->entries[i];
    }
    config->entry_count = kept;
    yaml_reader reader = {.config = config,
                          .name = arena_format(&config->pool, "--set %s", assignment),
                          .folder = "",
                          .error = error};
    return read_yaml(&reader, equals + 1, key);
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

const char *config_where(const config_file *config, const char *section, const char *name) {
    const config_entry *entry = config_find(config, section, name);
    return entry ? entry->where : config->name;
}

void config_write_settings(const config_file *config, text *out) {
    for (int i = 0; i < config->setting_count; i++) {
        if (!strchr(config->settings[i].key, '.'))
            text_add(out, "%s: %s\n", config->settings[i].key, config->settings[i].value);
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
        text_add(out, "  %s: %s\n", dot + 1, setting->value);
        previous = setting->key;
    }
    for (const char *line = config->notes; line && *line;) {
        const size_t length = strcspn(line, "\n");
        text_add(out, "%s# %.*s\n", line == config->notes ? "\n" : "", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

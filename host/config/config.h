// A YAML config as a flat list of dotted keys, each with the place it came from. keys.h
// gives the keys their meaning.
#ifndef HOST_CONFIG_CONFIG_H
#define HOST_CONFIG_CONFIG_H

#include "host/base/archive.h"
#include "host/base/arena.h"
#include "host/base/text.h"

typedef struct {
    const char *key; // "learner.population"
    const char **values;
    int count; // 0 for a key left empty
    bool is_list;
    const bool *glued;  // of a list: whether only a comma stands between a value and the one before
    const char *where;  // "runner-ga.yaml:12", or the option that set it
    const char *folder; // that its paths start from; null if it may not name files at all
    const char *real_folder; // null, or where they start otherwise: the config may be a link
    bool overrides;          // an option set it
} config_entry;

// A key's final value, as YAML.
typedef struct {
    const char *key, *value;
    bool free_on_resume; // see KEY_FREE_ON_RESUME
    bool names_files;    // by absolute paths
} config_setting;

// A default that takes the place of a key's own, and may be a list.
typedef struct {
    const char *key;       // "controller.hidden"; null ends a table
    const char *values[4]; // null after the last
} config_default;

// Starts as {0}. Everything that it hands out lives as long as it does.
typedef struct {
    arena pool;
    const char *name; // for messages
    config_entry *entries;
    int entry_count;
    config_setting *settings; // in the order they were read
    int setting_count;
    const char *notes;              // lines on how some of them were found, or null
    const config_default *defaults; // or null
    bool ignores_defaults;          // those, and takes each key's own
} config_file;

stampede_status config_read(config_file *config, const char *path, stampede_error *error);
// Reads text that is not in a file of its own, and so may name no files.
stampede_status config_parse(config_file *config, const char *name, const char *yaml,
                             stampede_error *error);
// The same for a dataset, whose text it gives in *yaml.
stampede_status config_parse_stored(config_file *config, const archive *store, const char *group,
                                    const char *dataset, char **yaml, stampede_error *error);
// Applies each "key.path=value" in a null-ended list, which may itself be null. Values are YAML.
stampede_status config_override(config_file *config, const char *const *assignments,
                                stampede_error *error);
void config_destroy(config_file *config);

// `section` is "" at the top level. Letter case is ignored. Gives null for a key that is absent or
// left empty.
const config_entry *config_find(const config_file *config, const char *section, const char *name);
// Where the key was set, or the config's name.
const char *config_where(const config_file *config, const char *section, const char *name);
// The first key inside the section, or null.
const config_entry *config_first_within(const config_file *config, const char *section);
// Removes the key, and any inside it.
void config_remove(config_file *config, const char *key);
// Gives `config` the value that the key has in `from`, a stored config, which may then be
// destroyed.
stampede_status config_copy_entry(config_file *config, const config_file *from, const char *key,
                                  stampede_error *error);
// What follows "section." in `key`, or null if the key is not in that section.
const char *config_key_within(const char *key, const char *section);

// Writes `settings` as YAML that reads back to the same values, and `notes` as comments. Paths
// start from `folder`, which must exist; if that is null they are absolute.
void config_write_settings(const config_file *config, const char *folder, text *out);

#endif

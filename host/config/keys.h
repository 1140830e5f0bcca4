// Tables of config keys. A key is declared once, in a row that drives parsing, checks, --set, the
// resolved config and the reference page.
#ifndef HOST_CONFIG_KEYS_H
#define HOST_CONFIG_KEYS_H

#include "host/config/config.h"

// Each type, and the field that it fills. A list also takes one bare value.
typedef enum {
    KEY_INTEGER,  // int64_t
    KEY_REAL,     // float: NaN if it has no default and is not set
    KEY_SWITCH,   // bool
    KEY_CHOICE,   // int: the place in `choices`
    KEY_INTEGERS, // integer_list
    KEY_REALS,    // real_list
    KEY_NAMES,    // name_list
    KEY_PATH,     // const char *: a file that exists, or null
    KEY_PATHS,    // name_list, likewise
    KEY_SECTION,  // nothing: its keys have a table of their own
} key_type;

typedef struct {
    int64_t *values;
    int count;
} integer_list;

typedef struct {
    float *values;
    int count;
} real_list;

typedef struct {
    const char **values;
    int count;
} name_list;

enum {
    // May differ when a run resumes: it changes no result, or is a path whose content is compared.
    KEY_FREE_ON_RESUME = 1,
    KEY_MAY_BE_NEW = 2, // a path that need not exist
};

// A path that starts with this names something kept inside a controller file.
#define STORED_PREFIX "stored:"

typedef struct {
    const char *name; // null ends a table
    key_type type;
    unsigned flags;
    size_t offset;        // of its field
    const char *fallback; // the default as text; a list's is one value, or null for none
    double low, high;
    const char *const *choices; // null-ended; for KEY_PATH, names that stand in for a path
    const char *help;
} config_key;

// Refuses any key in `section` that is in none of the null-ended `tables`.
stampede_status config_check_keys(const config_file *config, const char *section,
                                  const config_key *const *tables, stampede_error *error);

// Fills the key's field in `target`, and adds its value to config->settings.
stampede_status config_take(config_file *config, const char *section, const config_key *key,
                            void *target, stampede_error *error);
stampede_status config_take_all(config_file *config, const char *section, const config_key *table,
                                void *target, stampede_error *error);

// Reads `section.kind`, for which `section: kind` is short.
stampede_status config_take_kind(config_file *config, const char *section, const char *const *kinds,
                                 int *kind, stampede_error *error);
// A table with only the key `kind`, for config_check_keys.
extern const config_key config_kind_keys[];

// Writes a Markdown table.
void config_describe_keys(const config_key *const *tables, text *out);

#endif

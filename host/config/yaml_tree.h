// A YAML text as a tree whose values know their place in it, so that one can be rewritten and the
// comments and layout kept.
#ifndef HOST_CONFIG_YAML_TREE_H
#define HOST_CONFIG_YAML_TREE_H

#include "host/base/arena.h"
#include "host/base/text.h"

enum {
    MAX_YAML_DEPTH = 64,
    MAX_YAML_ITEMS = 1 << 16, // with every alias counted as what it stands for
};

// Windows users write paths so.
#define YAML_ESCAPE_REMEDY                                                                         \
    "In double quotes a backslash starts an escape: use single quotes, or '/'."

typedef enum {
    ITEM_EMPTY,
    ITEM_SCALAR,
    ITEM_LIST,
    ITEM_MAP,
} item_type;

// The bytes from `start` up to `end`.
typedef struct {
    size_t start, end;
} text_span;

typedef struct yaml_item yaml_item;

typedef struct {
    const yaml_item *key; // a scalar; null in a list
    const yaml_item *value;
} yaml_entry;

// An alias gives the very item that it names, and a merge key (`<<`) its very entries.
struct yaml_item {
    item_type type;
    int line;
    const char *value; // of a scalar
    text_span whole;   // of a scalar, or a map's first key, as written
    text_span inner;   // of a scalar, without its quotes or the heading of its block
    bool is_flow;      // a list or map in brackets
    yaml_entry *entries;
    int count;
    int size; // the items in it, and itself
};

// As file_read_text, up to 1 MiB. YAML forbids tabs in indentation, but editors put them there:
// each becomes four spaces.
stampede_status yaml_read_text(const char *path, text *out, stampede_error *error);
// `name` is for messages. No map has two keys that differ only in letter case.
stampede_status yaml_read_tree(arena *pool, const char *name, const char *content,
                               const yaml_item **root, stampede_error *error);
// The same for a command line's value, whose messages give no line.
stampede_status yaml_read_option(arena *pool, const char *name, const char *content,
                                 const yaml_item **root, stampede_error *error);
// Adds valid YAML to `out` without its comments.
void yaml_drop_comments(const char *content, text *out);
// Whether they are plain scalars with just one character between them, which is then a comma.
bool yaml_are_glued(const yaml_item *left, const yaml_item *right);
// Whether the word needs quotes to count as a value.
bool yaml_means_null(const char *plain);
// Ignores letter case. Gives null for a key that is absent or left empty.
const yaml_entry *yaml_find(const yaml_item *map, const char *key);

#endif

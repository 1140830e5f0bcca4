// What the parts of the reader of behaviours share. Every message starts with a file and a line.
#ifndef HOST_CONTROLLERS_BEHAVIOUR_READER_H
#define HOST_CONTROLLERS_BEHAVIOUR_READER_H

#include "host/base/name_index.h"
#include "host/controllers/behaviour/model.h"

// Where a file was found: at a path, or as a dataset in a stored behaviour.
typedef struct {
    const char *path;
    const archive *store;
    const char *group, *dataset;
} file_origin;

// A file's `let`.
typedef struct {
    const yaml_item *map; // or null
    name_index places;    // in the map
    int *expressions;     // of the first `count`, which have been read
    int count;
} name_table;

typedef struct {
    controller *self;
    behaviour *own;
    bool has_task;
    // The task's. With no task, they grow with each name that is met.
    port_list senses, actions;
    bool sense_used[MAX_PORTS];
    file_origin origins[MAX_BEHAVIOUR_FILES];
    archive stores[MAX_BEHAVIOUR_FILES]; // of the stored behaviours that it uses
    int store_count;
    int file;         // that is being read
    name_table names; // likewise
    int transition_count, plan_count, name_uses;
    size_t value_bytes;
    bool reads_time;
    text notice;
    stampede_error *error;
} behaviour_reader;

// states.c
// Reads the first file, and all that it uses.
stampede_status behaviour_read(behaviour_reader *in);

// reader.c
void reader_complain(behaviour_reader *in, int line, const char *format, ...) PRINTF_LIKE(3, 4);
#define REFUSE(in, line, ...)                                                                      \
    (reader_complain(in, line, __VA_ARGS__), (stampede_status)STAMPEDE_BAD_INPUT)
// As error_at, with a line of the file that is being read.
stampede_status reader_at(behaviour_reader *in, int line, stampede_status status);
// Refuses an entry whose value is not of the type. `example` shows what to write.
stampede_status reader_expect(behaviour_reader *in, const yaml_entry *entry, item_type type,
                              const char *example);
// Refuses a key that is not among the null-ended `keys`. `for_action` is the remedy for one that
// names an action, or null.
stampede_status reader_check_keys(behaviour_reader *in, const yaml_item *map,
                                  const char *const *keys, const char *for_action);
// Sets *chosen to the place of the key's value among the null-ended `words`, if the key is there.
stampede_status reader_word(behaviour_reader *in, const yaml_item *map, const char *key,
                            const char *const *words, int *chosen);
// Finds a state directly inside `parent`.
stampede_status reader_child(behaviour_reader *in, int parent, const yaml_item *name, int *child);
// Finds where each transition leads, once every state is known.
stampede_status behaviour_link(behaviour_reader *in);

// expression.c
// What `seconds` and `done` mean in an expression.
typedef enum {
    TIMELESS,
    TO_LEAVE,  // in `go_to`
    TO_CHOOSE, // in `weight`
    TO_ACT,
} expression_use;

stampede_status expression_read(behaviour_reader *in, const yaml_entry *entry, expression_use use,
                                int state, int *expression);
stampede_status expression_add(behaviour_reader *in, int line, expression_part part,
                               int *expression);
// Reads a file's `let` into in->names.
stampede_status expression_read_names(behaviour_reader *in, const yaml_entry *entry);
// Refuses a name that `let` cannot define.
stampede_status expression_check_name(behaviour_reader *in, const yaml_item *name);

// choosing.c
// These read how a state with states inside it picks among them.
stampede_status read_commitments(behaviour_reader *in, int state, const yaml_item *map);
stampede_status read_goal(behaviour_reader *in, int state, const yaml_item *map);

// files.c
// Adds the first file. It is `content` unless that is null.
stampede_status files_start(behaviour_reader *in, file_origin origin, const char *content);
// Gives the file that a `use` or `rules` names, which is opened unless it has been already.
stampede_status files_open(behaviour_reader *in, const yaml_entry *entry, int *file);
// Each gives the place of a name in in->senses or in->actions. Messages do not say where.
stampede_status reader_sense(behaviour_reader *in, const port *sense, int *place);
stampede_status reader_action(behaviour_reader *in, const port *action, int *place);

// A port that only its name is known of.
#define UNLIMITED_PORT(name) (&(const port){name, -1e30f, 1e30f})

#endif

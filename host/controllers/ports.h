// Senses and actions: where a task and a controller meet, matched by name.
#ifndef HOST_CONTROLLERS_PORTS_H
#define HOST_CONTROLLERS_PORTS_H

#include "host/base/archive.h"
#include "host/config/keys.h"

enum {
    MAX_PORTS = 1024,  // senses, and actions
    MAX_POINTS = 1024, // of one port
};

typedef struct {
    const char *name;
    float low, high;
    const float *points; // rising: a sense's bin edges, or an action's choices
    int point_count;
    bool is_flag;      // in a task: whether it is a sense in a mask's array
    const char *field; // in a task: the struct member, such as "ray[3]"
    const char *mask; // of a choice: null, or the array of senses that forbids its values (masks.h)
} port;

typedef struct {
    port *items;
    int count;
} port_list;

// Gives the port's place, or -1. Letter case is ignored.
int port_find(const port_list *ports, const char *name);
// The message for a name that port_find does not find. `kind` is "sense" or "action".
stampede_status port_refuse(const port_list *ports, const char *kind, const char *name,
                            stampede_error *error);
// Gives the places of the ports that `names` select, in that order and each once. A name is a
// port's, an array's, or a pattern in which * stands for any characters. Messages do not say where.
stampede_status ports_select(const port_list *ports, const char *kind, const name_list *names,
                             int places[MAX_PORTS], int *count, stampede_error *error);
// Adds a deep copy.
stampede_status port_add(arena *pool, port_list *ports, const port *original,
                         stampede_error *error);
// Says what is wrong with the range or the points, or gives null.
const char *port_fault(const port *checked);
bool ports_allow_the_same(const port *a, const port *b);

// The action's legal value that is nearest to 0.
float port_at_rest(const port *action);

// Writes kernel source that makes the lane_float `variable` one of the action's legal values.
void port_emit_nearest(const port *action, const char *variable, text *out);
void port_describe(const port *described, const char *points_name, text *out);
// One on each line.
void ports_list_names(const port_list *ports, text *out);

// `points_name` is "edges" or "choices".
void ports_save(const port_list *ports, const char *points_name, archive *store, const char *group);
stampede_status ports_load(arena *pool, port_list *ports, const char *points_name,
                           const archive *store, const char *group, stampede_error *error);

// ---- Actions that are all choices, as Q-learning needs. One number stands for a choice of each:
// it has a digit for each action, and the first is the most significant.

// Refuses a continuous action, or more than `most` combinations. `user` is the kind that needs the
// choices. Messages do not say where.
stampede_status choices_check(const port_list *actions, const char *user, int most,
                              stampede_error *error);
int choices_count(const port_list *actions);
// The place of the action's choice that is nearest to `wanted`; the lower on a tie.
int nearest_choice(const port *action, float wanted);

// Writes statements that set `TARGET[action]` + `suffix` to each action's value, from the int
// `choice`. They use it up.
void choices_emit_values(const port_list *actions, const char *target, const char *suffix,
                         text *out);

#endif

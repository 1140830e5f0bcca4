// Action masks. A choice's mask is an array of senses, its flags, with one for each of its values.
// So flags reach a controller in its row of senses, in a kernel, a game or an export alike.
//
// A kind that scores its choices takes the best that is allowed. Whatever else a kind gives is
// moved to the nearest allowed choice. Flags are numbered through the masked actions, in order.
#ifndef HOST_CONTROLLERS_MASKS_H
#define HOST_CONTROLLERS_MASKS_H

#include "host/controllers/ports.h"

typedef struct {
    char chars[80];
} flag_name;

// The name of the sense that forbids this choice.
flag_name mask_flag_name(const port *action, int choice);
// The number of the first flag of the action at this place; for the place after the last, how many
// flags they have.
int masks_first_flag(const port_list *actions, int place);
static inline int masks_flag_count(const port_list *actions) {
    return masks_first_flag(actions, actions->count);
}
// Adds the flags that are not among `senses` yet. Messages do not say where.
stampede_status masks_add_flags(arena *pool, const port_list *actions, port_list *senses,
                                stampede_error *error);

// Writes a statement for each flag, such as `TARGET[first + flag] = SOURCE[place]SUFFIX;`, with its
// place among `senses`.
typedef struct {
    const char *target;
    int first;
    const char *source, *suffix;
} flag_copy;
void masks_emit_flags(const port_list *actions, const port_list *senses, flag_copy copy, text *out);
// Writes kernel source that moves the lane_float `variable` to the nearest allowed choice. The
// action's flags start at `flags[first]`, followed by `suffix`.
void mask_emit_nearest(const port *action, const char *variable, const char *flags, int first,
                       const char *suffix, text *out);

#endif

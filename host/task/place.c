#include "host/task/place.h"

#include <string.h>

typedef struct {
    const c_type *type; // null if there is none
    int64_t offset;
} coordinate;

static int64_t aligned(int64_t offset, const c_type *type) {
    return type->alignment > 1 ? (offset + type->alignment - 1) / type->alignment * type->alignment
                               : offset;
}

// The place of the x in a name such as x, x_m or at_x; or -1.
static int axis_letter(const token *name) {
    const int last = name->length - 1;
    if (name->start[0] == 'x' && (last == 0 || name->start[1] == '_'))
        return 0;
    return last > 1 && name->start[last] == 'x' && name->start[last - 1] == '_' ? last : -1;
}

// The member whose name is `like`, but for one letter.
static coordinate find_axis(const c_type *whole, int64_t offset, const token *like, char axis) {
    const int letter = axis_letter(like);
    for (const c_member *member = whole->members; member; member = member->next) {
        const c_type *type = member->type;
        offset = aligned(offset, type);
        bool same = member->name && member->name->length == like->length && type->size == 4 &&
                    (type->kind == TYPE_FLOAT || type->kind == TYPE_INTEGER);
        for (int i = 0; same && i < like->length; i++)
            same = member->name->start[i] == (i == letter ? axis : like->start[i]);
        if (same)
            return (coordinate){type, offset};
        offset += type->size;
    }
    return (coordinate){0};
}

typedef struct {
    coordinate axes[3];
    int rank; // 0 until one is found
} position;

// By the first word of a member's name: its own position beats a nameless one, which beats what is
// plainly something else's, or no position.
static int rank_of_name(const token *name) {
    static const char *const own[] = {"x",        "at",    "p",   "pos",
                                      "position", "place", "loc", "location"};
    static const char *const other[] = {"goal",   "target", "home",      "start",
                                        "last",   "v",      "vel",       "velocity",
                                        "facing", "dir",    "direction", "heading"};
    char word[16];
    format_into(word, sizeof word, "%.*s", name->length, name->start);
    word[strcspn(word, "_")] = '\0';
    int rank = 2;
    for (int i = 0; i < COUNT_OF(own); i++)
        rank += same_name(word, own[i]);
    for (int i = 0; i < COUNT_OF(other); i++)
        rank -= same_name(word, other[i]);
    return rank;
}

// Keeps the first of the highest rank. Within a member of the state, that is the member's `rank`.
// NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth of types.
static void find_position(const c_type *whole, int64_t start, int rank, position *best) {
    int64_t offset = start;
    for (const c_member *member = whole->members; member; member = member->next) {
        offset = aligned(offset, member->type);
        const int own = member->name ? rank_of_name(member->name) : 2;
        if (member->type->kind == TYPE_STRUCT)
            find_position(member->type, offset, rank == 1 ? rank : own, best);
        if (member->name && axis_letter(member->name) >= 0) {
            position found = {.rank = rank > 0 && axis_letter(member->name) == 0 ? rank : own};
            for (int axis = 0; axis < 3; axis++)
                found.axes[axis] = find_axis(whole, start, member->name, "xyz"[axis]);
            if (found.axes[0].type && found.axes[1].type && found.rank > best->rank)
                *best = found;
        }
        offset += member->type->size;
    }
}

static bool find_in_state(const task_spec *task, coordinate found[3]) {
    const task_function *reset = code_find(&task->code, "stampede_reset");
    const c_member *episode = reset ? reset->symbol->type->members : NULL;
    const c_type *state = episode && episode->next ? episode->next->type->of : NULL;
    position best = {0};
    if (state && state->kind == TYPE_STRUCT)
        find_position(state, 0, 0, &best);
    memcpy(found, best.axes, sizeof best.axes);
    return best.rank > 0;
}

place_origin task_place_origin(const task_spec *task) {
    coordinate found[3];
    return code_find(&task->code, "stampede_draw") ? PLACE_FROM_DRAWING
           : find_in_state(task, found)            ? PLACE_FROM_STATE
                                                   : PLACE_FROM_NOWHERE;
}

// By offsets, since a device may know a member by another name.
void task_emit_state_place(const task_spec *task, text *out) {
    coordinate found[3];
    const bool has_position = find_in_state(task, found);
    text_add(out, "STAMPEDE_FUNCTION void state_place(const stampede_state *me, float *at) {\n");
    for (int axis = 0; axis < 3; axis++) {
        if (has_position && found[axis].type)
            text_add(out, "    at[%d] = (float)((const %s *)me)[%d];\n", axis,
                     found[axis].type->kind == TYPE_FLOAT ? "float" : "int",
                     (int)(found[axis].offset / 4));
        else
            text_add(out, "    at[%d] = %s;\n", axis, has_position ? "0.0f" : "STAMPEDE_NAN");
    }
    text_add(out, "}\n");
}

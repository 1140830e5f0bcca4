#include "host/check/obstacles.h"

#include <stdlib.h>
#include <string.h>

#include "host/task/dialect/code.h"

enum {
    MOST_LINKS = 256 // of scopes within scopes, and of inlined calls
};

typedef struct {
    arena *pool;
    char **lines;
    int line_count;
    char **nodes; // the text after "!N = ", by N
    bool *local;  // by N, whether this function's %N points into its stack
    long size;    // of both
} ir_text;

// The number after `key`, or -1.
static long number_after(const char *line, const char *key) {
    const char *found = line ? strstr(line, key) : NULL;
    const char *digits = found ? found + strlen(key) : "";
    return *digits >= '0' && *digits <= '9' ? strtol(digits, NULL, 10) : -1;
}

static const char *node_after(const ir_text *ir, const char *line, const char *key) {
    const long number = number_after(line, key);
    return number >= 0 && number < ir->size ? ir->nodes[number] : NULL;
}

// The string after `key`, with its \XX escapes undone; or "".
static const char *string_after(const ir_text *ir, const char *node, const char *key) {
    const char *start = node ? strstr(node, key) : NULL;
    start = start ? start + strlen(key) : "";
    char *copy = arena_copy(ir->pool, start, strcspn(start, "\""));
    for (char *at = copy; at && (at = strchr(at, '\\')) && at[1] && at[2]; at++) {
        *at = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
        memmove(at + 1, at + 3, strlen(at + 3) + 1);
    }
    return copy ? copy : "";
}

static bool is_in_tick_function(const ir_text *ir, const char *scope) {
    for (int links = 0; scope && !strstr(scope, "DISubprogram") && links < MOST_LINKS; links++)
        scope = node_after(ir, scope, "scope: !");
    const char *name = string_after(ir, scope, "(name: \"");
    for (const char *const *wanted = tick_functions; *wanted; wanted++) {
        if (strcmp(name, *wanted) == 0)
            return true;
    }
    return false;
}

// Gives the task's innermost line, if the code was inlined from a function of the tick.
static bool place_in_tick(const ir_text *ir, const char *location, source_place *place) {
    place->file = NULL;
    for (int links = 0; location && links < MOST_LINKS; links++) {
        const char *scope = node_after(ir, location, "scope: !");
        const char *file = string_after(ir, node_after(ir, scope, "file: !"), "filename: \"");
        const long line = number_after(location, "line: ");
        // The engine's accessors index by lane, which is no obstacle.
        if (links == 0 && strcmp(file, "kernels/engine/team.cl") == 0)
            return false;
        if (!place->file && line > 0 && is_task_file(file))
            *place = (source_place){file, (int)line};
        if (is_in_tick_function(ir, scope))
            return place->file != NULL;
        location = node_after(ir, location, "inlinedAt: !");
    }
    return false;
}

// Follows pointers into the stack, and says whether this one is taken with an index that varies.
static bool indexes_stack(ir_text *ir, const char *line) {
    const long made = number_after(line, "  %");
    if (made < 0 || made >= ir->size)
        return false;
    const char *base = strstr(line, " = getelementptr ");
    base = base ? base : strstr(line, " = bitcast ");
    long from = -1;
    while (base && from < 0 && (base = strchr(base + 1, '%')))
        from = base[1] >= '0' && base[1] <= '9' ? strtol(base + 1, NULL, 10) : -1;
    ir->local[made] =
        strstr(line, " = alloca ") || (from >= 0 && from < ir->size && ir->local[from]);
    return base && ir->local[made] && (strstr(base, "i64 %") || strstr(base, "i32 %"));
}

// Gives the obstacle's location, or null if the line is none.
static const char *classify(ir_text *ir, const char *line, obstacle_kind *kind) {
    const char *location = node_after(ir, line, "!dbg !");
    const char *loop = node_after(ir, line, "!llvm.loop !");
    *kind = OBSTACLE_INDEX;
    if (indexes_stack(ir, line))
        return location;
    *kind = OBSTACLE_LOOP;
    if (loop) {
        const char *start = node_after(ir, loop, ", !");
        return start && strstr(start, "DILocation") ? start : location;
    }
    *kind = OBSTACLE_SWITCH;
    if (strncmp(line, "  ], ", 5) == 0)
        return location;
    *kind = OBSTACLE_CALL;
    return strstr(line, " call ") && !strstr(line, "@llvm.") ? location : NULL;
}

stampede_status obstacles_find(arena *pool, char *source, obstacle_list *found,
                               stampede_error *error) {
    ir_text ir = {pool};
    for (char *line, **added; (line = next_line(&source));) {
        ARENA_APPEND(pool, ir.lines, ir.line_count, added, error);
        *added = line;
    }
    ir.size = ir.line_count + 1; // each number has a line
    ir.nodes = arena_take(pool, (size_t)ir.size, sizeof(char *));
    ir.local = arena_take(pool, (size_t)ir.size, sizeof *ir.local);
    if (!ir.nodes || !ir.local)
        return NO_MEMORY(error);
    for (int i = 0; i < ir.line_count; i++) {
        const long number = ir.lines[i][0] == '!' ? number_after(ir.lines[i], "!") : -1;
        if (number >= 0 && number < ir.size)
            ir.nodes[number] = strchr(ir.lines[i], '=');
    }
    for (int i = 0; i < ir.line_count; i++) {
        obstacle next;
        obstacle *added;
        if (strncmp(ir.lines[i], "define ", 7) == 0)
            memset(ir.local, 0, (size_t)ir.size * sizeof *ir.local);
        if (ir.lines[i][0] != ' ' ||
            !place_in_tick(&ir, classify(&ir, ir.lines[i], &next.kind), &next.place))
            continue;
        ARENA_APPEND(pool, found->items, found->count, added, error);
        *added = next;
    }
    return STAMPEDE_OK;
}

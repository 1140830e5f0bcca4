#include "host/task/dialect/outline.h"

#include <string.h>

enum {
    MAX_FUNCTIONS = 4096
};

const char *const tick_functions[] = {"stampede_observe", "stampede_step", "stampede_step_prop",
                                      NULL};

// Whether a name at file scope, which is not the first of its declaration, names a function.
static bool names_function(const token_list *list, const token *at) {
    return token_is_name(at) && token_is(at + 1, "(") &&
           (token_is_name(at - 1) || token_is(at - 1, "*")) && at->start[0] != '_' &&
           !token_is(at, "sizeof") && strncmp(at->start, "STAMPEDE_", 9) != 0 &&
           !tokens_find(list, at);
}

stampede_status outline_read(arena *pool, const char *joined, task_outline *outline,
                             stampede_error *error) {
    *outline = (task_outline){0};
    TRY(tokens_read(pool, joined, &outline->list, error));
    const token *first = outline->list.tokens;
    for (const token *at = first; at->length > 0; at++) {
        if (at > first && names_function(&outline->list, at)) {
            if (outline->count == MAX_FUNCTIONS)
                return token_refuse(at, error, "a task has at most %d functions. Merge some.",
                                    MAX_FUNCTIONS);
            task_function *added;
            ARENA_APPEND(pool, outline->functions, outline->count, added, error);
            *added = (task_function){first, at};
            const token *after = token_closer(at + 1) + 1;
            if (token_is(after, "{")) {
                added->open = after;
                added->close = token_closer(after);
            }
            const int known = outline_place(outline, at);
            if (known < 0 || (added->open && !outline->functions[known].open))
                TRY(name_index_set_exact(pool, &outline->names, at->start, (size_t)at->length,
                                         outline->count - 1, error));
        }
        at = token_closer(at);
        if (at->length == 0)
            break;
        if (token_is(at, ";") || token_is(at, "}"))
            first = at + 1;
    }
    return STAMPEDE_OK;
}

int outline_place(const task_outline *outline, const token *name) {
    return name_index_find_exact(&outline->names, name->start, (size_t)name->length);
}

static const task_function *find(const task_outline *outline, const token *name) {
    const int place = outline_place(outline, name);
    return place >= 0 && outline->functions[place].open ? &outline->functions[place] : NULL;
}

const task_function *outline_find(const task_outline *outline, const char *name) {
    return find(outline, &(token){.start = name, .length = (int)strlen(name)});
}

const task_function *outline_called(const task_outline *outline, const token *at) {
    return token_is_name(at) && token_is(at + 1, "(") ? find(outline, at) : NULL;
}

bool outline_index_varies(const token_list *list, const task_function *function,
                          const token *open) {
    for (const token *name = open + 1, *close = token_closer(open); name < close; name++) {
        bool known = !token_is_name(name) || token_is_constant(list, name);
        for (const token *at = function->open; !known && at < open; at++)
            known = (token_is(at, "STAMPEDE_FOR") && tokens_match(at + 2, name)) ||
                    (token_is(at, "for") && tokens_match(at + 3, name));
        if (!known)
            return true;
    }
    return false;
}

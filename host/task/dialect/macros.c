// Counts what a task's macros expand to, without expanding them. Forty lines that each use the one
// before twice would keep a compiler busy for ever. A name that ## pastes together is not followed.
#include <math.h>

#include "host/task/dialect/tokens.h"

enum {
    MOST_ARGUMENTS = 32, // any more count with the last
    MOST_STEPS = 4 * MAX_TASK_TOKENS,
};

// One use of a macro that has parameters.
typedef struct {
    const token *open; // of their list
    double sizes[MOST_ARGUMENTS];
} call;

typedef struct {
    const token_list *list;
    long steps;
    int depth;
} counter;

static double count_use(counter *self, const token **at, const call *inside);

// Up to `to`, or to the list's end if that is null.
static double count_tokens(counter *self, const token *at, const token *to, const call *inside) {
    double size = 0.0;
    for (; at != to && at->length > 0 && isfinite(size); at++)
        size += count_use(self, &at, inside);
    return size;
}

static int parameter_place(const call *inside, const token *name) {
    int place = 0;
    for (const token *at = inside->open + 1; at < token_closer(inside->open); at++) {
        if (tokens_match(at, name) || (token_is(at, ".") && token_is(name, "__VA_ARGS__")))
            return place;
        place += token_is(at, ",");
        if (place == MOST_ARGUMENTS || at - inside->open > 4 * (ptrdiff_t)MOST_ARGUMENTS)
            break;
    }
    return -1;
}

// The last parameter takes all that is left, as ... does.
static void count_arguments(counter *self, const token *open, const call *inside, call *made) {
    const token *parameter = made->open;
    int place = 0;
    for (const token *at = open + 1; at < token_closer(open); at++) {
        if (token_is(at, ",") && place + 1 < MOST_ARGUMENTS && token_is_name(parameter + 1) &&
            token_is(parameter + 2, ",")) {
            parameter += 2;
            place++;
            continue;
        }
        const token *end =
            token_is_name(at) && token_is(at + 1, "(") ? token_closer(at + 1) : token_closer(at);
        made->sizes[place] += count_tokens(self, at, end + 1, inside);
        at = end;
    }
}

// Of the token, and its arguments if it has any. Leaves *at on the last of those.
static double count_use(counter *self, const token **at, const call *inside) {
    const token *name = *at;
    if (++self->steps > MOST_STEPS || self->depth == MAX_TASK_NESTING)
        return INFINITY;
    if (!token_is_name(name))
        return 1.0;
    const int place = inside ? parameter_place(inside, name) : -1;
    if (place >= 0)
        return inside->sizes[place];
    task_constant *macro = tokens_find(self->list, name);
    if (!macro || !macro->body || macro->is_expanding)
        return 1.0;
    const token *body = macro->body;
    const bool has_parameters =
        token_is(body, "(") && body->start == body[-1].start + body[-1].length;
    if (has_parameters && (!token_is(name + 1, "(") || token_closer(name + 1)->length == 0))
        return 1.0;
    self->depth++;
    call made = {body};
    if (has_parameters) {
        count_arguments(self, name + 1, inside, &made);
        *at = token_closer(name + 1);
        body = token_closer(body) + (token_closer(body)->length > 0);
    }
    macro->is_expanding = true;
    const double size = count_tokens(self, body, NULL, has_parameters ? &made : NULL);
    macro->is_expanding = false;
    self->depth--;
    return size;
}

stampede_status tokens_check_macros(const token_list *list, stampede_error *error) {
    counter self = {list};
    double size = 0.0;
    for (const token *at = list->tokens; at->length > 0; at++) {
        const token *start = at;
        size += count_use(&self, &at, NULL);
        if (!(size <= MAX_TASK_TOKENS))
            return token_refuse(start, error,
                                "by here, macros expand to more than %d tokens, or nest more than "
                                "%d deep. Use functions and loops in their place.",
                                MAX_TASK_TOKENS, MAX_TASK_NESTING);
    }
    return STAMPEDE_OK;
}

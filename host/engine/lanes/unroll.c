#include "host/engine/lanes/unroll.h"

#include <math.h>
#include <string.h>

// Sizes are in tokens, and rough: they only have to keep the compiler from taking minutes.
enum {
    MOST_TOKENS = 60000,
    LIBRARY_CALL_TOKENS = 30,
    ELEMENT_TOKENS = 4,     // for each element of an array whose index varies
    MOST_ELEMENTS = 64,     // STAMPEDE_LENGTH_ in kernels/engine/lane_forms.h
    MOST_DEPTH = 4,         // of names that are defined by other names
    MOST_NESTING = 64,      // of loops and calls
    MOST_EFFORT = 10000000, // tokens looked at
    GRID_SIDE = 1024,
};

typedef struct {
    const task_outline *outline;
    const scenario *world;
    const task_function *function;
    bool has_for;
    int nesting;
    long *effort;
} surveyor;

static double most_of(const surveyor *in, const token *from, const token *to, int depth);

// The first of these words outside any bracket, or else the bracket that closes round `at`.
static const token *next_among(const token *at, const char *words) {
    while (at->length > 0 && !token_is_among(at, words) && !token_is_among(at, ") ] }"))
        at = token_closer(at) + 1;
    return at;
}

static double most_of_member(const surveyor *in, const token *name) {
    const task_spec *task = &in->world->task;
    for (int i = 0; i < task->parameter_count; i++) {
        const task_parameter *parameter = &task->parameters[i];
        if (token_is(name, parameter->key.name) && parameter->key.type != KEY_PATH)
            return parameter->key.type == KEY_REAL      ? fabs((double)parameter->value.real)
                   : parameter->key.type == KEY_INTEGER ? fabs((double)parameter->value.integer)
                                                        : 1.0;
    }
    return token_is(name, "seats")                ? (double)in->world->seats
           : token_is(name, "props")              ? task->props
           : token_is(name, "max_ticks")          ? (double)in->world->max_ticks
           : token_is_among(name, "width height") ? GRID_SIDE
                                                  : 0.0;
}

// The most that any call gives the function as its argument number `place`.
static double most_of_argument(const surveyor *in, int place, int depth) {
    double most = 0.0;
    surveyor caller = *in;
    for (int i = 0; i < in->outline->count && *in->effort < MOST_EFFORT; i++) {
        caller.function = &in->outline->functions[i];
        for (const token *at = caller.function->open; at && at < caller.function->close; at++) {
            ++*in->effort;
            if (!tokens_match(at, in->function->name) || !token_is(at + 1, "("))
                continue;
            const token *argument = at + 2;
            for (int passed = 0; passed < place && argument->length > 0; passed++)
                argument = next_among(argument, ",") + 1;
            most = fmax(most, most_of(&caller, argument, next_among(argument, ","), depth));
        }
    }
    return most;
}

static double most_of_name(const surveyor *in, const token *name, int depth) {
    *in->effort += name - in->function->name;
    for (const token *at = name - 1; at > in->function->open; at--) {
        if (tokens_match(at, name) && token_is_name(at - 1) && token_is(at + 1, "="))
            return most_of(in, at + 2, next_among(at + 2, ", ;"), depth);
    }
    int place = 0;
    for (const token *at = in->function->name; at < in->function->open; at++) {
        place += token_is(at, ",");
        if (tokens_match(at, name))
            return most_of_argument(in, place, depth);
    }
    return 0.0;
}

// About the largest size that the compiler could know an expression to have. What only a run would
// tell counts as 0, since a loop up to that is not unrolled at all.
static double most_of(const surveyor *in, const token *from, const token *to, int depth) {
    double sum = 0.0;
    double term = 0.0;
    for (const token *at = from; at < to && depth < MOST_DEPTH && *in->effort < MOST_EFFORT; at++) {
        const token single[] = {*at, {""}};
        const token *reading = single;
        double value;
        stampede_error ignored;
        if (token_is(at, "("))
            value = most_of(in, at + 1, token_closer(at), depth + 1);
        else if (token_is_name(at) && token_is_member(at))
            value = most_of_member(in, at);
        else if (tokens_evaluate(&in->outline->list, &reading, &value, &ignored) != STAMPEDE_OK)
            value = token_is_name(at) ? most_of_name(in, at, depth + 1) : 0.0;
        value = fabs(value);
        if (token_is(at - 1, "*") || token_is(at - 1, "/")) {
            term = value == 0.0 ? term : token_is(at - 1, "*") ? term * value : term / value;
        } else if (token_spells(at - 2, "<<")) {
            term *= exp2(fmin(value, 64.0));
        } else if (value > 0.0) {
            sum += term;
            term = value;
        }
        at = token_closer(at);
    }
    return sum + term;
}

// The last token of the statement that starts at `at`. An `else` is left out.
static const token *statement_end(const token *at) {
    while (at->length > 0 && !token_is_among(at, "{ ; }"))
        at = token_closer(at) + 1;
    return token_closer(at);
}

static double count_turns(const surveyor *in, const token *loop) {
    const token *close = token_closer(loop + 1);
    const token *first = next_among(loop + 2, "; ,");
    const token *start = next_among(loop + 2, "= ; ,");
    const token *limit = token_is(loop, "for") ? next_among(first + 1, "< > ! ;") : first;
    if (limit >= close)
        return 1.0;
    return 1.0 + most_of(in, start, first, 0) + most_of(in, limit, next_among(limit, "; & |"), 0);
}

// How many elements the lane forms choose among, if an array of this name is indexed here.
static double count_choices(const surveyor *in, const token *name) {
    const token_list *list = &in->outline->list;
    if (!token_is_name(name) || !token_is(name + 1, "[") || token_declares_array(name))
        return 0.0;
    const token *second = token_closer(name + 1) + 1;
    const bool skips_first = !outline_index_varies(list, in->function, name + 1);
    if (skips_first && !(token_is(second, "[") && outline_index_varies(list, in->function, second)))
        return 0.0;
    *in->effort += list->count / 8;
    double most = 0.0;
    int depth = 0;
    for (const token *at = list->tokens; at->length > 0; at++) {
        depth += token_is(at, "{") - token_is(at, "}");
        if (depth <= 0 || !tokens_match(at, name) || !token_declares_array(at))
            continue;
        double count = 1.0;
        const token *open = skips_first ? token_closer(at + 1) + 1 : at + 1;
        for (; token_is(open, "["); open = token_closer(open) + 1)
            count *= most_of(in, open + 1, token_closer(open), 0);
        most = count <= MOST_ELEMENTS ? fmax(most, count) : most;
    }
    return most;
}

// Of the code between two tokens, with its calls inlined and its loops unrolled.
static double size_of(surveyor *in, const token *from, const token *to) {
    double size = 0.0;
    in->nesting++;
    for (const token *at = from; at < to && isfinite(size); at++) {
        const task_function *caller = in->function;
        const task_function *called = outline_called(in->outline, at);
        size += strncmp(at->start, "stampede_", 9) == 0 ? LIBRARY_CALL_TOKENS : 1;
        size += ELEMENT_TOKENS * count_choices(in, at);
        if (token_is(at, "while") || in->nesting == MOST_NESTING || ++*in->effort > MOST_EFFORT) {
            size = INFINITY;
        } else if (called) {
            in->function = called;
            size += size_of(in, called->open, called->close);
            in->function = caller;
        } else if (token_is_among(at, "for STAMPEDE_FOR") && token_is(at + 1, "(")) {
            const token *body = token_closer(at + 1) + 1;
            const token *end = statement_end(body);
            in->has_for |= token_is(at, "for");
            size += count_turns(in, at) * size_of(in, body, end);
            at = end;
        }
    }
    in->nesting--;
    return size;
}

static void mark(const task_outline *outline, const task_function *function, bool *straight) {
    if (straight[function - outline->functions])
        return;
    straight[function - outline->functions] = true;
    for (const token *at = function->open; at < function->close; at++) {
        const task_function *called = outline_called(outline, at);
        if (called)
            mark(outline, called, straight);
    }
}

stampede_status task_find_straight(const task_outline *outline, const scenario *world,
                                   const bool **straight, stampede_error *error) {
    bool *flags = arena_take(outline->list.pool, (size_t)outline->count + 1, sizeof *flags);
    if (!flags)
        return NO_MEMORY(error);
    for (const char *const *name = tick_functions; *name; name++) {
        long effort = 0;
        surveyor in = {outline, world, outline_find(outline, *name), .effort = &effort};
        if (!in.function)
            continue;
        const double size = size_of(&in, in.function->open, in.function->close);
        if (size <= MOST_TOKENS || (isfinite(size) && !in.has_for))
            mark(outline, in.function, flags);
    }
    *straight = flags;
    return STAMPEDE_OK;
}

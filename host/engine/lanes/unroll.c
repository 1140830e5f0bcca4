#include "host/engine/lanes/unroll.h"

#include <math.h>
#include <string.h>

#include "host/task/ranges.h"

// Sizes are in tokens, and rough: they only have to keep the compiler from taking minutes.
enum {
    MOST_TOKENS = 60000,
    LIBRARY_CALL_TOKENS = 30,
    ELEMENT_TOKENS = 4,     // for each element of an array whose index varies
    MOST_ELEMENTS = 64,     // that STAMPEDE_PICK_ can choose among
    MOST_DEPTH = 4,         // of names that are defined by other names
    MOST_NESTING = 64,      // of loops and calls
    MOST_EFFORT = 10000000, // tokens looked at
    GRID_SIDE = 1024,
};

typedef struct {
    const task_code *code;
    const scenario *world;
    const task_function *function;
    bool has_for;
    int nesting;
    int64_t *effort;
} surveyor;

static double most_of(const surveyor *in, const token *from, const token *to, int depth);

// The first of these words outside any bracket, or else the bracket that closes round `at`.
static const token *next_among(const token *at, const char *words) {
    while (at->length > 0 && !token_is_among(at, words) && !token_is_among(at, ") ] }"))
        at = token_closer(at) + 1;
    return at;
}

static double most_of_integer(const task_parameter *parameter) {
    if (!parameter->ranged)
        return fabs((double)parameter->value.integer);
    double most =
        parameter->key.choices ? 0.0 : fmax(-parameter_least(parameter), parameter_most(parameter));
    for (int i = 0; i < parameter->listed.count; i++)
        most = fmax(most, (double)parameter->listed.values[i]);
    return most;
}

static double most_of_member(const surveyor *in, const token *name) {
    const task_spec *task = &in->world->task;
    for (int i = 0; i < task->parameter_count; i++) {
        const task_parameter *parameter = &task->parameters[i];
        if (token_is(name, parameter->key.name) && parameter->key.type != KEY_PATH)
            return parameter->key.type == KEY_REAL      ? fabs((double)parameter->value.real)
                   : parameter->key.type == KEY_INTEGER ? most_of_integer(parameter)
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
    for (int i = 0; i < in->code->function_count && *in->effort < MOST_EFFORT; i++) {
        caller.function = &in->code->functions[i];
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
    const c_node *whole = facts_of(in->code, from)->node;
    if (whole && whole->value.is_known && whole->last + 1 == to)
        return fabs(constant_as_real(whole->value, whole->type));
    double sum = 0.0;
    double term = 0.0;
    for (const token *at = from; at < to && depth < MOST_DEPTH && *in->effort < MOST_EFFORT; at++) {
        const c_symbol *named = facts_of(in->code, at)->symbol;
        double value = 0.0;
        if (token_is(at, "("))
            value = most_of(in, at + 1, token_closer(at), depth + 1);
        else if (token_is_name(at) && token_is_member(at))
            value = most_of_member(in, at);
        else if (token_is_number(at))
            value = scan_real(at->start, &(const char *){NULL});
        else if (named && named->value.is_known)
            value = constant_as_real(named->value, named->type);
        else if (named)
            value = most_of_name(in, at, depth + 1);
        value = fabs(value);
        if (token_is(at - 1, "*") || token_is(at - 1, "/")) {
            term = value == 0.0 ? term : token_is(at - 1, "*") ? term * value : term / value;
        } else if (token_is(at - 1, "<<")) {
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
    const token *limit = next_among(first + 1, "< <= > >= != ;");
    if (limit >= close)
        return 1.0;
    return 1.0 + most_of(in, start, first, 0) +
           most_of(in, limit + 1, next_among(limit, "; && ||"), 0);
}

// Whether it is the same object in each turn of an unrolled loop, and can be written many times.
static bool is_settled(const c_node *array) {
    for (const c_node *part = array; part; part = part->left) {
        if (part->kind == EXPR_INDEX && part->right->varies)
            return false;
    }
    return !array->has_effect;
}

int lanes_count_choices(const c_node *element) {
    const c_node *row = element->left;
    if (row->type->kind != TYPE_ARRAY || element->type->kind == TYPE_ARRAY ||
        element->type->holds_pointer || !type_is_integer(element->right->type) ||
        !(space_flags(row->space) & SPACE_PRIVATE) || (space_flags(row->space) & SPACE_TABLE))
        return 0;
    const bool row_varies = row->kind == EXPR_INDEX && row->right->varies;
    const c_node *array = row_varies ? row->left : row;
    if (array->type->kind != TYPE_ARRAY || !is_settled(array) || row->type->length <= 0 ||
        !(row_varies ? type_is_integer(row->right->type) : element->right->varies))
        return 0;
    const double count = (double)array->type->length * (row_varies ? (double)row->type->length : 1);
    return count > 0 && count <= MOST_ELEMENTS ? (int)count : 0;
}

// Of all the elements that are named from this token on.
static double count_choices(const surveyor *in, const token *at) {
    double count = 0.0;
    for (const c_node *node = facts_of(in->code, at)->node; node && node->first == at;
         node = node->left)
        count += node->kind == EXPR_INDEX ? lanes_count_choices(node) : 0;
    return count;
}

// The `while (0)` of a macro is no loop.
static bool is_endless(const surveyor *in, const token *at) {
    const c_node *test = token_is(at, "while") ? facts_of(in->code, at + 2)->node : NULL;
    return test && !(test->value.is_known && constant_as_real(test->value, test->type) == 0.0);
}

// Of the code between two tokens, with its calls inlined and its loops unrolled.
static double size_of(surveyor *in, const token *from, const token *to) {
    double size = 0.0;
    in->nesting++;
    for (const token *at = from; at < to && isfinite(size); at++) {
        const task_function *caller = in->function;
        const c_symbol *named = facts_of(in->code, at)->symbol;
        const task_function *called = code_called(in->code, at);
        size +=
            named && named->in_library && named->kind == SYMBOL_FUNCTION ? LIBRARY_CALL_TOKENS : 1;
        size += ELEMENT_TOKENS * count_choices(in, at);
        if (is_endless(in, at) || in->nesting == MOST_NESTING || ++*in->effort > MOST_EFFORT) {
            size = INFINITY;
        } else if (called) {
            in->function = called;
            size += size_of(in, called->open, called->close);
            in->function = caller;
        } else if (token_is(at, "for") && token_is(at + 1, "(")) {
            const token *body = token_closer(at + 1) + 1;
            const token *end = statement_end(body);
            in->has_for |= !token_starts_with(at - 1, "STAMPEDE_UNROLL");
            size += count_turns(in, at) * size_of(in, body, end);
            at = end;
        }
    }
    in->nesting--;
    return size;
}

static void mark(const task_code *code, const task_function *function, bool *straight) {
    if (straight[function - code->functions])
        return;
    straight[function - code->functions] = true;
    for (const token *at = function->open; at < function->close; at++) {
        const task_function *called = code_called(code, at);
        if (called)
            mark(code, called, straight);
    }
}

stampede_status task_find_straight(arena *pool, const scenario *world, const bool **straight,
                                   stampede_error *error) {
    const task_code *code = &world->task.code;
    bool *flags = arena_take(pool, (size_t)code->function_count + 1, sizeof *flags);
    if (!flags)
        return NO_MEMORY(error);
    for (const char *const *name = tick_functions; *name; name++) {
        int64_t effort = 0;
        surveyor in = {code, world, code_find(code, *name), .effort = &effort};
        if (!in.function)
            continue;
        const double size = size_of(&in, in.function->open, in.function->close);
        if (size <= MOST_TOKENS || (isfinite(size) && !in.has_for))
            mark(code, in.function, flags);
    }
    *straight = flags;
    return STAMPEDE_OK;
}

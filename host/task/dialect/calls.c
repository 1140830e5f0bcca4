// What a task may call: its own functions, those of <stampede/task.h>, and each NAME of the C
// library for which kernels/base/c_library.h has a stampede_c_NAME.
#include <string.h>

#include "host/task/dialect/parser.h"

static const struct {
    const char *names, *remedy;
} remedies[] = {
    {"rand srand random srandom drand48 lrand48 rand_r arc4random",
     "Use stampede_random(episode, index, low, high)."},
    {"malloc calloc realloc free alloca", "Use an array of fixed length."},
    {"printf fprintf puts putchar fputs fflush sprintf snprintf",
     "Remove it, or use stampede_plot in stampede_draw."},
    {"time clock", "Use episode->tick."},
    {"exit abort", "Use assert, or stampede_end."},
    {"min max clamp", "Define it, or use stampede_min, stampede_max or stampede_clamp."},
    {"assert", "Include <assert.h>."},
    {"qsort bsearch", "Write the loop out."},
};

static const c_symbol *find_mapped(parser *self, const token *name, const char *ending) {
    char mapped[64];
    const int length =
        format_into(mapped, sizeof mapped, "stampede_c_%.*s%s", SPELLING(name), ending);
    return length < (int)sizeof mapped
               ? symbol_find(self, &(token){mapped, .length = length}, false)
               : NULL;
}

const c_symbol *library_function(parser *self, const token *name, const c_node *first_argument) {
    const bool takes_float = token_is_among(name, "isnan isinf isfinite signbit") &&
                             first_argument && first_argument->type->kind == TYPE_FLOAT;
    const c_symbol *found = find_mapped(self, name, takes_float ? "f" : "");
    if (found && name->before_header && !token_starts_with(name, "mem"))
        reader_note(self->reader, name,
                    "a game would call its own maths library here, which gives other bits. Move "
                    "#include <stampede/task.h> to the top of the task.");
    if (found)
        return found;
    const char *remedy = "Define it above, or use the C library's maths (docs/guide/tasks.md).";
    for (int i = 0; i < COUNT_OF(remedies); i++)
        remedy = token_is_among(name, remedies[i].names) ? remedies[i].remedy : remedy;
    reader_note(self->reader, name, "a task cannot call %.*s. %s", SPELLING(name), remedy);
    return NULL;
}

typedef enum {
    UNSEEN,
    RUNNING,
    DONE,
} visit_state;

// Also learns which functions write through pointers, by what they call.
static void visit(parser *self, task_function *function, visit_state *states) {
    const task_code *code = self->code;
    states[function - code->functions] = RUNNING;
    for (int i = function->first_node; i < function->end_node; i++) {
        const c_node *call = code->nodes[i];
        if (call->kind != EXPR_CALL || !call->symbol || call->symbol->function < 0)
            continue;
        const int place = call->symbol->function;
        if (states[place] == UNSEEN)
            visit(self, &code->functions[place], states);
        if (states[place] == RUNNING)
            reader_note(self->reader, call->first,
                        "%.*s calls itself here, and devices have no recursion. Use a loop.",
                        SPELLING(call->first));
        function->writes |= code->functions[place].writes;
    }
    states[function - code->functions] = DONE;
}

static bool same_text(const c_node *a, const c_node *b) {
    bool same = a->last - a->first == b->last - b->first;
    for (ptrdiff_t i = 0; same && i <= a->last - a->first; i++)
        same = tokens_match(a->first + i, b->first + i);
    return same;
}

// The first pointer that a call in the expression hands to a function that writes through one.
static const c_node *written_through(const task_code *code, const c_node *node, int depth) {
    if (!node || !node->has_effect || depth == 8)
        return NULL;
    const bool writes = node->kind == EXPR_CALL && node->symbol && node->symbol->function >= 0 &&
                        code->functions[node->symbol->function].writes;
    const c_node *found = NULL;
    for (const c_node *part = node->left; part && !found; part = part->next_argument) {
        const bool is_open = writes && part->wanted && part->wanted->kind == TYPE_POINTER &&
                             !part->wanted->leads_to_const;
        found = is_open ? part : written_through(code, part, depth + 1);
    }
    return found ? found : written_through(code, node->right, depth + 1);
}

// gcc works out a call's arguments from the last, and clang from the first.
static void check_order(parser *self, const c_node *call) {
    const c_node *earlier = NULL;
    for (const c_node *argument = call->left; argument; argument = argument->next_argument) {
        const c_node *pointer = written_through(self->code, argument, 0);
        if (pointer && earlier && same_text(pointer, earlier))
            reader_note(self->reader, call->first,
                        "two of these arguments change the same thing, and compilers differ in "
                        "which comes first. Work one out on a line of its own.");
        earlier = pointer ? pointer : earlier;
    }
}

void check_calls(parser *self) {
    const task_code *code = self->code;
    visit_state *states =
        reader_take(self->reader, ((size_t)code->function_count + 1) * sizeof *states);
    for (int i = 0; i < code->function_count; i++) {
        if (states[i] == UNSEEN)
            visit(self, &code->functions[i], states);
    }
    for (int i = 0; i < code->node_count; i++) {
        const c_node *node = code->nodes[i];
        const c_symbol *used = node->symbol;
        if (used && used->kind == SYMBOL_TABLE && !used->is_defined)
            used = symbol_find(self, used->name, false);
        if (used && !used->is_defined && !used->in_library &&
            used->is_const == (node->kind != EXPR_CALL) &&
            (used->kind == SYMBOL_TABLE || used->kind == SYMBOL_FUNCTION))
            reader_note(self->reader, node->first,
                        "'%.*s' is declared, but the task does not define it. #include the file "
                        "that does.",
                        SPELLING(node->first));
        if (node->kind == EXPR_CALL)
            check_order(self, node);
    }
}

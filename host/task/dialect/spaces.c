// In C a pointer leads anywhere; in OpenCL 1.2 its type says to which memory. This works that out
// from how pointers are assigned, passed and returned. The compiler checks the result. Where one
// pointer leads both into a table and to a variable, the function that names the table gets a copy.
#include "host/task/dialect/parser.h"

#define PLACES (SPACE_PRIVATE | SPACE_GLOBAL | SPACE_STRING | SPACE_TABLE)

static address_space *root_of(address_space *space) {
    for (; space->joined; space = space->joined)
        space->joined = space->joined->joined ? space->joined->joined : space->joined;
    return space;
}

unsigned space_flags(const address_space *space) {
    while (space->joined)
        space = space->joined;
    return space->flags;
}

// These are never written to.
address_space *space_fixed(unsigned flag) {
    static const address_space fixed[] = {
        {NULL, SPACE_PRIVATE, true}, {NULL, SPACE_GLOBAL, true}, {NULL, SPACE_STRING, true}};
    return (address_space *)&fixed[flag / 2];
}

address_space *space_new(parser *self, const token *slot, unsigned flags) {
    if (self->in_library)
        return space_fixed(SPACE_PRIVATE);
    address_space *made = reader_take(self->reader, sizeof *made);
    *made = (address_space){.flags = flags, .slot = slot};
    if (slot)
        *READER_APPEND(self->reader, self->slots, self->slot_count) = made;
    return made;
}

void space_mark(address_space *space, unsigned flags) {
    space = root_of(space);
    if (!space->is_fixed)
        space->flags |= flags;
}

void spaces_join(const c_type *a, const c_type *b) {
    for (; a && b && a->kind == b->kind; a = a->of, b = b->of) {
        if (a->kind != TYPE_POINTER)
            continue;
        address_space *first = root_of(a->space);
        address_space *second = root_of(b->space);
        space_mark(first, second->flags);
        space_mark(second, first->flags);
        if (first != second && !first->is_fixed && !second->is_fixed)
            second->joined = first;
    }
}

static bool is_named_elsewhere(const task_code *code, const task_function *function,
                               const c_node *use) {
    for (int i = 0; i < code->node_count; i++) {
        const c_node *other = code->nodes[i];
        if (other->kind == EXPR_NAME && other->symbol == use->symbol &&
            (i < function->first_node || i >= function->end_node) &&
            root_of(other->space) == root_of(use->space))
            return true;
    }
    return false;
}

// A copy serves unless a pointer could outlive it, or be compared with one into another copy.
static bool copy_serves(const task_code *code, const task_function *function, const c_node *use) {
    const c_type *result = function->symbol->type->of;
    const unsigned flags = space_flags(use->space);
    return !(flags & SPACE_STORED) &&
           !(result->kind == TYPE_POINTER && root_of(result->space) == root_of(use->space)) &&
           !((flags & SPACE_COMPARED) && is_named_elsewhere(code, function, use));
}

static void settle_use(parser *self, const task_function *function, const c_node *use) {
    const unsigned flags = space_flags(use->space);
    if (!(flags & (SPACE_PRIVATE | SPACE_GLOBAL)))
        return;
    if (function && copy_serves(self->code, function, use))
        parser_facts(self, use->first)->names_copy = true;
    else
        reader_note(self->reader, use->first,
                    "a pointer that is kept or returned cannot lead both into '%.*s' and to "
                    "variables. Copy the element, or use its index.",
                    SPELLING(use->first));
}

void spaces_settle(parser *self) {
    const task_code *code = self->code;
    const task_function *function = code->functions;
    const task_function *end = function + code->function_count;
    for (int i = 0; i < code->node_count && !self->reader->overflowed; i++) {
        const c_node *node = code->nodes[i];
        while (function < end && function->end_node <= i)
            function++;
        if (node->kind == EXPR_NAME && node->symbol && node->symbol->kind == SYMBOL_TABLE)
            settle_use(self, function < end && function->first_node <= i ? function : NULL, node);
    }
    for (int i = 0; i < self->slot_count; i++) {
        const token *slot = self->slots[i]->slot;
        const unsigned flags = space_flags(self->slots[i]) & PLACES;
        if (flags == SPACE_GLOBAL)
            parser_facts(self, slot)->qualifier = "STAMPEDE_GLOBAL ";
        else if (flags && !(flags & (SPACE_PRIVATE | SPACE_GLOBAL)))
            parser_facts(self, slot)->qualifier = "STAMPEDE_IN_TABLE_ ";
        else if (flags & (SPACE_GLOBAL | SPACE_STRING))
            reader_note(self->reader, slot,
                        "a pointer cannot lead both to a string or a grid's cells and to anything "
                        "else. Use one pointer for each.");
    }
}

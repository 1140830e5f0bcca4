// C's types, with the sizes that they have in OpenCL.
#include "host/task/dialect/parser.h"

#define LARGEST_SIZE ((int64_t)1 << 40) // stands for any that is larger

const c_type type_bool = {TYPE_BOOL, true, 1, 1};
const c_type type_char = {TYPE_INTEGER, false, 1, 1};
const c_type type_int = {TYPE_INTEGER, false, 4, 4};
const c_type type_long = {TYPE_INTEGER, false, 8, 8};
const c_type type_size = {TYPE_INTEGER, true, 8, 8};
const c_type type_float = {TYPE_FLOAT, false, 4, 4};
const c_type type_double = {TYPE_DOUBLE, false, 8, 8};
const c_type type_void = {TYPE_VOID, false, 1, 1};
const c_type type_unknown = {TYPE_UNKNOWN, false, 1, 1};

const c_type *integer_type(int size, bool is_unsigned) {
    static const c_type others[] = {{TYPE_INTEGER, true, 1, 1},
                                    {TYPE_INTEGER, false, 2, 2},
                                    {TYPE_INTEGER, true, 2, 2},
                                    {TYPE_INTEGER, true, 4, 4}};
    if (size == 1)
        return is_unsigned ? &others[0] : &type_char;
    if (size == 2)
        return &others[1 + is_unsigned];
    if (size == 4)
        return is_unsigned ? &others[3] : &type_int;
    return is_unsigned ? &type_size : &type_long;
}

const c_type *type_promoted(const c_type *type) {
    return type_is_integer(type) && type->size < 4 ? &type_int : type;
}

const c_type *type_common(const c_type *a, const c_type *b) {
    if (!type_is_arithmetic(a) || !type_is_arithmetic(b))
        return &type_unknown;
    a = type_promoted(a);
    b = type_promoted(b);
    if (a->kind != b->kind)
        return a->kind > b->kind ? a : b;
    if (a->size != b->size)
        return a->size > b->size ? a : b;
    return a->is_unsigned ? a : b;
}

static void deepen(parser *self, c_type *whole, const c_type *part) {
    whole->depth = part->depth >= whole->depth ? part->depth + 1 : whole->depth;
    if (whole->depth > MAX_TASK_NESTING)
        reader_stop(self->reader, self->at, "types nest more than %d deep. Flatten some.",
                    MAX_TASK_NESTING);
}

c_type *type_derive(parser *self, type_kind kind, const c_type *of) {
    c_type *made = reader_take(self->reader, sizeof *made);
    *made = (c_type){kind, .alignment = 1, .of = of};
    if (of)
        deepen(self, made, of);
    return made;
}

c_type *type_pointer(parser *self, const c_type *of, address_space *space) {
    c_type *made = type_derive(self, TYPE_POINTER, of);
    made->size = made->alignment = 8;
    made->space = space;
    made->holds_pointer = true;
    return made;
}

const c_type *type_array(parser *self, const c_type *of, int64_t length) {
    c_type *made = type_derive(self, TYPE_ARRAY, of);
    made->length = length;
    made->size = length <= 0                        ? 0
                 : of->size > LARGEST_SIZE / length ? LARGEST_SIZE
                                                    : of->size * length;
    made->alignment = of->alignment;
    made->holds_pointer = of->holds_pointer;
    return made;
}

// The size is rounded up only when the struct ends.
void type_add_member(parser *self, c_type *whole, c_member ***end, c_member member) {
    const c_type *part = member.type;
    **end = reader_take(self->reader, sizeof member);
    ***end = member;
    *end = &(**end)->next;
    deepen(self, whole, part);
    const int64_t aligned = (whole->size + part->alignment - 1) / part->alignment * part->alignment;
    const int64_t size = part->size + (whole->kind == TYPE_UNION ? 0 : aligned);
    whole->size = size > LARGEST_SIZE ? LARGEST_SIZE : size > whole->size ? size : whole->size;
    whole->alignment = part->alignment > whole->alignment ? part->alignment : whole->alignment;
    whole->holds_pointer |= part->holds_pointer;
}

const c_member *type_member(const c_type *whole, const token *name) {
    for (const c_member *member = whole->members; member; member = member->next) {
        const c_member *found = !member->name                      ? type_member(member->type, name)
                                : tokens_match(member->name, name) ? member
                                                                   : NULL;
        if (found)
            return found;
    }
    return NULL;
}

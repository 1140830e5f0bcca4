// Reads initialisers, to learn the type that each value goes to, and the length of an array.
#include "host/task/dialect/parser.h"

// The part of an object that the next value goes to.
typedef struct {
    const c_type *whole;
    const c_member *member;
    int64_t index, count;
} cursor;

static int64_t read_part(parser *self, const c_type *type, c_node **value);

static bool has_members(const c_type *type) {
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

static const c_type *part_type(const cursor *at) {
    if (has_members(at->whole))
        return at->member ? at->member->type : &type_unknown;
    return at->whole->kind == TYPE_ARRAY ? at->whole->of : at->whole;
}

static bool is_full(const cursor *at) {
    return has_members(at->whole) ? !at->member : at->index >= at->whole->length;
}

static bool is_designator(const token *at) {
    return token_is_among(at, ". [");
}

// Leaves .name to be read again, if that is in a member that has no name.
static void designate(parser *self, cursor *at) {
    if (parser_accept(self, "[")) {
        at->index = parse_whole_constant(self, "an element's place") & 0xFFFFFFFF;
        parser_expect(self, "]");
        return;
    }
    const token *name = self->at + 1;
    if (!token_is_name(name))
        parser_unexpected(self, "a value");
    at->member = at->whole->members;
    while (at->member && !(at->member->name ? tokens_match(at->member->name, name)
                                            : type_member(at->member->type, name) != NULL))
        at->member = at->member->next;
    self->at += at->member && !at->member->name ? 0 : 2;
}

// Without braces of its own, an object takes as many values as it holds, starting with `value` or
// else a designator. Gives the number of elements.
static int64_t read_parts(parser *self, const c_type *whole, bool braced, c_node *value) {
    cursor at = {whole, whole->members};
    parser_descend(self);
    while (value || !token_is(self->at, "}")) {
        const bool designated = !value && is_designator(self->at);
        if (designated)
            designate(self, &at);
        if (designated && is_designator(self->at)) {
            read_parts(self, part_type(&at), false, NULL);
        } else {
            if (designated)
                parser_expect(self, "=");
            read_part(self, part_type(&at), &value);
        }
        value = NULL;
        at.member = at.member && whole->kind == TYPE_STRUCT ? at.member->next : NULL;
        at.count = ++at.index > at.count ? at.index : at.count;
        const token *next = self->at + 1;
        if ((!braced && (is_full(&at) || is_designator(next) || token_is(next, "}"))) ||
            !parser_accept(self, ","))
            break;
    }
    parser_ascend(self);
    return at.count;
}

// *value may have been read already.
static int64_t read_part(parser *self, const c_type *type, c_node **value) {
    const bool is_text = type->kind == TYPE_ARRAY && type_is_integer(type->of);
    if (!*value && parser_accept(self, "{")) {
        const int64_t count = is_text && token_is_string(self->at)
                                  ? read_part(self, type, &(c_node *){NULL})
                                  : read_parts(self, type, true, NULL);
        parser_accept(self, ",");
        parser_expect(self, "}");
        return count;
    }
    c_node *node = *value = *value ? *value : parse_assignment(self);
    if (is_text && node->kind == EXPR_STRING)
        return node->type->length;
    if (type->kind == TYPE_ARRAY || (has_members(type) && node->type != type))
        return read_parts(self, type, false, node);
    node->must_be_constant = self->in_table;
    node_convert(self, node, type);
    return 1;
}

const c_type *parse_initialiser(parser *self, const c_type *type, c_node **single) {
    *single = NULL;
    if (!token_is(self->at, "{") && !(type->kind == TYPE_ARRAY && token_is_string(self->at))) {
        *single = parse_assignment(self);
        (*single)->must_be_constant = self->in_table;
        node_convert(self, *single, type);
        return type;
    }
    const int64_t count = read_part(self, type, &(c_node *){NULL});
    return type->kind == TYPE_ARRAY && type->length < 0 ? type_array(self, type->of, count) : type;
}

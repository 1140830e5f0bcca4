// Reads expressions, and gives each its type and C's conversions.
#include "host/task/dialect/parser.h"

static c_node *parse_unary(parser *self);

static c_node *begin(parser *self, node_kind kind, const token *first, const token *sign) {
    c_node *node = reader_take(self->reader, sizeof *node);
    *node = (c_node){kind, first, .sign = sign, .type = &type_unknown};
    return node;
}

static void adopt(c_node *node, c_node *operand) {
    for (; operand; operand = operand->next_argument) {
        operand->parent = node;
        node->has_effect |= operand->has_effect;
        node->has_double |= operand->has_double;
        node->has_variable |= operand->has_variable;
        node->varies |= operand->varies;
    }
}

static c_node *finish(parser *self, c_node *node) {
    node->last = self->at - 1;
    adopt(node, node->left);
    adopt(node, node->right);
    adopt(node, node->third);
    node->has_double |= node->type->kind == TYPE_DOUBLE;
    node->is_unevaluated = self->unevaluated > 0;
    node->in_function = self->function && !self->in_table;
    node->in_loop_head = self->in_loop_head;
    if (!node->space)
        node->space = space_fixed(SPACE_PRIVATE);
    node_fold(node);
    if (!self->in_library && !self->in_directive && !self->in_declaration) {
        *READER_APPEND(self->reader, self->code->nodes, self->code->node_count) = node;
        parser_facts(self, node->first)->node = node;
    }
    return node;
}

// An array's value is a pointer.
static const c_type *value_type(parser *self, const c_node *node) {
    return node->type->kind == TYPE_ARRAY ? type_pointer(self, node->type->of, node->space)
                                          : node->type;
}

static const c_node *ungrouped(const c_node *node) {
    while (node->kind == EXPR_GROUP)
        node = node->left;
    return node;
}

void node_convert(parser *self, c_node *node, const c_type *to) {
    if (to->kind == TYPE_POINTER)
        spaces_join(to, value_type(self, node));
    node->wanted = to;
}

static const c_type *truth_type(const parser *self) {
    return self->in_directive ? &type_long : &type_int;
}

static void read_name(parser *self, c_node *node) {
    const token *name = node->first;
    const int parameter =
        self->in_declaration
            ? name_index_find_exact(&self->parameter_names, name->start, (size_t)name->length)
            : -1;
    const c_symbol *symbol = node->symbol =
        parameter >= 0 ? self->parameters[parameter] : symbol_find(self, name, false);
    if (!symbol || symbol->kind == SYMBOL_TYPEDEF || symbol->kind == SYMBOL_FUNCTION) {
        node->symbol = NULL;
        if (symbol && symbol->kind == SYMBOL_FUNCTION)
            reader_note(self->reader, name, FUNCTION_POINTER);
        else if (!self->in_declaration && !token_is_among(name, "stdin stdout stderr"))
            reader_note(self->reader, name,
                        "'%.*s' is undeclared. Declare it above, or mend its spelling.",
                        SPELLING(name));
        return;
    }
    parser_facts(self, name)->symbol = symbol;
    node->type = symbol->type;
    node->value = symbol->value;
    node->has_variable = symbol->kind != SYMBOL_ENUMERATOR;
    node->varies = !symbol->value.is_known && !symbol->is_counter;
    if (symbol->kind == SYMBOL_TABLE)
        node->space = space_new(self, NULL, SPACE_TABLE);
}

static c_node *parse_call(parser *self) {
    const token *name = self->at;
    c_node *node = begin(self, EXPR_CALL, name, name + 1);
    self->at += 2;
    for (c_node **end = &node->left; !parser_accept(self, ")"); end = &(*end)->next_argument) {
        if (end != &node->left)
            parser_expect(self, ",");
        *end = parse_assignment(self);
    }
    const c_symbol *called = symbol_find(self, name, false);
    if (!called && !self->in_declaration)
        called = library_function(self, name, node->left);
    node->has_effect = node->varies = true;
    if (!called || called->kind != SYMBOL_FUNCTION)
        return finish(self, node);
    parser_facts(self, name)->symbol = node->symbol = called;
    node->type = called->type->of;
    c_node *argument = node->left;
    for (const c_member *parameter = called->type->members; parameter && argument;
         parameter = parameter->next, argument = argument->next_argument) {
        // What memcpy and memmove read may lie anywhere.
        const bool is_source = called->in_library && argument != node->left &&
                               token_is_among(name, "memcpy memmove memcmp");
        if (!is_source || parameter->type->kind != TYPE_POINTER)
            node_convert(self, argument, parameter->type);
        else
            argument->wanted = value_type(self, argument);
    }
    return finish(self, node);
}

static c_node *parse_strings(parser *self) {
    c_node *node = begin(self, EXPR_STRING, self->at, NULL);
    int64_t length = 1;
    while (token_is_string(self->at))
        length += string_length(self->at++);
    node->type = type_array(self, &type_char, length);
    node->space = space_fixed(SPACE_STRING);
    return finish(self, node);
}

static c_node *parse_group(parser *self) {
    c_node *node = begin(self, EXPR_GROUP, self->at++, NULL);
    if (token_is(self->at, "{") && self->function) {
        const c_node *last = parse_block(self);
        node->kind = EXPR_BLOCK;
        node->type = last ? value_type(self, last) : &type_void;
        node->has_effect = node->varies = true;
    } else {
        node->left = parse_expression(self);
        node->type = node->left->type;
        node->space = node->left->space;
    }
    parser_expect(self, ")");
    return finish(self, node);
}

static c_node *parse_primary(parser *self) {
    const token *at = self->at;
    if (token_is(at, "("))
        return parse_group(self);
    if (token_is_string(at))
        return parse_strings(self);
    if (token_is_name(at) && !self->in_directive && token_is(at + 1, "(")) {
        if (token_is_among(at, "_Generic offsetof va_arg asm __asm__"))
            reader_stop(self->reader, at, "a task cannot use %.*s. Write the code without it.",
                        SPELLING(at));
        return parse_call(self);
    }
    c_node *node = begin(self, EXPR_LITERAL, at, NULL);
    if (token_is_number(at) || token_starts_with(at, "'")) {
        read_literal(self, node);
    } else if (!token_is_name(at) || starts_type(self, at)) {
        parser_unexpected(self, "a value");
    } else if (self->in_directive) {
        node->type = &type_long;
        node->value.is_known = true;
        if (token_is(at + 1, "(")) // __has_include(...) and the like
            self->at = token_closer(at + 1) - (token_closer(at + 1)->length == 0);
    } else {
        node->kind = EXPR_NAME;
        read_name(self, node);
    }
    self->at++;
    return finish(self, node);
}

// Makes the node the object that a pointer leads to.
static void dereference(parser *self, c_node *node, const c_node *pointer) {
    const c_type *type = value_type(self, pointer);
    node->varies = true;
    if (type->kind == TYPE_POINTER) {
        node->type = type->of;
        node->space = type->space;
    }
}

static void read_member(parser *self, c_node *node) {
    const token *name = self->at;
    if (!token_is_name(name))
        parser_unexpected(self, "a member's name");
    self->at++;
    node->type = node->left->type;
    node->space = node->left->space;
    if (token_is(node->sign, "->"))
        dereference(self, node, node->left);
    const c_member *member = type_member(node->type, name);
    if (!member && node->type->kind != TYPE_UNKNOWN)
        reader_note(self->reader, name,
                    "there is no member '%.*s' here. Mend its spelling, or the %.*s before it.",
                    SPELLING(name), SPELLING(node->sign));
    node->type = member ? member->type : &type_unknown;
}

static void note_exposed(parser *self, const c_node *node) {
    node = ungrouped(node);
    if (node->kind == EXPR_NAME && node->symbol && !self->in_declaration)
        symbol_find(self, node->first, false)->changes = true;
}

// For an assignment, ++ or --.
static void note_change(parser *self, c_node *node) {
    const c_node *target = ungrouped(node->left);
    node->type = target->type;
    node->has_effect = true;
    note_exposed(self, target);
    if (target->type->kind == TYPE_POINTER && target->kind != EXPR_NAME)
        space_mark(target->type->space, SPACE_STORED);
    while (target->kind == EXPR_GROUP ||
           (target->kind == EXPR_MEMBER && token_is(target->sign, ".")) ||
           (target->kind == EXPR_INDEX && target->left->type->kind == TYPE_ARRAY))
        target = target->left;
    if (target->kind == EXPR_NAME && target->symbol && target->symbol->kind == SYMBOL_TABLE &&
        target->symbol->is_const)
        reader_note(self->reader, node->sign,
                    "'%.*s' is shared by all episodes, so it cannot change. Move it into struct "
                    "stampede_state.",
                    SPELLING(target->first));
    else if (target->kind != EXPR_NAME && self->function)
        self->function->writes = true;
}

static c_node *parse_postfix(parser *self, c_node *operand) {
    while (token_is_among(self->at, "[ . -> ++ -- (")) {
        c_node *node = begin(self, EXPR_STEP, operand->first, self->at++);
        node->left = operand;
        if (token_is(node->sign, "[")) {
            node->kind = EXPR_INDEX;
            node->right = parse_expression(self);
            parser_expect(self, "]");
            dereference(self, node, type_is_integer(operand->type) ? node->right : operand);
        } else if (token_is(node->sign, "(")) {
            node->kind = EXPR_CALL;
            reader_note(self->reader, node->sign, FUNCTION_POINTER);
            self->at = token_closer(node->sign) + (token_closer(node->sign)->length > 0);
        } else if (token_is_among(node->sign, ". ->")) {
            node->kind = EXPR_MEMBER;
            read_member(self, node);
        } else {
            note_change(self, node);
        }
        operand = finish(self, node);
    }
    return operand;
}

// From the ( before a type: a cast, or a compound literal.
static c_node *parse_typed(parser *self) {
    c_node *node = begin(self, EXPR_CAST, self->at, self->at);
    self->at++;
    node->type = parse_type_name(self);
    parser_expect(self, ")");
    if (token_is(self->at, "{")) {
        node->kind = EXPR_BLOCK;
        if (self->function && !self->in_table) // else clang's pointer to it fits no parameter
            parser_facts(self, node->first + 1)->qualifier = "STAMPEDE_PRIVATE ";
        node->type = parse_initialiser(self, node->type, &(c_node *){NULL});
        node->has_effect = node->varies = true;
        return parse_postfix(self, finish(self, node));
    }
    node->left = parse_unary(self);
    node_convert(self, node->left, node->type);
    // A null pointer needs no cast, and with one it would lead to one kind of memory.
    if (node->type->kind == TYPE_POINTER && node->type->of->kind == TYPE_VOID &&
        node->left->value.is_known)
        node->type = &type_unknown;
    return finish(self, node);
}

static c_node *parse_size(parser *self) {
    c_node *node = begin(self, EXPR_LITERAL, self->at, self->at);
    const token *open = ++self->at;
    const c_type *type;
    self->unevaluated++;
    if (token_is(open, "(") && starts_type(self, open + 1) &&
        !token_is(token_closer(open) + 1, "{")) {
        self->at++;
        type = parse_type_name(self);
        parser_expect(self, ")");
    } else {
        type = parse_unary(self)->type;
    }
    self->unevaluated--;
    node->type = &type_size;
    node->has_variable = true;
    node->value = (c_constant){
        true, (uint64_t)(token_is(node->sign, "sizeof") ? type->size : type->alignment)};
    return finish(self, node);
}

static c_node *parse_prefixed(parser *self) {
    c_node *node = begin(self, EXPR_UNARY, self->at, self->at);
    self->at++;
    c_node *operand = node->left = parse_unary(self);
    if (token_is_among(node->sign, "++ --")) {
        node->kind = EXPR_STEP;
        note_change(self, node);
    } else if (token_is(node->sign, "&")) {
        node->type = type_pointer(self, operand->type, operand->space);
        note_exposed(self, operand);
    } else if (token_is(node->sign, "*")) {
        dereference(self, node, operand);
    } else if (token_is(node->sign, "!")) {
        node->type = truth_type(self);
        operand->wanted = &type_bool;
    } else {
        operand->wanted = node->type = type_promoted(operand->type);
    }
    return finish(self, node);
}

static c_node *parse_unary(parser *self) {
    parser_descend(self);
    c_node *node = token_is_among(self->at, "++ -- & * + - ~ !") ? parse_prefixed(self)
                   : token_is_among(self->at, "sizeof _Alignof") ? parse_size(self)
                   : token_is(self->at, "(") && starts_type(self, self->at + 1)
                       ? parse_typed(self)
                       : parse_postfix(self, parse_primary(self));
    parser_ascend(self);
    return node;
}

static int precedence(const token *at) {
    static const char *const levels[] = {"||",    "&&",        "|",     "^",   "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    for (int level = 0; level < COUNT_OF(levels); level++) {
        if (token_is_among(at, levels[level]))
            return level;
    }
    return -1;
}

static void type_binary(parser *self, c_node *node) {
    const c_type *left = value_type(self, node->left);
    const c_type *right = value_type(self, node->right);
    const bool compares = token_is_among(node->sign, "== != < > <= >=");
    if (token_is_among(node->sign, "&& ||")) {
        node->left->wanted = node->right->wanted = &type_bool;
        node->type = truth_type(self);
    } else if (left->kind == TYPE_POINTER && right->kind == TYPE_POINTER) {
        spaces_join(left, right);
        space_mark(left->space, SPACE_COMPARED);
        node->type = compares ? &type_int : &type_long;
    } else if (left->kind == TYPE_POINTER || right->kind == TYPE_POINTER) {
        node->type = compares ? &type_int : left->kind == TYPE_POINTER ? left : right;
    } else if (token_is_among(node->sign, "<< >>")) {
        node->left->wanted = node->working = node->type = type_promoted(left);
    } else {
        node->left->wanted = node->right->wanted = node->working = type_common(left, right);
        node->type = compares ? truth_type(self) : node->working;
    }
}

static c_node *parse_binary(parser *self, int lowest) {
    c_node *left = parse_unary(self);
    for (int level; (level = precedence(self->at)) >= lowest;) {
        c_node *node = begin(self, EXPR_BINARY, left->first, self->at++);
        node->left = left;
        node->right = parse_binary(self, level + 1);
        type_binary(self, node);
        left = finish(self, node);
    }
    return left;
}

static c_node *parse_choice(parser *self) {
    c_node *test = parse_binary(self, 0);
    if (!token_is(self->at, "?"))
        return test;
    parser_descend(self);
    c_node *node = begin(self, EXPR_CHOICE, test->first, self->at++);
    node->left = test;
    test->wanted = &type_bool;
    node->right = parse_expression(self);
    parser_expect(self, ":");
    node->third = parse_choice(self);
    const c_type *first = value_type(self, node->right);
    const c_type *second = value_type(self, node->third);
    node->type = type_is_arithmetic(first) && type_is_arithmetic(second)
                     ? type_common(first, second)
                 : second->kind == TYPE_POINTER ? second
                                                : first;
    node_convert(self, node->right, node->type);
    node_convert(self, node->third, node->type);
    parser_ascend(self);
    return finish(self, node);
}

c_node *parse_assignment(parser *self) {
    c_node *target = parse_choice(self);
    if (!token_is_among(self->at, "= += -= *= /= %= &= |= ^= <<= >>="))
        return target;
    parser_descend(self);
    c_node *node = begin(self, EXPR_ASSIGN, target->first, self->at++);
    node->left = target;
    node->right = parse_assignment(self);
    note_change(self, node);
    if (token_is(node->sign, "="))
        node_convert(self, node->right, target->type);
    else
        node->right->wanted = node->working = type_common(target->type, node->right->type);
    parser_ascend(self);
    return finish(self, node);
}

c_node *parse_expression(parser *self) {
    c_node *left = parse_assignment(self);
    while (token_is(self->at, ",")) {
        c_node *node = begin(self, EXPR_BINARY, left->first, self->at++);
        node->left = left;
        node->right = parse_assignment(self);
        node->type = value_type(self, node->right);
        left = finish(self, node);
    }
    return left;
}

int64_t parse_whole_constant(parser *self, const char *what) {
    c_node *node = parse_choice(self);
    node->must_be_constant = true;
    if (node->value.is_known && type_is_integer(node->type))
        return (int64_t)node->value.bits;
    if (node->type->kind != TYPE_UNKNOWN)
        reader_note(self->reader, node->first,
                    "%s must be a constant integer in a task. Use a number, an enum or a #define.",
                    what);
    return 1;
}

// Reads declarations: specifiers, declarators, structs, enums and functions.
#include "host/task/dialect/parser.h"

#define BASIC_WORDS "void _Bool char short int long signed unsigned float double"
#define STORAGE_WORDS "typedef static extern auto register inline _Noreturn"
#define QUALIFIERS "const volatile restrict"
#define SPACE_WORDS "STAMPEDE_GLOBAL STAMPEDE_IN_TABLE_"
#define ATTRIBUTES "__attribute__ _Alignas"

enum {
    MAX_ARRAY_ELEMENTS = 1 << 16,
    MAX_FUNCTIONS = 4096,
};

// A type as far as it has been read. `space` is where an object of it lies.
typedef struct {
    const c_type *type;
    address_space *space;
    bool is_const;
    const token *name;
} declared;

typedef struct {
    declared base;
    const token *first, *end;
    bool is_typedef, is_static, is_extern;
} specifiers;

static specifiers parse_specifiers(parser *self);
static declared parse_declarator(parser *self, declared so_far);

bool starts_type(const parser *self, const token *at) {
    if (self->in_directive || !token_is_name(at))
        return false;
    const c_symbol *named = symbol_find(self, at, false);
    return named ? named->kind == SYMBOL_TYPEDEF
                 : token_is_among(at, BASIC_WORDS " " STORAGE_WORDS " " QUALIFIERS " " SPACE_WORDS
                                                  " " ATTRIBUTES " struct union enum __typeof__");
}

static void skip_brackets(parser *self) {
    if (!token_is(self->at, "(") || token_closer(self->at)->length == 0)
        parser_unexpected(self, "a pair of brackets");
    for (const token *close = token_closer(self->at); self->at <= close; self->at++)
        refuse_keyword(self, self->at);
}

static void skip_attributes(parser *self) {
    while (token_is_among(self->at, ATTRIBUTES)) {
        self->at++;
        skip_brackets(self);
    }
}

// A member or a local lives on a thread's stack, where a huge one would crash the device.
static void check_length(parser *self, const declared *object) {
    double count = 1.0;
    for (const c_type *type = object->type; type->kind == TYPE_ARRAY; type = type->of)
        count *= (double)type->length;
    if (count > MAX_ARRAY_ELEMENTS && object->name)
        reader_note(self->reader, object->name,
                    "'%.*s' has more than %d elements, the limit. Move what never changes into a "
                    "table or a grid.",
                    SPELLING(object->name), MAX_ARRAY_ELEMENTS);
}

static bool parse_static_assert(parser *self) {
    if (!parser_accept(self, "_Static_assert"))
        return false;
    parser_expect(self, "(");
    parse_whole_constant(self, "what is asserted");
    if (parser_accept(self, ","))
        parse_assignment(self);
    parser_expect(self, ")");
    parser_expect(self, ";");
    return true;
}

static void parse_members(parser *self, c_type *whole, const token *tag) {
    const bool is_state = tag && token_is_among(tag, "stampede_state stampede_prop");
    c_member **end = &whole->members;
    while (!parser_accept(self, "}")) {
        c_member added = {0};
        if (tag && !self->in_library && self->hook(self->context, self, tag, &added)) {
            type_add_member(self, whole, &end, added);
            continue;
        }
        if (parser_accept(self, ";") || parse_static_assert(self))
            continue;
        const specifiers common = parse_specifiers(self);
        do {
            const declared member = parse_declarator(self, common.base);
            if (parser_accept(self, ":")) {
                reader_note(self->reader, self->at,
                            "devices have no bit fields. Use a bool or a "
                            "uint8_t, or masks.");
                parse_whole_constant(self, "a width");
            }
            if (member.type == whole || (!member.name && member.type->kind == TYPE_FUNCTION))
                parser_unexpected(self, "a member of another type");
            if (is_state && member.type->holds_pointer)
                reader_note(self->reader, common.first,
                            "a state is copied in every tick, so a "
                            "pointer in it goes stale. Keep an index.");
            check_length(self, &member);
            // Only a struct or a union that has no tag either can be a member without a name.
            if (member.name || token_is(common.first + 1, "{"))
                type_add_member(self, whole, &end, (c_member){member.name, member.type});
        } while (parser_accept(self, ","));
        parser_expect(self, ";");
    }
    whole->size = (whole->size + whole->alignment - 1) / whole->alignment * whole->alignment;
}

// As in gcc and clang, an enum is unsigned unless a member is negative.
static void parse_enumerators(parser *self, c_type *whole) {
    for (int64_t value = 0; token_is_name(self->at); value = (int64_t)((uint64_t)value + 1)) {
        const token *name = self->at++;
        if (parser_accept(self, "="))
            value = parse_whole_constant(self, "an enum's value");
        whole->is_unsigned &= value >= 0;
        const c_type *type =
            value == (int32_t)value ? &type_int : integer_type(value >> 32 ? 8 : 4, value > 0);
        symbol_declare(self, SYMBOL_ENUMERATOR, name, type)->value =
            (c_constant){true, (uint64_t)value};
        if (!parser_accept(self, ","))
            break;
    }
    parser_expect(self, "}");
}

static const c_type *parse_tagged(parser *self) {
    const token *word = self->at++;
    skip_attributes(self);
    const token *tag = token_is_name(self->at) ? self->at++ : NULL;
    const bool defines = parser_accept(self, "{");
    c_symbol *known = tag ? symbol_find(self, tag, true) : NULL;
    if (known && defines && known->scope < self->scope)
        known = NULL;
    if (known && defines && known->is_defined)
        reader_stop(self->reader, tag,
                    "'%.*s' is defined twice. Remove one, or give its header a guard.",
                    SPELLING(tag));
    const type_kind kind = token_is(word, "enum")    ? TYPE_INTEGER
                           : token_is(word, "union") ? TYPE_UNION
                                                     : TYPE_STRUCT;
    c_type *type = known ? (c_type *)known->type : type_derive(self, kind, NULL);
    if (!known && kind == TYPE_INTEGER)
        *type = *integer_type(4, true);
    if (tag) {
        known = known ? known : symbol_declare(self, SYMBOL_TAG, tag, type);
        known->is_defined |= defines;
        parser_facts(self, tag)->symbol = known;
    }
    if (defines && kind == TYPE_INTEGER)
        parse_enumerators(self, type);
    else if (defines)
        parse_members(self, type, tag);
    return type;
}

static const c_type *parse_typeof(parser *self) {
    self->at++;
    parser_expect(self, "(");
    self->unevaluated++;
    const c_type *type =
        starts_type(self, self->at) ? parse_type_name(self) : parse_expression(self)->type;
    self->unevaluated--;
    parser_expect(self, ")");
    return type;
}

static const c_type *basic_type(parser *self, const token *first, const token *end) {
    const c_type *type = &type_int;
    bool is_unsigned = false;
    int longs = 0;
    for (const token *at = first; at < end; at = token_closer(at) + 1) {
        is_unsigned |= token_is(at, "unsigned");
        if (token_is(at, "long") && longs++ > 0)
            parser_facts(self, at)->instead = ""; // OpenCL's long long has 128 bits
        type = token_is(at, "void")     ? &type_void
               : token_is(at, "_Bool")  ? &type_bool
               : token_is(at, "float")  ? &type_float
               : token_is(at, "double") ? &type_double
               : token_is(at, "char")   ? &type_char
               : token_is(at, "short")  ? integer_type(2, false)
                                        : type;
    }
    if (type == &type_double && longs > 0)
        reader_note(self->reader, first, "no device has long double. Use double or float.");
    return type->kind == TYPE_INTEGER ? integer_type(longs ? 8 : (int)type->size, is_unsigned)
                                      : type;
}

static specifiers parse_specifiers(parser *self) {
    specifiers found = {.first = self->at};
    bool is_basic = false;
    parser_descend(self);
    while (starts_type(self, self->at)) {
        const token *at = self->at;
        const c_symbol *named = symbol_find(self, at, false);
        if (named && (is_basic || found.base.type))
            break;
        if (token_is_among(at, "struct union enum __typeof__")) {
            found.base.type = token_is(at, "__typeof__") ? parse_typeof(self) : parse_tagged(self);
            continue;
        }
        if (token_is_among(self->at++, ATTRIBUTES))
            skip_brackets(self);
        if (named)
            found.base.type = (parser_facts(self, at)->symbol = named)->type;
        if (token_is_among(at, SPACE_WORDS))
            found.base.space =
                space_fixed(token_is(at, "STAMPEDE_GLOBAL") ? SPACE_GLOBAL : SPACE_STRING);
        if (token_is_among(at, STORAGE_WORDS) && !token_is(at, "typedef"))
            parser_facts(self, at)->instead = "";
        is_basic |= token_is_among(at, BASIC_WORDS);
        found.base.is_const |= token_is(at, "const") || (named && named->is_const);
        found.is_typedef |= token_is(at, "typedef");
        found.is_static |= token_is(at, "static");
        found.is_extern |= token_is(at, "extern");
    }
    parser_ascend(self);
    found.end = self->at;
    if (!found.base.type && !is_basic && token_is_name(self->at))
        reader_stop(self->reader, self->at,
                    "'%.*s' is not a type that the task has declared. Declare it above, or put "
                    "this code inside #ifndef STAMPEDE_ENGINE.",
                    SPELLING(self->at));
    if (!found.base.type && !is_basic)
        parser_unexpected(self, "a declaration");
    if (is_basic)
        found.base.type = basic_type(self, found.first, found.end);
    if (!found.base.space)
        found.base.space = space_new(self, found.first, 0);
    return found;
}

static const c_type *pointer_to(parser *self, const c_type *type, const declared *target) {
    c_type *pointer = type_pointer(self, type, target->space);
    pointer->leads_to_const = target->is_const;
    return pointer;
}

static c_type *parse_parameters(parser *self, const c_type *result) {
    c_type *function = type_derive(self, TYPE_FUNCTION, result);
    c_member **end = &function->members;
    self->at += token_is(self->at, "void") && token_is(self->at + 1, ")");
    while (!parser_accept(self, ")")) {
        if (function->members)
            parser_expect(self, ",");
        if (parser_accept(self, "...")) {
            reader_note(self->reader, self->at - 1,
                        "a task's function cannot take '...'. Give it fixed parameters.");
            continue;
        }
        declared parameter = parse_declarator(self, parse_specifiers(self).base);
        if (parameter.type->kind == TYPE_ARRAY)
            parameter.type = pointer_to(self, parameter.type->of, &parameter);
        type_add_member(self, function, &end, (c_member){parameter.name, parameter.type});
    }
    return function;
}

static const c_type *parse_suffixes(parser *self, const c_type *type) {
    parser_descend(self);
    if (parser_accept(self, "(")) {
        type = parse_parameters(self, type);
    } else if (parser_accept(self, "[")) {
        while (token_is_among(self->at, "static " QUALIFIERS))
            parser_facts(self, self->at++)->instead = "";
        const int64_t length =
            token_is(self->at, "]") ? -1 : parse_whole_constant(self, "an array's length");
        parser_expect(self, "]");
        type = type_array(self, parse_suffixes(self, type), length);
    }
    parser_ascend(self);
    return type;
}

static declared parse_declarator(parser *self, declared so_far) {
    parser_descend(self);
    while (parser_accept(self, "*")) {
        if (so_far.type->kind == TYPE_FUNCTION)
            reader_note(self->reader, self->at - 1, FUNCTION_POINTER);
        // What leads to constants, such as a list of strings, counts as constant.
        so_far.type = pointer_to(self, so_far.type, &so_far);
        while (token_is_among(self->at, QUALIFIERS))
            so_far.is_const |= token_is(self->at++, "const");
        so_far.space = space_new(self, self->at, 0);
    }
    const token *open = self->at;
    if (token_is(open, "(") && !token_is(open + 1, ")") && !starts_type(self, open + 1)) {
        skip_brackets(self);
        so_far.type = parse_suffixes(self, so_far.type);
        const token *end = self->at;
        self->at = open + 1;
        so_far = parse_declarator(self, so_far);
        parser_expect(self, ")");
        self->at = end;
    } else {
        refuse_keyword(self, open);
        so_far.name = token_is_name(open) && !token_is(open, "__attribute__") ? self->at++ : NULL;
        so_far.type = parse_suffixes(self, so_far.type);
    }
    skip_attributes(self);
    parser_ascend(self);
    return so_far;
}

const c_type *parse_type_name(parser *self) {
    return parse_declarator(self, parse_specifiers(self).base).type;
}

static void parse_body(parser *self, c_symbol *symbol, const declared *head, const token *first) {
    task_code *code = self->code;
    if (code->function_count == MAX_FUNCTIONS)
        reader_stop(self->reader, first, "a task has at most %d functions. Merge some.",
                    MAX_FUNCTIONS);
    symbol->function = code->function_count;
    reader_try(self->reader, name_index_set_exact(self->reader->pool, &code->function_names,
                                                  head->name->start, (size_t)head->name->length,
                                                  symbol->function, self->reader->error));
    self->function = READER_APPEND(self->reader, code->functions, code->function_count);
    *self->function = (task_function){first,  head->name,      self->at, token_closer(self->at),
                                      symbol, code->node_count};
    symbol->type = head->type;
    scope_open(self);
    int place = 1;
    for (const c_member *parameter = head->type->members; parameter;
         parameter = parameter->next, place++) {
        if (parameter->name)
            symbol_declare(self, SYMBOL_VARIABLE, parameter->name, parameter->type)->parameter =
                is_entry_point(head->name) ? 0 : place;
        if (is_entry_point(head->name) && parameter->type->kind == TYPE_POINTER)
            space_mark(parameter->type->space, SPACE_PRIVATE);
    }
    parse_block(self);
    scope_close(self);
    self->function->end_node = code->node_count;
    self->function = NULL;
}

// Gives whether it has a body.
static bool declare_function(parser *self, const specifiers *common, const declared *head) {
    c_symbol *symbol = symbol_find(self, head->name, false);
    if (symbol && symbol->kind == SYMBOL_FUNCTION && symbol->scope == self->scope) {
        spaces_join(symbol->type->of, head->type->of);
        for (const c_member *a = symbol->type->members, *b = head->type->members; a && b;
             a = a->next, b = b->next)
            spaces_join(a->type, b->type);
        parser_facts(self, head->name)->symbol = symbol;
    } else {
        symbol = symbol_declare(self, SYMBOL_FUNCTION, head->name, head->type);
    }
    if (self->function)
        reader_note(self->reader, head->name,
                    "a task declares functions only at file scope. Move this one there.");
    parser_facts(self, common->first)->starts_function = true;
    parser_facts(self, head->name + 1)->opens_parameters = token_is(head->name + 1, "(");
    if (!token_is(self->at, "{") || self->function)
        return false;
    symbol->is_defined = true;
    if (self->in_library)
        self->at = token_closer(self->at) + 1;
    else
        parse_body(self, symbol, head, common->first);
    return true;
}

static void declare_object(parser *self, const specifiers *common, const declared *object,
                           const token *first) {
    const bool is_table = common->is_static || common->is_extern || !self->function;
    c_symbol *symbol =
        symbol_declare(self, is_table ? SYMBOL_TABLE : SYMBOL_VARIABLE, object->name, object->type);
    symbol->is_const = object->is_const;
    symbol->is_counter = self->in_loop_head;
    if (!is_table)
        space_mark(object->space, SPACE_PRIVATE);
    else if (object->space->slot)
        parser_facts(self, object->space->slot)->holds_table = true;
    if (is_table && !object->is_const)
        reader_note(self->reader, object->name,
                    "'%.*s' would be shared by all episodes. Make it const, or move it into struct "
                    "stampede_state.",
                    SPELLING(object->name));
    if (parser_accept(self, "=")) {
        c_node *single;
        self->in_table = is_table;
        symbol->type = parse_initialiser(self, object->type, &single);
        self->in_table = false;
        symbol->is_defined = true;
        if (single && object->is_const)
            symbol->value = constant_convert(single->value, single->type, symbol->type);
    } else if (is_table && !common->is_extern) {
        symbol->is_defined = true;
        parser_facts(self, self->at)->needs_zeros = true;
    } else if (is_table) {
        parser_facts(self, common->first)->is_left_out = true;
    }
    if (!is_table)
        check_length(self, &(declared){symbol->type, .name = object->name});
    else if (self->function)
        self->function->has_table = true;
    symbol->specifiers[0] = common->first;
    symbol->specifiers[1] = common->end;
    symbol->declarator[0] = first;
    symbol->declarator[1] = self->at;
}

void parse_declaration(parser *self) {
    if (parse_static_assert(self))
        return;
    const specifiers common = parse_specifiers(self);
    const bool is_bare = token_is(self->at, ";");
    for (bool more = !is_bare; more; more = parser_accept(self, ",")) {
        const token *first = self->at;
        const declared found = parse_declarator(self, common.base);
        if (!found.name)
            parser_unexpected(self, "a name");
        if (common.is_typedef)
            symbol_declare(self, SYMBOL_TYPEDEF, found.name, found.type)->is_const = found.is_const;
        else if (found.type->kind != TYPE_FUNCTION)
            declare_object(self, &common, &found, first);
        else if (declare_function(self, &common, &found))
            return;
    }
    token_facts *facts = parser_facts(self, common.first);
    facts->declares_to = self->at;
    facts->can_leave = self->function && (is_bare || common.is_typedef || common.is_static);
    parser_expect(self, ";");
}

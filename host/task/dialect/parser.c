// Scopes, statements, and the task as a whole.
#include "host/task/dialect/parser.h"

#include <math.h>
#include <string.h>

#include "host/task/dialect/preprocess.h"

enum {
    MOST_DEPTH = 4 * MAX_TASK_NESTING // of the parser's own recursion
};

const char *const tick_functions[] = {"stampede_observe", "stampede_step", "stampede_step_prop",
                                      NULL};

bool parser_accept(parser *self, const char *word) {
    const bool found = token_is(self->at, word);
    self->at += found;
    return found;
}

void parser_unexpected(parser *self, const char *wanted) {
    if (self->at->length == 0)
        reader_stop(self->reader, self->at, "%s is missing at the end. Add it.", wanted);
    reader_stop(self->reader, self->at,
                "expected %s before '%.*s'. Mend this line or the one above.", wanted,
                SPELLING(self->at));
}

void parser_expect(parser *self, const char *word) {
    if (parser_accept(self, word))
        return;
    char quoted[16];
    format_into(quoted, sizeof quoted, "'%s'", word);
    if (token_is(&(token){word, .length = 1}, ";") && !self->in_directive)
        reader_stop(self->reader, self->at - 1, "expected ';' after '%.*s'. Add it.",
                    SPELLING(self->at - 1));
    parser_unexpected(self, quoted);
}

void refuse_keyword(parser *self, const token *name) {
    if (token_is_among(name, "if else for while do switch case default break continue return goto"))
        reader_stop(self->reader, name,
                    "C reserves the word '%.*s'. Mend this line, or the one above.",
                    SPELLING(name));
}

void parser_descend(parser *self) {
    if (++self->depth > MOST_DEPTH)
        reader_stop(self->reader, self->at,
                    "statements or operators nest more than %d deep. Split them up.", MOST_DEPTH);
}

void parser_ascend(parser *self) {
    self->depth--;
}

token_facts *parser_facts(parser *self, const token *at) {
    return self->in_library ? &self->ignored : facts_of(self->code, at);
}

static void bind(parser *self, const c_symbol *symbol, int place) {
    reader_try(self->reader,
               name_index_set_exact(
                   self->reader->pool, symbol->kind == SYMBOL_TAG ? &self->tags : &self->names,
                   symbol->name->start, (size_t)symbol->name->length, place, self->reader->error));
}

static int place_of_symbol(const parser *self, const token *name, bool is_tag) {
    return name_index_find_exact(is_tag ? &self->tags : &self->names, name->start,
                                 (size_t)name->length);
}

c_symbol *symbol_find(const parser *self, const token *name, bool is_tag) {
    const int place = place_of_symbol(self, name, is_tag);
    return place < 0 ? NULL : self->code->symbols[place];
}

c_symbol *symbol_declare(parser *self, symbol_kind kind, const token *name, const c_type *type) {
    task_code *code = self->code;
    refuse_keyword(self, name);
    c_symbol *made = reader_take(self->reader, sizeof *made);
    *made = (c_symbol){kind,
                       name,
                       type,
                       .in_library = self->in_library,
                       .scope = self->scope,
                       .function = -1,
                       .hidden = place_of_symbol(self, name, kind == SYMBOL_TAG)};
    bind(self, made, code->symbol_count);
    *READER_APPEND(self->reader, code->symbols, code->symbol_count) = made;
    made->outer = self->innermost;
    parser_facts(self, name)->symbol = self->innermost = made;
    return made;
}

void scope_open(parser *self) {
    self->scope++;
}

void scope_close(parser *self) {
    for (; self->innermost->scope == self->scope; self->innermost = self->innermost->outer)
        bind(self, self->innermost, self->innermost->hidden);
    self->scope--;
}

static c_node *parse_statement(parser *self);
static c_node *parse_simple(parser *self);

static c_node *parse_bracketed(parser *self) {
    parser_expect(self, "(");
    c_node *inside = parse_expression(self);
    parser_expect(self, ")");
    return inside;
}

static void parse_for(parser *self) {
    scope_open(self);
    parser_expect(self, "(");
    self->in_loop_head = true;
    if (starts_type(self, self->at))
        parse_declaration(self);
    else
        parse_simple(self);
    if (!token_is(self->at, ";"))
        parse_expression(self)->wanted = &type_bool;
    parser_expect(self, ";");
    if (!token_is(self->at, ")"))
        parse_expression(self);
    parser_expect(self, ")");
    self->in_loop_head = false;
    parse_statement(self);
    scope_close(self);
}

static void parse_if(parser *self) {
    do {
        parse_bracketed(self)->wanted = &type_bool;
        parse_statement(self);
        if (!parser_accept(self, "else"))
            return;
    } while (parser_accept(self, "if"));
    parse_statement(self);
}

static void parse_labels(parser *self) {
    for (;;) {
        if (parser_accept(self, "case")) {
            do
                parse_whole_constant(self, "a case");
            while (parser_accept(self, "..."));
            parser_expect(self, ":");
        } else if (token_is_name(self->at) && token_is(self->at + 1, ":")) {
            refuse_keyword(self, self->at + token_is(self->at, "default"));
            self->at += 2;
        } else if (token_is_among(self->at, "STAMPEDE_UNROLL STAMPEDE_UNROLL_MANY_")) {
            self->at++;
        } else {
            return;
        }
    }
}

// One that ends in a semicolon of its own.
static c_node *parse_simple(parser *self) {
    c_node *value = NULL;
    if (parser_accept(self, "do")) {
        parse_statement(self);
        parser_expect(self, "while");
        parse_bracketed(self)->wanted = &type_bool;
    } else if (parser_accept(self, "return")) {
        if (!token_is(self->at, ";"))
            node_convert(self, parse_expression(self), self->function->symbol->type->of);
    } else if (parser_accept(self, "goto")) {
        refuse_keyword(self, self->at);
        self->at += token_is_name(self->at);
    } else if (token_is_among(self->at, "break continue")) {
        self->at++;
    } else if (!token_is(self->at, ";")) {
        value = parse_expression(self);
    }
    parser_expect(self, ";");
    return value;
}

static c_node *parse_statement(parser *self) {
    c_node *value = NULL;
    parser_descend(self);
    parse_labels(self);
    if (token_is(self->at, "{")) {
        parse_block(self);
    } else if (parser_accept(self, "if")) {
        parse_if(self);
    } else if (parser_accept(self, "for")) {
        parse_for(self);
    } else if (token_is_among(self->at, "while switch")) {
        const bool tests = token_is(self->at++, "while");
        parse_bracketed(self)->wanted = tests ? &type_bool : NULL;
        parse_statement(self);
    } else if (starts_type(self, self->at) || token_is(self->at, "_Static_assert") ||
               (token_is_name(self->at) && token_is_name(self->at + 1) &&
                !token_is_among(self->at, "do else return goto sizeof"))) {
        parse_declaration(self);
    } else if (!token_is(self->at, "}")) {
        value = parse_simple(self);
    }
    parser_ascend(self);
    return value;
}

c_node *parse_block(parser *self) {
    c_node *last = NULL;
    const token *open = self->at++;
    if (token_closer(open)->length == 0)
        reader_stop(self->reader, open, "this '{' is never closed. Add the missing bracket.");
    scope_open(self);
    while (!parser_accept(self, "}"))
        last = parse_statement(self);
    scope_close(self);
    return last;
}

void parse_task(parser *self, const char *path, bool built_in, text *untouched) {
    task_code *code = self->code;
    self->at = preprocess(self->reader, path, built_in, code, untouched);
    code->facts = reader_take(self->reader, ((size_t)code->count + 2) * sizeof *code->facts);
    self->in_library = true;
    while (self->at < code->tokens)
        parse_declaration(self);
    self->in_library = false;
    while (self->at->length > 0) {
        if (!parser_accept(self, ";") && !self->hook(self->context, self, NULL, &(c_member){0}))
            parse_declaration(self);
    }
    check_calls(self);
    spaces_settle(self);
}

bool parse_condition(reader *in, token *words) {
    tokens_link_brackets(words);
    parser self = {in, .at = words, .in_library = true, .in_directive = true};
    const c_node *test = parse_expression(&self);
    if (self.at->length > 0 || !test->value.is_known || !type_is_integer(test->type))
        reader_stop(in, words, "this #if cannot be worked out. Use integers and macros in it.");
    return test->value.bits != 0;
}

c_symbol *parser_add_parameter(parser *self, const token *name, const c_type *type, double value) {
    c_symbol *made = reader_take(self->reader, sizeof *made);
    *made = (c_symbol){SYMBOL_ENUMERATOR, name, type,
                       constant_convert((c_constant){true, .real = value}, &type_double, type)};
    reader_try(self->reader, name_index_set_exact(self->reader->pool, &self->parameter_names,
                                                  name->start, (size_t)name->length,
                                                  self->parameter_count, self->reader->error));
    *READER_APPEND(self->reader, self->parameters, self->parameter_count) = made;
    return made;
}

double parser_evaluate(parser *self, const token **at) {
    self->at = *at;
    self->in_declaration = true;
    const c_node *node = parse_assignment(self);
    self->in_declaration = false;
    const c_node *culprit = node;
    while (!culprit->value.is_known && culprit->left && culprit->kind != EXPR_CALL &&
           !(culprit->left->value.is_known && (!culprit->right || culprit->right->value.is_known)))
        culprit = culprit->left->value.is_known ? culprit->right : culprit->left;
    if (!node->value.is_known && culprit->kind != EXPR_BINARY)
        reader_stop(self->reader, culprit->first,
                    "'%.*s' cannot be worked out here. Use numbers, operators, constants, and "
                    "parameters declared above.",
                    SPELLING(culprit->first));
    const double value = constant_as_real(node->value, node->type);
    if (!node->value.is_known || !(fabs(value) <= 1e30))
        reader_stop(self->reader, *at, "this number is not finite, or is beyond 1e30. Mend it.");
    *at = self->at;
    // A limit of 0.1f must let a config say 0.1.
    const bool is_fraction = node->type->kind == TYPE_FLOAT && value != floor(value);
    return (is_fraction ? scan_real(show_float((float)value).chars, &(const char *){NULL})
                        : value) +
           0.0;
}

const c_type *parser_find_type(const parser *self, const char *name) {
    const token word = {name, .length = (int)strlen(name)};
    const c_symbol *tag = symbol_find(self, &word, true);
    const c_symbol *found = tag ? tag : symbol_find(self, &word, false);
    return found && (!tag || tag->is_defined) ? found->type : NULL;
}

const task_function *code_find(const task_code *code, const char *name) {
    const int place = name_index_find_exact(&code->function_names, name, strlen(name));
    return place < 0 ? NULL : &code->functions[place];
}

const task_function *code_called(const task_code *code, const token *at) {
    const c_symbol *named = facts_of(code, at)->symbol;
    const bool is_own = named && named->kind == SYMBOL_FUNCTION && named->function >= 0;
    return is_own ? &code->functions[named->function] : NULL;
}

bool code_mentions(const task_code *code, const char *name) {
    const token *at = code->tokens;
    while (at->length > 0 && !token_is(at, name))
        at++;
    return at->length > 0;
}

bool is_entry_point(const token *name) {
    return token_is_among(name, "stampede_reset stampede_observe stampede_step stampede_judge "
                                "stampede_reset_prop stampede_step_prop stampede_draw "
                                "stampede_draw_prop stampede_draw_scene stampede_restore");
}

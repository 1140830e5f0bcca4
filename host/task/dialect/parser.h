// Reads C11, with gcc's typeof and statement expressions. It works out types and constants, and
// notes what no device can run. Mistakes of type are left to the compiler.
#ifndef HOST_TASK_DIALECT_PARSER_H
#define HOST_TASK_DIALECT_PARSER_H

#include "host/task/dialect/code.h"
#include "host/task/dialect/reader.h"

typedef struct parser parser;

// Is called before each declaration at file scope, where `structure` is null, and before each
// member of a struct that has a name. Gives false, or reads up to and with the ';' and gives true.
// It may then give a member to add.
typedef bool declaration_hook(void *context, parser *from, const token *structure, c_member *added);

struct parser {
    reader *reader;
    task_code *code;
    const token *at;
    declaration_hook *hook;
    void *context;
    name_index names, tags; // the places of the symbols that are in scope
    c_symbol *innermost;    // the latest of those
    int scope, depth;
    task_function *function; // that is being read, or null
    bool in_library, in_directive, in_loop_head, in_table;
    int unevaluated;
    address_space **slots; // the spaces that have one
    int slot_count;
    token_facts ignored;
    // A number of a STAMPEDE_ declaration is being read, in which these names come first.
    bool in_declaration;
    name_index parameter_names;
    c_symbol **parameters;
    int parameter_count;
};

// Preprocesses and parses a task. The caller fills the first two fields, the hook and its context.
void parse_task(parser *self, const char *path, bool built_in, text *untouched);
// Works out the expanded words of an #if.
bool parse_condition(reader *in, token *words);

// For hooks. A parameter is a name that only declarations can use.
c_symbol *parser_add_parameter(parser *self, const token *name, const c_type *type, double value);
// Works out the expression at *at, and moves past it.
double parser_evaluate(parser *self, const token **at);
// The type of a typedef or a tag at file scope, or null.
const c_type *parser_find_type(const parser *self, const char *name);

// ---- For the parser's own files

#define FUNCTION_POINTER                                                                           \
    "a task cannot use a pointer to a function. Choose among calls with a switch."

extern const c_type type_bool, type_char, type_int, type_long, type_size, type_float, type_double,
    type_void, type_unknown;

// types.c
const c_type *integer_type(int size, bool is_unsigned);
const c_type *type_promoted(const c_type *type);
const c_type *type_common(const c_type *a, const c_type *b);
c_type *type_derive(parser *self, type_kind kind, const c_type *of);
c_type *type_pointer(parser *self, const c_type *of, address_space *space);
const c_type *type_array(parser *self, const c_type *of, int64_t length);
void type_add_member(parser *self, c_type *whole, c_member ***end, c_member member);
// Looks into members that have no name, too.
const c_member *type_member(const c_type *whole, const token *name);

// spaces.c
address_space *space_fixed(unsigned flag);
address_space *space_new(parser *self, const token *slot, unsigned flags);
void space_mark(address_space *space, unsigned flags);
// Joins the spaces of two types that must be the same.
void spaces_join(const c_type *a, const c_type *b);
// Gives the task's pointers their qualifiers.
void spaces_settle(parser *self);

// parser.c
bool parser_accept(parser *self, const char *word);
void parser_expect(parser *self, const char *word);
_Noreturn void parser_unexpected(parser *self, const char *wanted);
// Stops if a statement's word stands where a name does.
void refuse_keyword(parser *self, const token *name);
// Each recursion lies between these.
void parser_descend(parser *self);
void parser_ascend(parser *self);
void scope_open(parser *self);
void scope_close(parser *self);
c_symbol *symbol_find(const parser *self, const token *name, bool is_tag);
c_symbol *symbol_declare(parser *self, symbol_kind kind, const token *name, const c_type *type);
// Those of a token of the library's go nowhere.
token_facts *parser_facts(parser *self, const token *at);
// From a {. Gives the last statement, if that is an expression.
c_node *parse_block(parser *self);

// declarations.c
bool starts_type(const parser *self, const token *at);
const c_type *parse_type_name(parser *self);
void parse_declaration(parser *self);

// initialisers.c. Gives the type, in which an array now has its length. *single is the value, if it
// is one expression.
const c_type *parse_initialiser(parser *self, const c_type *type, c_node **single);

// expressions.c
c_node *parse_expression(parser *self);
c_node *parse_assignment(parser *self);
// Gives an integer that the compiler must know, or stops.
int64_t parse_whole_constant(parser *self, const char *what);
// Says that C converts the node to this type.
void node_convert(parser *self, c_node *node, const c_type *to);

// constants.c
void read_literal(parser *self, c_node *node);
int64_t string_length(const token *at);
// Works out a node whose operands are known and have been converted.
void node_fold(c_node *node);

// calls.c. Gives the function that a name stands for if the task declares none, or null.
const c_symbol *library_function(parser *self, const token *name, const c_node *first_argument);
// Notes calls of what is never defined, recursion, and arguments whose order matters.
void check_calls(parser *self);

#endif

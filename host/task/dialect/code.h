// A task's C, as the front end understands it: tokens, functions, and expressions with their types.
// It spares training a host compiler. docs/project/architecture.md says why it is no library's.
#ifndef HOST_TASK_DIALECT_CODE_H
#define HOST_TASK_DIALECT_CODE_H

#include "host/base/name_index.h"
#include "host/task/dialect/tokens.h"

// What OpenCL must be told of each pointer: the kind of memory that it leads to.
enum {
    SPACE_PRIVATE = 1,
    SPACE_GLOBAL = 2,
    SPACE_STRING = 4, // constant memory
    SPACE_TABLE = 8,  // constant memory, unless a private copy of the table serves
    SPACE_COMPARED = 16,
    SPACE_STORED = 32, // such a pointer is kept somewhere other than in a local variable
};

// Pointers that are assigned to each other are joined, and so come to share one.
typedef struct address_space {
    struct address_space *joined;
    unsigned flags;
    bool is_fixed;     // it gives its flags to others, and is never joined
    const token *slot; // its qualifier belongs before this; or null
} address_space;

// The arithmetic ones are in the order of their rank.
typedef enum {
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_VOID,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_UNION,
    TYPE_FUNCTION,
    TYPE_UNKNOWN, // of what has been refused
} type_kind;

typedef struct c_member {
    const token *name; // null for one that has none
    const struct c_type *type;
    struct c_member *next;
} c_member;

typedef struct c_type {
    type_kind kind;
    bool is_unsigned;
    int64_t size, alignment;
    int64_t length;          // of an array; -1 if it is not known
    const struct c_type *of; // what it points to, holds or returns
    c_member *members;       // or a function's parameters
    address_space *space;    // that a pointer leads to
    bool holds_pointer, leads_to_const;
    int depth; // of types within types
} c_type;

typedef struct {
    bool is_known;
    uint64_t bits; // of an integer, with its sign extended
    double real;
} c_constant;

typedef enum {
    SYMBOL_VARIABLE,
    SYMBOL_TABLE, // whatever has static storage
    SYMBOL_FUNCTION,
    SYMBOL_ENUMERATOR,
    SYMBOL_TYPEDEF,
    SYMBOL_TAG,
} symbol_kind;

typedef struct c_symbol {
    symbol_kind kind;
    const token *name;
    const c_type *type;
    c_constant value;
    bool in_library, is_const, is_defined;
    int parameter;              // its place among a helper function's, from 1; or 0
    bool changes;               // it is assigned to, or its address is taken
    bool is_counter;            // a `for` declares it
    int scope;                  // 0 at file scope
    int function;               // for a function, its place in `functions`; or -1
    struct c_symbol *outer;     // the one that was in scope before it
    int hidden;                 // the place of the symbol that it hides, or -1
    const token *specifiers[2]; // of a table: the first, and the token after the last
    const token *declarator[2]; // likewise, with its initialiser
} c_symbol;

typedef enum {
    EXPR_LITERAL, // also whatever has no operand that is evaluated, such as sizeof
    EXPR_STRING,
    EXPR_NAME,
    EXPR_GROUP, // ( left )
    EXPR_CALL,  // left is the first argument
    EXPR_INDEX, // left [ right ]
    EXPR_MEMBER,
    EXPR_UNARY,
    EXPR_STEP, // ++ or --, before or after
    EXPR_CAST,
    EXPR_BINARY,
    EXPR_ASSIGN,
    EXPR_CHOICE, // left ? right : third
    EXPR_BLOCK,  // a compound literal, or a statement expression
} node_kind;

typedef struct c_node {
    node_kind kind;
    const token *first, *last;
    const token *sign; // the operator
    struct c_node *left, *right, *third, *parent;
    struct c_node *next_argument;
    const c_symbol *symbol; // that is named or called
    const c_type *type;
    const c_type *wanted;  // that C converts it to, or null; bool for a condition
    const c_type *working; // in which an operator works
    address_space *space;  // where it lies, if it is an object
    c_constant value;
    bool must_be_constant, is_unevaluated, in_function, in_loop_head;
    // Each holds for its operands too.
    bool has_effect, has_double, has_variable;
    bool varies; // it is more than constants and the counters of loops
} c_node;

typedef struct {
    const token *first; // of its definition
    const token *name;
    const token *open, *close; // its body's braces
    const c_symbol *symbol;
    int first_node, end_node;
    bool has_table;
    bool writes; // through a pointer
} task_function;

// What the parser has learnt of one token.
typedef struct {
    const c_symbol *symbol;   // that it names
    const c_node *node;       // the largest expression that starts here
    const char *instead;      // what a device gets in its place, or null
    const char *qualifier;    // an address space that goes before it, or null
    const token *declares_to; // the ';' of the declaration that it starts, or null
    bool can_leave;           // that one is of types or tables, and could stand before its function
    bool is_left_out;         // that one is extern
    bool starts_function;
    bool holds_table;      // the address space of a table itself goes before it
    bool needs_zeros;      // a table's initialiser is missing before it
    bool opens_parameters; // of one of the task's functions
    bool names_copy;       // of a table, in private memory
} token_facts;

typedef struct {
    const char *path, *content;
} task_file;

typedef struct {
    const token *tokens; // after preprocessing, and ended by one of length 0
    int count;
    token_facts *facts; // for each token
    c_node **nodes;     // each comes after its operands
    int node_count;
    task_function *functions; // that the task defines, in their order
    int function_count;
    name_index function_names;
    c_symbol **symbols; // the library's first
    int symbol_count;
    const char *untouched; // see preprocess.h
    // What a compiler needs before that, and after the task in either form.
    const char *array_lengths, *missing_structs;
    task_file *files; // each once, and before those that it includes
    int file_count;
} task_code;

static inline token_facts *facts_of(const task_code *code, const token *at) {
    return &code->facts[at - code->tokens];
}

static inline bool type_is_integer(const c_type *type) {
    return type->kind <= TYPE_INTEGER;
}

static inline bool type_is_arithmetic(const c_type *type) {
    return type->kind <= TYPE_DOUBLE;
}

// The expression that uses it, beyond any brackets; or null.
static inline const c_node *node_user(const c_node *node) {
    do
        node = node->parent;
    while (node && node->kind == EXPR_GROUP);
    return node;
}

// As a double, whatever its type.
double constant_as_real(c_constant value, const c_type *type);
// Is not known if the type cannot hold the value.
c_constant constant_convert(c_constant value, const c_type *from, const c_type *to);
// Those of all the spaces that it has been joined to.
unsigned space_flags(const address_space *space);

// Each gives the function's definition, or null if the task has none.
const task_function *code_find(const task_code *code, const char *name);
const task_function *code_called(const task_code *code, const token *at);
// Whether the task has this name anywhere.
bool code_mentions(const task_code *code, const char *name);
// Whether the engine may call it, and so knows it by its own name.
bool is_entry_point(const token *name);

// Null-ended: the functions that run in every tick, inside the lane loop.
extern const char *const tick_functions[];

#endif

// Just enough of a C front end to read a task's declarations: tokens, simple macros and constant
// arithmetic. It spares training a host compiler, and a round trip to the device.
#ifndef HOST_TASK_DIALECT_TOKENS_H
#define HOST_TASK_DIALECT_TOKENS_H

#include "host/base/name_index.h"
#include "host/base/text.h"

enum {
    MAX_TASK_TOKENS = 1 << 20, // as written, and with macros expanded
    MAX_TASK_NESTING = 256,    // of brackets, and of macros
};

typedef struct {
    const char *start; // in the joined source
    int length;        // 0 for the token that ends a list
    int span;          // from an opening bracket to token_closer
    const char *file;
    int line;
    bool conditional; // inside an #if that is not an include guard
} token;

// A name that stands for a number: a macro, an enum's member, a constant or a parameter.
typedef struct {
    const char *name;
    const token *body; // its tokens; null if `value` is known
    double value;
    bool is_integer; // so that division rounds as in C
    bool is_macro;
    bool ambiguous;    // defined more than once
    bool is_expanding; // so that a macro which names itself comes to an end
} task_constant;

typedef struct {
    arena *pool;
    token *tokens; // those outside preprocessor lines
    int count;
    token *all; // those inside them too
    int all_count;
    task_constant *constants;
    int constant_count;
    name_index constant_names;
    token *expanded; // room for one expression with its macros replaced
} token_list;

stampede_status tokens_read(arena *pool, const char *joined, token_list *list,
                            stampede_error *error);

bool token_is(const token *at, const char *word);
bool token_is_name(const token *at);
// Whether it is one of the words, which are separated by blanks.
bool token_is_among(const token *at, const char *words);
// Whether it starts this operator, each of whose characters is a token.
bool token_spells(const token *at, const char *characters);
bool tokens_match(const token *a, const token *b);
// For ( [ or {, gives the bracket that closes it, or the list's end. For any other, gives `at`.
const token *token_closer(const token *at);
// Whether the token before it is . or ->.
bool token_is_member(const token *at);
// Whether it is the name in "type name[".
bool token_declares_array(const token *at);
// Fills the error with "file:line: " and the message.
stampede_status token_refuse(const token *at, stampede_error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);

// The last two steps of tokens_read, in macros.c and constants.c.
stampede_status tokens_check_macros(const token_list *list, stampede_error *error);
stampede_status tokens_define_constants(token_list *list, stampede_error *error);

// Gives null if the name is no constant or macro.
task_constant *tokens_find(const token_list *list, const token *name);
stampede_status tokens_define(token_list *list, task_constant constant, stampede_error *error);

// Works out the expression at *at, and moves past it.
stampede_status tokens_evaluate(const token_list *list, const token **at, double *value,
                                stampede_error *error);
// Whether it is one number, or the name of one.
bool token_is_constant(const token_list *list, const token *at);

#endif

// Defines and expands macros, as C11 says, with a bound on the work.
#ifndef HOST_TASK_DIALECT_MACROS_H
#define HOST_TASK_DIALECT_MACROS_H

#include "host/task/dialect/reader.h"

typedef struct {
    token name;
    const token *parameters; // every other token from here, since commas part them
    const token *body;       // ends with a token of length 0
    int parameter_count;     // -1 without brackets
    bool is_variadic, is_expanding;
} macro;

// Starts as {0}, but for the first three fields.
typedef struct {
    reader *reader;
    token (*next_in_file)(void *context);
    void *context;
    macro **macros;
    int count;
    name_index names;
    token_stack pending; // the next token is the last
    token_stack held;    // arguments, and what is being made of them
    int depth, counter;
    long steps;
} expander;

// `words` follow #define. They end with a token of length 0, and must last.
void macro_define(expander *self, const token *words);
void macro_undefine(expander *self, const token *name);
bool macro_is_defined(const expander *self, const token *name);

// The files' next token after expansion, or one of length 0 at their end.
token macros_next(expander *self);
// Keeps all up to the next ) from being expanded.
void macros_keep_arguments(expander *self);
// Expands a directive's words, in which `defined` is an operator.
token_stack macros_expand_line(expander *self, const token *words);

#endif

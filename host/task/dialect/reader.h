// What the preprocessor and the parser share: their memory, and the faults that they find. Both
// recurse deeply and own nothing but the arena, so a fault that ends the reading is a long jump.
#ifndef HOST_TASK_DIALECT_READER_H
#define HOST_TASK_DIALECT_READER_H

#include <setjmp.h>

#include "host/base/name_index.h"
#include "host/task/dialect/tokens.h"

enum {
    MAX_TASK_TOKENS = 1 << 20, // with macros expanded
    MAX_TASK_NESTING = 256,    // of brackets, and of macros
    MOST_PROBLEMS = 64,
    MOST_PROBLEM_LINES = 12,
};

// One thing that cannot work, wherever a file has it.
typedef struct {
    const char *file, *message;
    int lines[MOST_PROBLEM_LINES];
    int line_count;
} problem;

typedef struct {
    arena *pool;
    stampede_error *error;
    stampede_status status;
    jmp_buf stop;
    problem problems[MOST_PROBLEMS];
    int problem_count;
    bool overflowed;
} reader;

typedef struct {
    token *items;
    int count, capacity;
} token_stack;

// Calls `read`. Unless that finds nothing wrong, the error lists all that it has found.
stampede_status reader_run(arena *pool, void (*read)(reader *self, void *context), void *context,
                           stampede_error *error);

// Notes what cannot work, with its remedy, and goes on.
void reader_note(reader *self, const token *at, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void reader_stop(reader *self, const token *at, const char *format, ...)
    PRINTF_LIKE(3, 4);
// Stops unless the status is a success. The error must be filled already.
void reader_try(reader *self, stampede_status status);

// Each stops when memory runs out.
void *reader_need(reader *self, const void *memory);
void *reader_take(reader *self, size_t size);
void reader_push(reader *self, token_stack *stack, token added);

// NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers.
#define READER_APPEND(self, items, count)                                                          \
    ((items) = reader_need(self, arena_grow((self)->pool, items, count, sizeof *(items))),         \
     &(items)[(count)++])
// NOLINTEND(bugprone-sizeof-expression)

#endif

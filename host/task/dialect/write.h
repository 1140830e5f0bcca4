// Writes a task as OpenCL C that means what the task means in C. The text is valid C too.
// - The task's own names get a prefix, so that `clamp` or `half` meets none of OpenCL's.
// - Functions are inlined. Pointers and tables get address spaces, and tables leave functions.
// - Calls of the C library go to kernels/base/c_library.h, and doubles to kernels/base/doubles.h.
#ifndef HOST_TASK_DIALECT_WRITE_H
#define HOST_TASK_DIALECT_WRITE_H

#include "host/task/dialect/code.h"
#include "host/task/dialect/reader.h"

#define OWN_PREFIX "task__"

typedef struct task_writer task_writer;

typedef struct {
    // Adds the STAMPEDE_CHECK_ hooks that checked.c lists, which the caller defines.
    bool checked;
    // Optional. The first may edit each expression, after its operands; the second, statements.
    void (*edit_node)(task_writer *writer, const c_node *node, void *context);
    void (*edit_last)(task_writer *writer, void *context);
    void *context;
} write_options;

stampede_status task_write(const task_code *code, const write_options *options, text *out,
                           stampede_error *error);
// The reference for that: the files as they are, for a C compiler.
void task_write_untouched(const task_code *code, text *out);
// Whether a member or a label of this name needs the prefix too.
bool opencl_reserves(const token *word);
// Takes the prefix out of a compiler's message.
void task_restore_names(char *message);

// ---- For those who edit. Tokens are given as the first and the last of a range.

struct task_writer {
    reader *reader;
    const task_code *code;
    const write_options *options;
    struct token_edit *edits;
    text *out, scratch;
    size_t formatted; // bytes
    const char *file; // with `line`, the place that the compiler has come to
    int line;
};

const char *edit_format(task_writer *self, const char *format, ...) PRINTF_LIKE(2, 3);
// Goes outside any earlier edits.
void edit_wrap(task_writer *self, const token *first, const token *last, const char *before,
               const char *after);
// Takes the place of earlier edits too.
void edit_replace(task_writer *self, const token *first, const token *last, const char *words);
// Keeps them.
void edit_respell(task_writer *self, const token *at, const char *words);
// What would be written now, on one line.
const char *edit_read(task_writer *self, const token *first, const token *last);
// An expression of this type with exactly this value.
const char *edit_literal(task_writer *self, c_constant value, const c_type *type);

// The arguments for a whole expression.
#define RANGE(node) (node)->first, (node)->last

// The steps of task_write, in doubles.c and checked.c.
void edit_double_operation(task_writer *self, const c_node *node);
void edit_double_conversion(task_writer *self, const c_node *node);
void edit_checked_node(task_writer *self, const c_node *node);
void edit_checked_statements(task_writer *self);

#endif

// C's preprocessor, for a task and the library that it includes.
#ifndef HOST_TASK_DIALECT_PREPROCESS_H
#define HOST_TASK_DIALECT_PREPROCESS_H

#include "host/task/dialect/code.h"
#include "host/task/dialect/reader.h"

// Gives `code` its files and its tokens. The result is the library's first token: <stampede/task.h>
// and what a task may use of the C library come before the task's own. `untouched` gets the task's
// files as they are, each in the place of its #include, and then an #undef for each of their
// macros.
const token *preprocess(reader *in, const char *path, bool built_in, task_code *code,
                        text *untouched);

#endif

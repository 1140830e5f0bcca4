// Where things stand in a task's files, for messages.
#ifndef HOST_TRIAL_PLACES_H
#define HOST_TRIAL_PLACES_H

#include "host/task/dialect/code.h"

typedef struct {
    const char *file;
    int line;
} source_place;

static inline source_place place_of(const token *at) {
    return (source_place){at->file, at->line};
}

// Where the task defines a function, or else its first line.
source_place place_of_function(const task_code *code, const char *name);
// Where it declares a sense, an action or a metric, by the name of the member; or the struct,
// if that is null.
source_place place_of_member(const task_code *code, const char *structure, const char *member);
// The first place in a function that names this member, or null.
const token *find_member_use(const task_function *function, const char *member);
// The same as a place, which is the function's own if it names no such member.
source_place place_of_use(const task_code *code, const char *function, const char *member);

#endif

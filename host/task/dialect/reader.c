#include "host/task/dialect/reader.h"

#include <string.h>

static void add_problem(reader *self, const token *at, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

static void add_problem(reader *self, const token *at, const char *format, va_list arguments) {
    char message[512];
    format_list(message, sizeof message, format, arguments);
    problem *same = self->problems;
    const problem *end = self->problems + self->problem_count;
    while (same < end && (strcmp(same->message, message) != 0 || strcmp(same->file, at->file) != 0))
        same++;
    if (same == self->problems + MOST_PROBLEMS) {
        self->overflowed = true;
        return;
    }
    if (same == end) {
        same->file = at->file;
        same->message = reader_need(self, arena_copy(self->pool, message, strlen(message)));
        self->problem_count++;
    }
    if (same->line_count == MOST_PROBLEM_LINES)
        self->overflowed = true;
    else if (same->line_count == 0 || same->lines[same->line_count - 1] != at->line)
        same->lines[same->line_count++] = at->line;
}

void reader_note(reader *self, const token *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_problem(self, at, format, arguments);
    va_end(arguments);
}

void reader_stop(reader *self, const token *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_problem(self, at, format, arguments);
    va_end(arguments);
    longjmp(self->stop, 1);
}

void reader_try(reader *self, stampede_status status) {
    self->status = status;
    if (status != STAMPEDE_OK)
        longjmp(self->stop, 1);
}

void *reader_need(reader *self, const void *memory) {
    if (!memory) {
        self->status = NO_MEMORY(self->error);
        longjmp(self->stop, 1);
    }
    return (void *)memory;
}

void *reader_take(reader *self, size_t size) {
    return reader_need(self, arena_take(self->pool, 1, size));
}

void reader_push(reader *self, token_stack *stack, token added) {
    if (stack->count == stack->capacity) {
        stack->capacity = stack->capacity ? 2 * stack->capacity : 4;
        token *larger = reader_take(self, (size_t)stack->capacity * sizeof *larger);
        if (stack->count > 0)
            memcpy(larger, stack->items, (size_t)stack->count * sizeof *larger);
        stack->items = larger;
    }
    stack->items[stack->count++] = added;
}

static stampede_status list_problems(reader *self) {
    static const char more[] = "There is more. Mend these, and run the command again.";
    text list = {0};
    for (const problem *each = self->problems; each < self->problems + self->problem_count;
         each++) {
        const size_t before = list.length;
        text_add(&list, "%s:%d: %s", each->file, each->lines[0], each->message);
        for (int i = 1; i < each->line_count; i++)
            text_add(&list, "%s%s:%d", i == 1 ? " Also at " : ", ",
                     strrchr(each->file, '/') ? strrchr(each->file, '/') + 1 : each->file,
                     each->lines[i]);
        text_add(&list, "%s\n", each->line_count > 1 ? "." : "");
        if (before > 0 && list.length + sizeof more > sizeof self->error->message) {
            list.length = before;
            self->overflowed = true;
        }
    }
    const stampede_error last = *self->error;
    const char *end = self->overflowed ? more : self->status != STAMPEDE_OK ? last.message : "";
    error_write(self->error, "%.*s%s", (int)list.length - !end[0], text_string(&list), end);
    text_destroy(&list);
    return STAMPEDE_BAD_INPUT;
}

stampede_status reader_run(arena *pool, void (*read)(reader *self, void *context), void *context,
                           stampede_error *error) {
    reader *const self = arena_take(pool, 1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    self->pool = pool;
    self->error = error;
    if (setjmp(self->stop) == 0)
        read(self, context);
    return self->problem_count > 0 && self->status != STAMPEDE_FAILED ? list_problems(self)
                                                                      : self->status;
}

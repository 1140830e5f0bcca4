#include "host/device/backend.h"

#include <string.h>

#include "host/base/text.h"

stampede_status buffer_fetch(backend *on, backend_buffer *buffer, size_t offset, size_t size,
                             void *bytes, stampede_error *error) {
    TRY(on->call->read(on, buffer, offset, size, bytes, error));
    return on->call->wait(on, NULL, error);
}

stampede_status buffer_reserve(backend *on, growing_buffer *grown, size_t size,
                               stampede_error *error) {
    if (grown->buffer && size <= grown->size)
        return STAMPEDE_OK;
    buffer_release(on, grown);
    TRY(on->call->allocate(on, size > 0 ? size : 1, &grown->buffer, error));
    grown->size = size;
    return STAMPEDE_OK;
}

stampede_status buffer_send(backend *on, growing_buffer *grown, const void *bytes, size_t size,
                            stampede_error *error) {
    TRY(buffer_reserve(on, grown, size, error));
    return size > 0 ? on->call->write(on, grown->buffer, 0, size, bytes, false, error)
                    : STAMPEDE_OK;
}

stampede_status buffer_clear(backend *on, growing_buffer *grown, size_t size,
                             stampede_error *error) {
    const size_t whole_words = (size + 3) / 4 * 4;
    TRY(buffer_reserve(on, grown, whole_words, error));
    return size > 0 ? on->call->fill(on, grown->buffer, 0, whole_words, 0, error) : STAMPEDE_OK;
}

void buffer_release(backend *on, growing_buffer *grown) {
    if (grown->buffer)
        on->call->release_buffer(grown->buffer);
    *grown = (growing_buffer){0};
}

// Compilers write "error: PLACE: what" or "PLACE: error: what". PoCL follows a place inside a macro
// with " <Spelling=PLACE>".
static void add_error_line(char *line, text *out) {
    char *spelling = strstr(line, " <Spelling=");
    const char *after = spelling ? strstr(spelling, ">:") : NULL;
    if (after)
        memmove(spelling, after + 1, strlen(after + 1) + 1);
    const char *label = strstr(line, "error: ");
    text_add(out, "%.*s%s\n", (int)(label - line), line, label + strlen("error: "));
}

stampede_status backend_explain_log(const char *log, stampede_error *error) {
    enum {
        MOST_SHOWN = 5
    };
    text copy = {0};
    text shown = {0};
    text_add(&copy, "%s", log);
    char *rest = copy.chars;
    int count = 0;
    for (char *line; count < MOST_SHOWN && (line = next_line(&rest));) {
        if (strstr(line, "error: ")) {
            add_error_line(line, &shown);
            count++;
        }
    }
    error_write(
        error,
        "%.1500s%sThe task does not compile. Mend the first error; docs/guide/tasks.md says "
        "what a task may use.",
        count > 0 ? text_string(&shown) : log, count > 0 ? "" : "\n");
    text_destroy(&copy);
    text_destroy(&shown);
    return STAMPEDE_BAD_INPUT;
}

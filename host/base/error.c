#include "host/base/error.h"

#include "host/base/text.h"

void error_write(stampede_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    format_list(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    // Messages quote users' files, which must not be able to steer a terminal.
    for (char *at = error->message; *at; at++) {
        if (((unsigned char)*at < ' ' && *at != '\n') || *at == '\x7f')
            *at = *at == '\t' ? ' ' : '?';
    }
}

stampede_status error_at(stampede_status status, stampede_error *error, const char *where) {
    if (status != STAMPEDE_OK) {
        const stampede_error cause = *error;
        error_write(error, "%s: %s", where, cause.message);
    }
    return status;
}

stampede_status error_at_line(stampede_status status, stampede_error *error, const char *path,
                              int line) {
    if (status != STAMPEDE_OK) {
        const stampede_error cause = *error;
        error_write(error, "%s:%d: %s", path, line, cause.message);
    }
    return status;
}

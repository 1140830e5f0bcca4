// Filling a stampede_error and passing a status on.
#ifndef HOST_BASE_ERROR_H
#define HOST_BASE_ERROR_H

#include <stampede/status.h>
#include <stdio.h>

// MinGW has a printf of its own, which follows the standard. The plain name is Microsoft's.
#ifdef __MINGW_PRINTF_FORMAT
#define PRINTF_STYLE __MINGW_PRINTF_FORMAT
#else
#define PRINTF_STYLE printf
#endif
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(PRINTF_STYLE, format_at, first_at)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Messages read "where: what. How to mend it."
void error_write(stampede_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

// Puts "where: " in front of the message, and passes `status` on. Does nothing after a success.
stampede_status error_at(stampede_status status, stampede_error *error, const char *where);
// The same with "path:line: ".
stampede_status error_at_line(stampede_status status, stampede_error *error, const char *path,
                              int line);

#define BAD_INPUT(error, ...) (error_write(error, __VA_ARGS__), (stampede_status)STAMPEDE_BAD_INPUT)
#define FAILED(error, ...) (error_write(error, __VA_ARGS__), (stampede_status)STAMPEDE_FAILED)
#define NO_MEMORY(error)                                                                           \
    FAILED(error, "out of memory. Close other programs, or make the job smaller.")

// Returns from the caller unless `call` succeeds.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const stampede_status tried = (call);                                                      \
        if (tried != STAMPEDE_OK)                                                                  \
            return tried;                                                                          \
    } while (0)

#endif

// Cuts a line of a .tree or a .paths file into names, numbers and signs.
#ifndef HOST_FORMATS_WORD_LINES_H
#define HOST_FORMATS_WORD_LINES_H

#include "host/base/arena.h"
#include "host/base/text.h"

enum {
    MAX_LINE_WORDS = 160,
    MAX_WORD_BYTES = 200,
};

typedef struct {
    const char **words; // null-ended
    int count;
    int indent; // a tab reaches the next multiple of 4
    int number; // from 1
} word_line;

// Starts as {file, content}.
typedef struct {
    const char *file;
    const char *rest;
    int number; // of the last line that was read
} word_lines;

// Reads the next line that is not blank or only a comment, which starts at '#'. It has no words at
// the end of the text.
stampede_status lines_next(arena *pool, word_lines *in, word_line *line, stampede_error *error);

// Whether the line has this word at `place`. Letter case is ignored.
bool line_has(const word_line *line, int place, const char *word);
// Whether it has a number there that fits a float.
bool line_has_number(const word_line *line, int place, float *value);

// Writes "file:line: message".
stampede_status lines_refuse(const word_lines *in, const word_line *line, stampede_error *error,
                             const char *format, ...) PRINTF_LIKE(4, 5);
// Puts "file:line: " in front of the message after a failure.
stampede_status lines_at(stampede_status status, const word_lines *in, const word_line *line,
                         stampede_error *error);

#endif

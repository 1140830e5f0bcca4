#include "host/formats/word_lines.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "host/base/characters.h"
#include "host/base/encoding.h"

#define BLANKS " \t"
#define COMPARISONS "<>=!"
#define MARKS "(),:"

static size_t word_length(const char *at) {
    if (strchr(MARKS, *at))
        return 1;
    return strchr(COMPARISONS, *at) ? strspn(at, COMPARISONS)
                                    : strcspn(at, BLANKS COMPARISONS MARKS "#\n");
}

// `length` bytes from `at` hold its words.
static stampede_status cut_words(arena *pool, const word_lines *in, const char *at, size_t length,
                                 word_line *line, stampede_error *error) {
    const size_t most = length < MAX_LINE_WORDS ? length : MAX_LINE_WORDS;
    const char **words = arena_take(pool, (most + 1) * sizeof *words + length + most, 1);
    if (!words)
        return NO_MEMORY(error);
    line->words = words;
    char *room = (char *)(words + most + 1);
    for (const char *end = at + length; (at += strspn(at, BLANKS)) < end; room++) {
        const char *word_end = at + word_length(at);
        if (line->count == MAX_LINE_WORDS)
            return lines_refuse(in, line, error, "this line has more than %d words. Shorten it.",
                                MAX_LINE_WORDS);
        if (word_end - at > MAX_WORD_BYTES)
            return lines_refuse(in, line, error, "'%.60s...' is too long. Use up to %d letters.",
                                at, MAX_WORD_BYTES);
        words[line->count++] = room;
        while (at < word_end) {
            const bool minus = strncmp(at, TYPESET_MINUS, 3) == 0;
            *room++ = (char)(minus ? '-' : *at);
            at += minus ? 3 : 1;
        }
        TRY(lines_at(check_utf8(words[line->count - 1], error), in, line, error));
    }
    if (line->count > 1 && strcmp(words[line->count - 1], ":") == 0)
        words[--line->count] = NULL; // as after Python's `if`
    return STAMPEDE_OK;
}

stampede_status lines_next(arena *pool, word_lines *in, word_line *line, stampede_error *error) {
    while (*in->rest) {
        const char *start = in->rest;
        in->rest += strcspn(start, "\n");
        in->rest += *in->rest ? 1 : 0;
        *line = (word_line){.number = ++in->number};
        for (; *start == ' ' || *start == '\t'; start++)
            line->indent += *start == '\t' ? 4 - line->indent % 4 : 1;
        const size_t length = strcspn(start, "#\n");
        if (length > 0)
            return cut_words(pool, in, start, length, line, error);
    }
    *line = (word_line){0};
    return STAMPEDE_OK;
}

bool line_has(const word_line *line, int place, const char *word) {
    return place < line->count && same_name(line->words[place], word);
}

bool line_has_number(const word_line *line, int place, float *value) {
    double wide;
    if (place >= line->count || !parse_real(line->words[place], &wide) || fabs(wide) > FLT_MAX)
        return false;
    *value = (float)wide + 0.0f; // no -0
    return true;
}

stampede_status lines_at(stampede_status status, const word_lines *in, const word_line *line,
                         stampede_error *error) {
    return error_at_line(status, error, in->file, line ? line->number : 1);
}

stampede_status lines_refuse(const word_lines *in, const word_line *line, stampede_error *error,
                             const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    format_list(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    lines_at(STAMPEDE_BAD_INPUT, in, line, error);
    return STAMPEDE_BAD_INPUT;
}

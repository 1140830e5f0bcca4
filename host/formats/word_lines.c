#include "host/formats/word_lines.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define BLANKS " \t"
#define COMPARISONS "<>=!"
#define MARKS "(),:"

// Pasting from a web page or a word processor brings no-break spaces and minus signs.
static void make_plain(char *line) {
    char *to = line;
    for (const char *from = line; *from && *from != '#';) {
        const bool space = strncmp(from, "\xc2\xa0", 2) == 0;
        const bool minus = strncmp(from, "\xe2\x88\x92", 3) == 0;
        *to++ = (char)(space ? ' ' : minus ? '-' : *from);
        from += space ? 2 : minus ? 3 : 1;
    }
    *to = '\0';
}

static stampede_status cut_words(arena *pool, const word_lines *in, const char *rest,
                                 word_line *line, stampede_error *error) {
    const char *words[MAX_LINE_WORDS + 1] = {0};
    char *room = arena_take(pool, 2, strlen(rest) + 1);
    while (room && *(rest += strspn(rest, BLANKS))) {
        if (line->count == MAX_LINE_WORDS)
            return lines_refuse(in, line, error, "this line has more than %d words. Shorten it.",
                                MAX_LINE_WORDS);
        const size_t length = strchr(MARKS, *rest) ? 1
                              : strchr(COMPARISONS, *rest)
                                  ? strspn(rest, COMPARISONS)
                                  : strcspn(rest, BLANKS COMPARISONS MARKS);
        words[line->count++] = memcpy(room, rest, length);
        room += length + 1;
        rest += length;
    }
    if (line->count > 1 && strcmp(words[line->count - 1], ":") == 0)
        words[--line->count] = NULL; // as after Python's `if`
    line->words = arena_take(pool, (size_t)line->count + 1, sizeof *words);
    if (!room || !line->words)
        return NO_MEMORY(error);
    memcpy(line->words, words, (size_t)line->count * sizeof *words);
    return STAMPEDE_OK;
}

stampede_status lines_read(arena *pool, const char *file, const char *content, word_lines *out,
                           stampede_error *error) {
    *out = (word_lines){file};
    char *rest = arena_copy(pool, content, strlen(content));
    if (!rest)
        return NO_MEMORY(error);
    for (int number = 1; *rest; number++) {
        char *start = rest;
        rest += strcspn(rest, "\n");
        if (*rest)
            *rest++ = '\0';
        make_plain(start);
        int indent = 0;
        for (; *start == ' ' || *start == '\t'; start++)
            indent += *start == '\t' ? 4 - indent % 4 : 1;
        if (!*start)
            continue;
        word_line *line;
        ARENA_APPEND(pool, out->lines, out->count, line, error);
        *line = (word_line){.indent = indent, .number = number};
        TRY(cut_words(pool, out, start, line, error));
    }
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
    char where[1024];
    if (status != STAMPEDE_OK)
        format_into(where, sizeof where, "%s:%d", in->file, line ? line->number : 1);
    return error_at(status, error, where);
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

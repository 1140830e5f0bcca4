#include "host/formats/csv_cells.h"

#include <string.h>

#include "host/base/characters.h"

stampede_status csv_rows_open(csv_rows *in, arena *pool, const char *content,
                              stampede_error *error) {
    *in = (csv_rows){.separator = ',',
                     .cells = arena_take(pool, MAX_CELLS_IN_ROW, sizeof *in->cells),
                     .at = content,
                     .line = 1,
                     .copies = arena_take(pool, strlen(content) + 2, 1)};
    const char *first = content + (content[0] == '"');
    if (strncmp(first, "sep=", 4) == 0 && first[4] && first[4] != '\n') {
        in->named = first[4];
        in->at += strcspn(in->at, "\n");
    }
    return in->cells && in->copies ? STAMPEDE_OK : NO_MEMORY(error);
}

static void copy_quoted(csv_rows *in) {
    for (in->at++; *in->at && (in->at[0] != '"' || in->at[1] == '"'); in->at++) {
        in->at += *in->at == '"';
        in->line += *in->at == '\n';
        *in->copies++ = *in->at;
    }
    in->unclosed = *in->at == '\0';
    in->at += !in->unclosed;
}

static bool separates(char separator, char c) {
    return c == separator || (c == '\t' && separator == ' ');
}

static const char *read_cell(csv_rows *in) {
    const char separator = in->separator;
    char *cell = in->copies;
    while (*in->at == ' ' || (*in->at == '\t' && separator != '\t'))
        in->at++;
    if (*in->at == '"')
        copy_quoted(in);
    const char *at = in->at;
    char *end = in->copies;
    while (*at && *at != '\n' && !separates(separator, *at))
        *end++ = *at++;
    in->at = at;
    in->copies = end + 1;
    *end = '\0';
    while (csv_blank_length(cell) > 0)
        cell += csv_blank_length(cell);
    while (end > cell &&
           (csv_blank_length(end - 1) > 0 || (end - cell > 3 && csv_blank_length(end - 3) == 3)))
        end -= csv_blank_length(end - 1) > 0 ? 1 : 3;
    *end = '\0';
    return cell;
}

// A comment needs its space, or a row that starts with #DIV/0! would vanish. Above a header it
// may hold no separator either, since a heading may be "# of laps".
bool csv_rows_next(csv_rows *in) {
    while (*in->at) {
        const bool comment = strncmp(in->at + strspn(in->at, " \t"), "# ", 2) == 0;
        if (comment && !in->seeks_header)
            in->at += strcspn(in->at, "\n");
        in->first_line = in->line;
        in->count = in->width = 0;
        in->too_wide = false;
        do {
            const char *cell = read_cell(in);
            if (in->count < MAX_CELLS_IN_ROW)
                in->cells[in->count++] = cell;
            else
                in->too_wide |= cell[0] != '\0';
            in->width = cell[0] ? in->count : in->width;
        } while (*in->at && separates(in->separator, *in->at++));
        in->line++;
        if (in->width > (comment ? 1 : 0) || in->unclosed)
            return true;
    }
    return false;
}

stampede_status csv_rows_check(const csv_rows *in, stampede_error *error) {
    if (in->unclosed)
        return BAD_INPUT(error, "a quote in this row is never closed. Close or remove it.");
    if (in->too_wide)
        return BAD_INPUT(error, "this row has more than %d cells. Use more rows, and shorter ones.",
                         MAX_CELLS_IN_ROW);
    return STAMPEDE_OK;
}

// The decimal mark that a number shows, or 0. 1,500 and 1.500 show none: either may group digits.
static char mark_shown(const char *cell) {
    const char *point = strrchr(cell, '.'), *comma = strrchr(cell, ',');
    const char *mark = !comma || (point && point > comma) ? point : comma;
    if (!mark || !is_digit(mark[1]))
        return 0;
    if (strchr(cell, *mark) != mark)
        return *mark == '.' ? ',' : '.';
    const char *whole = cell + strspn(cell, "+-");
    const bool groups = mark > whole && mark - whole <= 3 && whole[0] != '0' &&
                        strspn(whole, "0123456789") == (size_t)(mark - whole) &&
                        strspn(mark + 1, "0123456789") == 3 && mark[4] != 'e' && mark[4] != 'E';
    return (char)(groups ? 0 : *mark);
}

void csv_note_marks(csv_marks *marks, const char *cell) {
    const char *at = cell;
    while (is_digit(*at))
        at++;
    if (!*at)
        return;
    const char mark = mark_shown(cell);
    marks->points |= mark == '.';
    marks->commas |= mark == ',';
    marks->any_point |= strchr(cell, '.') != NULL;
}

// Where no number tells, semicolons between the cells are a sign of decimal commas, unless a
// number has a point.
static char mark_of_file(const csv_marks *marks) {
    if (marks->points != marks->commas)
        return marks->points ? '.' : ',';
    return marks->semicolons && !marks->any_point ? ',' : '\0';
}

// Copies a number with `mark` as a point, and without what stands between groups of three digits.
static bool plain_digits(const char *string, char mark, char *out, size_t size) {
    size_t length = 0;
    bool whole = true;
    for (const char *at = string; *at && length + 1 < size; at++) {
        const size_t gap = *at != mark && strchr(".,'", *at) ? 1 : csv_blank_length(at);
        if (gap) {
            if (!whole || at == string || !is_digit(at[-1]) || strspn(at + gap, "0123456789") != 3)
                return false;
            at += gap - 1;
        } else if (strncmp(at, TYPESET_MINUS, 3) == 0) {
            out[length++] = '-';
            at += 2;
        } else {
            whole = whole && *at != mark;
            out[length++] = (char)(*at == mark ? '.' : *at);
        }
    }
    out[length] = '\0';
    return length + 1 < size;
}

static bool parse_with(const char *string, char mark, double *value) {
    char plain[128];
    return plain_digits(string, mark, plain, sizeof plain) && parse_real(plain, value);
}

bool csv_parse_ungrouped(const char *string, double *value) {
    return parse_with(string, strchr(string, '.') ? '.' : ',', value);
}

stampede_status csv_parse_number(const csv_marks *marks, const char *string, double *value,
                                 stampede_error *error) {
    if (string[0] == '\0')
        return BAD_INPUT(error, "the cell is empty. Put a number in it, or remove the row.");
    const char shown = mark_shown(string);
    const char mark = (char)(shown ? shown : mark_of_file(marks));
    if (!parse_with(string, mark == ',' ? ',' : '.', value))
        return BAD_INPUT(error, "'%.40s' is not a number. Write one such as 12.5, with no unit.",
                         string);
    double other;
    if (!mark && (strchr(string, ',') || marks->semicolons) && parse_with(string, ',', &other) &&
        other != *value)
        return BAD_INPUT(error, "'%s' could be %s or %s. Write the one that is meant.", string,
                         show_double(*value).chars, show_double(other).chars);
    return STAMPEDE_OK;
}

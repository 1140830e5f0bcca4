#include "host/formats/csv_numbers.h"

#include <string.h>

#include "host/base/characters.h"
#include "host/formats/csv_rows.h"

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

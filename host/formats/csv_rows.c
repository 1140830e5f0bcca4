#include "host/formats/csv_rows.h"

#include <string.h>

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

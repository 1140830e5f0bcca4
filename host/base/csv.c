#include "host/base/csv.h"

#include <string.h>

#include "host/base/file.h"
#include "host/base/suggest.h"

enum {
    MAX_TITLE_ROWS = 100,
    MAX_CELLS_IN_ROW = 16384 // as in a spreadsheet
};

// Cuts text into rows. It leaves the text alone, so that several separators can be tried on it.
typedef struct {
    const char *at;
    int line;
    char separator;
    char *copies; // where the next cell's characters go; as long as what is left of the text
    // The last row.
    const char **cells;
    int count, first_line;
    bool unclosed;
} row_reader;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// The bytes of a blank at `at`: spreadsheets also write no-break and narrow no-break spaces.
static size_t blank_length(const char *at) {
    if (*at == ' ' || *at == '\t')
        return 1;
    return strncmp(at, "\xc2\xa0", 2) == 0 ? 2 : strncmp(at, "\xe2\x80\xaf", 3) == 0 ? 3 : 0;
}

static void copy_quoted(row_reader *in) {
    for (in->at++; *in->at && (in->at[0] != '"' || in->at[1] == '"'); in->at++) {
        in->at += *in->at == '"';
        in->line += *in->at == '\n';
        *in->copies++ = *in->at;
    }
    in->unclosed = *in->at == '\0';
    in->at += !in->unclosed;
}

static const char *read_cell(row_reader *in) {
    char *cell = in->copies;
    while (*in->at == ' ')
        in->at++;
    if (*in->at == '"')
        copy_quoted(in);
    while (*in->at && *in->at != in->separator && *in->at != '\n')
        *in->copies++ = *in->at++;
    *in->copies++ = '\0';
    while (blank_length(cell) > 0)
        cell += blank_length(cell);
    char *end = cell;
    for (char *at = cell; *at; at += blank_length(at) ? blank_length(at) : 1)
        end = blank_length(at) ? end : at + 1;
    *end = '\0';
    return cell;
}

// Reads the next row that holds anything. A comment needs its space and no separator, or a row
// that starts with #DIV/0! or a header that starts with "# of laps" would vanish.
static bool read_row(row_reader *in) {
    while (*in->at) {
        const bool comment = strncmp(in->at, "# ", 2) == 0;
        int filled = 0;
        in->first_line = in->line;
        in->count = 0;
        do {
            const char *cell = read_cell(in);
            filled += cell[0] != '\0';
            if (in->count < MAX_CELLS_IN_ROW)
                in->cells[in->count++] = cell;
        } while (*in->at && *in->at++ == in->separator);
        in->line++;
        if (filled > (comment ? 1 : 0) || in->unclosed)
            return true;
    }
    return false;
}

// The next letter or digit of a name, in lower case, or 0 at its end.
static int next_letter(const char **at) {
    while (**at) {
        const size_t blank = blank_length(*at);
        const int c = (unsigned char)**at;
        *at += blank ? blank : 1;
        if (c >= 'A' && c <= 'Z')
            return c - 'A' + 'a';
        if (!blank && (is_digit((char)c) || (c >= 'a' && c <= 'z') || c >= 0x80))
            return c;
    }
    return 0;
}

static bool same_letters(const char *a, const char *b) {
    for (;;) {
        const int letter = next_letter(&a);
        if (letter != next_letter(&b))
            return false;
        if (letter == 0)
            return true;
    }
}

// How well a heading names wanted[column]: 0 is not at all, and an exact spelling is best. A
// heading that is exactly another column's name is that column's alone.
static int likeness(const char *heading, const csv_column *wanted, int count, int column) {
    if (strcmp(heading, wanted[column].name) == 0)
        return 3;
    int like = same_letters(heading, wanted[column].name) ? 2 : 0;
    for (const char *const *other = wanted[column].other_names; !like && other && *other; other++)
        like = same_letters(heading, *other);
    for (int i = 0; like && i < count; i++)
        like = strcmp(heading, wanted[i].name) == 0 ? 0 : like;
    return like;
}

// Gives a column's place in the last row, from 1, or 0. `rival` is another place as good, or 0.
static int find_column(const row_reader *in, const csv_column *wanted, int count, int column,
                       int *rival) {
    int place = 0, best = 0;
    *rival = 0;
    for (int i = 0; i < in->count; i++) {
        const int like = likeness(in->cells[i], wanted, count, column);
        if (like > best) {
            best = like;
            place = i + 1;
            *rival = 0;
        } else if (like == best && like > 0) {
            *rival = i + 1;
        }
    }
    return place;
}

// Leaves `in` just before the first row that names the most needed columns, with the separator
// that cuts it into the most cells. Semicolons win a tie, so that one column may hold 0,5.
static void find_header(row_reader *in, const char *separators, const csv_column *wanted,
                        int count) {
    const row_reader start = *in;
    int most_found = -1, most_cells = 0, rival;
    for (const char *separator = separators; *separator; separator++) {
        row_reader trial = start;
        trial.separator = *separator;
        row_reader before = trial;
        for (int row = 0; row < MAX_TITLE_ROWS && read_row(&trial); row++, before = trial) {
            int found = 0;
            for (int i = 0; i < count; i++)
                found += !wanted[i].optional && find_column(&trial, wanted, count, i, &rival);
            if (found > most_found || (found == most_found && trial.count > most_cells)) {
                *in = before;
                most_found = found;
                most_cells = trial.count;
            }
        }
    }
}

static stampede_status lacks_column(const row_reader *in, const csv_table *table, const char *name,
                                    stampede_error *error) {
    suggestion hint = {.wanted = name};
    for (int i = 0; i < in->count; i++)
        if (in->cells[i][0])
            suggestion_offer(&hint, in->cells[i]);
    if (hint.nearest)
        return BAD_INPUT(error, "%s:%d: no column is headed '%s'. If '%.60s' is meant, rename it.",
                         table->path, in->first_line, name, hint.nearest);
    return BAD_INPUT(error,
                     "%s:%d: no column is headed '%s'; this row holds: %.300s. Name the columns "
                     "in a row above the values.",
                     table->path, in->first_line, name, hint.known);
}

static stampede_status read_header(row_reader *in, const csv_column *wanted, csv_table *table,
                                   stampede_error *error) {
    if (!read_row(in))
        return BAD_INPUT(error, "%s: it is empty. Check that it is the right file.", table->path);
    for (int column = 0; column < table->columns; column++) {
        int rival;
        const int place = find_column(in, wanted, table->columns, column, &rival);
        if (!place && !wanted[column].optional)
            return lacks_column(in, table, wanted[column].name, error);
        if (rival)
            return BAD_INPUT(error,
                             "%s:%d: columns %d and %d could both be '%s'. Rename or remove one.",
                             table->path, in->first_line, place, rival, wanted[column].name);
        table->places[column] = place;
        table->headings[column] = place ? in->cells[place - 1] : NULL;
    }
    return STAMPEDE_OK;
}

static const char *cell_at(const row_reader *in, int place) {
    return place > 0 && place <= in->count ? in->cells[place - 1] : "";
}

// As where two exports were joined.
static bool repeats_header(const row_reader *in, const csv_table *table) {
    for (int column = 0; column < table->columns; column++)
        if (table->places[column] &&
            strcmp(cell_at(in, table->places[column]), table->headings[column]) != 0)
            return false;
    return table->columns > 0;
}

static stampede_status add_row(arena *pool, const row_reader *in, int width, csv_table *table,
                               stampede_error *error) {
    if (in->unclosed)
        return BAD_INPUT(error, "%s:%d: a quote in this row is never closed. Close or remove it.",
                         table->path, in->first_line);
    if (same_letters(in->cells[0], "total") || same_letters(in->cells[0], "totals"))
        return BAD_INPUT(
            error, "%s:%d: this row is labelled as a total of the others. Remove it, or its label.",
            table->path, in->first_line);
    for (int i = width; i < in->count; i++)
        if (in->cells[i][0])
            return BAD_INPUT(error,
                             "%s:%d: column %d holds '%.40s', but the header has only %d columns. "
                             "Put quotes round a cell that holds a '%c', or add a heading.",
                             table->path, in->first_line, i + 1, in->cells[i], width,
                             in->separator);
    const size_t columns = (size_t)table->columns;
    // A row is an item; the extra cell gives a table of no columns a size.
    table->cells = arena_grow(pool, table->cells, table->rows, (columns + 1) * sizeof(char *));
    if (!table->cells)
        return NO_MEMORY(error);
    for (size_t column = 0; column < columns; column++)
        table->cells[(size_t)table->rows * columns + column] = cell_at(in, table->places[column]);
    int *line;
    ARENA_APPEND(pool, table->lines, table->rows, line, error);
    *line = in->first_line;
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

// Where no number tells, semicolons between the cells are a sign of decimal commas, unless a
// number has a point.
static char find_decimal_mark(const csv_table *table, char separator) {
    bool points = false, commas = false, any_point = false;
    for (size_t i = 0; i < (size_t)table->rows * (size_t)table->columns; i++) {
        const char mark = mark_shown(table->cells[i]);
        points = points || mark == '.';
        commas = commas || mark == ',';
        any_point = any_point || strchr(table->cells[i], '.');
    }
    if (points != commas)
        return points ? '.' : ',';
    return separator == ';' && !any_point ? ',' : '\0';
}

static stampede_status read_table(arena *pool, const text *content, const csv_column *wanted,
                                  csv_table *table, stampede_error *error) {
    row_reader in = {.at = text_string(content),
                     .line = 1,
                     .copies = arena_take(pool, content->length + 2, 1),
                     .cells = arena_take(pool, MAX_CELLS_IN_ROW, sizeof *in.cells)};
    table->places = arena_take(pool, (size_t)table->columns + 1, sizeof *table->places);
    table->headings = arena_take(pool, (size_t)table->columns + 1, sizeof *table->headings);
    if (!table->path || !in.copies || !in.cells || !table->places || !table->headings)
        return NO_MEMORY(error);

    char separators[] = ";,\t|";
    const char *first = in.at + (in.at[0] == '"');
    if (strncmp(first, "sep=", 4) == 0 && first[4] && first[4] != '\n') {
        separators[0] = first[4];
        separators[1] = '\0';
        in.at += strcspn(in.at, "\n");
    }
    find_header(&in, separators, wanted, table->columns);
    TRY(read_header(&in, wanted, table, error));
    const int width = in.count;
    while (read_row(&in))
        if (!repeats_header(&in, table))
            TRY(add_row(pool, &in, width, table, error));
    table->decimal_mark = find_decimal_mark(table, in.separator);
    return STAMPEDE_OK;
}

stampede_status csv_read(arena *pool, const char *path, size_t limit, const csv_column *wanted,
                         int wanted_count, csv_table *table, stampede_error *error) {
    text content = {0};
    *table = (csv_table){.path = arena_copy(pool, path, strlen(path)), .columns = wanted_count};
    stampede_status status = file_read_text(path, limit, &content, error);
    if (status == STAMPEDE_OK)
        status = read_table(pool, &content, wanted, table, error);
    text_destroy(&content);
    return status;
}

const char *csv_cell(const csv_table *table, int row, int column) {
    return table->cells[(size_t)row * (size_t)table->columns + (size_t)column];
}

// Copies a number with `mark` as a point, and without what stands between groups of three digits.
static bool plain_digits(const char *string, char mark, char *out, size_t size) {
    size_t length = 0;
    bool whole = true;
    for (const char *at = string; *at && length + 1 < size; at++) {
        const size_t gap = *at != mark && strchr(".,'", *at) ? 1 : blank_length(at);
        if (gap) {
            if (!whole || at == string || !is_digit(at[-1]) || strspn(at + gap, "0123456789") != 3)
                return false;
            at += gap - 1;
        } else if (strncmp(at, "\xe2\x88\x92", 3) == 0) { // a typeset minus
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

stampede_status csv_parse_number(const csv_table *table, const char *string, double *value,
                                 stampede_error *error) {
    if (string[0] == '\0')
        return BAD_INPUT(error, "the cell is empty. Put a number in it, or remove the row.");
    char mark = mark_shown(string);
    const bool unsure = !mark && strchr(string, ',') && !table->decimal_mark;
    if (!mark)
        mark = table->decimal_mark == ',' ? ',' : '.';
    char plain[128];
    if (!plain_digits(string, mark, plain, sizeof plain) || !parse_real(plain, value))
        return BAD_INPUT(error, "'%.40s' is not a number. Write one such as 12.5, with no unit.",
                         string);
    if (unsure)
        return BAD_INPUT(error, "'%s' could be %s or %s. Write the one that is meant.", string,
                         show_double(*value).chars, show_double(*value / 1000).chars);
    return STAMPEDE_OK;
}

stampede_status csv_error_at(stampede_status status, stampede_error *error, const csv_table *table,
                             int row, int column) {
    if (status == STAMPEDE_OK)
        return status;
    char where[1024];
    format_into(where, sizeof where, "%s:%d: column %d (%.60s)", table->path, table->lines[row],
                table->places[column], table->places[column] ? table->headings[column] : "absent");
    return error_at(status, error, where);
}

stampede_status csv_number(const csv_table *table, int row, int column, double *value,
                           stampede_error *error) {
    const char *cell = csv_cell(table, row, column);
    return csv_error_at(csv_parse_number(table, cell, value, error), error, table, row, column);
}

void csv_add_cell(text *out, const char *string) {
    const size_t length = strlen(string);
    const bool padded = length > 0 && (string[0] == ' ' || string[length - 1] == ' ');
    if (!padded && !strpbrk(string, ",;\t\"\r\n")) {
        text_add_bytes(out, string, length);
        return;
    }
    text_add(out, "\"");
    for (const char *at = string; *at; at++)
        text_add_bytes(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_add(out, "\"");
}

#include "host/formats/csv.h"

#include <limits.h>
#include <string.h>

#include "host/base/characters.h"
#include "host/base/encoding.h"
#include "host/base/file.h"
#include "host/base/name_index.h"
#include "host/base/suggest.h"
#include "host/formats/csv_cells.h"

enum {
    MAX_NAME_LETTERS = 255,
    BY_OTHER_NAME = 1,
    BY_NAME = 2,
};

// One way in which a wanted column may be headed.
typedef struct {
    int column, strength;
    int next; // with the same letters, or -1
} spelling;

// Where a wanted column stands in a row, from 1; `rival` is another place as good. 0 for none.
typedef struct {
    int place, rival, strength;
} match;

typedef struct {
    arena *pool;
    csv_rows in;
    const csv_column *wanted;
    name_index exact;      // gives columns
    name_index by_letters; // gives spellings
    spelling *spellings;
    int spelling_count;
    match *matches; // in the last row that was taken for a header
    csv_table *table;
    stampede_error *error;
    csv_visit *visit; // if it is set, the table holds one row at a time
    void *context;
    csv_rows first_row;
    size_t row_count;
} table_reader;

typedef struct {
    char chars[MAX_NAME_LETTERS + 1];
    size_t length;
} letters;

// A name's letters and digits, in lower case.
static void take_letters(const char *name, letters *out) {
    out->length = 0;
    for (const char *at = name; *at && out->length < MAX_NAME_LETTERS; at++) {
        const char c = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
        if (csv_blank_length(at) > 0)
            at += csv_blank_length(at) - 1;
        else if (is_digit(c) || (is_letter(c) && c != '_'))
            out->chars[out->length++] = c;
    }
    out->chars[out->length] = '\0';
}

static stampede_status add_spelling(table_reader *self, const char *name, int column,
                                    int strength) {
    letters bare;
    take_letters(name, &bare);
    if (bare.length == 0)
        return STAMPEDE_OK;
    const char *kept = arena_copy(self->pool, bare.chars, bare.length);
    if (!kept)
        return NO_MEMORY(self->error);
    ARENA_ADD(
        self->pool, self->spellings, self->spelling_count, self->error,
        (spelling){column, strength, name_index_find_exact(&self->by_letters, kept, bare.length)});
    return name_index_set_exact(self->pool, &self->by_letters, kept, bare.length,
                                self->spelling_count - 1, self->error);
}

static stampede_status index_columns(table_reader *self) {
    for (int column = 0; column < self->table->columns; column++) {
        const csv_column *wanted = &self->wanted[column];
        TRY(name_index_set_exact(self->pool, &self->exact, wanted->name, strlen(wanted->name),
                                 column, self->error));
        TRY(add_spelling(self, wanted->name, column, BY_NAME));
        for (const char *const *other = wanted->other_names; other && *other; other++)
            TRY(add_spelling(self, *other, column, BY_OTHER_NAME));
    }
    return STAMPEDE_OK;
}

static void offer(match *found, int place, int strength) {
    if (strength > found->strength)
        *found = (match){place, 0, strength};
    else if (strength == found->strength && place != found->place)
        found->rival = place;
}

// Takes the row for a header, and gives how many of the needed columns it names. A heading that is
// exactly one column's name is that column's alone.
static int match_row(table_reader *self, const csv_rows *row) {
    memset(self->matches, 0, (size_t)self->table->columns * sizeof *self->matches);
    for (int i = 0; i < row->width; i++) {
        const int column =
            name_index_find_exact(&self->exact, row->cells[i], strlen(row->cells[i]));
        if (column >= 0) {
            offer(&self->matches[column], i + 1, BY_NAME);
            continue;
        }
        letters bare;
        take_letters(row->cells[i], &bare);
        for (int next = name_index_find_exact(&self->by_letters, bare.chars, bare.length);
             next >= 0;) {
            const spelling *way = &self->spellings[next];
            offer(&self->matches[way->column], i + 1, way->strength);
            next = way->next;
        }
    }
    int found = 0;
    for (int column = 0; column < self->table->columns; column++)
        found += !self->wanted[column].optional && self->matches[column].place > 0;
    return found;
}

// Stops just before the first row that names the most needed columns, with the separator that cuts
// it into the most cells. Semicolons win a tie, so that one column may hold 0,5.
static void find_header(table_reader *self) {
    const csv_rows start = self->in;
    int most_found = -1, most_cells = 0;
    for (const char *separator = CSV_SEPARATORS(&start, ";,\t|"); *separator; separator++) {
        csv_rows trial = start;
        trial.separator = *separator;
        csv_rows before = trial;
        for (int row = 0; row < MAX_TITLE_ROWS && csv_rows_next(&trial); row++, before = trial) {
            const int found = match_row(self, &trial);
            if (found > most_found || (found == most_found && trial.count > most_cells)) {
                self->in = before;
                most_found = found;
                most_cells = trial.count;
            }
        }
    }
}

// From here on, messages are of the last row, and do not say where.
static stampede_status lacks_column(const csv_rows *in, const char *name, stampede_error *error) {
    // A heading that is not UTF-8 may be the one, if the name goes beyond ASCII.
    for (const char *at = name; *at; at++) {
        for (int i = 0; (*at & 0x80) && i < in->width; i++)
            TRY(check_utf8(in->cells[i], error));
    }
    suggestion hint = {.wanted = name};
    for (int i = 0; i < in->width; i++)
        if (in->cells[i][0])
            suggestion_offer(&hint, in->cells[i]);
    if (hint.nearest)
        return BAD_INPUT(error, "no column is headed '%s'. If '%.60s' is meant, rename it.", name,
                         hint.nearest);
    return BAD_INPUT(error,
                     "no column is headed '%s'; this row holds: %.300s. Name the columns "
                     "in a row above the values.",
                     name, hint.known);
}

static stampede_status take_header(table_reader *self) {
    const csv_rows *in = &self->in;
    csv_table *table = self->table;
    TRY(csv_rows_check(in, self->error));
    match_row(self, in);
    for (int column = 0; column < table->columns; column++) {
        const match found = self->matches[column];
        const char *name = self->wanted[column].name;
        if (!found.place && !self->wanted[column].optional)
            return lacks_column(in, name, self->error);
        if (found.rival)
            return BAD_INPUT(self->error,
                             "columns %d and %d could both be '%s'. Rename or remove one.",
                             found.place, found.rival, name);
        for (int earlier = 0; found.place && earlier < column; earlier++)
            if (table->places[earlier] == found.place)
                return BAD_INPUT(
                    self->error,
                    "column %d could be '%s' or '%s'. Spell it as the one that is meant.",
                    found.place, self->wanted[earlier].name, name);
        table->places[column] = found.place;
        table->headings[column] = found.place ? in->cells[found.place - 1] : NULL;
    }
    return STAMPEDE_OK;
}

static const char *cell_at(const csv_rows *in, int place) {
    return place > 0 && place <= in->count ? in->cells[place - 1] : "";
}

// As where two exports were joined.
static bool repeats_header(const csv_rows *in, const csv_table *table) {
    for (int column = 0; column < table->columns; column++)
        if (table->places[column] &&
            strcmp(cell_at(in, table->places[column]), table->headings[column]) != 0)
            return false;
    return table->columns > 0;
}

static stampede_status add_row(table_reader *self, int width) {
    const csv_rows *in = &self->in;
    csv_table *table = self->table;
    TRY(csv_rows_check(in, self->error));
    letters label;
    take_letters(in->cells[0], &label);
    if (strcmp(label.chars, "total") == 0 || strcmp(label.chars, "totals") == 0)
        return BAD_INPUT(self->error,
                         "this row is labelled as a total of the others. Remove it, or its label.");
    if (in->width > width)
        return BAD_INPUT(self->error,
                         "column %d holds '%.40s', but the header has only %d columns. "
                         "Put quotes round a cell that holds a '%c', or add a heading.",
                         in->width, in->cells[in->width - 1], width, in->separator);
    const char **cells = table->cells + (size_t)table->rows * (size_t)table->columns;
    for (int column = 0; column < table->columns; column++) {
        cells[column] = cell_at(in, table->places[column]);
        TRY(check_utf8(cells[column], self->error));
        csv_note_marks(&table->marks, cells[column]);
    }
    table->lines[table->rows++] = in->first_line;
    return STAMPEDE_OK;
}

// Each row takes the place of the last.
static stampede_status count_rows(table_reader *self, int width) {
    csv_rows *in = &self->in;
    for (self->first_row = *in; csv_rows_next(in); in->copies = self->first_row.copies) {
        if (repeats_header(in, self->table))
            continue;
        self->table->rows = 0;
        TRY(add_row(self, width));
        self->row_count++;
    }
    return STAMPEDE_OK;
}

static stampede_status read_rows(table_reader *self) {
    csv_rows *in = &self->in;
    TRY(take_header(self));
    in->seeks_header = false;
    const int width = in->count;
    self->table->marks.semicolons = in->separator == ';' && width > 1;
    if (self->visit)
        return count_rows(self, width);
    while (csv_rows_next(in))
        if (!repeats_header(in, self->table))
            TRY(add_row(self, width));
    return STAMPEDE_OK;
}

// Goes over the rows again, now that their decimal mark is known.
static stampede_status visit_rows(table_reader *self) {
    csv_rows *in = &self->in;
    for (*in = self->first_row; csv_rows_next(in); in->copies = self->first_row.copies) {
        if (repeats_header(in, self->table))
            continue;
        for (int column = 0; column < self->table->columns; column++)
            self->table->cells[column] = cell_at(in, self->table->places[column]);
        self->table->lines[0] = in->first_line;
        TRY(self->visit(self->context, self->table, self->row_count, self->error));
    }
    return STAMPEDE_OK;
}

static stampede_status read_table(table_reader *self, const text *content) {
    csv_table *table = self->table;
    const size_t columns = (size_t)table->columns;
    size_t lines = 1;
    for (size_t i = 0; i < content->length; i++)
        lines += content->chars[i] == '\n';
    if (self->visit && lines > INT_MAX)
        return BAD_INPUT(self->error, "%s: it has more than %s lines, the limit. Split the file.",
                         table->path, show_count(INT_MAX).chars);
    lines = self->visit ? 1 : lines;
    if (lines * columns > MAX_TABLE_CELLS)
        return BAD_INPUT(
            self->error,
            "%s: its %s lines of %d columns are more than %s cells, the limit. Split the file.",
            table->path, show_count(lines).chars, table->columns,
            show_count(MAX_TABLE_CELLS).chars);
    table->cells = arena_take(self->pool, lines * columns, sizeof *table->cells);
    table->lines = arena_take(self->pool, lines, sizeof *table->lines);
    table->places = arena_take(self->pool, columns, sizeof *table->places);
    table->headings = arena_take(self->pool, columns, sizeof *table->headings);
    self->matches = arena_take(self->pool, columns, sizeof *self->matches);
    if (!table->cells || !table->lines || !table->places || !table->headings || !self->matches)
        return NO_MEMORY(self->error);
    TRY(index_columns(self));
    TRY(csv_rows_open(&self->in, self->pool, text_string(content), self->error));
    self->in.seeks_header = true;
    find_header(self);
    if (!csv_rows_next(&self->in))
        return BAD_INPUT(self->error, "%s: it is empty. Check that it is the right file.",
                         table->path);
    const stampede_status status = read_rows(self);
    TRY(error_at_line(status, self->error, table->path, self->in.first_line));
    return self->visit ? visit_rows(self) : STAMPEDE_OK;
}

static stampede_status read_file(table_reader *self, const char *path, size_t limit, int columns) {
    text content = {0};
    *self->table = (csv_table){arena_copy(self->pool, path, strlen(path)), .columns = columns};
    stampede_status status = self->table->path ? file_read_text(path, limit, &content, self->error)
                                               : NO_MEMORY(self->error);
    if (status == STAMPEDE_OK)
        status = read_table(self, &content);
    text_destroy(&content);
    return status;
}

stampede_status csv_read(arena *pool, const char *path, size_t limit, const csv_column *wanted,
                         int wanted_count, csv_table *table, stampede_error *error) {
    return read_file(&(table_reader){pool, .wanted = wanted, .table = table, .error = error}, path,
                     limit, wanted_count);
}

stampede_status csv_scan(const char *path, size_t limit, const csv_column *wanted, int wanted_count,
                         csv_visit *visit, void *context, stampede_error *error) {
    arena pool = {0};
    csv_table row;
    table_reader self = {&pool, .wanted = wanted, .table = &row, error, visit, context};
    const stampede_status status = read_file(&self, path, limit, wanted_count);
    arena_destroy(&pool);
    return status;
}

const char *csv_cell(const csv_table *table, int row, int column) {
    return table->cells[(size_t)row * (size_t)table->columns + (size_t)column];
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
    return csv_error_at(csv_parse_number(&table->marks, cell, value, error), error, table, row,
                        column);
}

void csv_add_cell(text *out, const char *string) {
    const size_t length = strlen(string);
    const bool padded = length > 0 && (string[0] == ' ' || string[length - 1] == ' ');
    const char *quote = padded || string[0] == '#' || strpbrk(string, ",;|\t\"\r\n") ? "\"" : "";
    const char first = string[strspn(string, " \t\r\n")];
    text_add(out, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    for (const char *at = string; *at; at++)
        text_add_bytes(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_add(out, "%s", quote);
}

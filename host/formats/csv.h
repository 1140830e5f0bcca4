// Tables of named columns, as spreadsheets and people save them: separated by commas, semicolons,
// tabs or bars, with quoted cells, decimal commas, and titles, comments and blank rows around them.
#ifndef HOST_FORMATS_CSV_H
#define HOST_FORMATS_CSV_H

#include "host/base/arena.h"
#include "host/formats/csv_cells.h"

enum {
    MAX_TABLE_CELLS = 1 << 25 // lines times wanted columns
};

// A column to find. Case, blanks and punctuation are ignored: "Distance (m)" heads distance_m.
typedef struct {
    const char *name;
    bool optional;
    const char *const *other_names; // null, or a list that ends with null
} csv_column;

// The wanted columns, in the order in which they were asked for. Other columns are dropped.
typedef struct {
    const char *path;
    int rows, columns;
    const char **cells;    // [row][column], without quotes and outer blanks; "" if there is none
    int *lines;            // where each row starts, from 1
    int *places;           // each column's place in the file, from 1; 0 if it is absent
    const char **headings; // as the file spells them; null if absent
    csv_marks marks;
} csv_table;

// The header is the first row that names every column that is not optional. There may be no rows
// below it. A file of more than `limit` bytes is refused. The table lives in `pool`.
stampede_status csv_read(arena *pool, const char *path, size_t limit, const csv_column *wanted,
                         int wanted_count, csv_table *table, stampede_error *error);

// The same for a table too long to keep as text. `visit` gets each of its `rows` in turn, as a
// table of one row.
typedef stampede_status csv_visit(void *context, const csv_table *row, size_t rows,
                                  stampede_error *error);
stampede_status csv_scan(const char *path, size_t limit, const csv_column *wanted, int wanted_count,
                         csv_visit *visit, void *context, stampede_error *error);

const char *csv_cell(const csv_table *table, int row, int column);

// Reads a cell as a finite number: 0.5, 0,5, 1e3 or 12,345.6.
stampede_status csv_number(const csv_table *table, int row, int column, double *value,
                           stampede_error *error);
// As error_at, with the cell's file, line and column.
stampede_status csv_error_at(stampede_status status, stampede_error *error, const csv_table *table,
                             int row, int column);

// Adds a cell of text for a file of commas, in quotes if it needs them. An apostrophe goes before
// what a spreadsheet would take for a formula.
void csv_add_cell(text *out, const char *string);

#endif

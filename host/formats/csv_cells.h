// The cells of a table, as spreadsheets and people write them.
#ifndef HOST_FORMATS_CSV_CELLS_H
#define HOST_FORMATS_CSV_CELLS_H

#include "host/base/arena.h"
#include "host/base/text.h"

// ---- Cuts text into rows of cells, as spreadsheets and people write them.

enum {
    MAX_CELLS_IN_ROW = 1 << 16,
    MAX_TITLE_ROWS = 100,
};

// The text is left alone, so a copy of this struct is a bookmark, from which another separator can
// be tried. Cells last until they are read again from one.
typedef struct {
    char separator; // the caller's choice; ' ' is any run of blanks
    char named;     // the one that the file names in Excel's "sep=" line, or 0
    bool seeks_header;

    // The last row. Its cells have no quotes or outer blanks.
    const char **cells;
    int count;
    int width; // without the empty cells at its end
    int first_line;
    bool unclosed, too_wide;

    const char *at;
    int line;
    char *copies; // where the next cell's characters go; as long as what is left of the text
} csv_rows;

// `content` must outlive the reader.
stampede_status csv_rows_open(csv_rows *in, arena *pool, const char *content,
                              stampede_error *error);
// Those of `usual` that are worth trying.
#define CSV_SEPARATORS(in, usual) ((in)->named ? (const char[]){(in)->named, '\0'} : (usual))
// Reads the next row that is not blank or a "# comment". Gives false at the end.
bool csv_rows_next(csv_rows *in);
// Refuses the last row if it could not be cut. The message does not say where.
stampede_status csv_rows_check(const csv_rows *in, stampede_error *error);

// The bytes of a blank at `at`: spreadsheets also write narrow no-break spaces.
static inline size_t csv_blank_length(const char *at) {
    return *at == ' ' || *at == '\t'                               ? 1
           : at[0] == '\xe2' && at[1] == '\x80' && at[2] == '\xaf' ? 3
                                                                   : 0;
}

// ---- Numbers as spreadsheets write them: 0.5, 0,5, 1e3, 12,345.6 or 12 345,6.

// What a file tells of its decimal mark, which 1,500 and 1.500 leave open.
typedef struct {
    bool semicolons; // between its cells
    bool points, commas, any_point;
} csv_marks;

// Call this for every cell, before any is read.
void csv_note_marks(csv_marks *marks, const char *cell);
// Reads a finite number, and refuses one that could be two. The message does not say where.
stampede_status csv_parse_number(const csv_marks *marks, const char *string, double *value,
                                 stampede_error *error);
// The same where no digits are grouped, so a point or a comma is the decimal mark.
bool csv_parse_ungrouped(const char *string, double *value);

#endif

#include "host/formats/grid.h"

#include <math.h>
#include <string.h>

#include "host/base/characters.h"
#include "host/base/encoding.h"
#include "host/base/file.h"
#include "host/formats/csv_cells.h"
#include "host/formats/moving_ai.h"

static bool starts_with_word(const csv_rows *row) {
    int first = 0;
    while (first + 1 < row->width && !row->cells[first][0])
        first++;
    return is_letter(row->cells[first][0]) && strncmp(row->cells[first], TYPESET_MINUS, 3) != 0;
}

// Reads the first row that does not start with a word, and gives how many of its cells are numbers.
static int read_first_numbers(csv_rows *in) {
    bool found = csv_rows_next(in);
    for (int row = 0; found && row < MAX_TITLE_ROWS && starts_with_word(in); row++)
        found = csv_rows_next(in);
    in->width = found ? in->width : 0;
    int numbers = 0;
    for (int i = 0; i < in->width; i++) {
        double value;
        numbers += csv_parse_ungrouped(in->cells[i], &value);
    }
    return numbers;
}

// Takes the first separator that cuts that row into numbers alone, or else the one that finds the
// most. Gives the row's width.
static int choose_separator(csv_rows *in) {
    int most = -1, width = 0;
    for (const char *separator = CSV_SEPARATORS(in, ";\t,| "); *separator; separator++) {
        csv_rows trial = *in;
        trial.separator = *separator;
        const int numbers = read_first_numbers(&trial);
        const bool is_clean = numbers > 1 && numbers == trial.width;
        if (is_clean || numbers > most) {
            in->separator = *separator;
            most = numbers;
            width = trial.width;
        }
        if (is_clean)
            break;
    }
    return width;
}

// A row of words that is as wide as the grid may be a header or bad cells, and is not skipped.
static void skip_titles(csv_rows *in, int width) {
    csv_rows next = *in;
    while (csv_rows_next(&next) && !next.unclosed && next.width != width && starts_with_word(&next))
        *in = next;
}

// Messages from here on are of the last row, and do not say where.
static stampede_status measure_rows(csv_rows *in, csv_marks *marks, number_grid *grid,
                                    stampede_error *error) {
    for (; csv_rows_next(in); grid->height++) {
        TRY(csv_rows_check(in, error));
        if (grid->height > 0 && in->width != grid->width)
            return BAD_INPUT(
                error,
                "this row has %d cells, and the first has %d. Make all rows the same length.",
                in->width, grid->width);
        grid->width = in->width;
        if ((grid->height + 1) * grid->width > MAX_GRID_CELLS)
            return BAD_INPUT(error, "there are more than %d cells. Use a coarser grid.",
                             MAX_GRID_CELLS);
        for (int i = 0; i < in->width; i++) {
            TRY(check_utf8(in->cells[i], error));
            csv_note_marks(marks, in->cells[i]);
        }
    }
    marks->semicolons = in->separator == ';' && grid->width > 1;
    return STAMPEDE_OK;
}

static stampede_status refuse_cell(int column, const char *cell, stampede_error *error) {
    const stampede_error cause = *error;
    return BAD_INPUT(error, "column %d: %s%s", column + 1, cause.message,
                     strpbrk(cell, "0123456789") || !cell[0]
                         ? ""
                         : " A grid holds only numbers, with no header.");
}

static stampede_status fill_cells(csv_rows *in, const csv_marks *marks, float *cells,
                                  stampede_error *error) {
    while (csv_rows_next(in)) {
        for (int i = 0; i < in->width; i++) {
            double value;
            if (csv_parse_number(marks, in->cells[i], &value, error) != STAMPEDE_OK)
                return refuse_cell(i, in->cells[i], error);
            *cells = (float)value;
            if (!isfinite(*cells++))
                return BAD_INPUT(error,
                                 "column %d: '%.40s' is too large for a float. Keep it below 3e38.",
                                 i + 1, in->cells[i]);
        }
    }
    return STAMPEDE_OK;
}

static stampede_status read_table(arena *pool, csv_rows *in, const char *path, number_grid *grid,
                                  stampede_error *error) {
    skip_titles(in, choose_separator(in));
    csv_marks marks = {0};
    csv_rows again = *in;
    stampede_status status = measure_rows(in, &marks, grid, error);
    TRY(error_at_line(status, error, path, in->first_line));
    if (grid->height == 0)
        return BAD_INPUT(error, "%s: there are no numbers in it. Check that it is the right file.",
                         path);
    float *cells = arena_take(pool, (size_t)grid->width * (size_t)grid->height, sizeof *cells);
    if (!cells)
        return NO_MEMORY(error);
    grid->cells = cells;
    status = fill_cells(&again, &marks, cells, error);
    return error_at_line(status, error, path, again.first_line);
}

static stampede_status read_grid(arena *pool, arena *scratch, const char *path, text *content,
                                 number_grid *grid, stampede_error *error) {
    TRY(file_read_text(path, MEBIBYTES(MAX_LEVEL_MEBIBYTES), content, error));
    if (path_ends_with(path, ".map") || map_is_recognised(text_string(content)))
        return map_parse(pool, path, content->chars, grid, error);
    csv_rows in;
    TRY(csv_rows_open(&in, scratch, text_string(content), error));
    return read_table(pool, &in, path, grid, error);
}

stampede_status grid_read(arena *pool, const char *path, number_grid *grid, stampede_error *error) {
    text content = {0};
    arena scratch = {0};
    *grid = (number_grid){0};
    const stampede_status status = read_grid(pool, &scratch, path, &content, grid, error);
    arena_destroy(&scratch);
    text_destroy(&content);
    return status;
}

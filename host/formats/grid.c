#include "host/formats/grid.h"

#include <math.h>
#include <string.h>

#include "host/base/characters.h"
#include "host/base/encoding.h"
#include "host/base/file.h"
#include "host/formats/csv_cells.h"
#include "host/formats/moving_ai.h"

enum {
    MOST_TILES = 1 << 16
};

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

// Tiled keeps a tile's flips in the top four bits of 32, and writes those with or without a sign.
// Gives NaN for a number that is no tile's.
static double tile_of(double value) {
    if (value != floor(value) || value < INT32_MIN || value > UINT32_MAX)
        return NAN;
    const double tile = (double)((int64_t)value & 0x0fffffff);
    return value == -1.0 ? value : tile < MOST_TILES ? tile : NAN;
}

static stampede_status fill_cells(csv_rows *in, const csv_marks *marks, bool as_tiles, float *cells,
                                  stampede_error *error) {
    while (csv_rows_next(in)) {
        for (int i = 0; i < in->width; i++) {
            double value;
            if (csv_parse_number(marks, in->cells[i], &value, error) != STAMPEDE_OK)
                return refuse_cell(i, in->cells[i], error);
            value = as_tiles ? tile_of(value) : value;
            *cells = (float)value;
            if (!isfinite(*cells++))
                return BAD_INPUT(error,
                                 "column %d: '%.40s' is too large for a float. Keep it below 3e38.",
                                 i + 1, in->cells[i]);
            if (check_whole_in_float(in->cells[i], value, error) != STAMPEDE_OK)
                return refuse_cell(i, in->cells[i], error);
        }
    }
    return STAMPEDE_OK;
}

// Numbers such as 2^30 may be flipped tiles or just large, so it takes another sign of Tiled too:
// an empty cell, or a number that a float cannot hold.
static bool holds_tiles(csv_rows in, const csv_marks *marks) {
    bool has_sign = false;
    stampede_error ignored;
    while (csv_rows_next(&in)) {
        for (int i = 0; i < in.width; i++) {
            double value;
            if (csv_parse_number(marks, in.cells[i], &value, &ignored) != STAMPEDE_OK ||
                isnan(tile_of(value)))
                return false;
            has_sign |= value == -1.0 || (double)(float)value != value;
        }
    }
    return has_sign;
}

static stampede_status read_table(arena *pool, csv_rows *in, const char *path, bool is_level,
                                  number_grid *grid, stampede_error *error) {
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
    const bool as_tiles = holds_tiles(again, &marks);
    status = fill_cells(&again, &marks, as_tiles, cells, error);
    const size_t count = (size_t)grid->width * (size_t)grid->height;
    bool has_empty = false;
    for (size_t i = 0; is_level && as_tiles && i < count; i++)
        has_empty |= cells[i] == -1.0f;
    for (size_t i = 0; has_empty && i < count; i++)
        cells[i] += 1.0f;
    return error_at_line(status, error, path, again.first_line);
}

static stampede_status read_grid(arena *pool, arena *scratch, const char *path, text *content,
                                 bool is_level, number_grid *grid, stampede_error *error) {
    TRY(file_read_text(path, MEBIBYTES(MAX_LEVEL_MEBIBYTES), content, error));
    if (path_ends_with(path, ".map") || map_is_recognised(text_string(content)))
        return map_parse(pool, path, content->chars, grid, error);
    csv_rows in;
    TRY(csv_rows_open(&in, scratch, text_string(content), error));
    return read_table(pool, &in, path, is_level, grid, error);
}

static stampede_status read_file(arena *pool, const char *path, bool is_level, number_grid *grid,
                                 stampede_error *error) {
    text content = {0};
    arena scratch = {0};
    *grid = (number_grid){0};
    const stampede_status status = read_grid(pool, &scratch, path, &content, is_level, grid, error);
    arena_destroy(&scratch);
    text_destroy(&content);
    return status;
}

stampede_status grid_read(arena *pool, const char *path, number_grid *grid, stampede_error *error) {
    return read_file(pool, path, false, grid, error);
}

stampede_status grid_read_level(arena *pool, const char *path, number_grid *level,
                                stampede_error *error) {
    return read_file(pool, path, true, level, error);
}

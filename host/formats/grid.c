#include "host/formats/grid.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "host/base/file.h"
#include "host/formats/moving_ai.h"

static bool parse_cell(char *cell, float *value) {
    const size_t length = strlen(cell);
    if (length >= 2 && cell[0] == '"' && cell[length - 1] == '"') {
        cell[length - 1] = '\0';
        cell = trim(cell + 1);
    }
    char *comma = strchr(cell, ',');
    if (comma)
        *comma = '.';
    double wide;
    const bool is_number = parse_real(cell, &wide) && fabs(wide) <= FLT_MAX;
    *value = is_number ? (float)wide : 0.0f;
    return is_number;
}

// Adds the line's cells to `cells`, and gives their count. Messages do not say where.
static stampede_status read_row(arena *pool, char *line, const char *separator, float **cells,
                                int *count, stampede_error *error) {
    for (int column = 1; line && line[strspn(line, " \t;,")] != '\0'; column++) {
        line += strspn(line, " ");
        char *cell = trim(strsep(&line, separator));
        if (*count == MAX_GRID_CELLS)
            return BAD_INPUT(error, "there are more than %d cells. Use a coarser grid.",
                             MAX_GRID_CELLS);
        float *added;
        ARENA_APPEND(pool, *cells, *count, added, error);
        if (!parse_cell(cell, added))
            return BAD_INPUT(error,
                             "column %d holds '%.40s', which is not a number. A grid holds only "
                             "numbers, with no header.",
                             column, cell);
    }
    return STAMPEDE_OK;
}

// A comment needs its space, or a row that starts with a spreadsheet's #DIV/0! would vanish.
static bool holds_no_cells(const char *line) {
    line += strspn(line, " \t;,");
    return line[0] == '\0' || strncmp(line, "# ", 2) == 0 || strncmp(line, "sep=", 4) == 0;
}

static stampede_status read_rows(arena *pool, const char *path, char *content, number_grid *grid,
                                 stampede_error *error) {
    float *cells = NULL;
    int count = 0;
    const char *separator = NULL;
    char *line;
    for (int number = 1; (line = next_line(&content)); number++) {
        if (holds_no_cells(line))
            continue;
        if (!separator)
            separator = strchr(line, ';')    ? ";"
                        : strchr(line, '\t') ? "\t"
                        : strchr(line, ',')  ? ","
                                             : " ";
        const int before = count;
        stampede_status status = read_row(pool, line, separator, &cells, &count, error);
        if (status == STAMPEDE_OK && grid->height > 0 && count - before != grid->width)
            status = BAD_INPUT(error,
                               "this row has %d cells, and the first has %d. Make all rows "
                               "the same length.",
                               count - before, grid->width);
        if (status != STAMPEDE_OK) {
            char where[1024];
            format_into(where, sizeof where, "%s:%d", path, number);
            return error_at(status, error, where);
        }
        *grid = (number_grid){cells, count - before, grid->height + 1};
    }
    if (count == 0)
        return BAD_INPUT(error, "%s: there are no numbers in it. Check that it is the right file.",
                         path);
    return STAMPEDE_OK;
}

stampede_status grid_read(arena *pool, const char *path, number_grid *grid, stampede_error *error) {
    text content = {0};
    *grid = (number_grid){0};
    stampede_status status = file_read_text(path, MEBIBYTES(128), &content, error);
    if (status == STAMPEDE_OK)
        status = path_ends_with(path, ".map") || map_is_recognised(text_string(&content))
                     ? map_parse(pool, path, content.chars, grid, error)
                     : read_rows(pool, path, content.chars, grid, error);
    text_destroy(&content);
    return status;
}

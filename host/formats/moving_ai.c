#include "host/formats/moving_ai.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "host/base/characters.h"
#include "host/base/file.h"
#include "host/formats/csv_cells.h"

#define BLANKS " \t"

enum {
    MAX_TRIPS = 1 << 18
};

// Whether the line's first word is `word`.
static bool starts_with(const char *line, const char *word) {
    char first[16];
    format_into(first, sizeof first, "%.*s", (int)strcspn(line, BLANKS "\n:=,;"), line);
    return same_name(first, word);
}

// Cuts off the next line that says something, and counts the lines in `number`.
static char *next_content(char **rest, int *number) {
    for (char *line; (line = next_line(rest));) {
        ++*number;
        line = trim(line);
        if (line[strspn(line, BLANKS ",;")] != '\0' && strncmp(line, "# ", 2) != 0)
            return line;
    }
    return NULL;
}

bool map_is_recognised(const char *content) {
    content += strspn(content, BLANKS "\n");
    return starts_with(content, "type") &&
           starts_with(content + 4 + strspn(content + 4, BLANKS ":="), "octile");
}

static stampede_status parse_side(char *line, const char *word, int *side, stampede_error *error) {
    int64_t value;
    line += strlen(word);
    line += strspn(line, BLANKS ":=");
    if (!parse_integer(line, &value) || value < 1 || value > MAX_GRID_CELLS)
        return BAD_INPUT(error, "the %s is '%.40s'. Give a whole number from 1 to %d.", word, line,
                         MAX_GRID_CELLS);
    *side = (int)value;
    return STAMPEDE_OK;
}

static stampede_status parse_header(char **rest, int *number, number_grid *level,
                                    stampede_error *error) {
    char *line;
    while ((line = next_content(rest, number)) && !same_name(line, "map")) {
        if (starts_with(line, "height"))
            TRY(parse_side(line, "height", &level->height, error));
        else if (starts_with(line, "width"))
            TRY(parse_side(line, "width", &level->width, error));
        else if (!starts_with(line, "type") &&
                 (level->width || level->height || strchr(".@", line[0])))
            break; // and not for a title
        else if (starts_with(line, "type") && !map_is_recognised(line))
            return BAD_INPUT(error, "'%.40s' is not supported. Use a map of 'type octile'.", line);
    }
    if (!line || !same_name(line, "map") || level->width == 0 || level->height == 0)
        return BAD_INPUT(error, "this is not a map's header. Start the file with the lines "
                                "'type octile', 'height ROWS', 'width COLUMNS' and 'map'.");
    if ((int64_t)level->width * level->height > MAX_GRID_CELLS)
        return BAD_INPUT(error, "there are more than %d cells. Use a coarser map.", MAX_GRID_CELLS);
    return STAMPEDE_OK;
}

static stampede_status parse_row(const char *line, int width, float *cells, bool *water,
                                 stampede_error *error) {
    int column = 0;
    for (; line[column]; column++) {
        const int mark = toupper((unsigned char)line[column]);
        if (!strchr(".GS@OTW", mark))
            return BAD_INPUT(error,
                             "column %d holds '%c', which is no terrain. Write '.', 'G' or 'S' for "
                             "ground, 'W' for water, and '@', 'O' or 'T' for what blocks.",
                             column + 1, mark >= ' ' && mark < 127 ? line[column] : '?');
        if (column < width) {
            cells[column] = strchr(".GS", mark) ? 0.0f : 1.0f;
            water[column] = mark == 'W';
        }
    }
    if (column != width)
        return BAD_INPUT(error, "this row has %d cells, and the width is %d. Make them agree.",
                         column, width);
    return STAMPEDE_OK;
}

static stampede_status parse_map(arena *pool, char *rest, int *number, number_grid *level,
                                 stampede_error *error) {
    TRY(parse_header(&rest, number, level, error));
    const size_t width = (size_t)level->width;
    float *cells = arena_take(pool, width * (size_t)level->height, sizeof *cells);
    bool *water = arena_take(pool, width * (size_t)level->height, sizeof *water);
    if (!cells || !water)
        return NO_MEMORY(error);
    int rows = 0;
    for (const char *line; (line = next_content(&rest, number)); rows++) {
        if (rows == level->height)
            return BAD_INPUT(error, "there are more rows than the height, %d. Make them agree.",
                             level->height);
        TRY(parse_row(line, level->width, cells + (size_t)rows * width,
                      water + (size_t)rows * width, error));
    }
    if (rows < level->height)
        return BAD_INPUT(error,
                         "the map ends after %d of its %d rows. Check that the file is whole, or "
                         "mend the height.",
                         rows, level->height);
    level->cells = cells;
    level->water = water;
    return STAMPEDE_OK;
}

stampede_status map_parse(arena *pool, const char *path, char *content, number_grid *level,
                          stampede_error *error) {
    int number = 0;
    *level = (number_grid){0};
    const stampede_status status = parse_map(pool, content, &number, level, error);
    return error_at_line(status, error, path, number > 0 ? number : 1);
}

// A row's numbers after the map's name.
enum {
    WIDTH,
    HEIGHT,
    START_X,
    START_Y,
    GOAL_X,
    GOAL_Y,
    LENGTH,
    TRIP_NUMBERS,
};

typedef struct {
    double values[TRIP_NUMBERS];
    int count;
} trip_numbers;

// Those before a word do not count, since a map's name may have blanks and digits in it.
static trip_numbers last_numbers(const csv_rows *row) {
    trip_numbers found = {0};
    for (int i = 0; i < row->width; i++) {
        double value;
        if (!row->cells[i][0] && row->separator == '\t')
            continue;
        if (!csv_parse_ungrouped(row->cells[i], &value))
            found.count = 0;
        else if (found.count++ < TRIP_NUMBERS)
            found.values[found.count - 1] = value;
    }
    return found;
}

static bool is_trip(const trip_numbers *found) {
    return found->count == TRIP_NUMBERS || found->count == LENGTH;
}

// Reads a row with the first separator that makes a trip of it. Gives false at the end.
static bool next_row(csv_rows *in, trip_numbers *found) {
    const csv_rows start = *in;
    for (const char *separator = CSV_SEPARATORS(&start, "\t;,| "); *separator; separator++) {
        *in = start;
        in->separator = *separator;
        if (!csv_rows_next(in))
            return false;
        *found = last_numbers(in);
        if (is_trip(found))
            break;
    }
    return true;
}

// An empty row, or a version, which joined files repeat; or above the trips, a title or a header.
static bool holds_no_trip(const csv_rows *row, const trip_numbers *found, bool is_above) {
    const char *first = row->cells[0];
    return !is_trip(found) && (starts_with(first, "version") ||
                               (row->width == 1 && first[strspn(first, ",;")] == '\0') ||
                               (is_above && !is_digit(first[0]) && found->count <= 3));
}

static stampede_status take_cell(const number_grid *level, const char *name, const double *at,
                                 grid_cell *cell, stampede_error *error) {
    if (at[0] != floor(at[0]) || at[1] != floor(at[1]) || at[0] < 0 || at[1] < 0 ||
        at[0] >= level->width || at[1] >= level->height)
        return BAD_INPUT(error,
                         "the %s, (%s, %s), is not a cell of the map. Give whole numbers from "
                         "(0, 0) to (%d, %d).",
                         name, show_double(at[0]).chars, show_double(at[1]).chars, level->width - 1,
                         level->height - 1);
    *cell = (grid_cell){(int)at[0], (int)at[1]};
    if (!grid_is_open(level, cell->x, cell->y) && !grid_is_water(level, cell->x, cell->y))
        return BAD_INPUT(error,
                         "the %s, (%d, %d), is a blocked cell. Check that the scenarios are for "
                         "this map; x is the column, and both count from 0.",
                         name, cell->x, cell->y);
    return STAMPEDE_OK;
}

static stampede_status parse_trip(const trip_numbers *found, const number_grid *level,
                                  map_trip *trip, stampede_error *error) {
    const double *numbers = found->values;
    if (!is_trip(found))
        return BAD_INPUT(error, "this is not a scenario. Write a bucket, the map's name, its width "
                                "and height, start x and y, goal x and y, and the length.");
    if (numbers[WIDTH] != level->width || numbers[HEIGHT] != level->height)
        return BAD_INPUT(error,
                         "this scenario is for a map of %s x %s cells, and the map has %d x %d. "
                         "Name the map that it was made for.",
                         show_double(numbers[WIDTH]).chars, show_double(numbers[HEIGHT]).chars,
                         level->width, level->height);
    trip->listed_length = found->count == TRIP_NUMBERS ? numbers[LENGTH] : NAN;
    TRY(take_cell(level, "start", numbers + START_X, &trip->start, error));
    return take_cell(level, "goal", numbers + GOAL_X, &trip->goal, error);
}

static stampede_status parse_trips(arena *pool, csv_rows *in, const number_grid *level,
                                   map_trip_list *trips, stampede_error *error) {
    for (trip_numbers found; next_row(in, &found);) {
        TRY(csv_rows_check(in, error));
        if (holds_no_trip(in, &found, trips->count == 0))
            continue;
        if (trips->count == MAX_TRIPS)
            return BAD_INPUT(error, "there are more than %d scenarios. Split the file.", MAX_TRIPS);
        map_trip *added;
        ARENA_APPEND(pool, trips->items, trips->count, added, error);
        added->line = in->first_line;
        TRY(parse_trip(&found, level, added, error));
        if (!isnan(added->listed_length) != !isnan(trips->items[0].listed_length))
            return BAD_INPUT(error,
                             "this scenario and the one on line %d have different numbers of "
                             "fields. Give the length in all rows, or in none.",
                             trips->items[0].line);
    }
    if (trips->count == 0)
        return BAD_INPUT(error, "there are no scenarios in it. Check that it is the right file.");
    return STAMPEDE_OK;
}

stampede_status map_read_trips(arena *pool, const char *path, const number_grid *level,
                               map_trip_list *trips, stampede_error *error) {
    text content = {0};
    arena scratch = {0};
    csv_rows in;
    *trips = (map_trip_list){0};
    stampede_status status = file_read_text(path, MEBIBYTES(MAX_LEVEL_MEBIBYTES), &content, error);
    if (status == STAMPEDE_OK)
        status = csv_rows_open(&in, &scratch, text_string(&content), error);
    if (status == STAMPEDE_OK) {
        status = parse_trips(pool, &in, level, trips, error);
        status = error_at_line(status, error, path, in.first_line > 0 ? in.first_line : 1);
    }
    arena_destroy(&scratch);
    text_destroy(&content);
    return status;
}

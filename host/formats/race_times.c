#include "host/formats/race_times.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/characters.h"
#include "host/base/file.h"
#include "host/formats/csv.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MILE_M 1609.344
#define SHORTEST_M 5.0
#define LONGEST_M 100000.0
// A watch makes 5,012 m of a 5 km race. Distances as close as this are one event.
#define SAME_EVENT 1.02

enum {
    DISTANCE,
    TIME,
    AT,
};

static const csv_column columns[] = {
    [DISTANCE] = {"distance_m", .other_names = NAMES("distance", "metres", "meters",
                                                     "race_distance_m", "distance_km", "km",
                                                     "distance_mi", "distance_miles", "miles")},
    [TIME] = {"time_s", .other_names = NAMES("time", "seconds", "cumulative_s", "time_min",
                                             "minutes", "time_hmmss", "time_hhmmss", "time_mmss")},
    [AT] = {"at_m", true, NAMES("at", "split_m")},
};

typedef struct {
    const char *name;
    double size;
} unit;

// A name comes before any that it ends with.
static const unit lengths[] = {
    {"halfmarathon", 21097.5},
    {"half", 21097.5},
    {"marathon", 42195},
    {"miles", MILE_M},
    {"mile", MILE_M},
    {"mi", MILE_M},
    {"km", 1000},
    {"k", 1000},
    {"metres", 1},
    {"meters", 1},
    {"m", 1},
    {NULL},
};
static const unit durations[] = {
    {"hours", 3600}, {"h", 3600}, {"minutes", 60}, {"min", 60}, {"m", 60}, {"seconds", 1},
    {"sec", 1},      {"s", 1},    {"\"", 1},       {"''", 1},   {"'", 60}, {NULL},
};

// Cuts a unit off the end of `word`, ignoring case, blanks and punctuation. Gives its size, or 0.
static double cut_unit(char *word, const unit *units) {
    for (; units->name; units++) {
        size_t end = strlen(word), letters = strlen(units->name);
        while (end > 0 && letters > 0) {
            if ((word[end - 1] | 0x20) == units->name[letters - 1])
                letters--;
            else if (!strchr(" _-)]", word[end - 1]))
                break;
            end--;
        }
        if (letters == 0) {
            word[end] = '\0';
            return units->size;
        }
    }
    return 0;
}

// The size of the unit that the cell names, or else its heading. Leaves the rest in `number`.
static double split_cell(const csv_table *table, int row, int column, const unit *units,
                         char number[64]) {
    char heading[64];
    format_into(heading, sizeof heading, "%s", table->headings[column]);
    format_into(number, 64, "%s", csv_cell(table, row, column));
    const double own = cut_unit(number, units);
    if (own > 1000 && number[0] == '\0') // "mile", "marathon"
        format_into(number, 64, "1");
    const double headed = cut_unit(heading, units);
    return own > 0 ? own : headed > 0 ? headed : 1;
}

static stampede_status read_length(const csv_table *table, int row, int column, double most_m,
                                   double *metres, stampede_error *error) {
    char number[64];
    const double unit_m = split_cell(table, row, column, lengths, number);
    const char *cell = csv_cell(table, row, column);
    if (cell[0] && !strchr("0123456789.,+-", number[0]))
        return BAD_INPUT(
            error, "'%.40s' is not a distance. Write one such as 400, 5 km or marathon.", cell);
    TRY(csv_parse_number(&table->marks, trim(number), metres, error));
    *metres *= unit_m;
    if (*metres < SHORTEST_M || *metres > most_m)
        return BAD_INPUT(error,
                         "'%.40s' is %.6g m, and must be from %g to %.6g m. Give metres, or add a "
                         "unit: 5 km.",
                         cell, *metres, SHORTEST_M, most_m);
    return STAMPEDE_OK;
}

// Reads 1:40:20, 21:30.5, 1h 40m 20s or 21'30".
static bool parse_clock(char *clock, double *seconds) {
    const char *colon = strchr(clock, ':');
    char *comma = strchr(clock, ',');
    if (comma)
        *comma = '.';
    double next = !colon ? 0 : strchr(colon + 1, ':') ? 3600 : 60; // the unit of a bare number
    double limit = INFINITY;
    *seconds = 0;
    for (const char *at = clock; *at; at += strspn(at, " :")) {
        if (!is_digit(*at))
            return false;
        const double value = scan_real(at, &at);
        at += strspn(at, " ");
        char word[16];
        const size_t length = strcspn(at, "0123456789 :");
        format_into(word, sizeof word, "%.*s", (int)length, at);
        at += length;
        const double size = length > 0 ? cut_unit(word, durations) : next;
        if (word[0] || size < 1 || size >= limit || value * size >= limit)
            return false;
        *seconds += value * size;
        limit = size;
        next = size / 60;
    }
    return !colon || limit == 1;
}

static stampede_status read_duration(const csv_table *table, int row, double *seconds,
                                     stampede_error *error) {
    char number[64];
    const double unit_s = split_cell(table, row, TIME, durations, number);
    const char *cell = csv_cell(table, row, TIME);
    if (strspn(number, "0123456789+-.,_eE ") == strlen(number)) {
        TRY(csv_parse_number(&table->marks, trim(number), seconds, error));
        *seconds *= unit_s;
        return STAMPEDE_OK;
    }
    format_into(number, sizeof number, "%s", cell);
    if (!parse_clock(number, seconds))
        return BAD_INPUT(error, "'%.40s' is not a time. Write seconds, m:ss or h:mm:ss.", cell);
    return STAMPEDE_OK;
}

// A slip of unit shows as a speed that nobody has: hours read as minutes, or the reverse.
static stampede_status check_speed(const race_time *time, const char *cell, stampede_error *error) {
    const double most_mps = time->at_m <= 500 ? 13 : time->at_m <= 3000 ? 10 : 8;
    if (time->time_s >= time->at_m / most_mps && time->time_s <= time->at_m / 0.8)
        return STAMPEDE_OK;
    return BAD_INPUT(error,
                     "'%.40s' makes %.6g s for %.6g m, which is too %s for a runner. Give the "
                     "distance in metres or with its unit (5 km), and the time as seconds, m:ss "
                     "or h:mm:ss (3:45:00, not 3:45).",
                     cell, time->time_s, time->at_m, time->time_s > time->at_m ? "slow" : "fast");
}

static stampede_status read_row(const csv_table *table, int row, race_time *time,
                                stampede_error *error) {
    time->line = table->lines[row];
    TRY(csv_error_at(read_length(table, row, DISTANCE, LONGEST_M, &time->distance_m, error), error,
                     table, row, DISTANCE));
    time->at_m = time->distance_m;
    if (csv_cell(table, row, AT)[0])
        TRY(csv_error_at(read_length(table, row, AT, time->distance_m, &time->at_m, error), error,
                         table, row, AT));
    TRY(csv_error_at(read_duration(table, row, &time->time_s, error), error, table, row, TIME));
    return csv_error_at(check_speed(time, csv_cell(table, row, TIME), error), error, table, row,
                        TIME);
}

static int compare(double a, double b) {
    return (a > b) - (a < b);
}

static int by_distance(const void *first, const void *second) {
    const race_time *a = first, *b = second;
    const int order = 4 * compare(a->distance_m, b->distance_m) + 2 * compare(a->at_m, b->at_m);
    return order + compare(a->time_s, b->time_s);
}

static int by_speed(const void *first, const void *second) {
    const race_time *a = first, *b = second;
    const int order = compare(b->at_m / b->time_s, a->at_m / a->time_s);
    return order ? order : by_distance(a, b);
}

static bool same_event(const race_time *a, const race_time *b) {
    return fmax(a->distance_m / b->distance_m, b->distance_m / a->distance_m) < SAME_EVENT &&
           fmax(a->at_m / b->at_m, b->at_m / a->at_m) < SAME_EVENT;
}

// A profile says what its owner can do, so only the best time at each distance counts.
static stampede_status keep_best(const char *path, race_times *times, stampede_error *error) {
    qsort(times->rows, (size_t)times->count, sizeof *times->rows, by_speed);
    int kept = 0;
    for (int i = 0; i < times->count; i++) {
        bool bettered = false;
        for (int j = 0; j < kept && !bettered; j++)
            bettered = same_event(&times->rows[i], &times->rows[j]);
        if (!bettered && kept == MAX_RACE_TIMES)
            return BAD_INPUT(
                error, "%s: it has more than %d different distances and splits. Keep the best.",
                path, MAX_RACE_TIMES);
        if (!bettered)
            times->rows[kept++] = times->rows[i];
    }
    times->bettered = times->count - kept;
    times->count = kept;
    qsort(times->rows, (size_t)kept, sizeof *times->rows, by_distance);
    return STAMPEDE_OK;
}

stampede_status race_times_read(arena *pool, const char *path, race_times *times,
                                stampede_error *error) {
    csv_table table;
    TRY(csv_read(pool, path, MEBIBYTES(4), columns, COUNT_OF(columns), &table, error));
    if (table.rows == 0)
        return BAD_INPUT(error, "%s: there are no times below the header. Add at least one.", path);
    *times = (race_times){arena_take(pool, (size_t)table.rows, sizeof *times->rows), table.rows};
    if (!times->rows)
        return NO_MEMORY(error);
    for (int row = 0; row < table.rows; row++)
        TRY(read_row(&table, row, &times->rows[row], error));
    return keep_best(path, times, error);
}

number_text show_race_time(double seconds) {
    number_text shown;
    const int hundredths = (int)floor(100 * fmin(seconds, 1e7) + 0.5);
    const int whole = (hundredths + 50) / 100;
    if (hundredths < 6000)
        format_into(shown.chars, sizeof shown.chars, "%.2f", hundredths / 100.0);
    else if (whole < 3600)
        format_into(shown.chars, sizeof shown.chars, "%d:%05.2f", hundredths / 6000,
                    hundredths % 6000 / 100.0);
    else
        format_into(shown.chars, sizeof shown.chars, "%d:%02d:%02d", whole / 3600, whole / 60 % 60,
                    whole % 60);
    return shown;
}

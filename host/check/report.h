// What `stampede check` finds. It is sent between processes, so only the trace has a pointer.
#ifndef HOST_CHECK_REPORT_H
#define HOST_CHECK_REPORT_H

#include <stampede/task.h>

#include "host/trial/places.h"
#include "host/trial/senses.h"
#include "kernels/check/hooks.h"

enum {
    MAX_FINDINGS = 64,
    MAX_OF_A_KIND = 8,
    MAX_TRACE_PLOTS = 32,
    MAX_TRACE_COLUMNS = 3 + 2 * MAX_PORTS + MAX_TRACE_PLOTS,
    MAX_TRACE_CELLS = 1 << 24,
    NOT_IN_PLAY = -1,
};

// The kinds up to LAST_ERROR are errors, and the rest are warnings.
typedef enum {
    FOUND_COMPILE,
    FOUND_INDEX,
    FOUND_DIVISION,
    FOUND_CAST,
    FOUND_SHIFT,
    FOUND_ENDLESS_LOOP,
    FOUND_CRASH,
    FOUND_NAN,
    FOUND_MASK,
    FOUND_BITS,
    LAST_ERROR = FOUND_BITS,
    FOUND_OVERFLOW,
    FOUND_RANGE,
    FOUND_RANDOM,
    FOUND_UNUSED,
    FOUND_REWARD,
    FOUND_SUSPECT,
    FOUND_SCALAR,
    FINDING_KINDS,
} finding_kind;

extern const char *const finding_kind_names[FINDING_KINDS];
extern const char *const watched_names[STAMPEDE_WATCH_FUNCTIONS];

// When something happened. Each is NOT_IN_PLAY if it does not apply.
typedef struct {
    int episode, tick, seat, prop;
    int function; // a STAMPEDE_WATCH_*
} play_moment;

typedef struct {
    finding_kind kind;
    char file[1024];
    int line;
    play_moment moment; // the first time
    char message[768];
} finding;

typedef enum {
    PART_EPISODES,
    PART_DEVICE,
    PART_VECTORS,
    PART_COUNT,
} check_part;

typedef struct {
    char name[80];
    float low, high;
    sense_tally seen;
} sense_report;

// One episode, with a row for each seat in each tick. A cell is NaN where it has no value.
typedef struct {
    int episode, columns, rows;
    char names[MAX_TRACE_COLUMNS][80];
    float *cells;
} trace_table;

static inline size_t trace_cell_count(const trace_table *trace) {
    return (size_t)trace->rows * (size_t)trace->columns;
}

// Starts as {0}.
typedef struct {
    finding findings[MAX_FINDINGS];
    int finding_count;
    int errors, warnings; // these count those that found no room too
    struct {
        bool checked;
        char outcome[1024]; // or why it was not checked
    } parts[PART_COUNT];

    int episodes;
    uint64_t ticks;
    unsigned state_bytes, prop_bytes; // 0 if not known
    sense_report senses[MAX_PORTS];
    int sense_count;
    trace_table trace;
} check_report;

// Adds a finding, unless that line already has one of its kind. `moment` may be null.
void report_add(check_report *report, finding_kind kind, source_place place,
                const play_moment *moment, const char *format, ...) PRINTF_LIKE(5, 6);
void report_part(check_report *report, check_part part, bool checked, const char *format, ...)
    PRINTF_LIKE(4, 5);
void report_name_senses(check_report *report, const port_list *senses);
void report_destroy(check_report *report);

// Whether a compiler's name for a file means the task's own, and not one of Stampede's.
bool is_task_file(const char *file);

#endif

#include "host/formats/recording.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/file.h"
#include "host/formats/csv.h"
#include "host/runtime/record_format.h"

// What rounding may have done to an action, as a share of its range; and to a tick's length.
#define ACTION_SLACK 0.001
#define TICK_SLACK 0.01
#define ROUNDS_TO_INFINITY 0x1.ffffffp127 // as a float

enum {
    MOST_IDLE_TICKS = 4096 // between one seat's ticks and the others'
};

enum {
    EPISODE,
    TICK,
    SEAT,
    TICK_SECONDS,
    FIRST_PORT,
};

typedef struct {
    int episode, seat, tick;
    int row;
} row_place;

typedef struct {
    recording *out;
    const recording_plan *plan;
    arena scratch;
    const char *path;
    float *values;
    int *lines;
    row_place *places;
    int count;
    stampede_error *error;
} file_reader;

static stampede_status name_columns(file_reader *self, csv_column **named) {
    static const char *const tick_names[] = {"tick_seconds", NULL};
    const recording_plan *plan = self->plan;
    csv_column *columns = *named =
        arena_take(&self->scratch, FIRST_PORT + (size_t)self->out->row_floats, sizeof *columns);
    const char **senses = arena_take(&self->scratch, (size_t)plan->sense_count + 1, sizeof *senses);
    if (!columns || !senses)
        return NO_MEMORY(self->error);
    columns[EPISODE] = (csv_column){"episode"};
    columns[TICK] = (csv_column){"tick"};
    columns[SEAT] = (csv_column){"seat", .optional = plan->seats == 1};
    columns[TICK_SECONDS] = (csv_column){TICK_SECONDS_COLUMN, true, tick_names};
    for (int i = 0; i < self->out->row_floats; i++) {
        const bool is_sense = i < plan->sense_count;
        const char *name =
            is_sense ? senses[i] = plan->senses[i].name : plan->actions[i - plan->sense_count].name;
        columns[FIRST_PORT + i].name = arena_format(
            &self->scratch, "%s%s", stampede_column_prefix(name, is_sense ? NULL : senses), name);
        if (!columns[FIRST_PORT + i].name)
            return NO_MEMORY(self->error);
    }
    return STAMPEDE_OK;
}

// These three read one cell. Their messages do not say where.
static stampede_status read_whole(const csv_table *row, int column, int most, int *value,
                                  stampede_error *error) {
    double number = 0.0;
    if (row->places[column])
        TRY(csv_parse_number(&row->marks, row->cells[column], &number, error));
    if (column == SEAT && number > most)
        return BAD_INPUT(error,
                         "there is no seat %.40s among %d, which count from 0. Number them so, or "
                         "set 'seats' in the config.",
                         row->cells[column], most + 1);
    if (number < 0.0 || number > most || number != floor(number))
        return BAD_INPUT(error, "'%.40s' is not a whole number from 0 to %s. Count from 0.",
                         row->cells[column], show_count((uint64_t)most).chars);
    *value = (int)number;
    return STAMPEDE_OK;
}

static stampede_status check_tick_length(const csv_table *row, float wanted,
                                         stampede_error *error) {
    double seconds;
    TRY(csv_parse_number(&row->marks, row->cells[TICK_SECONDS], &seconds, error));
    if (fabs(seconds - wanted) > TICK_SLACK * wanted)
        return BAD_INPUT(error,
                         "this tick lasts %.6g s, and the task's lasts %.6g s. Record at the "
                         "task's rate, or change its STAMPEDE_TICK_SECONDS and its step.",
                         seconds, wanted);
    return STAMPEDE_OK;
}

// `action` is null for a sense, which may leave its range.
static stampede_status read_value(const csv_table *row, int column, const stampede_port *action,
                                  float *value, stampede_error *error) {
    const char *cell = row->cells[column];
    double number = same_name(cell, "true"); // as engines write a button or a flag
    if (number == 0.0 && !same_name(cell, "false"))
        TRY(csv_parse_number(&row->marks, cell, &number, error));
    if (fabs(number) >= ROUNDS_TO_INFINITY)
        return BAD_INPUT(error, "%.40s is too large for a float. Clamp it in the game.", cell);
    *value = (float)number;
    if (!action)
        return STAMPEDE_OK;
    *value = fminf(fmaxf(*value, action->low), action->high);
    for (int i = 0; i < action->point_count; i++) {
        if (i == 0 || fabs(number - action->points[i]) < fabs(number - *value))
            *value = action->points[i];
    }
    if (fabs(number - *value) <= ACTION_SLACK * ((double)action->high - action->low))
        return STAMPEDE_OK;
    if (action->point_count > 0)
        return BAD_INPUT(error,
                         "%.40s is not one of this action's choices; the nearest is %s. Record "
                         "the choice's value, or add it in the task.",
                         cell, show_float(*value).chars);
    return BAD_INPUT(error,
                     "%.40s is outside this action's range, %s to %s. Record it in the task's "
                     "unit, after any clamping, or widen the range.",
                     cell, show_float(action->low).chars, show_float(action->high).chars);
}

static stampede_status make_room(file_reader *self, size_t rows) {
    const size_t row_bytes = (size_t)self->out->row_floats * sizeof(float);
    TRY(error_at(memory_check((double)self->out->pool.bytes +
                                  (double)rows * (double)(row_bytes + 3 * sizeof(row_place)),
                              "Use fewer episodes.", self->error, "the recordings"),
                 self->error, self->path));
    self->values = arena_take(&self->out->pool, rows, row_bytes);
    self->lines = arena_take(&self->out->pool, rows, sizeof *self->lines);
    self->places = arena_take(&self->scratch, rows, sizeof *self->places);
    return self->values && self->lines && self->places ? STAMPEDE_OK : NO_MEMORY(self->error);
}

static stampede_status take_row(void *context, const csv_table *row, size_t rows,
                                stampede_error *error) {
    file_reader *self = context;
    const recording_plan *plan = self->plan;
    if (self->count == 0)
        TRY(make_room(self, rows));
    row_place *place = &self->places[self->count];
    int *const wholes[] = {[EPISODE] = &place->episode, &place->tick, &place->seat};
    for (int column = 0; column < COUNT_OF(wholes); column++)
        TRY(csv_error_at(read_whole(row, column, column == SEAT ? plan->seats - 1 : INT_MAX - 1,
                                    wholes[column], error),
                         error, row, 0, column));
    if (row->cells[TICK_SECONDS][0] && plan->tick_seconds > 0.0f)
        TRY(csv_error_at(check_tick_length(row, plan->tick_seconds, error), error, row, 0,
                         TICK_SECONDS));
    float *values = self->values + (size_t)self->count * (size_t)self->out->row_floats;
    for (int i = 0; i < self->out->row_floats; i++) {
        const stampede_port *action =
            i < plan->sense_count ? NULL : &plan->actions[i - plan->sense_count];
        TRY(csv_error_at(read_value(row, FIRST_PORT + i, action, &values[i], error), error, row, 0,
                         FIRST_PORT + i));
    }
    self->lines[self->count] = row->lines[0];
    place->row = self->count++;
    return STAMPEDE_OK;
}

static int compare_places(const void *first, const void *second) {
    const row_place *a = first, *b = second;
    return a->episode != b->episode ? a->episode - b->episode
           : a->seat != b->seat     ? a->seat - b->seat
           : a->tick != b->tick     ? a->tick - b->tick
                                    : a->row - b->row;
}

static bool starts_track(const file_reader *self, int i) {
    const row_place *place = &self->places[i];
    return i == 0 || place->episode != place[-1].episode || place->seat != place[-1].seat;
}

static stampede_status check_follows(const file_reader *self, const row_place *place) {
    const int before = place[-1].tick, line = self->lines[place->row];
    if (place->tick == before)
        return BAD_INPUT(self->error,
                         "%s:%d: episode %d has tick %d of seat %d twice, also on line %d. Give "
                         "each episode a number of its own, or each session a file.",
                         self->path, line, place->episode, before, place->seat,
                         self->lines[place[-1].row]);
    if (place->tick != before + 1)
        return BAD_INPUT(self->error,
                         "%s:%d: there is a gap in the ticks: seat %d of episode %d goes from tick "
                         "%d to %d. Record every tick, or start a new episode after a pause.",
                         self->path, line, place->seat, place->episode, before, place->tick);
    return STAMPEDE_OK;
}

static stampede_status add_track(file_reader *self, const recorded_track *track, int number,
                                 bool starts_episode) {
    recording *out = self->out;
    if (starts_episode)
        ARENA_ADD(&out->pool, out->episodes, out->episode_count, self->error,
                  (recorded_episode){self->path, self->values, self->lines, number,
                                     track->first_tick, 0, track});
    recorded_episode *episode = &out->episodes[out->episode_count - 1];
    const int end = episode->first_tick + episode->ticks;
    const int own_end = track->first_tick + track->ticks;
    if (track->first_tick - end > MOST_IDLE_TICKS ||
        episode->first_tick - own_end > MOST_IDLE_TICKS)
        return BAD_INPUT(self->error,
                         "%s:%d: there is a gap in the ticks: seat %d of episode %d starts at tick "
                         "%d, far from the other seats. Count all seats' ticks by one clock.",
                         self->path, self->lines[track->rows[0]], track->seat, number,
                         track->first_tick);
    if (track->first_tick < episode->first_tick)
        episode->first_tick = track->first_tick;
    episode->ticks = (own_end > end ? own_end : end) - episode->first_tick;
    episode->track_count++;
    return STAMPEDE_OK;
}

static stampede_status group_rows(file_reader *self) {
    const row_place *places = self->places;
    qsort(self->places, (size_t)self->count, sizeof *places, compare_places);
    size_t track_count = 0;
    for (int i = 0; i < self->count; i++) {
        track_count += starts_track(self, i);
        if (!starts_track(self, i))
            TRY(check_follows(self, &places[i]));
    }
    int *rows = arena_take(&self->out->pool, (size_t)self->count, sizeof *rows);
    recorded_track *track = arena_take(&self->out->pool, track_count, sizeof *track);
    if (!rows || !track)
        return NO_MEMORY(self->error);
    for (int first = 0, end = 0; first < self->count; first = end, track++) {
        do
            rows[end] = places[end].row;
        while (++end < self->count && !starts_track(self, end));
        *track =
            (recorded_track){places[first].seat, places[first].tick, end - first, rows + first};
        TRY(add_track(self, track, places[first].episode,
                      first == 0 || places[first].episode != places[first - 1].episode));
    }
    self->out->row_count += (size_t)self->count;
    return STAMPEDE_OK;
}

static stampede_status read_file(file_reader *self) {
    csv_column *columns;
    TRY(name_columns(self, &columns));
    TRY(csv_scan(self->path, MEBIBYTES(MAX_RECORDING_MIB), columns,
                 FIRST_PORT + self->out->row_floats, take_row, self, self->error));
    if (self->count == 0)
        return BAD_INPUT(self->error,
                         "%s: it has no rows below its header. Check that the game adds them, and "
                         "closes its recorder.",
                         self->path);
    return group_rows(self);
}

stampede_status recording_add_file(recording *self, const char *path, const recording_plan *plan,
                                   stampede_error *error) {
    self->sense_count = plan->sense_count;
    self->row_floats = plan->sense_count + plan->action_count;
    file_reader in = {self, plan, .path = arena_copy(&self->pool, path, strlen(path)),
                      .error = error};
    const stampede_status status = in.path ? read_file(&in) : NO_MEMORY(error);
    arena_destroy(&in.scratch);
    return status;
}

void recording_destroy(recording *self) {
    arena_destroy(&self->pool);
    *self = (recording){0};
}

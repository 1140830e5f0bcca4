#include "host/report/shapes.h"

#include <math.h>
#include <stdlib.h>

#include "host/report/series.h"

// Places are kept to about a quarter of a pixel.
#define STEPS_ACROSS 4096.0
#define NUMBER_STEP 1e-4

enum {
    KIND,
    PANE,
    ORDER, // within its frame; a gap where the track has no shape
    COLOUR,
    TEXT,
    SPATIAL,
    NUMBER,
    SIZE, // from here on, in the task's units
    AX,
    AY,
    BX,
    BY,
    CX,
    CY,
    AZ,
    BZ,
    CZ,
    COLUMNS,
};

static const char *const column_names[COLUMNS] = {
    "kind", "pane", "order", "colour", "text", "spatial", "number", "size", "ax",
    "ay",   "bx",   "by",    "cx",     "cy",   "az",      "bz",     "cz"};

typedef struct {
    uint64_t track;
    int frame, shape;
} sighting;

typedef struct {
    arena pool;
    const replay *played;
    double steps[STAMPEDE_PANES];
    json_t *texts, *text_places;
    double *columns[COLUMNS];
    stampede_error *error;
} shape_writer;

// A task can write to its canvas's fields, so nothing in a shape is taken on trust.
static bool is_painted(const stampede_shape *shape) {
    return shape->kind >= 0 && shape->kind < STAMPEDE_SHAPE_PLOT && shape->pane >= 0 &&
           shape->pane < STAMPEDE_PANES;
}

// A pane's step follows from its smallest view or, without one, from all that it holds.
static void find_steps(shape_writer *self) {
    const replay *played = self->played;
    for (int pane = 0; pane < STAMPEDE_PANES; pane++) {
        double view = INFINITY;
        double low[2] = {INFINITY, INFINITY};
        double high[2] = {-INFINITY, -INFINITY};
        for (int i = 0; i < played->frame_starts[played->frame_count]; i++) {
            const stampede_shape *shape = &played->shapes[i];
            const double corners[4] = {shape->a.x, shape->a.y, shape->b.x, shape->b.y};
            const double across =
                fmax(fabs(corners[2] - corners[0]), fabs(corners[3] - corners[1]));
            if (shape->pane != pane || !is_painted(shape) || shape->kind == STAMPEDE_SHAPE_TITLE)
                continue;
            view = shape->kind == STAMPEDE_SHAPE_VIEW && across > 0.0 ? fmin(view, across) : view;
            const double reach = shape->kind <= STAMPEDE_SHAPE_LINE ? fabsf(shape->size) : 0.0;
            for (int k = 0; k < 4; k++) {
                if (isfinite(corners[k] + reach)) {
                    low[k % 2] = fmin(low[k % 2], corners[k] - reach);
                    high[k % 2] = fmax(high[k % 2], corners[k] + reach);
                }
            }
        }
        const double across = isfinite(view) ? view : fmax(high[0] - low[0], high[1] - low[1]);
        self->steps[pane] = across > 0.0 ? exp2(floor(log2(across / STEPS_ACROSS))) : 0x1p-10;
    }
}

static stampede_status place_text(shape_writer *self, const stampede_shape *shape, double *place) {
    json_t *words = json_text(shape->text);
    const char *key = json_string_value(words);
    const json_t *known = key ? json_object_get(self->text_places, key) : NULL;
    const json_int_t found =
        known ? json_integer_value(known) : (json_int_t)json_array_size(self->texts);
    *place = (double)found;
    if (known) {
        json_decref(words);
        return STAMPEDE_OK;
    }
    TRY(json_add(self->texts, words, self->error));
    return json_put(self->text_places, key, json_integer(found), self->error);
}

static stampede_status fill_row(shape_writer *self, int row, const stampede_shape *shape,
                                int order) {
    const int kind = shape->kind;
    const bool counts = kind == STAMPEDE_SHAPE_NUMBER || kind == STAMPEDE_SHAPE_TRAIL;
    const bool has_b = (kind >= STAMPEDE_SHAPE_LINE && kind <= STAMPEDE_SHAPE_POINTER) ||
                       kind == STAMPEDE_SHAPE_VIEW;
    double values[COLUMNS] = {[KIND] = kind,
                              [PANE] = shape->pane,
                              [ORDER] = order,
                              [COLOUR] = shape->colour & INT32_MAX,
                              [SPATIAL] = shape->spatial != 0,
                              [NUMBER] = counts ? shape->size : 0.0f,
                              [SIZE] = counts ? 0.0f : shape->size,
                              [AX] = shape->a.x,
                              [AY] = shape->a.y,
                              [BX] = has_b ? shape->b.x : 0.0f,
                              [BY] = has_b ? shape->b.y : 0.0f,
                              [CX] = shape->c.x,
                              [CY] = shape->c.y,
                              [AZ] = shape->a_z,
                              [BZ] = has_b ? shape->b_z : 0.0f,
                              [CZ] = shape->c_z};
    if (shape->text[0])
        TRY(place_text(self, shape, &values[TEXT]));
    for (int column = 0; column < COLUMNS; column++)
        self->columns[column][row] = values[column];
    return STAMPEDE_OK;
}

// A column that never changes is one number, and is left out if that is 0.
static stampede_status put_columns(shape_writer *self, int rows, double step, json_t *out) {
    for (int column = 0; column < COLUMNS; column++) {
        const double *values = self->columns[column];
        bool varies = column == ORDER;
        for (int row = 0; !varies && row < rows; row++)
            varies = !isnan(self->columns[ORDER][row]) && values[row] != values[0];
        const double own = column >= SIZE ? step : column == NUMBER ? NUMBER_STEP : 1.0;
        if (varies || !isfinite(values[0]))
            TRY(json_put(out, column_names[column], series_json(values, rows, own), self->error));
        else if (values[0] != 0.0)
            TRY(json_put(out, column_names[column], json_real(values[0]), self->error));
    }
    return STAMPEDE_OK;
}

static stampede_status put_scene(shape_writer *self, json_t *out) {
    int rows = 0;
    double step = INFINITY;
    for (int i = 0; i < self->played->frame_starts[0]; i++) {
        const stampede_shape *shape = &self->played->shapes[i];
        if (!is_painted(shape))
            continue;
        step = fmin(step, self->steps[shape->pane]);
        TRY(fill_row(self, rows, shape, rows));
        rows++;
    }
    if (rows == 0)
        return STAMPEDE_OK;
    json_t *scene = json_object();
    TRY(json_put(out, "scene", scene, self->error));
    return put_columns(self, rows, step, scene);
}

static int compare_sightings(const void *a, const void *b) {
    const sighting *first = a;
    const sighting *second = b;
    if (first->track != second->track)
        return first->track < second->track ? -1 : 1;
    return (first->shape > second->shape) - (first->shape < second->shape);
}

// A track is an owner's first circle in a pane, or its second, and so on.
static int sort_into_tracks(const replay *played, sighting *seen) {
    int count = 0;
    for (int frame = 0; frame < played->frame_count; frame++) {
        uint32_t earlier[STAMPEDE_PANES][STAMPEDE_SHAPE_KINDS];
        for (int i = played->frame_starts[frame]; i < played->frame_starts[frame + 1]; i++) {
            const stampede_shape *shape = &played->shapes[i];
            if (i == played->frame_starts[frame] || shape->owner != shape[-1].owner)
                memset(earlier, 0, sizeof earlier);
            if (is_painted(shape))
                seen[count++] = (sighting){(uint64_t)(uint32_t)shape->owner << 32 |
                                               (uint32_t)(shape->pane << 24 | shape->kind << 16) |
                                               earlier[shape->pane][shape->kind]++,
                                           frame, i};
        }
    }
    qsort(seen, (size_t)count, sizeof *seen, compare_sightings);
    return count;
}

static stampede_status add_track(shape_writer *self, const sighting *seen, int count,
                                 json_t *tracks) {
    const replay *played = self->played;
    const stampede_shape *first = &played->shapes[seen->shape];
    const int rows = seen[count - 1].frame - seen->frame + 1;
    for (int column = 0; column < COLUMNS; column++) {
        for (int row = 0; row < rows; row++)
            self->columns[column][row] = NAN;
    }
    for (const sighting *at = seen; at < seen + count; at++)
        TRY(fill_row(self, at->frame - seen->frame, &played->shapes[at->shape],
                     at->shape - played->frame_starts[at->frame]));
    json_t *track = json_pack("{si si}", "owner", first->owner, "first", seen->frame);
    TRY(json_add(tracks, track, self->error));
    return put_columns(self, rows, self->steps[first->pane], track);
}

static stampede_status describe(shape_writer *self, json_t *out) {
    const replay *played = self->played;
    const size_t rows = (size_t)played->frame_count + (size_t)played->frame_starts[0];
    sighting *seen = arena_take(&self->pool, (size_t)played->frame_starts[played->frame_count] + 1,
                                sizeof *seen);
    bool enough = seen && self->text_places;
    for (int column = 0; column < COLUMNS; column++) {
        self->columns[column] = arena_take(&self->pool, rows, sizeof(double));
        enough = enough && self->columns[column];
    }
    if (!enough)
        return NO_MEMORY(self->error);
    self->texts = json_pack("[s]", "");
    TRY(json_put(out, "texts", self->texts, self->error));
    find_steps(self);
    TRY(put_scene(self, out));
    json_t *tracks = json_array();
    TRY(json_put(out, "tracks", tracks, self->error));
    const int count = sort_into_tracks(played, seen);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && seen[end].track == seen[first].track)
            end++;
        TRY(add_track(self, seen + first, end - first, tracks));
    }
    return STAMPEDE_OK;
}

stampede_status shapes_describe(const replay *played, json_t *out, stampede_error *error) {
    shape_writer self = {.played = played, .text_places = json_object(), .error = error};
    const stampede_status status = describe(&self, out);
    json_decref(self.text_places);
    arena_destroy(&self.pool);
    return status;
}

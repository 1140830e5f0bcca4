#include "host/train/eval/each.h"

#include <math.h>

#include "host/base/file.h"
#include "host/formats/csv.h"
#include "kernels/engine/launch.h"

#define OPENING "episode,return,success,ticks"

enum {
    HELD_BYTES = 1 << 18
};

static bool note_opening(void *is_table, byte_span piece) {
    *(bool *)is_table =
        piece.size >= strlen(OPENING) && memcmp(piece.bytes, OPENING, strlen(OPENING)) == 0;
    return false;
}

static bool is_a_grid(const task_spec *task, const char *path) {
    for (int i = 0; i < task->parameter_count; i++) {
        for (int k = 0; k < task->parameters[i].paths.count; k++) {
            if (path_same_file(task->parameters[i].paths.values[k], path))
                return true;
        }
    }
    return false;
}

static stampede_status check_path(const char *path, const task_spec *task, stampede_error *error) {
    if (!path_ends_with(path, ".csv"))
        return BAD_INPUT(error, "--each %s: this writes a table. Give a name that ends in .csv.",
                         path);
    char folder[OS_PATH_SIZE];
    format_into(folder, sizeof folder, "%.*s", (int)(path_name(path) - path), path);
    if (folder[0] && !path_is_folder(folder))
        return BAD_INPUT(error, "--each %s: there is no folder %s. Make it, or choose another.",
                         path, folder);
    const os_file_facts old = os_facts(path);
    bool is_table = old.is_regular && old.size == 0;
    if (old.is_regular)
        os_read_file(path, note_opening, &is_table);
    if (old.exists && (!is_table || is_a_grid(task, path)))
        return BAD_INPUT(error,
                         "--each %s: this file exists, and is not an earlier table of episodes. "
                         "Remove it, or choose another name.",
                         path);
    return STAMPEDE_OK;
}

// A name that an earlier column has gets `prefix`, so that every column can be found by name.
static void add_heading(each_table *self, const char *prefix, const char *name, int metrics) {
    static const char *const own[] = {"episode", "return", "success", "ticks"};
    bool is_taken = false;
    for (int i = 0; i < COUNT_OF(own); i++)
        is_taken |= strcmp(own[i], name) == 0;
    for (int i = 0; i < metrics; i++)
        is_taken |= strcmp(self->world->task.metrics.values[i], name) == 0;
    text_add(&self->rows, ",%s", is_taken ? prefix : "");
    csv_add_cell(&self->rows, name);
}

static stampede_status write_rows(each_table *self, stampede_error *error) {
    TRY(file_append_text(self->partial, &self->rows, error));
    self->written += self->rows.length;
    self->rows.length = 0;
    if (os_facts(self->partial).size == self->written)
        return STAMPEDE_OK;
    self->partial[0] = '\0'; // it is the other's now
    return BAD_INPUT(error, "--each %s: another eval is writing this file. Choose another name.",
                     self->path);
}

stampede_status each_open(each_table *self, const char *path, const scenario *world,
                          const ranged_set *ranged, stampede_error *error) {
    const name_list *metrics = &world->task.metrics;
    TRY(check_path(path, &world->task, error));
    *self = (each_table){path, world, ranged};
    TRY(file_begin_partial(path, self->partial, error));
    text_add(&self->rows, OPENING);
    for (int i = 0; i < metrics->count; i++)
        add_heading(self, "metrics.", metrics->values[i], 0);
    for (int i = 0; i < ranged->count; i++)
        add_heading(self, "parameters.", ranged_at(ranged, i)->key.name, metrics->count);
    text_add(&self->rows, "\n");
    return write_rows(self, error);
}

// Adds `digits` with a point before its last `decimals`, and no zeros at the end of those.
static void add_decimal(text *out, bool is_negative, uint64_t digits, int decimals) {
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char chars[32];
    char *at = chars + sizeof chars;
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    if (is_negative)
        *--at = '-';
    text_add_bytes(out, at, (size_t)(chars + sizeof chars - at));
}

// The fewest decimals that read back as the same float. Through printf, a table of short episodes
// would take many times as long to write as to play.
static void add_float(text *out, float value) {
    const double size = fabsf(value);
    int64_t power = 1;
    for (int decimals = 0; decimals <= 12 && size < 1e12; decimals++, power *= 10) {
        const double scale = (double)power;
        const double digits = floor(size * scale + 0.5);
        if ((float)(digits / scale) == (float)size) {
            add_decimal(out, value < 0.0f, (uint64_t)digits, decimals);
            return;
        }
    }
    text_add(out, "%s", isnan(value) ? "nan" : show_float(value).chars);
}

stampede_status each_add(each_table *self, uint32_t episode, const uint32_t *record,
                         const double *values, stampede_error *error) {
    text *out = &self->rows;
    add_decimal(out, false, episode, 0);
    text_add_bytes(out, ",", 1);
    add_float(out, stampede_bits_float(record[RECORD_RETURN]));
    text_add_bytes(out, ",", 1);
    add_float(out, (float)record[RECORD_SUCCESSES] / (float)self->world->learner_seat_count);
    text_add_bytes(out, ",", 1);
    add_decimal(out, false, record[RECORD_TICKS], 0);
    for (int i = 0; i < self->world->task.metrics.count; i++) {
        const uint32_t *metric = &record[RECORD_METRICS + 2 * i];
        text_add_bytes(out, ",", 1);
        if (metric[1] > 0)
            add_float(out, stampede_bits_float(metric[0]) / (float)metric[1]);
    }
    for (int i = 0; i < self->ranged->count; i++) {
        const task_parameter *parameter = ranged_at(self->ranged, i);
        number_text room;
        text_add_bytes(out, ",", 1);
        if (ranged_is_listed(parameter))
            csv_add_cell(out, ranged_name(parameter, (int)values[i], &room));
        else if (parameter->key.type == KEY_REAL)
            add_float(out, (float)values[i]);
        else
            add_decimal(out, values[i] < 0.0, (uint64_t)fabs(values[i]), 0);
    }
    text_add_bytes(out, "\n", 1);
    return out->length < HELD_BYTES ? STAMPEDE_OK : write_rows(self, error);
}

stampede_status each_finish(each_table *self, stampede_error *error) {
    TRY(write_rows(self, error));
    TRY(file_end_partial(self->path, self->partial, error));
    self->partial[0] = '\0';
    return STAMPEDE_OK;
}

void each_close(each_table *self) {
    if (self->partial[0])
        os_remove_file(self->partial);
    text_destroy(&self->rows);
}

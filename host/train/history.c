#include "host/train/history.h"

#include <math.h>

static const char *const names[HISTORY_LEARNERS_OWN] = {
    "iteration",
    "steps",
    "seconds",
    "best_return",
    "mean_return",
    "success_rate",
    "validation_return",
    "validation_success_rate",
    "champion_return",
    "champion_success_rate",
    "critic_success_rate",
    "update_rms",
};

const char *history_column_name(const history *self, int column) {
    if (column < HISTORY_LEARNERS_OWN)
        return names[column];
    return self->method && column < HISTORY_COLUMNS
               ? self->method->columns[column - HISTORY_LEARNERS_OWN]
               : NULL;
}

static int count_columns(const history *self) {
    int count = HISTORY_LEARNERS_OWN;
    while (history_column_name(self, count))
        count++;
    return count;
}

stampede_status history_add(history *self, const double row[HISTORY_COLUMNS],
                            stampede_error *error) {
    const int count = count_columns(self);
    for (int column = 0; column < count; column++) {
        double *grown = arena_grow(&self->pool, self->columns[column], self->rows, sizeof *grown);
        if (!grown)
            return NO_MEMORY(error);
        grown[self->rows] = row[column];
        self->columns[column] = grown;
    }
    self->rows++;
    return STAMPEDE_OK;
}

void history_write_csv(const history *self, int first, text *out) {
    const int count = count_columns(self);
    for (int column = 0; first == 0 && column < count; column++) {
        const char *name = history_column_name(self, column);
        text_add(out, "%s%c", name ? name : "", column + 1 < count ? ',' : '\n');
    }
    for (int row = first; row < self->rows; row++) {
        for (int column = 0; column < count; column++) {
            const double value = self->columns[column][row];
            if (!isnan(value))
                text_add(out, "%.*g", column <= HISTORY_STEPS ? 17 : 7, value);
            text_add(out, "%c", column + 1 < count ? ',' : '\n');
        }
    }
}

void history_save(const history *self, archive *store) {
    const int count = count_columns(self);
    for (int column = 0; column < count; column++)
        archive_add_vector(store, "history", history_column_name(self, column), ARRAY_FLOAT64,
                           self->columns[column], (size_t)self->rows);
}

stampede_status history_load(history *self, const archive *store, int rows, stampede_error *error) {
    const int count = count_columns(self);
    const double *columns[HISTORY_COLUMNS];
    for (int column = 0; column < count; column++) {
        named_array stored = {
            history_column_name(self, column), ARRAY_FLOAT64, 1, {(uint64_t)rows}, NULL};
        TRY(archive_get(store, "history", &stored, error));
        columns[column] = stored.data;
    }
    for (int row = 0; row < rows; row++) {
        double values[HISTORY_COLUMNS] = {0};
        for (int column = 0; column < count; column++)
            values[column] = columns[column][row];
        TRY(history_add(self, values, error));
    }
    return STAMPEDE_OK;
}

void history_destroy(history *self) {
    arena_destroy(&self->pool);
    *self = (history){0};
}

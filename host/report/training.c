#include "host/report/training.h"

#include <math.h>

#include "host/base/file.h"
#include "host/config/config.h"
#include "host/formats/csv.h"
#include "host/report/series.h"

enum {
    MOST_POINTS = 600
};

// Every row has the last of these, so a row without it is still being written.
static const csv_column columns[] = {
    {"iteration"},
    {"steps"},
    {"seconds"},
    {"mean_return"},
    {"success_rate"},
    {"champion_return"},
    {"champion_success_rate"},
};

// A run whose returns were not finite has written such words.
static stampede_status read_cell(const csv_table *table, int row, int column, double *value,
                                 stampede_error *error) {
    const char *cell = csv_cell(table, row, column);
    const char *word = cell + (cell[0] == '-' ? 1 : 0);
    *value = NAN;
    if (!cell[0] || same_name(word, "inf") || same_name(word, "nan"))
        return STAMPEDE_OK;
    return csv_number(table, row, column, value, error);
}

static stampede_status add_curves(arena *pool, const char *path, json_t *run,
                                  stampede_error *error) {
    csv_table table;
    TRY(csv_read(pool, path, MEBIBYTES(256), columns, COUNT_OF(columns), &table, error));
    int rows = table.rows;
    rows -= rows > 0 && !csv_cell(&table, rows - 1, COUNT_OF(columns) - 1)[0] ? 1 : 0;
    if (rows == 0)
        return STAMPEDE_OK;
    json_t *curves = json_object();
    TRY(json_put(run, "curves", curves, error));
    const int points = rows < MOST_POINTS ? rows : MOST_POINTS;
    for (int column = 0; column < COUNT_OF(columns); column++) {
        double values[MOST_POINTS];
        for (int i = 0; i < points; i++) {
            const int row = i == 0 ? 0 : (int)((int64_t)i * (rows - 1) / (points - 1));
            TRY(read_cell(&table, row, column, &values[i], error));
        }
        TRY(json_put(curves, columns[column].name,
                     series_json(values, points, column < 2 ? 1.0 : FITTING_STEP), error));
    }
    return STAMPEDE_OK;
}

// A page gets passed on, so of a path it keeps only the file's name.
static stampede_status add_settings(config_file *config, const char *path, json_t *run,
                                    stampede_error *error) {
    TRY(config_read(config, path, error));
    json_t *settings = json_array();
    TRY(json_put(run, "settings", settings, error));
    for (int i = 0; i < config->entry_count; i++) {
        const config_entry *entry = &config->entries[i];
        text value = {0};
        for (int k = 0; k < entry->count; k++)
            text_add(&value, "%s%s", k > 0 ? ", " : "", path_name(entry->values[k]));
        json_t *pair = json_pack("[oo]", json_text(entry->key), json_text(text_string(&value)));
        text_destroy(&value);
        TRY(json_add(settings, pair, error));
    }
    return STAMPEDE_OK;
}

stampede_status training_describe(const char *folder, json_t *run, stampede_error *error) {
    config_file config = {0};
    const char *settings = path_join(&config.pool, folder, "config.yaml");
    const char *metrics = path_join(&config.pool, folder, "metrics.csv");
    stampede_status status = settings && metrics ? STAMPEDE_OK : NO_MEMORY(error);
    if (status == STAMPEDE_OK && path_exists(settings))
        status = add_settings(&config, settings, run, error);
    if (status == STAMPEDE_OK && path_exists(metrics))
        status = add_curves(&config.pool, metrics, run, error);
    config_destroy(&config);
    return status;
}

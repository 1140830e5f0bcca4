#include "host/train/sweep/table.h"

#include <math.h>
#include <stdlib.h>

#include "host/base/file.h"
#include "host/store/store.h"

#define RETURN "validation_return"
#define SUCCESS "validation_success_rate"

stampede_status sweep_entry_score(json_t *entry, double validation_return, double success_rate,
                                  stampede_error *error) {
    TRY(json_put(entry, RETURN, json_number(validation_return), error));
    return json_put(entry, SUCCESS, json_number(isfinite(validation_return) ? success_rate : NAN),
                    error);
}

stampede_status sweep_entry_score_saved(json_t *entry, const char *folder, stampede_error *error) {
    archive best = {0};
    const char *path = path_join(&best.pool, folder, "best.h5");
    double figures[2];
    const bool found =
        path && store_read(&best, path, error) == STAMPEDE_OK &&
        archive_get_real(&best, "champion", RETURN, &figures[0], error) == STAMPEDE_OK &&
        archive_get_real(&best, "champion", SUCCESS, &figures[1], error) == STAMPEDE_OK;
    archive_destroy(&best);
    return sweep_entry_score(entry, found ? figures[0] : NAN, found ? figures[1] : NAN, error);
}

static double figure(const json_t *row, const char *name) {
    const json_t *value = json_object_get(row, name);
    return json_is_number(value) ? json_number_value(value) : -INFINITY;
}

// A run, or a setting.
typedef struct {
    json_t *row;
    size_t place;
} ranked_row;

// A mean over the seeds that happened to get through would flatter a setting, so those with more
// champions come first.
static int best_first(const void *first, const void *second) {
    static const char *const names[] = {"scored", RETURN};
    const ranked_row *a = first;
    const ranked_row *b = second;
    for (int i = 0; i < COUNT_OF(names); i++) {
        if (figure(a->row, names[i]) != figure(b->row, names[i]))
            return figure(a->row, names[i]) > figure(b->row, names[i]) ? -1 : 1;
    }
    return (a->place > b->place) - (a->place < b->place);
}

static stampede_status add_ranked(json_t *rows, json_t *ranked, stampede_error *error) {
    const size_t count = json_array_size(rows);
    ranked_row *order = calloc(count + 1, sizeof *order);
    if (!order)
        return NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        order[i] = (ranked_row){json_array_get(rows, i), i};
    qsort(order, count, sizeof *order, best_first);
    stampede_status status = STAMPEDE_OK;
    for (size_t i = 0; status == STAMPEDE_OK && i < count; i++)
        status = json_add(ranked, json_incref(order[i].row), error);
    free(order);
    return status;
}

static json_t *summarise(json_t *setting, const json_t *runs) {
    json_t *names = json_array();
    double mean = 0.0, squares = 0.0, successes = 0.0;
    int scored = 0;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (!json_equal(json_object_get(run, "settings"), setting))
            continue;
        json_array_append(names, json_object_get(run, "name"));
        const double value = figure(run, RETURN);
        if (!isfinite(value))
            continue;
        const double lead = value - mean; // Welford's method
        mean += lead / ++scored;
        squares += lead * (value - mean);
        successes += figure(run, SUCCESS);
    }
    return json_pack("{sO so si so so so}", "settings", setting, "runs", names, "scored", scored,
                     RETURN, json_number(scored > 0 ? mean : NAN), SUCCESS,
                     json_number(scored > 0 ? successes / scored : NAN), "standard_error",
                     json_number(scored > 1 ? sqrt(squares / (scored - 1) / scored) : NAN));
}

static stampede_status fill_table(json_t *entries, json_t *settings, json_t *table,
                                  stampede_error *error) {
    json_t *runs = json_object_get(table, "runs");
    TRY(add_ranked(entries, runs, error));
    // A setting's seeds lie together.
    json_t *previous = NULL;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *setting = json_object_get(json_array_get(entries, i), "settings");
        if (!json_equal(setting, previous))
            TRY(json_add(settings, summarise(setting, runs), error));
        previous = setting;
    }
    return add_ranked(settings, json_object_get(table, "settings"), error);
}

stampede_status sweep_table(json_t *entries, json_t **table, stampede_error *error) {
    json_t *settings = json_array();
    *table = json_pack("{s[] s[]}", "runs", "settings");
    const stampede_status status = fill_table(entries, settings, *table, error);
    json_decref(settings);
    return status;
}

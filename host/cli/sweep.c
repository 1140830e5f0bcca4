// `stampede sweep`: progress on stderr, then the ranked table.
#include "host/train/sweep/sweep.h"

#include <stdio.h>
#include <string.h>

#include "host/base/os.h"
#include "host/cli/train.h"

typedef struct {
    progress_line line; // first, as the listener's context
    double started;
} sweep_view;

static void show_progress(const sweep_progress *now, void *context) {
    sweep_view *view = context;
    if (!progress_is_due(&view->line, now->ended == now->runs))
        return;
    char figures[256];
    format_into(figures, sizeof figures, "%d/%d ended  %.0f%% trained  best return %.3g  %.0f s",
                now->ended, now->runs, 100.0 * now->share_done, now->best_return,
                os_seconds() - view->started);
    progress_show(&view->line, now->share_done, "runs", figures);
}

static number_text show_figure(const json_t *row, const char *name, int digits) {
    const json_t *value = json_object_get(row, name);
    number_text shown = {"-"};
    if (json_is_number(value))
        format_into(shown.chars, sizeof shown.chars, "%.*g", digits, json_number_value(value));
    return shown;
}

static void print_figures(size_t rank, const json_t *row) {
    const json_t *success = json_object_get(row, "validation_success_rate");
    printf("%4zu  %11s  ", rank + 1, show_figure(row, "validation_return", 6).chars);
    if (json_is_number(success))
        printf("%7.4f  ", json_number_value(success));
    else
        printf("%7s  ", "-");
}

static void print_runs(const json_t *runs) {
    printf("rank       return  success  %-16s  run\n", "digest");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        const char *state = json_string_value(json_object_get(run, "state"));
        print_figures(i, run);
        printf("%-16s  %s\n",
               strcmp(state, "finished") == 0 ? json_string_value(json_object_get(run, "digest"))
                                              : state,
               json_string_value(json_object_get(run, "name")));
    }
}

static void print_settings(const json_t *settings) {
    printf("\nrank  mean return  success  std. error  seeds  setting\n");
    for (size_t i = 0; i < json_array_size(settings); i++) {
        const json_t *row = json_array_get(settings, i);
        print_figures(i, row);
        printf("%10s  %5s ", show_figure(row, "standard_error", 2).chars,
               show_figure(row, "scored", 4).chars);
        const char *key;
        json_t *value;
        json_object_foreach(json_object_get(row, "settings"), key, value) {
            printf(" %s=%s", key, json_string_value(value));
        }
        printf("\n");
    }
}

static void print_table(const json_t *table, const char *folder) {
    const json_t *runs = json_object_get(table, "runs");
    const json_t *settings = json_object_get(table, "settings");
    print_runs(runs);
    if (json_array_size(runs) > json_array_size(settings))
        print_settings(settings);
    printf("\nThese are the champions on their validation episodes. To judge the best on unseen "
           "ones:\n    stampede report ");
    print_shell_word(folder);
    printf("\n");
    fflush(stdout); // before any message on stderr
}

stampede_status command_sweep(cli_options *options, stampede_error *error) {
    if (!options->out)
        return BAD_INPUT(error, "sweep needs a folder for its runs. Name one with --out DIR.");
    sweep_view view = {.started = os_seconds()};
    sweep_options sweep = {.varied = options->varied.items,
                           .seeds = options->seeds == NOT_GIVEN ? 0 : (int)options->seeds,
                           .at_once = options->at_once == NOT_GIVEN ? 0 : (int)options->at_once,
                           .progress = show_progress};
    TRY(train_options_take(options, &view.line, &sweep.train, error));
    sweep.train.out = options->out;
    json_t *table;
    const stampede_status status = sweep_train(&sweep, &table, error);
    progress_close(&view.line);
    if (table && options->json) {
        json_object_set_new(table, "seconds", json_number(os_seconds() - view.started));
        TRY(print_json(table, error));
    } else if (table) {
        print_table(table, options->out);
        json_decref(table);
    }
    return status;
}

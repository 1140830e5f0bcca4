// `stampede train`: progress on stderr, and the result on stdout.
#include "host/cli/train.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/base/os.h"
#include "host/cli/stop.h"

void progress_close(progress_line *line) {
    if (line->bar_is_open)
        fprintf(stderr, "\n");
    line->bar_is_open = false;
}

static void show_notice(const char *message, void *context) {
    progress_close(context);
    print_notice(message, NULL);
}

bool progress_is_due(progress_line *line, bool is_last) {
    const double waited = os_seconds() - line->shown_at;
    if (!is_last && (waited < 0.1 || (waited < 2.0 && os_terminal_columns() == 0)))
        return false;
    line->shown_at += waited;
    return true;
}

void progress_show(progress_line *line, double share_done, const char *label, const char *figures) {
    enum {
        WIDTH = 8 // The figures take the rest of 80 columns.
    };
    const int columns = os_terminal_columns();
    if (columns == 0) {
        fprintf(stderr, "%s %s\n", label, figures);
        return;
    }
    char bar[WIDTH + 1] = "";
    for (int i = 0; i < WIDTH; i++)
        bar[i] = i + 0.999 < WIDTH * share_done ? '#' : ' ';
    // A line that wraps cannot be drawn over.
    fprintf(stderr, "\r[%s] %.*s\033[K", bar, (columns > 24 ? columns : 80) - WIDTH - 4, figures);
    line->bar_is_open = true;
}

typedef struct {
    progress_line line;      // first, as the listener's context
    stampede_progress first; // this process's first report; rates start from it
} progress_view;

static void show_progress(const stampede_progress *now, void *context) {
    progress_view *view = context;
    if (view->first.iterations == 0)
        view->first = *now;
    const bool last =
        now->iterations == now->total_iterations || now->verdict >= STAMPEDE_CRITIC_PASSED;
    if (!progress_is_due(&view->line, last))
        return;

    char figures[256];
    const int length = format_into(
        figures, sizeof figures, "%" PRId64 "/%" PRId64 "  success %.3f  return %.3g",
        now->iterations, now->total_iterations, now->champion_success_rate, now->champion_return);
    const double seconds = now->seconds - view->first.seconds;
    if (seconds > 0.0) {
        const double left = last ? 0.0
                                 : seconds * (double)(now->total_iterations - now->iterations) /
                                       (double)(now->iterations - view->first.iterations);
        format_into(figures + length, sizeof figures - (size_t)length, "  %s steps/s  %.0f s left",
                    show_rate((double)(now->steps - view->first.steps) / seconds).chars, left);
    }
    progress_show(&view->line, (double)now->iterations / (double)now->total_iterations, "iteration",
                  figures);
}

static stampede_status add_number(cli_options *options, const char *key, int64_t value,
                                  stampede_error *error) {
    if (value == NOT_GIVEN)
        return STAMPEDE_OK;
    return options_add_setting(options, arena_format(&options->pool, "%s=%" PRId64, key, value),
                               error);
}

// runs/NAME for NAME.yaml. A run's own config.yaml trains in its folder, and any other config.yaml
// is named after its folder.
static const char *default_folder(cli_options *options) {
    const char *name = path_name(options->operand);
    char *folder = path_folder(&options->pool, options->operand);
    const char *checkpoint = folder ? path_join(&options->pool, folder, "checkpoint.h5") : NULL;
    if (!checkpoint)
        return NULL;
    if (strcmp(name, "config.yaml") == 0 && path_exists(checkpoint))
        return folder[0] ? folder : ".";
    if (strcmp(name, "config.yaml") == 0 && folder[0]) {
        const char *absolute = path_absolute(&options->pool, folder);
        return absolute ? arena_format(&options->pool, "runs/%s", path_name(absolute)) : NULL;
    }
    const char *dot = strrchr(name, '.');
    return arena_format(&options->pool, "runs/%.*s",
                        (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

static stampede_status print_result(const cli_options *options, const char *folder,
                                    const stampede_train_result *result, stampede_error *error) {
    static const char *const verdicts[] = {[STAMPEDE_CRITIC_UNDECIDED] = "undecided",
                                           [STAMPEDE_CRITIC_PASSED] = "passed",
                                           [STAMPEDE_CRITIC_GAVE_UP] = "gave_up"};
    const stampede_progress *end = &result->progress;
    if (options->json)
        return print_json(json_pack("{sI sI so ss so so ss? so si sI sI so}", "iterations",
                                    (json_int_t)end->iterations, "steps", (json_int_t)end->steps,
                                    "seconds", json_number(end->seconds), "digest",
                                    show_digest(result->digest).chars, "validation_return",
                                    json_number(end->champion_return), "validation_success_rate",
                                    json_number(end->champion_success_rate), "critic",
                                    verdicts[end->verdict], "out", json_text(folder), "ranks",
                                    options->ranks.count > 1 ? options->ranks.count : 1,
                                    "exchanges", (json_int_t)result->exchanges, "exchanged_bytes",
                                    (json_int_t)result->exchanged_bytes, "time_split",
                                    json_time_split(&result->time_split)),
                          error);
    printf("%s iterations, %s steps, %.1f s, digest %s\n",
           show_count((uint64_t)end->iterations).chars, show_count(end->steps).chars, end->seconds,
           show_digest(result->digest).chars);
    printf("champion: success %.4f and return %.6g %s\n", end->champion_success_rate,
           end->champion_return,
           result->roles > 0 ? "against the pool" : "on the validation episodes");
    if (end->verdict != STAMPEDE_CRITIC_NONE)
        printf("critic: %s\n", verdicts[end->verdict]);
    printf("saved as %s%sbest.h5\n", folder, path_ends_with(folder, "/") ? "" : "/");
    if (result->roles > 1)
        printf("that is the first role's; each role's champion is there too, as ROLE.h5\n");
    fflush(stdout); // before any advice on stderr
    return STAMPEDE_OK;
}

stampede_status train_options_take(cli_options *options, progress_line *line,
                                   stampede_train_options *train, stampede_error *error) {
    TRY(add_number(options, "seed", options->seed, error));
    TRY(add_number(options, "iterations", options->iterations, error));
    TRY(add_number(options, "checkpoint_every", options->checkpoint_every, error));
    *train = stampede_default_train_options();
    train->config = options->operand;
    train->from = options->from;
    train->settings = options->settings;
    train->start = options->resume      ? STAMPEDE_START_RESUME
                   : options->overwrite ? STAMPEDE_START_OVERWRITE
                                        : STAMPEDE_START_NEW;
    train->compute = options->compute;
    train->listener = (stampede_listener){show_notice, NULL, line};
    train->stop = stop_politely();
    train->ranks = options->ranks;
    return STAMPEDE_OK;
}

stampede_status command_train(cli_options *options, stampede_error *error) {
    progress_view view = {0};
    stampede_train_options train;
    TRY(train_options_take(options, &view.line, &train, error));
    train.listener.progress = show_progress;
    train.out = options->out ? options->out : default_folder(options);
    if (!train.out)
        return NO_MEMORY(error);

    stampede_train_result result;
    const stampede_status status = stampede_train(&train, &result, error);
    progress_close(&view.line);
    if (status == STAMPEDE_OK || (status == STAMPEDE_INTERRUPTED && result.progress.iterations > 0))
        TRY(print_result(options, train.out, &result, error));
    if (status == STAMPEDE_OK && !options->json && options->ranks.rank == 0 && result.roles == 0 &&
        result.progress.champion_success_rate < 0.5)
        print_notice("The champion mostly fails. Train on with --resume and more --iterations, or "
                     "see \"If it does not learn\" in docs/guide/training.md.",
                     NULL);
    return status;
}

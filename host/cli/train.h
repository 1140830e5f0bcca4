// What `train` and `sweep` share: their options, Ctrl-C as a request to save, and a progress line.
#ifndef HOST_CLI_TRAIN_H
#define HOST_CLI_TRAIN_H

#include "host/cli/commands.h"

// Starts as {0}. On a terminal it is a bar that is drawn over, and otherwise a line now and then.
typedef struct {
    bool bar_is_open;
    double shown_at;
} progress_line;

bool progress_is_due(progress_line *line, bool is_last);
// Off a terminal, `label` stands in the bar's place.
void progress_show(progress_line *line, double share_done, const char *label, const char *figures);
void progress_close(progress_line *line);

// Fills all but the folder and the progress function, and catches Ctrl-C from now on. `line` is the
// listener's context.
stampede_status train_options_take(cli_options *options, progress_line *line,
                                   stampede_train_options *train, stampede_error *error);

#endif

// The groups that failures_describe gives, as `eval` prints them.
#ifndef HOST_TRAIN_EVAL_SUMMARY_H
#define HOST_TRAIN_EVAL_SUMMARY_H

#include "host/base/json.h"
#include "host/base/text.h"

enum {
    SHOWN_GROUPS = 8, // places of each kind, and values of parameters, in the text
    MOST_SHOWN_GROUPS = 4 * SHOWN_GROUPS + 3,
};

// Gives the first episode of each group that is among the `most` first of its kind, or that holds
// a kind's other failures; and their count. `failures` may be null.
int failures_examples(const json_t *failures, int most, uint32_t episodes[MOST_SHOWN_GROUPS]);

// It names no file, so that one controller in one world has one result, wherever they lie.
json_t *failures_json(const json_t *failures);
void failures_write(const json_t *failures, text *out);
// A line with `command`, which replays episodes, and their numbers.
void failures_write_replay(const json_t *failures, const char *command, text *out);

#endif

// Reads the log to which games add their characters' scores.
#ifndef HOST_BREEDER_SCORES_H
#define HOST_BREEDER_SCORES_H

#include "host/base/text.h"
#include "host/runtime/play_folder.h"

typedef struct {
    int64_t segments[PLAY_MOST_CANDIDATES];
    double rewards[PLAY_MOST_CANDIDATES], seconds[PLAY_MOST_CANDIDATES];
    int64_t torn_lines; // which count for nothing
    bool is_full;
} play_scores;

// Sums the lines for each of the tags. A log that does not exist is empty.
stampede_status play_scores_read(const char *path, const int64_t *tags, int count,
                                 play_scores *scores, stampede_error *error);

#endif

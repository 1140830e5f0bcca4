// Judges and replays runs, and writes them as one web page that needs no server. See
// docs/guide/report.md.
#ifndef HOST_REPORT_REPORT_H
#define HOST_REPORT_REPORT_H

#include <stampede/train.h>
#include <stdbool.h>

#include "host/base/json.h"

enum {
    MAX_REPORT_RUNS = 64,
    MAX_REPLAYED = 64,
    REPORT_EPISODES = 1000, // by default
};

typedef struct {
    const char *const *runs; // run folders, sweeps' folders, or controllers' files
    int run_count;
    const char *output;
    const char *config;          // null for the world that each was trained in
    const char *const *settings; // for that world
    const char *dialect;         // of FCL, or null to detect it
    const char *baseline;        // a controller; null to choose one for each run
    const char *const *pairings; // null, or a null-ended list, as for standings_open
    uint32_t episodes;
    uint64_t seed;
    stampede_compute compute;
    stampede_listener listener;
    uint32_t replayed[MAX_REPLAYED]; // episodes that are asked for by their numbers
    int replayed_count;
    json_t *failures; // null, or those that eval has found for the one run
    bool follows;     // the page will be replaced, and should reload itself
} report_options;

// Gives the page's data, which the caller frees with json_decref, also after a failure.
stampede_status report_write(const report_options *options, json_t **data, size_t *bytes,
                             stampede_error *error);

#endif

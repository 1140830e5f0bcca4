// A rule base for page/rules.js: its sets before and after tuning, and how its rules fire.
#ifndef HOST_REPORT_RULES_H
#define HOST_REPORT_RULES_H

#include "host/base/json.h"
#include "host/controllers/fuzzy/program.h"
#include "host/engine/replay.h"
#include "host/train/subject.h"

// Starts as {0}; arena_destroy on the pool frees it.
typedef struct {
    arena pool;
    const scenario *world;
    rule_base tuned, start;
    bool has_start, start_has_rules;
    fuzzy_probe probe;
    int senses[MAX_FUZZY_VARIABLES]; // each input's place among the task's
    double *strengths, *firings;     // each rule's sums over the tallied decisions
    double decisions;
    double work; // instructions run for the tallies
} rule_watcher;

bool rules_can_watch(const controller *watched);
// `run` has such a controller, and must outlive the watcher.
stampede_status rules_open(rule_watcher *self, const subject *run, stampede_error *error);
// Adds the trainee's decisions to the overall figures. Gives false once they hold enough.
bool rules_tally(rule_watcher *self, const replay *played);
// Puts "firing" in `out`: each rule's degree in each frame, for the watched seat.
stampede_status rules_follow(rule_watcher *self, const replay *played, json_t *out,
                             stampede_error *error);
// Puts "variables" and "rules" in `out`.
stampede_status rules_describe(rule_watcher *self, json_t *out, stampede_error *error);

#endif

// A league on the page: its ratings and results, and replays of its pairings.
#ifndef HOST_REPORT_STANDINGS_H
#define HOST_REPORT_STANDINGS_H

#include "host/base/json.h"
#include "host/engine/engine.h"
#include "host/train/experiment.h"
#include "host/train/league/seating.h"

enum {
    MAX_PAIRINGS = 16
};

// Starts as {0}, and must not move.
typedef struct {
    archive checkpoint;
    experiment plan;
    ladder table; // empty unless the run is a league's
    // The first role's entrant and its opponent. The champion's hardest pairing comes first.
    int pairings[1 + MAX_PAIRINGS][2];
    int pairing_count;
} standings;

// Reads the league in a run folder. Each of the null-ended `pairings` is "A,B", with entrants'
// names as the page gives them.
stampede_status standings_open(standings *self, const char *folder, const char *const *pairings,
                               stampede_error *error);
void standings_close(standings *self);

// Puts "league" in `run`.
stampede_status standings_describe(const standings *self, json_t *run, stampede_error *error);
// Seats a pairing, and gives the first role's controller, which borrows from `self`.
controller standings_seat(const standings *self, int pairing, role_seating *seating);
// Its name on the page.
number_text standings_pairing_name(const standings *self, int pairing);

#endif

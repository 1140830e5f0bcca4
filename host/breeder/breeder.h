// The breeder's side of learning during play. All its state is in the folder, so a round that is
// killed at any point is simply done again.
#ifndef HOST_BREEDER_BREEDER_H
#define HOST_BREEDER_BREEDER_H

#include "host/base/arena.h"
#include "host/base/os.h"
#include "host/breeder/pool.h"

// The generation that a round found whole and still being played. While only its log changes, later
// rounds read nothing else.
typedef struct {
    uint64_t survey; // of the folder then; 0 for none
    uint32_t checksum;
    play_pool pool; // without its genes
} awaited_generation;

// Starts as {0}.
typedef struct {
    const char *folder;
    play_rules rules;
    uint64_t seed;
    os_lock lock;
    awaited_generation awaited;
} breeder;

typedef enum {
    BREEDER_NO_GAME, // there is no whole shipped controller yet; the error says more
    BREEDER_WAITED,  // for more scores
    BREEDER_STARTED, // from the shipped controller
    BREEDER_BRED,
} breeder_outcome;

typedef struct {
    breeder_outcome outcome;
    int64_t generation;   // that games now play
    int64_t min_segments; // of any candidate that was to be judged
    int64_t torn_lines;
    // After BREEDER_BRED, the rewards per second in the generation that has ended.
    float champion_score, mean_score, shipped_score;
    int faulty_candidates; // whose score is not finite
    float fault;           // one such score
} breeder_report;

// `settings` are null-ended "key=value" for play_rules. A second breeder is refused.
stampede_status breeder_open(breeder *self, const char *folder, const char *const *settings,
                             uint64_t seed, stampede_error *error);
// Publishes a generation if one is due.
stampede_status breeder_round(breeder *self, breeder_report *report, stampede_error *error);
void breeder_close(breeder *self);

#endif

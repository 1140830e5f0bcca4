// The gene pool for learning during play. A game's world changes, so a score means something only
// beside others from the same time. The best of all generations, and the shipped controller,
// therefore play again in each one, and only the differences between them are remembered.
#ifndef HOST_BREEDER_POOL_H
#define HOST_BREEDER_POOL_H

#include "host/learners/evolution/breed.h"
#include "host/runtime/play_folder.h"

typedef struct {
    int64_t candidates, elites, parents, segments, mutation_levels;
    float crossover_rate, mutation_rate, mutation_size;
} play_rules;

// From the config's top level.
stampede_status play_rules_take(play_rules *rules, config_file *config, stampede_error *error);

// The champion is first. The shipped controller has the tag 0, and is always there.
typedef struct {
    int64_t number, next_tag;
    int count;
    int64_t tags[PLAY_MOST_CANDIDATES];
    float *genes; // a row for each; the caller makes room for PLAY_MOST_CANDIDATES
    // Its last fitness, and how many generations' scores that is worth now: 0 for a newcomer.
    float fitness[PLAY_MOST_CANDIDATES], evidence[PLAY_MOST_CANDIDATES];
} play_pool;

void play_pool_start(const play_rules *rules, const controller *shipped, uint64_t seed,
                     play_pool *first);
// `scores` are the candidates' rewards per second. Gives the best candidate's place in `last`, or
// -1, with no `next`, if no score is finite.
int play_pool_breed(const play_rules *rules, const controller *shipped, uint64_t seed,
                    const play_pool *last, const float *scores, play_pool *next);

#endif

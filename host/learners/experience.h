// The experience memory: a file of good attempts, which runs add to when they end and which seeds
// the first generation of later runs. It knows no task. docs/reference/files.md has its datasets.
#ifndef HOST_LEARNERS_EXPERIENCE_H
#define HOST_LEARNERS_EXPERIENCE_H

#include "host/engine/scenario.h"

enum {
    MAX_WORLD_ATTEMPTS = 256, // that a file keeps of one world: the fittest
    MAX_ATTEMPTS = 4096,      // in a file, of which the worlds that ran last are kept
};

// One run's use of a file.
typedef struct {
    const char *path;
    const controller *trainee;
    // Fitness ranks attempts only within a world: a task with its parameters and opponents.
    int64_t world;
} experience;

typedef struct {
    const float *genes;
    float fitness;
    int64_t world;
} attempt;

stampede_status experience_open(experience *self, const char *path, const controller *trainee,
                                const scenario *world, stampede_error *error);

// Copies up to `most` attempts' genes, moved into the controller's ranges: first this world's, the
// fittest first, then those of the other worlds, the latest first. A missing file holds none.
stampede_status experience_recall(const experience *self, size_t most, float *genes, size_t *count,
                                  stampede_error *error);

// Adds those of this world's attempts that the file lacks. Runs that share it take turns.
stampede_status experience_add(const experience *self, const attempt *added, size_t count,
                               stampede_error *error);

#endif

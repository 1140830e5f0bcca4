// What the cases share: the reference race, and repeatable random numbers.
#ifndef BENCH_CASES_REFERENCE_H
#define BENCH_CASES_REFERENCE_H

#include "host/train/experiment.h"

// Starts as {0}.
typedef struct {
    archive stored; // the pace-setter, for the config to name
    controller pacesetter;
    experiment plan;
} reference_race;

// The race against two pace-setters, with a controller that reads the thesis's six senses: a 6-16-5
// network under `ga`, unless the null-ended `settings` change that.
stampede_status reference_read(reference_race *self, const char *const *settings,
                               stampede_error *error);
void reference_destroy(reference_race *self);

// How many weights a network has, besides its biases; 0 for another kind.
double weight_count(const controller *control);

// Uniform in [0, 1).
float uniform_at(size_t index);
// Fills senses[row][sense], each within its range.
void draw_senses(const controller *control, size_t rows, float *senses);
// Makes every gene uniform in [-0.5, 0.5).
void draw_weights(controller *control);

#endif

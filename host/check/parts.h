// The parts of `stampede check`, each of which adds to the report, and what they call on.
#ifndef HOST_CHECK_PARTS_H
#define HOST_CHECK_PARTS_H

#include "host/check/checker.h"

void check_text(checker *self);
stampede_status check_episodes(checker *self, stampede_error *error);
stampede_status check_trial(checker *self, stampede_error *error);
stampede_status check_device(checker *self, stampede_error *error);
stampede_status check_vectors(checker *self, stampede_error *error);

// senses.c: `first_outside` is null, or says when each sense first left its range.
void check_senses(checker *check, const play_moment *first_outside);

// log.c: adds what a C or OpenCL compiler has said about the task. If it `failed`, that includes an
// error.
void check_read_log(checker *self, const char *log, bool failed);
// Passes a status on, but makes a finding of a refusal of the task, such as of its size.
stampede_status check_take_refusal(checker *self, stampede_status status,
                                   const stampede_error *error);
// Cuts "FILE:LINE: " or "FILE:LINE:COLUMN: " off a line, and gives the rest; or null if it has
// none.
char *cut_place(char *line, source_place *place);

// player.c: makes self->player the tester of kernels/check/tester.h, unless the options name a
// controller.
stampede_status player_open(checker *self, stampede_error *error);
// Its genes for an episode, good until the next call.
const float *player_genes(checker *self, int episode);

#endif

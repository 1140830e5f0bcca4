// Writes a recording: a CSV file of what characters sensed and did, tick by tick, for
// `stampede compare`, `stampede fit` and the learner `imitate`. It is part of the runtime library,
// and needs no controller. See docs/guide/recordings.md.
//
// Call these from one thread at a time. `error` may be null.
#ifndef STAMPEDE_RECORD_H
#define STAMPEDE_RECORD_H

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct stampede_recorder stampede_recorder;

// `path` is UTF-8. `senses` and `actions` are null-ended names, as the task declares them, in the
// order of your game's rows. `tick_seconds` is 0 if ticks have no fixed length. A file that exists
// is refused, since play cannot be had again. *opened is left alone on failure.
STAMPEDE_API stampede_status stampede_recorder_open(const char *path, const char *const *senses,
                                                    const char *const *actions, float tick_seconds,
                                                    stampede_recorder **opened,
                                                    stampede_error *error);
// Adds what one character sensed at the start of a tick, and the actions that it then took. Call it
// in every tick, also while an action is held. Episodes and seats may be interleaved.
STAMPEDE_API stampede_status stampede_recorder_add(stampede_recorder *self, int episode, int tick,
                                                   int seat, const float *senses,
                                                   const float *actions, stampede_error *error);
// Writes the last rows, and fails if any row was lost. Takes null too.
STAMPEDE_API stampede_status stampede_recorder_close(stampede_recorder *self,
                                                     stampede_error *error);

#ifdef __cplusplus
}
#endif

#endif

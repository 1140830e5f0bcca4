// Learning during play: hands the candidates that `stampede breed` publishes to a game's
// characters, and logs how they do. It is part of the runtime library. See docs/guide/play.md.
//
// Call these from one thread at a time. Only opening, updating, resetting and closing use files or
// allocate. The controllers that they give may act on any thread, until the next update or reset.
#ifndef STAMPEDE_PLAY_H
#define STAMPEDE_PLAY_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct stampede_play stampede_play;

// Start from stampede_default_play_options, so that your code survives new fields.
typedef struct {
    stampede_load_options load; // every candidate has the shipped controller's rows
    double segment_seconds;     // for which a character keeps a candidate; 5
    double poll_seconds;        // between visits to the folder; 0.5
    uint64_t reserved_[8];
} stampede_play_options;

STAMPEDE_API stampede_play_options stampede_default_play_options(void);

// `shipped` is the controller's file. `folder` holds what is learned from it; it is made if its
// parent exists. `options` and `error` may be null. *opened is left alone on failure.
STAMPEDE_API stampede_status stampede_play_open(const char *shipped, const char *folder,
                                                const stampede_play_options *options,
                                                stampede_play **opened, stampede_error *error);
// The bytes are not used once this returns.
STAMPEDE_API stampede_status stampede_play_open_memory(const void *shipped, size_t size,
                                                       const char *folder,
                                                       const stampede_play_options *options,
                                                       stampede_play **opened,
                                                       stampede_error *error);
// Logs the segments that have ended. Takes null too.
STAMPEDE_API void stampede_play_close(stampede_play *play);

// Call it once a frame. It writes the log, and loads a new generation at one candidate a call. A
// failure is given once, and the game may carry on: the characters keep what they have.
STAMPEDE_API stampede_status stampede_play_update(stampede_play *play, double frame_seconds,
                                                  stampede_error *error);
// Forgets all that was learned, at once here, and soon in the breeder and in other games.
STAMPEDE_API stampede_status stampede_play_reset(stampede_play *play, stampede_error *error);

// One character's turn with one candidate. It is the character's own: plain data that starts as
// zeros, and may go into a saved game.
typedef struct {
    uint32_t generation; // its checksum
    uint32_t candidate;  // from 1; 0 between segments
    double reward, seconds;
} stampede_segment;

// The controller with which the character acts now. It starts a segment if none is under way.
STAMPEDE_API const stampede_controller *stampede_play_controller(stampede_play *play,
                                                                 stampede_segment *segment);
// The same for `count` characters, followed by stampede_act_batch for those of each candidate.
STAMPEDE_API void stampede_play_act(stampede_play *play, size_t count, stampede_segment *segments,
                                    const float *senses, float *memory, float *actions);
// Adds what the character has earned in so many seconds, and ends the segment if its time is up.
// Candidates are ranked by reward per second, and more is better.
STAMPEDE_API void stampede_play_reward(stampede_play *play, stampede_segment *segment,
                                       double reward, double seconds);
// Ends the segment early. Call it when a character dies or leaves, so that its last rewards count.
STAMPEDE_API void stampede_play_end(stampede_play *play, stampede_segment *segment);

// The best controller so far, for characters that should not experiment.
STAMPEDE_API const stampede_controller *stampede_play_champion(const stampede_play *play);
// From 1, or 0 while there is only the shipped controller.
STAMPEDE_API int stampede_play_generation(const stampede_play *play);

#ifdef __cplusplus
}
#endif

#endif

// One episode tick by tick: what each seat sensed, did and earned, and what the task drew. It is
// the very episode that a rollout plays for the same request, on either backend.
#ifndef HOST_ENGINE_REPLAY_H
#define HOST_ENGINE_REPLAY_H

#include <stampede/task.h>

#include "host/engine/engine.h"
#include "host/engine/scenario.h"
#include "kernels/engine/replay.h"

enum {
    MAX_REPLAY_SHAPES = 1 << 19,   // in all frames
    MAX_REPLAY_NUMBERS = 16 << 20, // in all rows
};

typedef struct replayer replayer;

typedef struct {
    const float *genes;
    uint64_t seed; // these four choose the episode, as in a rollout_request
    uint32_t stream, iteration, episode;
    // An episode that would pass these, or the limits above, is thinned. 0 for those limits alone.
    int most_frames, most_shapes;
    bool watches_failure; // the trainee's first seat that fails, and not simply its first
} replay_request;

// Frame n is the world before tick n * stride, and the last frame is the world after the last tick.
// Starts as {0}.
typedef struct {
    arena pool;
    int ticks, stride, frame_count;
    int watched;            // one of the trainee's seats
    const uint32_t *record; // RECORD_RETURN and so on, as rollout_record gives for one episode
    // The scene's shapes, then each frame's. Their owner is a seat, seats + a prop, or -1.
    const stampede_shape *shapes;
    const int32_t *frame_starts; // frame_count + 1 places in `shapes`
    int lost_shapes;             // the most beyond MAX_SCENE_SHAPES or MAX_FRAME_SHAPES at one time

    // For replay_seat_at.
    const float *rows;
    int seats, senses, actions, row_words;
} replay;

// One seat in one frame. Its arrays hold NaN unless it is playing, and always in the last frame.
typedef struct {
    int status;                    // STAMPEDE_PLAYING, _WAITING or _ENDED, before the tick
    bool decides;                  // else it holds its last actions
    float reward;                  // summed up to the next frame
    const float *senses, *actions; // all of the task's, in its order
    const float *memory;           // its controller's, after the decision
} replay_seat;

// Compiles a kernel. Without `draws`, the task's drawing functions are left out. `device`, `world`
// and `trainee` must outlive the replayer.
stampede_status replayer_create(engine *device, const scenario *world, const controller *trainee,
                                bool draws, replayer **created, stampede_error *error);
void replayer_destroy(replayer *self);

// Refuses a world whose episode, of so many words, is too large for one work-item.
stampede_status replay_check_size(const scenario *world, uint32_t team_words,
                                  stampede_error *error);

stampede_status replayer_play(replayer *self, const replay_request *request, replay *played,
                              stampede_error *error);

int replay_tick_of(const replay *self, int frame);
replay_seat replay_seat_at(const replay *self, int frame, int seat);
void replay_destroy(replay *self);

#endif

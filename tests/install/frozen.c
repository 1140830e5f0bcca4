// The layouts that programs built against version 1 rely on, on 64-bit Linux. A new field takes its
// room from reserved_, so none of these figures may change. It also shows that the headers for
// games, tasks and the trainer can share a file.
#include <stampede/play.h>
#include <stampede/record.h>
#include <stampede/task.h>
#include <stampede/train.h>

#define FROZEN(type, size, last, offset)                                                           \
    _Static_assert(sizeof(type) == (size) && offsetof(type, last) == (offset), #type " has moved")

FROZEN(stampede_error, 2048, message, 0);
FROZEN(stampede_load_options, 104, actions, 32);
FROZEN(stampede_play_options, 184, poll_seconds, 112);
FROZEN(stampede_segment, 24, seconds, 16);
FROZEN(stampede_compute, 160, more_device_count, 92);
FROZEN(stampede_progress, 120, verdict, 48);
FROZEN(stampede_train_options, 384, ranks, 232);
FROZEN(stampede_train_result, 304, time_split, 144);
FROZEN(stampede_eval_options, 360, listener, 208);
FROZEN(stampede_eval_result, 4800, digest, 4664);
_Static_assert(offsetof(stampede_port, point_count) == 24, "stampede_port has moved");

// Telling a stampede_listener what is going on.
#ifndef HOST_TRAIN_NOTICE_H
#define HOST_TRAIN_NOTICE_H

#include <stampede/train.h>

#include "host/engine/rollout.h"

void notice(const stampede_listener *listener, const char *format, ...) PRINTF_LIKE(2, 3);

// A notice for each line. `lines` may be null.
void notice_lines(const stampede_listener *listener, const char *lines);

// Names this process's devices, and warns if one failed the self-test.
void notice_engine(const stampede_listener *listener, const engine *device);

// Says how the controller's file was read, if that was a choice.
void notice_controller(const stampede_listener *listener, const controller *control);

// Likewise for the opponents, and says so if one that the config lists has no seat.
void notice_seating(const stampede_listener *listener, const scenario *world);

// "NaN", "infinity" or "minus infinity".
const char *name_of_fault(float value);

#endif

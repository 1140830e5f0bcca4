// Ctrl-C as a request to stop, for a command that has only a little to finish.
#ifndef HOST_CLI_STOP_H
#define HOST_CLI_STOP_H

#include <signal.h>

#include "host/base/os.h"

static volatile sig_atomic_t stop_requested;

static inline void request_stop(int number) {
    (void)number;
    stop_requested = 1;
}

// A second signal has its usual effect.
static inline void stop_on_signal(void) {
    os_on_stop(request_stop, true);
}

#endif

// Drivers built on LLVM replace the program's signal handlers as they start, and when they first
// compile. These put them back.
#ifndef HOST_DEVICE_SIGNALS_H
#define HOST_DEVICE_SIGNALS_H

#include <signal.h>

enum {
    KEPT_SIGNALS = 8
};

static const int kept_signals[KEPT_SIGNALS] = {SIGINT,  SIGTERM, SIGHUP,  SIGPIPE,
                                               SIGXFSZ, SIGFPE,  SIGSEGV, SIGBUS};

typedef struct {
    struct sigaction of[KEPT_SIGNALS];
} signal_handlers;

static inline void signals_keep(signal_handlers *handlers) {
    for (int i = 0; i < KEPT_SIGNALS; i++)
        sigaction(kept_signals[i], NULL, &handlers->of[i]);
}

static inline void signals_restore(const signal_handlers *handlers) {
    for (int i = 0; i < KEPT_SIGNALS; i++)
        sigaction(kept_signals[i], &handlers->of[i], NULL);
}

#endif

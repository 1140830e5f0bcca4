#include "host/cli/stop.h"

#include <stampede/status.h>
#include <stdlib.h>

#include "host/base/busy.h"
#include "host/base/os.h"

#define POLITE_SECONDS 0.7           // from when nothing is unsaved
#define LONG_COMPILATION_SECONDS 5.0 // of all kernels together

static volatile sig_atomic_t requested, had_unsaved, is_polite, is_silent;
static volatile double requested_at;

static void exit_if_saved(void) {
    if (is_silent || !busy_close())
        return;
    os_print_error("stampede: " STOPPED "\n");
    _Exit(STAMPEDE_INTERRUPTED);
}

// Files are replaced atomically, so a second Ctrl-C loses only what came after the last checkpoint.
static void on_signal(int number) {
    (void)number;
    // Tools such as timeout(1) signal a process and then its group; that is one request.
    if (requested && os_seconds() - requested_at > 0.05)
        _Exit(STAMPEDE_INTERRUPTED);
    had_unsaved |= busy_with(BUSY_UNSAVED);
    if (!requested && !is_silent)
        os_print_error(had_unsaved ? "\nsaving; press Ctrl-C again to quit at once\n" : "\n");
    requested_at = os_seconds();
    requested = 1;
    if (!is_polite)
        exit_if_saved();
}

static void watch(void *context) {
    (void)context;
    double waited = 0.0, compiled = 0.0;
    for (double before = os_seconds();;) {
        os_sleep(0.05);
        const double passed = os_seconds() - before;
        before += passed;
        waited = requested && !busy_with(BUSY_UNSAVED) ? waited + passed : 0.0;
        if (requested && (!is_polite || waited > POLITE_SECONDS))
            exit_if_saved();
        if (compiled > LONG_COMPILATION_SECONDS || !busy_with(BUSY_COMPILING))
            continue;
        compiled += passed;
        if (compiled > LONG_COMPILATION_SECONDS)
            os_print_error("compiling the kernels, which can take a minute for a large task; later "
                           "runs reuse them\n");
    }
}

void stop_install(bool speaks) {
    is_silent = !speaks;
    os_on_stop(on_signal, false);
    if (speaks)
        os_thread_start(watch, NULL, 0); // it lasts as long as the process
}

const volatile sig_atomic_t *stop_politely(void) {
    is_polite = 1;
    return &requested;
}

bool stop_explains_failure(void) {
    return requested && !had_unsaved;
}

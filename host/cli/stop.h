// Ctrl-C, and a request to end, for every command: the program exits with status 130 as soon as no
// finished work is unsaved. A driver's compiler or an endless kernel therefore cannot delay it.
#ifndef HOST_CLI_STOP_H
#define HOST_CLI_STOP_H

#include <signal.h>
#include <stdbool.h>

#define STOPPED "stopped. Files on disk are whole."

// Also starts the thread that says when a compilation is a long one. A rank that does not `speak`
// only ever stops with the others.
void stop_install(bool speaks);
// For a command that stops by itself once this flag is set. It gets a moment to do so.
const volatile sig_atomic_t *stop_politely(void);
// Ctrl-C also ends a compiler that was started, which then looks like a fault. A failure to save is
// never put down to that.
bool stop_explains_failure(void);

#endif

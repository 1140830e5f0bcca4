// What this process's threads are in the midst of, for a program that must answer Ctrl-C promptly
// or explain a wait. These counts are all that library code keeps for the whole process.
#ifndef HOST_BASE_BUSY_H
#define HOST_BASE_BUSY_H

#include <stdbool.h>

typedef enum {
    BUSY_UNSAVED, // finished work is not on disk yet
    BUSY_COMPILING,
    BUSY_KINDS,
} busy_kind;

void busy_begin(busy_kind kind);
void busy_end(busy_kind kind);
bool busy_with(busy_kind kind);
// Gives false if something is unsaved. Otherwise the caller must end the process, since no thread
// gets past busy_begin(BUSY_UNSAVED) again. Safe in a signal handler.
bool busy_close(void);

#endif

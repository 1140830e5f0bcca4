// What the writers of the runtime's text files and their readers agree on.
#ifndef HOST_RUNTIME_RECORD_FORMAT_H
#define HOST_RUNTIME_RECORD_FORMAT_H

#include <stdbool.h>

#define RECORDING_OPENING "episode,tick,seat"
#define TICK_SECONDS_COLUMN "tick_s"

enum {
    REAL_TEXT_SIZE = 17 // the most that stampede_write_real writes
};

// Writes the number, with at most 9 digits, and a comma, and gives the place after that. Whatever
// the locale has for a decimal point becomes ".".
char *stampede_write_real(char *at, double value, int digits);

// What goes before a sense's or an action's name in a recording's header: "" unless an earlier
// column has that name. `senses` is null-ended, or null for a sense.
const char *stampede_column_prefix(const char *name, const char *const *senses);

#endif

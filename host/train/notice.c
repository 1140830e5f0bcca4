#include "host/train/notice.h"

#include <math.h>
#include <string.h>

void notice(const stampede_listener *listener, const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    format_list(message, sizeof message, format, arguments);
    va_end(arguments);
    if (listener->notice)
        listener->notice(message, listener->context);
}

void notice_lines(const stampede_listener *listener, const char *lines) {
    while (lines && *lines) {
        const size_t length = strcspn(lines, "\n");
        notice(listener, "%.*s", (int)length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void notice_engine(const stampede_listener *listener, const engine *device) {
    char line[1024];
    for (int i = 0; i < device->device_count; i++) {
        const engine *each = i == 0 ? device : &device->more[i - 1];
        engine_describe(each, line, sizeof line);
        notice(listener, "using %s", line);
        if (engine_warning(each, line, sizeof line))
            notice(listener, "warning: %s", line);
    }
}

void notice_controller(const stampede_listener *listener, const controller *control) {
    if (control->notice)
        notice(listener, "%s", control->notice);
}

void notice_seating(const stampede_listener *listener, const scenario *world) {
    for (int i = 0; i < world->opponent_count; i++)
        notice_controller(listener, &world->opponents[i]);
    if (world->seated_opponents < world->opponent_count && !world->awaits_league)
        notice(listener, "note: no seat is left for %d of the %d opponents",
               world->opponent_count - world->seated_opponents, world->opponent_count);
}

const char *name_of_fault(float value) {
    return isnan(value) ? "NaN" : value > 0 ? "infinity" : "minus infinity";
}

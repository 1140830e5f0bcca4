// The game with no window. It obeys a command on each line of its input, and answers with a line
// of JSON: a number of seconds to play, summer, winter, reload or forget.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "flock.h"

static bool obey(const char *command, flock *minds, world *field) {
    char *end;
    const double seconds = strtod(command, &end);
    long ticks = 0;
    if (strcmp(command, "summer") == 0)
        world_change_season(field, SUMMER);
    else if (strcmp(command, "winter") == 0)
        world_change_season(field, WINTER);
    else if (strcmp(command, "reload") == 0)
        flock_load(minds);
    else if (strcmp(command, "forget") == 0)
        flock_forget(minds);
    else if (!*end && seconds >= 0 && seconds <= 1e6)
        ticks = (long)(seconds / TICK_S + 0.25);
    else
        return false;

    double mean = 0;
    field->meals = field->crashes = field->catches = 0;
    for (long tick = 0; tick < ticks; tick++)
        mean += flock_tick(minds, field) / (double)ticks;
    printf("{\"generation\": %d, \"reward_mps\": %.4f, \"meals\": %ld, \"crashes\": %ld, "
           "\"catches\": %ld}\n",
           flock_generation(minds), mean, field->meals, field->crashes, field->catches);
    fflush(stdout);
    return true;
}

int main(int count, char **arguments) {
    static world field;
    static flock minds;
    if (count < 3 || count > 4) {
        fprintf(stderr, "usage: pasture-headless SEED CONTROLLER.h5 [FOLDER]\n");
        return 2;
    }
    world_start(&field, strtoull(arguments[1], NULL, 10), SUMMER);
    minds.path = arguments[2];
    minds.folder = arguments[3];
    if (!flock_load(&minds))
        return 2;
    bool understood = true;
    for (char line[256]; understood && fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\r\n")] = '\0';
        understood = obey(line, &minds, &field);
        if (!understood)
            fprintf(stderr,
                    "pasture: '%s' is no command. Give seconds, summer, winter, reload or "
                    "forget.\n",
                    line);
    }
    flock_unload(&minds);
    return understood ? 0 : 2;
}

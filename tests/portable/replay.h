// Holds a controller to the file NAME.rows, which has one character's decisions in turn: a row of
// senses, and then the trainer's actions. It does no arithmetic, so any flags may build it.
#ifndef TESTS_PORTABLE_REPLAY_H
#define TESTS_PORTABLE_REPLAY_H

#include <stdio.h>
#include <string.h>

// Prints the name if it has rows, and every action has the trainer's bits.
static void replay(const char *name, int sense_count, int action_count,
                   void (*act)(const float *senses, float *memory, float *actions)) {
    char path[256];
    snprintf(path, sizeof path, "%s.rows", name);
    FILE *rows = fopen(path, "rb");
    float row[256], memory[256] = {0}, actions[128];
    const size_t width = (size_t)sense_count + (size_t)action_count;
    int count = 0, wrong = 0;
    for (; rows && fread(row, sizeof *row, width, rows) == width; count++) {
        act(row, memory, actions);
        wrong += memcmp((char *)actions, (char *)(row + sense_count),
                        (size_t)action_count * sizeof *actions) != 0;
    }
    if (rows)
        fclose(rows);
    if (count > 0 && wrong == 0)
        printf("%s ", name);
}

#endif

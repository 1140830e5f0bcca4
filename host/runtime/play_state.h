// What the play module's files share. Only play_files.c touches the folder.
#ifndef HOST_RUNTIME_PLAY_STATE_H
#define HOST_RUNTIME_PLAY_STATE_H

#include <stampede/play.h>

#include "host/runtime/play_folder.h"
#include "host/runtime/reader.h"

// All zeros stand for none.
typedef struct {
    uint32_t checksum; // of its file
    int number, count;
    int loaded; // how many of the candidates
    uint32_t tags[PLAY_MOST_CANDIDATES], checksums[PLAY_MOST_CANDIDATES];
    stampede_controller *candidates[PLAY_MOST_CANDIDATES]; // the champion is first
} play_generation;

// A candidate's segments that have ended, and are not yet in the log.
typedef struct {
    unsigned long segments;
    double reward, seconds;
} play_tally;

struct stampede_play {
    runtime_pool pool;
    stampede_play_options options;
    stampede_controller *shipped;
    char *path, *name; // the folder, and the room after it for a file's name
    long resets;
    uint32_t
        passed_over; // the checksum of a generation that is another game's, or from before a reset
    play_generation current, next;
    play_tally tallies[PLAY_MOST_CANDIDATES];
    unsigned char deck[PLAY_MOST_CANDIDATES];
    int undealt;
    uint32_t random;
    double until_poll;
    bool log_failed, load_failed; // and the game has been told
};

// Each of these starts its messages with the file's path.
// Gives the file's bytes, in in->pool.
const void *stampede_play_read_file(reader *in, const char *path, size_t *size);
// Makes the folder, and puts the shipped controller there for the breeder.
void stampede_play_make_folder(stampede_play *self, const void *bytes, size_t size, reader *in);
long stampede_play_count_resets(stampede_play *self);
void stampede_play_note_reset(stampede_play *self, reader *in);
// Empties the tallies.
void stampede_play_write_log(stampede_play *self, reader *in);
// Gives false if there is no generation's file.
bool stampede_play_peek(stampede_play *self, uint32_t *checksum);
// Fills self->next, unless the generation descends from another controller or from before a reset.
void stampede_play_read_generation(stampede_play *self, reader *in);
// Loads one more of self->next.
void stampede_play_load_candidate(stampede_play *self, reader *in);

#endif

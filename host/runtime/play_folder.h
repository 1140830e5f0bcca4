// The folder through which games and `stampede breed` talk. Each file has writers on one side only,
// so neither side waits for the other. See docs/guide/play.md.
//
// A log's line sums some of one candidate's segments, as TAG,SEGMENTS,REWARD,SECONDS,CHECK. CHECK
// is play_line_check of all before it, as 8 lower-case hex digits, and a line that fails it is left
// out. Tag 0 acts as the shipped controller. The generation's file has the candidates' tags,
// checksums, genes and fitness, and which shipped controller and reset they descend from. Replacing
// it publishes a generation, and the breeder then removes older candidates and logs.
#ifndef HOST_RUNTIME_PLAY_FOLDER_H
#define HOST_RUNTIME_PLAY_FOLDER_H

#include <stddef.h>
#include <stdint.h>

// From games.
#define PLAY_SHIPPED "shipped.h5"
#define PLAY_RESETS "resets"        // a byte is added for each, so its size counts them
#define PLAY_LOG "scores-%08lx.log" // by the generation's checksum
// From the breeder.
#define PLAY_GENERATION "generation.h5"
#define PLAY_CANDIDATE "candidate-%lu.h5" // by its tag
#define PLAY_CHAMPION "champion.h5"

enum {
    PLAY_MOST_CANDIDATES = 64,
    PLAY_MOST_SEGMENTS = 1000, // that a breeder may want of each
    PLAY_LINE_SIZE = 80,
    // Games add nothing to a log of this size, which holds all that a breeder may want.
    PLAY_FULL_LOG = 8 << 20,
    PLAY_NAME_SIZE = 40,
};

// FNV-1a. It ends each line of a log, and tells a whole line from one that is torn or mixed.
static inline uint32_t play_line_check(const char *line, size_t length) {
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)line[i]) * 16777619U;
    return hash;
}

#endif

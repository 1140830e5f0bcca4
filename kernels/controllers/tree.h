// Interprets strategy trees. A decision follows tests, calls and ends until it meets an action. It
// takes that action, and those right after it while each sets a different one of the task's, and
// leaves its place in memory for the next decision.
//
// The code is a word for each node, in a float's bits. A node's successors lie side by side. The
// main tree's root is word 0, and a called tree's is the word with its number, counted from 1.
// memory[0] is the place to go on from, and memory[number] is where that tree's end leads.
#ifndef STAMPEDE_TREE_H
#define STAMPEDE_TREE_H

#include "ports.h"

// A word's kind, and what its subject is.
enum {
    TREE_END = 0,    // the number of its own tree; 0 in the main one
    TREE_CALL = 1,   // the number of the called tree
    TREE_TEST = 2,   // the test's number
    TREE_ACTION = 3, // the action's number. Its level says which value, counted from 1.
};

enum {
    TREE_MOST_NODES = 4096,
    TREE_MOST_TREES = 64,
    TREE_MOST_OPERATIONS = 1024,
    TREE_MOST_NUMBERS = 63, // edges of a test, and values of an action
    // Calls within calls could take very long. After so many nodes a decision does nothing.
    TREE_MOST_VISITS = 4096,
};

// A whole number for each lane.
typedef struct {
    int of[LANES];
} tree_row;

// The top two bits stay 0, so that no word is a NaN, which copying might change.
STAMPEDE_FUNCTION uint32_t tree_word(uint32_t kind, uint32_t successors, uint32_t subject,
                                     uint32_t level) {
    return kind | successors << 2 | subject << 14 | level << 24;
}

STAMPEDE_FUNCTION int tree_kind_of(uint32_t word) {
    return (int)(word & 3U);
}

STAMPEDE_FUNCTION int tree_successors_of(uint32_t word) {
    return (int)(word >> 2 & 4095U);
}

STAMPEDE_FUNCTION int tree_subject_of(uint32_t word) {
    return (int)(word >> 14 & 1023U);
}

STAMPEDE_FUNCTION int tree_level_of(uint32_t word) {
    return (int)(word >> 24);
}

// Memory is a game's own, so it may hold anything.
STAMPEDE_FUNCTION int tree_place(float remembered, int length) {
    return (int)stampede_clamp(remembered, 0.0f, (float)(length - 1));
}

// How far each lane's decision has come.
typedef struct {
    int place[LANES];
    uint32_t word[LANES]; // at that place
    int visits[LANES];
    int from_root[LANES]; // whether it has been at the main tree's root
} tree_walk;

STAMPEDE_FUNCTION uint32_t tree_fetch(STAMPEDE_VALUES const float *code, bool per_lane, int place,
                                      int lane) {
    return stampede_float_bits(code[per_lane ? place * LANES + lane : place]);
}

// Whether the lane is at the main tree's end, and may start again from its root.
STAMPEDE_FUNCTION int tree_restarts(const tree_walk *walk, int lane) {
    const uint32_t word = walk->word[lane];
    return (tree_kind_of(word) | tree_subject_of(word) | walk->from_root[lane]) == 0;
}

// Takes all lanes at once through tests and restarts, which are most of a decision. Alone, a lane
// would guess wrong at many of its branches.
STAMPEDE_FUNCTION void tree_walk_together(STAMPEDE_VALUES const float *code, bool per_lane,
                                          const tree_row *branches, tree_walk *walk) {
    for (int visits = 0, more = 1; more && visits < TREE_MOST_VISITS; visits++) {
        more = 0;
        FOR_LANES(lane) {
            const uint32_t word = walk->word[lane];
            const int tests = tree_kind_of(word) == TREE_TEST;
            const int restarts = tree_restarts(walk, lane);
            const int branch = branches[tests ? tree_subject_of(word) : 0].of[lane];
            const int otherwise = restarts ? 0 : walk->place[lane];
            walk->place[lane] = tests ? tree_successors_of(word) + branch : otherwise;
            walk->word[lane] = tree_fetch(code, per_lane, walk->place[lane], lane);
            walk->visits[lane] += tests | restarts;
            walk->from_root[lane] |= restarts;
            more |= (tree_kind_of(walk->word[lane]) == TREE_TEST) | tree_restarts(walk, lane);
        }
    }
}

// Finishes one lane's decision, from wherever its walk has come to.
STAMPEDE_FUNCTION void tree_walk_alone(STAMPEDE_VALUES const float *code, bool per_lane, int length,
                                       const tree_row *branches, const tree_walk *walk,
                                       lane_row *memory, tree_row *levels, int lane) {
    int place = walk->place[lane];
    bool from_root = walk->from_root[lane];
    uint32_t word = walk->word[lane];
    for (int visits = walk->visits[lane];
         tree_kind_of(word) != TREE_ACTION && visits < TREE_MOST_VISITS; visits++) {
        const int subject = tree_subject_of(word);
        if (tree_kind_of(word) == TREE_TEST) {
            place = tree_successors_of(word) + branches[subject].of[lane];
        } else if (tree_kind_of(word) == TREE_CALL) {
            memory[subject].of[lane] = (float)tree_successors_of(word);
            place = subject;
        } else if (subject > 0) {
            place = tree_place(memory[subject].of[lane], length);
        } else {
            place = 0;
            if (from_root)
                break;
            from_root = true;
        }
        word = tree_fetch(code, per_lane, place, lane);
    }
    while (tree_kind_of(word) == TREE_ACTION && levels[tree_subject_of(word)].of[lane] == 0) {
        levels[tree_subject_of(word)].of[lane] = tree_level_of(word);
        place = tree_successors_of(word);
        word = tree_fetch(code, per_lane, place, lane);
    }
    memory[0].of[lane] = (float)place;
}

// `branches` has the outcome of each test. `levels` starts as zeros, and is given the level of each
// action that is taken.
STAMPEDE_FUNCTION void tree_decide(STAMPEDE_VALUES const float *code, bool per_lane, int length,
                                   const tree_row *branches, lane_row *memory, tree_row *levels) {
    tree_walk walk;
    FOR_LANES(lane) {
        walk.place[lane] = tree_place(memory[0].of[lane], length);
        walk.word[lane] = tree_fetch(code, per_lane, walk.place[lane], lane);
        walk.visits[lane] = 0;
        walk.from_root[lane] = walk.place[lane] == 0;
    }
    if (LANES > 1)
        tree_walk_together(code, per_lane, branches, &walk);
    for (int lane = 0; lane < LANES; lane++)
        tree_walk_alone(code, per_lane, length, branches, &walk, memory, levels, lane);
}

#endif

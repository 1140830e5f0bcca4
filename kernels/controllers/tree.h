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

// Decides in one lane, whose words are code[place * stride]. `branches` has the outcome of each
// test. `levels` starts as zeros, and is given the level of each action that is taken.
STAMPEDE_FUNCTION void tree_decide(STAMPEDE_VALUES const float *code, size_t stride, int length,
                                   const tree_row *branches, lane_row *memory, tree_row *levels,
                                   int lane) {
    int place = tree_place(memory[0].of[lane], length);
    bool from_root = place == 0;
    uint32_t word = stampede_float_bits(code[(size_t)place * stride]);
    for (int visits = 0; tree_kind_of(word) != TREE_ACTION && visits < TREE_MOST_VISITS; visits++) {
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
        word = stampede_float_bits(code[(size_t)place * stride]);
    }
    while (tree_kind_of(word) == TREE_ACTION && levels[tree_subject_of(word)].of[lane] == 0) {
        levels[tree_subject_of(word)].of[lane] = tree_level_of(word);
        place = tree_successors_of(word);
        word = stampede_float_bits(code[(size_t)place * stride]);
    }
    memory[0].of[lane] = (float)place;
}

#endif

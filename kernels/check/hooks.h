// What the checked build of a task (before.h and after.h) and host/check/watch.c agree on. That
// build is plain C, and runs in the host's own process.
#ifndef STAMPEDE_CHECK_HOOKS_H
#define STAMPEDE_CHECK_HOOKS_H

// The task's functions. The first six are numbered as their STAMPEDE_PHASE.
enum {
    STAMPEDE_WATCH_RESET,
    STAMPEDE_WATCH_OBSERVE,
    STAMPEDE_WATCH_STEP,
    STAMPEDE_WATCH_JUDGE,
    STAMPEDE_WATCH_RESET_PROP,
    STAMPEDE_WATCH_STEP_PROP,
    STAMPEDE_WATCH_DRAW,
    STAMPEDE_WATCH_DRAW_PROP,
    STAMPEDE_WATCH_DRAW_SCENE,
    STAMPEDE_WATCH_FUNCTIONS,
};

// What the task is doing at some line, and the numbers that come with it.
enum {
    STAMPEDE_MARK_TURN,     // of a loop
    STAMPEDE_MARK_SEAT,     // the index, and the count
    STAMPEDE_MARK_PROP,     // likewise
    STAMPEDE_MARK_WAYPOINT, // likewise
    STAMPEDE_MARK_RANDOM,   // the index
    STAMPEDE_MARK_SQRT,     // the argument
    STAMPEDE_MARK_LOG,      // likewise
};

// What the compiler's own checks have caught.
enum {
    STAMPEDE_CAUGHT_INDEX,
    STAMPEDE_CAUGHT_POINTER,
    STAMPEDE_CAUGHT_DIVISION,
    STAMPEDE_CAUGHT_CAST,
    STAMPEDE_CAUGHT_SHIFT,
    STAMPEDE_CAUGHT_OVERFLOW,
};

typedef struct {
    int function;
    stampede_episode *episode;
    void *me;
    void *last;   // the senses, the actions, the metrics or the canvas
    float result; // the reward, or whether the seat succeeded
} stampede_watch_call;

typedef struct {
    void *context;
    // Has `run` make the call, unless the episode has already gone wrong.
    void (*call)(void *context, stampede_watch_call *call, void (*run)(stampede_watch_call *));
    // These two do not return from a fault that the task cannot go on from.
    void (*mark)(void *context, int what, const char *file, int line, double value, int count);
    // `facts` and the two values are as the compiler passes them to its sanitizer's handlers.
    void (*caught)(void *context, int what, const void *facts, uintptr_t left, uintptr_t right);

    unsigned state_bytes, prop_bytes; // the build sets these
} stampede_watch_hooks;

#endif

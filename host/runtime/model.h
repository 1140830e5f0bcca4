// A controller in the runtime. A new kind is one file that defines a runtime_kind, and one row in
// model.c. Its arithmetic is the kernels' own, from kernels/controllers/.
#ifndef HOST_RUNTIME_MODEL_H
#define HOST_RUNTIME_MODEL_H

#include "kernels/controllers/precise.h"

#include <math.h>

// So that DEFINE_DECIDE can use the instruction where the C library's fmaf is not trusted, gcc is
// told to call ours in its place. A kind includes this file before its arithmetic.
#if defined(__x86_64__) && defined(__MINGW32__) && !defined(__clang__)
#define STAMPEDE_FMAF_IS_REPLACED_
float fmaf(float a, float b, float c) __asm__("stampede_model_fmaf");
#endif

#include "host/runtime/reader.h"
#include "kernels/controllers/ports.h"

enum {
    BLOCK_ROWS = 8,      // characters whose numbers make one vector
    MOST_ROWS = 64,      // characters that decide together
    MOST_OUTPUTS = 4096, // of all those
    MOST_MEMORY = 4096,  // of a character
    MOST_PORTS = 1024,
    MOST_POINTS = 1024, // of a port
    KNOWN_ANSWERS = 32,
};

// Decides for up to MOST_ROWS characters. `senses` are the game's rows; `memory` may be null.
typedef void decide_block(const stampede_controller *self, size_t rows, const float *senses,
                          float *memory, float *outputs);

typedef struct {
    const char *name;
    // Sets `detail`, `decide`, `output_count` and `memory_count`, once the ports are loaded.
    void (*load)(stampede_controller *self, reader *in);
    // Whether its outputs are as a network's: a score for each choice, and -1 to 1 for a range.
    // Otherwise there is one for each action, which is moved to the nearest legal value.
    bool scores;
} runtime_kind;

// A controller's senses or actions, and their places in a game's rows.
typedef struct {
    stampede_port *ports;
    int count;
    // Ports after those, which its kind does not know: flags of masks, or actions at rest. A row
    // need not have the latter.
    int extra_count;
    int *places; // of each port, or -1
    stampede_port *row;
    int row_count;
} port_table;

struct stampede_controller {
    runtime_pool pool;
    const runtime_kind *kind;
    decide_block *decide;
    port_table senses, actions;
    int **flags; // for each action null, or the sense that forbids each choice; null with no masks
    int output_count, memory_count;
    const struct human_limits *limits; // or null
    int decision_ticks;
    float tick_seconds;
    uint32_t checksum;
    void *detail; // the kind's own
};

// Null-ended, in kinds.c.
extern const runtime_kind *const stampede_kinds[];
// A behaviour's own program is run as a rule base's.
extern const runtime_kind stampede_fuzzy_kind;

// Gives the controller in a sealed file, as stampede_load does, or null. The pool that `from` has
// is for what is needed only while loading.
stampede_controller *stampede_model_load(reader *from, const void *bytes, size_t size,
                                         const stampede_load_options *options);
// Gives a controller whose rows are in the file's order, or null. It does not check known answers.
stampede_controller *stampede_model_read(reader *in, stampede_allocator allocator);
// The same for a controller inside another, in the pool that `in` has. `self` starts as zeros.
void stampede_model_fill(stampede_controller *self, reader *in);
// Puts the rows in the order of the null-ended `names`. `what` is "sense" or "action".
void stampede_model_order(port_table *table, const char *const *names, const char *what,
                          reader *in);
// Fills rows of outputs and of actions, for at most MOST_OUTPUTS / output_count characters.
void stampede_model_act(const stampede_controller *self, size_t rows, const float *senses,
                        float *memory, float *outputs, float *actions);

// Reads the human limits of a controller whose kind has loaded, and adds their state to its memory.
void stampede_human_load(stampede_controller *self, reader *in);
// What stampede_model_act does for such a controller.
void stampede_human_act(const stampede_controller *self, size_t rows, const float *senses,
                        float *memory, float *outputs, float *actions);

// DEFINE_DECIDE compiles the inline function `name` twice, and BEST_DECIDE chooses for this CPU.
// Without the instruction, fma is worked out in software, to the same bits.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_MSC_VER)
#ifdef __clang__
#define FUSED_TARGET __attribute__((target("avx2,fma")))
#else
#define FUSED_TARGET __attribute__((target("avx2,fma,ieee-fp"))) // see STAMPEDE_HEEDS_NAN
#endif
#define cpu_fuses()                                                                                \
    (__builtin_cpu_init(), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define FUSED_TARGET
#define cpu_fuses() false
#endif

#define DEFINE_DECIDE_AS(name, variant, attributes)                                                \
    attributes static void name##_##variant(const stampede_controller *self, size_t rows,          \
                                            const float *senses, float *memory, float *outputs) {  \
        name(self, rows, senses, memory, outputs);                                                 \
    }
#define DEFINE_DECIDE(name)                                                                        \
    DEFINE_DECIDE_AS(name, anywhere, STAMPEDE_HEEDS_NAN) DEFINE_DECIDE_AS(name, fused, FUSED_TARGET)
#define BEST_DECIDE(name) (cpu_fuses() ? name##_fused : name##_anywhere)

STAMPEDE_FUNCTION float sense_of(const stampede_controller *self, const float *senses, size_t row,
                                 int sense) {
    return senses[row * (size_t)self->senses.row_count + (size_t)self->senses.places[sense]];
}

STAMPEDE_FUNCTION const int *flags_of(const stampede_controller *self, int action) {
    return self->flags ? self->flags[action] : NULL;
}

// One number of each of so many characters.
typedef struct {
    float of[BLOCK_ROWS];
} block;

// A compiler vectorises a short loop only if it has not unrolled it first.
#if defined(__clang__)
#define KEEP_LOOP _Pragma("clang loop unroll(disable)")
#elif defined(__GNUC__)
#define KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define KEEP_LOOP
#endif
#define FOR_BLOCK(lane)                                                                            \
    KEEP_LOOP for (int lane = 0; lane < BLOCK_ROWS; lane++) // NOLINT(bugprone-macro-parentheses)

// The edges that the value has reached. NaN reaches none.
STAMPEDE_FUNCTION int bin_of(const stampede_port *sense, float value) {
    int bin = 0;
    for (int edge = 0; edge < sense->point_count; edge++)
        bin += value >= sense->points[edge];
    return bin;
}

#endif

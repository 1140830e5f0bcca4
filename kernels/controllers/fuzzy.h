// Fuzzy inference, as a program over numbered registers. The host turns a rule base into such a
// program (host/controllers/fuzzy/program.c). A kernel either spells each instruction out as a
// call, or hands the table to fuzzy_run; both give the same bits. The only loops are sweeps of a
// fixed length, which do not nest, so a decision's time is known from the table.
#ifndef STAMPEDE_FUZZY_H
#define STAMPEDE_FUZZY_H

#include "ports.h"

#define FUZZY_BY_LANE(name, formula)                                                               \
    STAMPEDE_FUNCTION lane_float name(lane_float first, lane_float second) {                       \
        lane_row a;                                                                                \
        lane_row b;                                                                                \
        a.all = first;                                                                             \
        b.all = second;                                                                            \
        FOR_LANES(lane) {                                                                          \
            b.of[lane] = (formula);                                                                \
        }                                                                                          \
        return b.all;                                                                              \
    }

FUZZY_BY_LANE(fuzzy_lane_abs, stampede_abs(a.of[lane]))
FUZZY_BY_LANE(fuzzy_lane_floor, stampede_floor(a.of[lane]))
FUZZY_BY_LANE(fuzzy_lane_sqrt, stampede_sqrt(a.of[lane]))
FUZZY_BY_LANE(fuzzy_lane_exp, stampede_exp(a.of[lane]))
FUZZY_BY_LANE(fuzzy_lane_log, stampede_log(a.of[lane]))
FUZZY_BY_LANE(fuzzy_lane_sin, stampede_sin(a.of[lane]))
FUZZY_BY_LANE(fuzzy_lane_cos, stampede_cos(a.of[lane]))
FUZZY_BY_LANE(fuzzy_lane_atan2, stampede_atan2(a.of[lane], b.of[lane]))

// Each operation, and what it makes of the registers a, b and c. MIN and MAX give b if either is
// NaN, so CLAMP gives b for NaN, and a NaN input belongs to no set.
#define FUZZY_OPERATIONS(X)                                                                        \
    X(COPY, a)                                                                                     \
    X(ADD, a + b)                                                                                  \
    X(SUBTRACT, a - b)                                                                             \
    X(MULTIPLY, (a) * (b))                                                                         \
    X(DIVIDE, a / b)                                                                               \
    X(FMA, lane_fma(a, b, c))                                                                      \
    X(SLOPE, (a - b) * c)                                                                          \
    X(MIN, lane_min(a, b))                                                                         \
    X(MAX, lane_max(a, b))                                                                         \
    X(CLAMP, lane_min(lane_max(a, b), c))                                                          \
    X(AT_LEAST, a >= b ? lane_all(1.0f) : lane_all(0.0f))                                          \
    X(ABOVE, a > b ? lane_all(1.0f) : lane_all(0.0f))                                              \
    X(CHOOSE, a > lane_all(0.0f) ? b : c)                                                          \
    X(ABS, fuzzy_lane_abs(a, b))                                                                   \
    X(FLOOR, fuzzy_lane_floor(a, b))                                                               \
    X(SQRT, fuzzy_lane_sqrt(a, b))                                                                 \
    X(EXP, fuzzy_lane_exp(a, b))                                                                   \
    X(LOG, fuzzy_lane_log(a, b))                                                                   \
    X(SIN, fuzzy_lane_sin(a, b))                                                                   \
    X(COS, fuzzy_lane_cos(a, b))                                                                   \
    X(ATAN2, fuzzy_lane_atan2(a, b))

#define FUZZY_ENUMERATE(name, formula) FUZZY_##name,

// A sweep runs the next `b` instructions `a` times; those two are counts, not registers. Before
// each round it puts a position in register `to`, and a weight in register `c`.
enum {
    FUZZY_OPERATIONS(FUZZY_ENUMERATE)
    // A sweep through 0, 1, 2...
    FUZZY_SCAN,
    // A sweep through the Gauss-Legendre nodes of 0 to 1, then of 1 to 2...
    FUZZY_INTEGRATE,
};

typedef struct {
    uint16_t operation, to, a, b, c;
} fuzzy_instruction;

#define FUZZY_DEFINE(name, formula)                                                                \
    STAMPEDE_FUNCTION lane_float fuzzy_##name(lane_float a, lane_float b, lane_float c) {          \
        (void)b;                                                                                   \
        (void)c;                                                                                   \
        return formula;                                                                            \
    }
FUZZY_OPERATIONS(FUZZY_DEFINE)

#define FUZZY_CASE(name, formula)                                                                  \
    case FUZZY_##name:                                                                             \
        return fuzzy_##name(a, b, c);

STAMPEDE_FUNCTION lane_float fuzzy_execute(int operation, lane_float a, lane_float b,
                                           lane_float c) {
    switch (operation) {
        FUZZY_OPERATIONS(FUZZY_CASE)
    default:
        return a;
    }
}

// The nodes crowd towards the ends, which is where a faint rule clips its set.
#define FUZZY_NODES 32
STAMPEDE_TABLE float fuzzy_nodes[FUZZY_NODES][2] = {
    {0.00136806908f, 0.003509305f}, {0.00719424423f, 0.00813719737f},
    {0.0176188722f, 0.0126960327f}, {0.032546962f, 0.0171369315f},
    {0.0518394221f, 0.021417949f},  {0.0753161931f, 0.0254990296f},
    {0.102758102f, 0.0293420467f},  {0.133908941f, 0.0329111114f},
    {0.168477867f, 0.0361728971f},  {0.206142121f, 0.0390969479f},
    {0.246550046f, 0.0416559621f},  {0.289324362f, 0.0438260465f},
    {0.334065699f, 0.0455869393f},  {0.380356319f, 0.0469221995f},
    {0.427764019f, 0.04781936f},    {0.475846167f, 0.0482700443f},
    {0.524153833f, 0.0482700443f},  {0.572235981f, 0.04781936f},
    {0.619643681f, 0.0469221995f},  {0.665934301f, 0.0455869393f},
    {0.710675638f, 0.0438260465f},  {0.753449954f, 0.0416559621f},
    {0.793857879f, 0.0390969479f},  {0.831522133f, 0.0361728971f},
    {0.866091059f, 0.0329111114f},  {0.897241898f, 0.0293420467f},
    {0.924683807f, 0.0254990296f},  {0.948160578f, 0.021417949f},
    {0.967453038f, 0.0171369315f},  {0.982381128f, 0.0126960327f},
    {0.992805756f, 0.00813719737f}, {0.998631931f, 0.003509305f}};

STAMPEDE_FUNCTION lane_float fuzzy_position(int sweep, uint32_t round) {
    const uint32_t whole = round / FUZZY_NODES;
    return lane_all(sweep == FUZZY_SCAN ? (float)round
                                        : (float)whole + fuzzy_nodes[round % FUZZY_NODES][0]);
}

STAMPEDE_FUNCTION lane_float fuzzy_weight(uint32_t round) {
    return lane_all(fuzzy_nodes[round % FUZZY_NODES][1]);
}

#if defined(__OPENCL_VERSION__) && defined(__clang__)
#define FUZZY_KEEP_LOOP _Pragma("clang loop unroll(disable)")
#else
#define FUZZY_KEEP_LOOP
#endif

#ifdef __OPENCL_VERSION__
#define FUZZY_IN_TABLE __constant
#else
#define FUZZY_IN_TABLE const
#endif

// The caller has filled the first registers: the constants, and then what the program is given.
STAMPEDE_FUNCTION void fuzzy_run(FUZZY_IN_TABLE fuzzy_instruction *table, int count,
                                 lane_float *registers) {
    int sweep = 0;
    int end = -1;
    uint32_t round = 0U;
    FUZZY_KEEP_LOOP for (int at = 0; at < count;) {
        const fuzzy_instruction next = table[at++];
        if (next.operation < FUZZY_SCAN) {
            registers[next.to] = fuzzy_execute(next.operation, registers[next.a], registers[next.b],
                                               registers[next.c]);
            if (at != end || ++round == table[sweep].a)
                continue;
        } else {
            sweep = at - 1;
            end = at + next.b;
            round = 0U;
        }
        registers[table[sweep].to] = fuzzy_position(table[sweep].operation, round);
        registers[table[sweep].c] = fuzzy_weight(round);
        at = sweep + 1;
    }
}

#endif

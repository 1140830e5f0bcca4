// The register machine: a program over numbered registers, into which the host turns a rule base or
// a behaviour. A kernel either spells each instruction out as a
// call, or hands the table to machine_run; both give the same bits. The only loops are sweeps of a
// fixed length, which do not nest, so a decision's time is known from the table.
#ifndef STAMPEDE_MACHINE_H
#define STAMPEDE_MACHINE_H

#include "ports.h"

#define MACHINE_BY_LANE(name, formula)                                                             \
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

MACHINE_BY_LANE(machine_lane_abs, stampede_abs(a.of[lane]))
MACHINE_BY_LANE(machine_lane_floor, stampede_floor(a.of[lane]))
MACHINE_BY_LANE(machine_lane_sqrt, stampede_sqrt(a.of[lane]))
MACHINE_BY_LANE(machine_lane_exp, stampede_exp(a.of[lane]))
MACHINE_BY_LANE(machine_lane_log, stampede_log(a.of[lane]))
MACHINE_BY_LANE(machine_lane_sin, stampede_sin(a.of[lane]))
MACHINE_BY_LANE(machine_lane_cos, stampede_cos(a.of[lane]))
MACHINE_BY_LANE(machine_lane_atan2, stampede_atan2(a.of[lane], b.of[lane]))

// Each operation, and what it makes of the registers a, b and c. MIN and MAX give b if either is
// NaN, so CLAMP gives b for NaN, and a NaN input belongs to no set.
#define MACHINE_OPERATIONS(X)                                                                      \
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
    X(ABS, machine_lane_abs(a, b))                                                                 \
    X(FLOOR, machine_lane_floor(a, b))                                                             \
    X(SQRT, machine_lane_sqrt(a, b))                                                               \
    X(EXP, machine_lane_exp(a, b))                                                                 \
    X(LOG, machine_lane_log(a, b))                                                                 \
    X(SIN, machine_lane_sin(a, b))                                                                 \
    X(COS, machine_lane_cos(a, b))                                                                 \
    X(ATAN2, machine_lane_atan2(a, b))

#define MACHINE_ENUMERATE(name, formula) MACHINE_##name,

// A sweep runs the next `b` instructions `a` times; those two are counts, not registers. Before
// each round it puts a position in register `to`, and a weight in register `c`.
enum {
    MACHINE_OPERATIONS(MACHINE_ENUMERATE)
    // A sweep through 0, 1, 2...
    MACHINE_SCAN,
    // A sweep through the Gauss-Legendre nodes of 0 to 1, then of 1 to 2...
    MACHINE_INTEGRATE,
};

typedef struct {
    uint16_t operation, to, a, b, c;
} machine_instruction;

#define MACHINE_DEFINE(name, formula)                                                              \
    STAMPEDE_FUNCTION lane_float machine_##name(lane_float a, lane_float b, lane_float c) {        \
        (void)b;                                                                                   \
        (void)c;                                                                                   \
        return formula;                                                                            \
    }
MACHINE_OPERATIONS(MACHINE_DEFINE)

#define MACHINE_CASE(name, formula)                                                                \
    case MACHINE_##name:                                                                           \
        return machine_##name(a, b, c);

STAMPEDE_FUNCTION lane_float machine_execute(int operation, lane_float a, lane_float b,
                                             lane_float c) {
    switch (operation) {
        MACHINE_OPERATIONS(MACHINE_CASE)
    default:
        return a;
    }
}

// The nodes crowd towards the ends, which is where a faint rule clips its set.
#define MACHINE_NODES 32
STAMPEDE_TABLE float machine_nodes[MACHINE_NODES][2] = {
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

STAMPEDE_FUNCTION lane_float machine_position(int sweep, uint32_t round) {
    const uint32_t whole = round / MACHINE_NODES;
    return lane_all(sweep == MACHINE_SCAN ? (float)round
                                          : (float)whole + machine_nodes[round % MACHINE_NODES][0]);
}

STAMPEDE_FUNCTION lane_float machine_weight(uint32_t round) {
    return lane_all(machine_nodes[round % MACHINE_NODES][1]);
}

#if defined(__OPENCL_VERSION__) && defined(__clang__)
#define MACHINE_KEEP_LOOP _Pragma("clang loop unroll(disable)")
#else
#define MACHINE_KEEP_LOOP
#endif

#ifdef __OPENCL_VERSION__
#define MACHINE_IN_TABLE __constant
#else
#define MACHINE_IN_TABLE const
#endif

// The caller has filled the first registers: the constants, and then what the program is given.
STAMPEDE_FUNCTION void machine_run(MACHINE_IN_TABLE machine_instruction *table, int count,
                                   lane_float *registers) {
    int sweep = 0;
    int end = -1;
    uint32_t round = 0U;
    MACHINE_KEEP_LOOP for (int at = 0; at < count;) {
        const machine_instruction next = table[at++];
        if (next.operation < MACHINE_SCAN) {
            registers[next.to] = machine_execute(next.operation, registers[next.a],
                                                 registers[next.b], registers[next.c]);
            if (at != end || ++round == table[sweep].a)
                continue;
        } else {
            sweep = at - 1;
            end = at + next.b;
            round = 0U;
        }
        registers[table[sweep].to] = machine_position(table[sweep].operation, round);
        registers[table[sweep].c] = machine_weight(round);
        at = sweep + 1;
    }
}

#endif

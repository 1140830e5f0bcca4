// A crew is the work-items that take one task together. On a CPU it is a single work-item, whose
// lanes are neighbouring columns of a matrix. On a GPU it is a work-group of CREW_ITEMS.
#include "../controllers/mlp.h"
#include "network.h"

typedef STAMPEDE_GLOBAL float *floats;
typedef STAMPEDE_GLOBAL const float *const_floats;

// A pack is the neighbouring columns that one instruction loads.
#if !defined(__OPENCL_VERSION__)
#define PACK 8
typedef float pack __attribute__((vector_size(4 * PACK)));
#define pack_all(value) ((value) - (pack){0.0f})
#if defined(__FMA__) && !defined(__clang__) // gcc would make a poor job of the loop
#define pack_fma __builtin_ia32_vfmaddps256
#else
#define pack_fma(a, b, c) EACH_COLUMN(stampede_fma((a)[i], (b)[i], (c)[i]))
#endif
#define pack_if_positive(test, value) EACH_COLUMN((test)[i] > 0.0f ? (value)[i] : 0.0f)
#define pack_smooth(sum) EACH_COLUMN(mlp_smooth(ACTIVATION, (sum)[i]))
#define EACH_COLUMN(value)                                                                         \
    ({                                                                                             \
        pack made;                                                                                 \
        MLP_KEEP_LOOP for (int i = 0; i < PACK; i++) made[i] = (value);                            \
        made;                                                                                      \
    })
#else
#if CREW_ITEMS > 1
#define PACK 4
typedef float4 pack;
#define pack_smooth(sum)                                                                           \
    (pack)(mlp_smooth(ACTIVATION, (sum).x), mlp_smooth(ACTIVATION, (sum).y),                       \
           mlp_smooth(ACTIVATION, (sum).z), mlp_smooth(ACTIVATION, (sum).w))
#else
#define PACK LANES
typedef lane_float pack;
#define pack_smooth(sum) mlp_smooth(ACTIVATION, sum)
#endif
#define pack_all(value) ((pack)(value))
#define pack_fma fma
#define pack_if_positive(test, value) ((test) > pack_all(0.0f) ? (value) : pack_all(0.0f))
#endif

// A tile is the most rows and packs that a work-item sums at once: enough to hide an fma's latency,
// few enough for its registers.
#define TILE_ROWS 8
#if CREW_ITEMS > 1
#define TILE_PACKS 1
#define TILE_TERMS 4
#define WORKER ((int)get_local_id(0))
#define crew_wait() barrier(CLK_GLOBAL_MEM_FENCE)
#define UNROLL_TERMS _Pragma("unroll 2")
#define UNROLL_LOADS _Pragma("unroll 16") // to wait for many at once
#define KEEP_LOOP _Pragma("unroll 1")
#define CREW_STAGE BETWEEN_BARRIERS
#else
#define TILE_PACKS 2
#define TILE_TERMS 1
#define WORKER 0
#define crew_wait()
#define UNROLL_TERMS
#define UNROLL_LOADS
#define KEEP_LOOP
#define CREW_STAGE STAMPEDE_FUNCTION
#endif

// A CREW_STAGE is given its `worker`, since PoCL inlines any function that asks for it.
#define FOR_SHARE(index, worker, count)                                                            \
    for (int index = (worker); index < (count); index += CREW_ITEMS)
#ifdef __OPENCL_VERSION__
#define FOR_EACH STAMPEDE_FOR
#else // The twin, too, must unroll these loops to learn a tile's shape.
#define FOR_EACH(index, count) _Pragma("GCC unroll 8") STAMPEDE_FOR(index, count)
#endif
// Unrolled even by a compiler that has not yet learnt `count`.
#define FOR_FIRST(index, count, most)                                                              \
    FOR_EACH(index, most)                                                                          \
        if (index < (count))
#define pack_at(place) (*(STAMPEDE_GLOBAL pack *)(place))
#define lanes_at(place) (*(STAMPEDE_GLOBAL lane_float *)(place))

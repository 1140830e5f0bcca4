// A trial plays another task, which is wrapped round the user's. This goes before the user's, gives
// its names a prefix, and defines the hooks in its checked text. trial_after.h is the wrapper.
// Faults leave by way of the state and the metrics, so the engine needs to know nothing of this.

// A trial is short, so the twin would spend far longer on optimising it than on playing it.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__OPENCL_VERSION__)
#pragma GCC optimize("O1", "fp-contract=off")
#undef STAMPEDE_FUNCTION
#define STAMPEDE_FUNCTION static __attribute__((unused))
#endif

typedef struct {
    int kind, site, index, count, tick, phase, owner;
} stampede_fault;

// For one call of the task. Its episode's `seat_states` points to this.
typedef struct {
    const stampede_episode *episode; // the engine's
    stampede_fault fault;            // the first
    int turns;
} stampede_guard;

STAMPEDE_FUNCTION void stampede_guard_fail(stampede_guard *guard, int kind, int site, int index,
                                           int count) {
    const stampede_episode *at = guard->episode;
    const stampede_fault fault = {kind, site, index, count, at->tick, at->phase, at->seat};
    if (guard->fault.kind == STAMPEDE_FAULT_NONE)
        guard->fault = fault;
}

// A length is an array's; or -1 if it is not known; or, for a pointer into an array, -2 less the
// elements that remain. This gives those, unless it is not known.
STAMPEDE_FUNCTION int stampede_guard_room(int length) {
    return length < 0 ? -2 - length : length;
}

STAMPEDE_FUNCTION int stampede_guard_rest(int length, int offset) {
    return length == -1 ? -1 : -2 - (stampede_guard_room(length) - offset);
}

// Gives an index that is safe. `beyond` is 1 for one that only makes a pointer, which may stand
// just after the end.
STAMPEDE_FUNCTION int stampede_guard_index(stampede_guard *guard, int kind, int site, int index,
                                           int length, int beyond) {
    const int room = stampede_guard_room(length);
    if (length == -1 || (index < room + beyond && (index >= 0 || length < 0)))
        return index;
    stampede_guard_fail(guard, length < 0 ? STAMPEDE_FAULT_POINTER : kind, site, index, room);
    return length < 0 ? room - 1 : 0;
}

STAMPEDE_FUNCTION int stampede_guard_bytes(stampede_guard *guard, int site, int bytes, int length,
                                           int size) {
    const int room = stampede_guard_room(length) * size;
    if (length == -1 || (bytes >= 0 && bytes <= room))
        return bytes;
    stampede_guard_fail(guard, STAMPEDE_FAULT_BYTES, site, bytes, room);
    return 0;
}

// Gives 1 unless all is well.
STAMPEDE_FUNCTION int stampede_guard_that(stampede_guard *guard, int kind, int site, bool holds) {
    if (!holds)
        stampede_guard_fail(guard, kind, site, 0, 0);
    return !holds;
}

// Whether a loop goes on. After a fault none does, since it might search for ever.
STAMPEDE_FUNCTION bool stampede_guard_turn(stampede_guard *guard, int site, bool wants) {
    stampede_guard_that(guard, STAMPEDE_FAULT_LOOP, site, ++guard->turns < STAMPEDE_MOST_TURNS);
    return wants && guard->fault.kind == STAMPEDE_FAULT_NONE;
}

STAMPEDE_FUNCTION stampede_guard *stampede_guard_of(const stampede_episode *episode) {
    return (stampede_guard *)episode->seat_states;
}

#define STAMPEDE_CHECK_PARAMETER stampede_guard *stampede_guard_
#define STAMPEDE_CHECK_ARGUMENT stampede_guard_
#define STAMPEDE_CHECK_ENTER(episode) stampede_guard *stampede_guard_ = stampede_guard_of(episode);
#define STAMPEDE_CHECK_INDEX(site, index, length)                                                  \
    stampede_guard_index(stampede_guard_, STAMPEDE_FAULT_INDEX, site, (int)(index), length, 0)
#define STAMPEDE_CHECK_OFFSET(site, index, length)                                                 \
    stampede_guard_index(stampede_guard_, STAMPEDE_FAULT_INDEX, site, (int)(index), length, 1)
#define STAMPEDE_CHECK_REST stampede_guard_rest
// Most lengths are -1 once calls are inlined, and then nothing is left of this to compile.
#define STAMPEDE_CHECK_TARGET(site, length) ((length) == -2 ? STAMPEDE_CHECK_INDEX(site, 0, -2) : 0)
#define STAMPEDE_CHECK_BYTES(site, bytes, length, size)                                            \
    stampede_guard_bytes(stampede_guard_, site, (int)(bytes), length, size)
#define STAMPEDE_CHECK_DIVISOR(site, divisor)                                                      \
    ({                                                                                             \
        const __typeof__((divisor) + 0) stampede_by_ = (divisor);                                  \
        stampede_by_ +                                                                             \
            stampede_guard_that(stampede_guard_, STAMPEDE_FAULT_DIVISOR, site, stampede_by_ != 0); \
    })
#define STAMPEDE_CHECK_ASSERT(site, holds)                                                         \
    ((void)stampede_guard_that(stampede_guard_, STAMPEDE_FAULT_ASSERT, site, holds))
#define STAMPEDE_CHECK_LOOP(site, wants) stampede_guard_turn(stampede_guard_, site, wants)

typedef struct stampede_own_state stampede_own_state;
typedef struct stampede_own_prop stampede_own_prop;
typedef struct stampede_own_metrics stampede_own_metrics;
STAMPEDE_FUNCTION stampede_own_state stampede_own_seat_at(int line, const stampede_episode *episode,
                                                          int seat);
STAMPEDE_FUNCTION stampede_own_prop stampede_own_prop_at(int line, const stampede_episode *episode,
                                                         int prop);

#define stampede_state stampede_own_state
#define stampede_prop stampede_own_prop
#define stampede_metrics stampede_own_metrics
#define stampede_reset stampede_own_reset
#define stampede_observe stampede_own_observe
#define stampede_step stampede_own_step
#define stampede_judge stampede_own_judge
#define stampede_reset_prop stampede_own_reset_prop
#define stampede_step_prop stampede_own_step_prop
#define stampede_seat_at(episode, seat) stampede_own_seat_at(__LINE__, episode, seat)
#define stampede_prop_at(episode, prop) stampede_own_prop_at(__LINE__, episode, prop)

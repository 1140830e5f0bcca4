// Goes between task.h and the task in the checked build. It tells the host of every loop's turn,
// and of every call whose arguments can be wrong, with the task's own file and line.

extern stampede_watch_hooks stampede_watch;

STAMPEDE_FUNCTION double stampede_mark(int what, const char *file, int line, double value,
                                       int count) {
    stampede_watch.mark(stampede_watch.context, what, file, line, value, count);
    return value;
}

#define STAMPEDE_MARK(what, value, count)                                                          \
    stampede_mark(STAMPEDE_MARK_##what, __FILE__, __LINE__, value, count)
#define STAMPEDE_TURN (STAMPEDE_MARK(TURN, 0, 0), 1)

// clang-format off
#define for(...) for (__VA_ARGS__) if (!STAMPEDE_TURN) {} else
#define while(...) while (STAMPEDE_TURN && (__VA_ARGS__))
#define goto if (!STAMPEDE_TURN) {} else goto
// clang-format on

#define stampede_seat_at(episode, ...)                                                             \
    stampede_seat_at(episode, (int)STAMPEDE_MARK(SEAT, (int)(__VA_ARGS__), (episode)->seats))
#define stampede_prop_at(episode, ...)                                                             \
    stampede_prop_at(episode, (int)STAMPEDE_MARK(PROP, (int)(__VA_ARGS__), (episode)->props))
#define stampede_waypoint_at(route, ...)                                                           \
    stampede_waypoint_at(route, (int)STAMPEDE_MARK(WAYPOINT, (int)(__VA_ARGS__), (route)->height))
#define stampede_random(episode, index, ...)                                                       \
    stampede_random(episode, (int)STAMPEDE_MARK(RANDOM, (int)(index), 0), __VA_ARGS__)
#define stampede_sqrt(...) stampede_sqrt((float)STAMPEDE_MARK(SQRT, (float)(__VA_ARGS__), 0))
#define stampede_log(...) stampede_log((float)STAMPEDE_MARK(LOG, (float)(__VA_ARGS__), 0))

// These take the place of the sanitizer's library, which would print and need to be installed.
#define STAMPEDE_HANDLER(name, what)                                                               \
    __attribute__((visibility("hidden"), used)) void stampede_handle_##name(                       \
        void *facts, uintptr_t left, uintptr_t right) __asm__("__ubsan_handle_" #name);            \
    void stampede_handle_##name(void *facts, uintptr_t left, uintptr_t right) {                    \
        stampede_watch.caught(stampede_watch.context, STAMPEDE_CAUGHT_##what, facts, left, right); \
    }
STAMPEDE_HANDLER(out_of_bounds, INDEX)
STAMPEDE_HANDLER(type_mismatch_v1, POINTER)
STAMPEDE_HANDLER(divrem_overflow, DIVISION)
STAMPEDE_HANDLER(float_cast_overflow, CAST)
STAMPEDE_HANDLER(shift_out_of_bounds, SHIFT)
STAMPEDE_HANDLER(add_overflow, OVERFLOW)
STAMPEDE_HANDLER(sub_overflow, OVERFLOW)
STAMPEDE_HANDLER(mul_overflow, OVERFLOW)
STAMPEDE_HANDLER(negate_overflow, OVERFLOW)

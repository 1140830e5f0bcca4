// Goes between the task and the engine in the checked build, and sends the engine's every call of
// the task through the host. STAMPEDE_HAS_n says whether the task has function n of hooks.h.

#undef for
#undef while
#undef goto
#undef stampede_seat_at
#undef stampede_prop_at
#undef stampede_waypoint_at
#undef stampede_random
#undef stampede_sqrt
#undef stampede_log

stampede_watch_hooks stampede_watch = {.state_bytes = sizeof(stampede_state),
                                       .prop_bytes = sizeof(stampede_prop)};

// The task gets a copy, whose size the compiler knows, so it can catch a pointer that leaves it.
#define STAMPEDE_READS(function, type, statement)                                                  \
    case STAMPEDE_WATCH_##function: {                                                              \
        const type me = *(const type *)call->me;                                                   \
        statement;                                                                                 \
        break;                                                                                     \
    }
#define STAMPEDE_WRITES(function, type, statement)                                                 \
    case STAMPEDE_WATCH_##function: {                                                              \
        type me = *(type *)call->me;                                                               \
        statement;                                                                                 \
        *(type *)call->me = me;                                                                    \
        break;                                                                                     \
    }

static void stampede_watch_run(stampede_watch_call *call) {
    stampede_episode *episode = call->episode;
    switch (call->function) {
        STAMPEDE_WRITES(RESET, stampede_state, stampede_reset(episode, &me))
        STAMPEDE_READS(OBSERVE, stampede_state, stampede_observe(episode, &me, call->last))
        STAMPEDE_WRITES(STEP, stampede_state,
                        call->result = stampede_step(episode, &me, call->last))
        STAMPEDE_READS(JUDGE, stampede_state,
                       call->result = stampede_judge(episode, &me, call->last))
#if STAMPEDE_HAS_4
        STAMPEDE_WRITES(RESET_PROP, stampede_prop, stampede_reset_prop(episode, &me))
#endif
#if STAMPEDE_HAS_5
        STAMPEDE_WRITES(STEP_PROP, stampede_prop, stampede_step_prop(episode, &me))
#endif
#if STAMPEDE_HAS_6
        STAMPEDE_READS(DRAW, stampede_state, stampede_draw(episode, &me, call->last))
#endif
#if STAMPEDE_HAS_7
        STAMPEDE_READS(DRAW_PROP, stampede_prop, stampede_draw_prop(episode, &me, call->last))
#endif
#if STAMPEDE_HAS_8
    case STAMPEDE_WATCH_DRAW_SCENE:
        stampede_draw_scene(episode, call->last);
#endif
    }
}

static float stampede_watched(int function, const stampede_episode *episode, const void *me,
                              const void *last) {
    stampede_watch_call call = {function, (stampede_episode *)episode, (void *)me, (void *)last};
    stampede_watch.call(stampede_watch.context, &call, stampede_watch_run);
    return call.result;
}

#define stampede_reset(...) stampede_watched(STAMPEDE_WATCH_RESET, __VA_ARGS__, 0)
#define stampede_observe(...) stampede_watched(STAMPEDE_WATCH_OBSERVE, __VA_ARGS__)
#define stampede_step(...) stampede_watched(STAMPEDE_WATCH_STEP, __VA_ARGS__)
#define stampede_judge(...) (stampede_watched(STAMPEDE_WATCH_JUDGE, __VA_ARGS__) != 0.0f)
#define stampede_reset_prop(...) stampede_watched(STAMPEDE_WATCH_RESET_PROP, __VA_ARGS__, 0)
#define stampede_step_prop(...) stampede_watched(STAMPEDE_WATCH_STEP_PROP, __VA_ARGS__, 0)
#define stampede_draw(...) stampede_watched(STAMPEDE_WATCH_DRAW, __VA_ARGS__)
#define stampede_draw_prop(...) stampede_watched(STAMPEDE_WATCH_DRAW_PROP, __VA_ARGS__)
#define stampede_draw_scene(episode, canvas)                                                       \
    stampede_watched(STAMPEDE_WATCH_DRAW_SCENE, episode, 0, canvas)

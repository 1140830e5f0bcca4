// A side-scrolling auto-runner that must jump the gaps between platforms.
#include <stampede/task.h>

#define DT (1.0f / 30.0f)
#define GRAVITY 25.0f
#define NUM_PLATFORMS 12

enum {
    RUN,
    HOP,
    JUMP
};
static const float JUMP_SPEED[] = {0.0f, 7.0f, 11.0f};

typedef struct {
    float start, end, height;
} Platform;

STAMPEDE_MAX_TICKS(900);
STAMPEDE_TICK_SECONDS(DT);

struct stampede_senses {
    STAMPEDE_SENSE(to_edge, -5, 15);
    STAMPEDE_SENSE(gap_width, 0, 5);
    STAMPEDE_SENSE(next_rise, -4, 4);
    STAMPEDE_SENSE(next_length, 0, 10);
    STAMPEDE_SENSE(speed, 6, 10);
    STAMPEDE_SENSE(vy, -15, 15);
    STAMPEDE_SENSE(grounded, 0, 1);
};
struct stampede_actions {
    STAMPEDE_CHOICE(move, RUN, HOP, JUMP);
};
struct stampede_metrics {
    STAMPEDE_METRIC(gaps_cleared);
};
struct stampede_state {
    Platform platforms[NUM_PLATFORMS];
    float x, y, vy, speed;
    int current;
    bool grounded, finished;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *ep, stampede_state *me) {
    float x = 0, height = 0;
    for (int i = 0; i < NUM_PLATFORMS; i++) {
        Platform *p = &me->platforms[i];
        p->start = x;
        p->end = x + stampede_random(ep, 3 * i, 5, 10);
        p->height = height;
        x = p->end + stampede_random(ep, 3 * i + 1, 1.5f, 4.0f);
        height += stampede_random(ep, 3 * i + 2, -1, 1);
    }
    me->speed = stampede_random(ep, 100, 6.5f, 9);
    me->grounded = true;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *ep, const stampede_state *me,
                                        stampede_senses *s) {
    (void)ep;
    const Platform here = me->platforms[me->current];
    const Platform next = me->platforms[me->current + 1];
    s->to_edge = here.end - me->x;
    s->gap_width = next.start - here.end;
    s->next_rise = next.height - me->y;
    s->next_length = next.end - next.start;
    s->speed = me->speed;
    s->vy = me->vy;
    s->grounded = me->grounded;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *ep, stampede_state *me,
                                      const stampede_actions *a) {
    if (me->grounded && a->move != RUN)
        me->vy = JUMP_SPEED[(int)a->move];
    float old_y = me->y;
    me->vy -= GRAVITY * DT;
    me->x += me->speed * DT;
    me->y += me->vy * DT;

    float reward = 0.1f * me->speed * DT; // distance run
    me->grounded = false;
    for (int i = 0; i < NUM_PLATFORMS; i++) {
        const Platform *p = &me->platforms[i];
        if (me->x < p->start || me->x > p->end)
            continue;
        if (me->y > p->height)
            break;
        if (old_y < p->height) { // hit the side
            stampede_end(ep);
            return -1;
        }
        me->y = p->height;
        me->vy = 0;
        me->grounded = true;
        reward += (float)(i - me->current);
        me->current = i;
    }
    if (me->current == NUM_PLATFORMS - 1) {
        me->finished = true;
        stampede_end(ep);
        return reward + 10;
    }
    if (me->y < me->platforms[me->current].height - 3) {
        stampede_end(ep);
        return -1;
    }
    return reward;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *ep, const stampede_state *me,
                                      stampede_metrics *m) {
    (void)ep;
    m->gaps_cleared = (float)me->current;
    return me->finished;
}

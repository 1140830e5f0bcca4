// No game: each form of C that is rewritten for the lane loop, and its near misses. All of it feeds
// the reward, so a slip changes the digest.
#include <stampede/task.h>

// NOLINTBEGIN(*-parentheses, clang-analyzer-*): precedence is among the things tried.
#define LOW_BITS(x) x & 3
#define MASKED me->mood & 1

static const int SLOTS = 5;
static float const GAIN = 0.5f, BIAS = 2 * 0.5f;
int const ONE = 1;
const static struct { float x, y; } corners[] = {{1, 2}, {3, 4}};
static const float table[] = {1, 2, 4, 8, 16};

typedef struct {
    const char *name;
    float costs[2];
} gate;

static const gate gates[] = {{"north", {1, 2}}, {"south", {3, 5}}, {"west", {7, 11}}};
static const char *const rows[] = {"#..", ".#."};
static const char *title = "idioms";

enum {
    CALM,
    ALERT,
    ANGRY,
};

STAMPEDE_MAX_TICKS((int)(6.1f * SLOTS));

struct stampede_senses {
    STAMPEDE_SENSE_ARRAY(mood, 3, 0, 1);
    STAMPEDE_SENSE(total, -100, 100);
};

struct stampede_actions {
    STAMPEDE_CHOICE(slot, 0, 1, 2, 3, 4);
};

typedef struct {
    stampede_vec2 at;
    short hits;
    bool alive;
} enemy;

struct stampede_state {
    int mood, next;
    enemy enemies[5];
    unsigned char counts[5];
    float grid[2][5];
    unsigned char tiles[2][3];
};

static float third(const float *counts, int index) {
    return index == 2 ? 2 * counts[2] : counts[0] + 1;
}

static float toll(const float[2], const char *); // NOLINT(readability-named-parameter)

static const gate *gate_at(int index) {
    return index > 2 ? 0 : &gates[index];
}

// Pointers into tables, beside others that only look like them.
static float tolls(int slot) {
    static const char *sides[] = {"left", "right"};
    const gate *near = gate_at(slot), *far = gates + 2;
    const char *row = rows[slot & 1];
    float total = near ? toll(near->costs, near->name) : toll(far->costs, sides[1]);
    for (int i = 0; i < 3; i++) {
        gate const *each;
        each = &gates[i];
        total += each->costs[1] * (float)(row[i] + title[i]);
    }
    {
        const float own[3] = {gates[0].costs[0], 4, 5};
        const float *each = gates[slot & 1].costs[0] > 2 ? own : &own[0];
        total += third(each, slot) + third(own, 2);
    }
    return total;
}

static float toll(const float costs[2], const char *name) {
    return costs[0] * (float)name[1] + costs[1];
}

static int bump(stampede_state *me, int slot) {
    if (slot && &me->counts[slot] == me->counts)
        return 0;
    return (me->counts[slot])++;
}

static int swing(int mood, int slot) {
    int total = 0;
    for (int turn = 0; turn < 3; turn++) {
        switch (mood + turn) {
        default:
            total += 7;
            // fall through
        case CALM:
            total += 1;
            break;
        case ALERT:
        case 1 << 2:
            switch (slot - 2) {
            case -2:
                continue;
            case 2:
                return total - 3;
            }
            total *= 2;
            break;
        case ANGRY: {
            const int half = total / 2;
            total = slot == 1 ? half : half + 5;
        }
        }
        total++;
    }
    return total;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->mood = (int)stampede_random(episode, 0, 0, 2.9f);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->mood[me->mood] = 1;
    senses->total = me->enemies[episode->tick % SLOTS].at.x - (float)me->counts[me->next];
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const int slot = ((int)actions->slot + (int)stampede_random(episode, 0, 0, 4.9f)) % SLOTS;
    float counts[3] = {1, 2, 3};
    int total = swing(me->mood, slot);
    counts[me->mood] *= table[slot];
    me->counts[slot] -= 3; // wraps round
    total += me->counts[me->counts[slot] % 5]++ + --me->enemies[slot].hits;
    me->enemies[me->next++].at.x += 0.5f * me->enemies[slot].at.y;
    me->next %= SLOTS;
    me->enemies[me->next] = (enemy){{counts[slot % 3], 1}, me->enemies[slot].hits, total != 4};
    me->enemies[slot].alive = !me->enemies[slot].alive;
    if (slot == 0 || slot == 3 || slot == 4)
        me->grid[1][slot] += 1;
    else if (actions->slot == 1 && me->enemies[slot].hits != -1)
        total <<= 1;
    total += (MASKED == 1) + (LOW_BITS(slot == 2)) + (slot + 1 == 3) + (slot < 2 == 1) +
             (slot & 1 == 1) + ((int64_t)slot << 32 == 0) + me->enemies[4 - slot].alive;
    me->grid[total & 1][me->next] -=
        me->grid[slot & 1][2] * 0.25f + (float)sizeof me->grid[slot & 1];
    total += ++me->tiles[slot % 2][me->tiles[1][slot % 3] % 3] + bump(me, 2);
    me->mood = (me->mood + (total & 7)) % 3;
    static const struct { int bonus; } rules[] = {{3}, {5}};
    total += rules[slot & ONE].bonus + (int)(GAIN * corners[slot & 1].y + BIAS);
    total += (int)tolls(slot);
    return (float)total + third(counts, slot) + me->grid[1][me->next] + me->enemies[slot].at.x;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return me->mood == CALM;
}
// NOLINTEND(*-parentheses, clang-analyzer-*)

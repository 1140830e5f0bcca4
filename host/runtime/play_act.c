// A crowd decides in groups that share a candidate, which is several times faster than one by one.
#include <string.h>

#include "host/runtime/play_state.h"

enum {
    GROUP = 8,           // characters that are gathered to act together
    GROUP_FLOATS = 2048, // for their rows
};

typedef struct {
    const float *senses;
    float *memory, *actions;
    size_t sense_count, memory_count, action_count; // in a row
} character_rows;

static void act_group(const stampede_controller *mind, const character_rows *all,
                      const size_t *members, size_t count) {
    float senses[GROUP_FLOATS];
    senses[0] = 0.0f; // gcc cannot see that as much is filled as is read
    float *memory = senses + GROUP * all->sense_count;
    float *actions = memory + GROUP * all->memory_count;
    // A candidate may keep less than the shipped controller, for which the game has made room.
    const size_t kept = all->memory ? (size_t)stampede_memory_count(mind) : 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(senses + i * all->sense_count, all->senses + members[i] * all->sense_count,
               all->sense_count * sizeof(float));
        if (kept > 0)
            memcpy(memory + i * kept, all->memory + members[i] * all->memory_count,
                   kept * sizeof(float));
    }
    stampede_act_batch(mind, count, senses, kept > 0 ? memory : NULL, actions);
    for (size_t i = 0; i < count; i++) {
        memcpy(all->actions + members[i] * all->action_count, actions + i * all->action_count,
               all->action_count * sizeof(float));
        if (kept > 0)
            memcpy(all->memory + members[i] * all->memory_count, memory + i * kept,
                   kept * sizeof(float));
    }
}

void stampede_play_act(stampede_play *play, size_t count, stampede_segment *segments,
                       const float *senses, float *memory, float *actions) {
    const character_rows all = {senses,
                                memory,
                                actions,
                                (size_t)stampede_sense_count(play->shipped),
                                (size_t)stampede_memory_count(play->shipped),
                                (size_t)stampede_action_count(play->shipped)};
    if (play->current.count == 0) {
        stampede_act_batch(play->shipped, count, senses, memory, actions);
        return;
    }
    const bool fits =
        GROUP * (all.sense_count + all.memory_count + all.action_count) <= GROUP_FLOATS;
    size_t members[PLAY_MOST_CANDIDATES][GROUP];
    size_t waiting[PLAY_MOST_CANDIDATES] = {0};
    for (size_t i = 0; i < count; i++) {
        const stampede_controller *mind = stampede_play_controller(play, &segments[i]);
        const uint32_t candidate = segments[i].candidate - 1;
        if (!fits) {
            stampede_act(mind, senses + i * all.sense_count,
                         memory ? memory + i * all.memory_count : NULL,
                         actions + i * all.action_count);
            continue;
        }
        members[candidate][waiting[candidate]++] = i;
        if (waiting[candidate] == GROUP)
            act_group(mind, &all, members[candidate], GROUP);
        waiting[candidate] %= GROUP;
    }
    for (int i = 0; i < play->current.count; i++)
        act_group(play->current.candidates[i], &all, members[i], waiting[i]);
}

#include "host/engine/lineup.h"

#include <string.h>

enum {
    MOST_LONE_EPISODES = 64 // of an individual; a request with more has few individuals
};

size_t lineup_floats(const lineup *self) {
    return MATCH_FLOATS + self->pool->slots * self->pool->slot_floats;
}

void lineup_write(const lineup *self, float *out) {
    memcpy(out, self->matches, sizeof self->matches);
    memcpy(out + MATCH_FLOATS, self->pool->values,
           (lineup_floats(self) - MATCH_FLOATS) * sizeof *out);
}

stampede_status lineup_send(const lineup *self, backend *on, backend_buffer *fixed,
                            lineup_copy *copy, stampede_error *error) {
    if (!self)
        return STAMPEDE_OK;
    const value_pool *pool = self->pool;
    TRY(on->call->write(on, fixed, copy->start * sizeof(float), sizeof self->matches, self->matches,
                        false, error));
    for (size_t slot = 0; slot < pool->slots; slot++) {
        const size_t first = slot * pool->slot_floats;
        if (copy->stamps[slot] != pool->stamps[slot])
            TRY(on->call->write(on, fixed, (copy->start + MATCH_FLOATS + first) * sizeof(float),
                                pool->slot_floats * sizeof(float), pool->values + first, false,
                                error));
        copy->stamps[slot] = pool->stamps[slot];
    }
    return STAMPEDE_OK;
}

uint32_t lineup_match_episodes(const controller *trainee, uint32_t first_episode,
                               uint32_t episodes) {
    if (trainee->value_count <= MOST_LANE_VALUES && controller_suits_lanes(trainee) &&
        episodes <= MOST_LONE_EPISODES)
        return 1;
    uint32_t run = MATCH_WORLDS;
    while ((episodes | first_episode) % run != 0)
        run /= 2;
    return run;
}

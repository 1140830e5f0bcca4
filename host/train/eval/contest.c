#include "host/train/eval/contest.h"

stampede_status contest_settings(contest *self, const char *const **settings,
                                 stampede_error *error) {
    size_t given = 0;
    while (*settings && (*settings)[given])
        given++;
    text rivals = {0};
    for (int i = 1; i < self->count; i++) {
        text_add(&rivals, "%s", i == 1 ? "opponents=[" : ", ");
        text_add_quoted(&rivals, self->controllers[i]);
    }
    const char **all = arena_take(&self->pool, given + 3, sizeof *all);
    const char *added = rivals.failed ? NULL : arena_format(&self->pool, "%s]", rivals.chars);
    text_destroy(&rivals);
    if (!all || !added)
        return NO_MEMORY(error);
    for (size_t i = 0; i < given; i++)
        all[i] = (*settings)[i];
    all[given] = added;
    *settings = self->settings = all;
    self->setting_count = given + 1;
    return STAMPEDE_OK;
}

stampede_status contest_seat(contest *self, scenario *world, stampede_error *error) {
    self->seats = (int)world->seats;
    if (self->count == self->seats) {
        for (int seat = 0; seat < self->seats; seat++)
            world->players[seat] = seat;
        if (world->learner_seat_count != 1 || world->learner_seats.count > 0)
            self->settings[self->setting_count++] = "learner_seats=[0]";
        world->learner_seat_count = 1;
        world->seated_opponents = self->count - 1;
    }
    if (world->seated_opponents < self->count - 1)
        return BAD_INPUT(error,
                         "%s: no seat is left for this controller, as the world has %d and the "
                         "first controller takes %d. Name fewer, or pass --set seats=%d.",
                         self->controllers[world->seated_opponents + 1], self->seats,
                         world->learner_seat_count, self->count);
    for (int seat = 0; seat < self->seats; seat++)
        self->records[seat].controller = self->controllers[world->players[seat]];
    world->judges_all = true;
    return STAMPEDE_OK;
}

void contest_add(contest *self, uint64_t successes) {
    const bool is_draw = successes == 0 || successes == UINT64_MAX >> (MAX_SEATS - self->seats);
    for (int seat = 0; seat < self->seats; seat++) {
        seat_record *own = &self->records[seat];
        ++*(is_draw ? &own->draws : successes >> seat & 1U ? &own->wins : &own->losses);
    }
}

#include "host/train/league/seating.h"

size_t seating_offset(const league_rules *rules, int part) {
    size_t offset = 0;
    for (int i = 0; i < part; i++)
        offset += aligned_values((size_t)rules->roles[i].trainee->value_count);
    return offset;
}

// Without roles, the past selves have the seats that the learner has not.
static int role_in_seat(const league_rules *rules, int seat) {
    int part = rules->role_count - 1;
    while (part > 0 && !seat_is_in(rules->roles[part].seats, seat))
        part--;
    return part;
}

static void take_own_seats(role_seating *self, const scenario *world, seat_set seats) {
    *self = (role_seating){*world};
    scenario *copy = &self->world;
    copy->opponent_count = copy->learner_seat_count = 0;
    for (int seat = 0; seat < world->seats; seat++) {
        copy->players[seat] = TRAINEE;
        if (seat_is_in(seats, seat))
            self->own_seats[copy->learner_seat_count++] = seat;
    }
    copy->learner_seats = (integer_list){self->own_seats, copy->learner_seat_count};
}

// The turns that move the role to seats in which no earlier turn has put it.
static void find_turns(role_seating *self, seat_set seats, bool may_turn) {
    const int count = (int)self->world.seats;
    seat_set covered = 0;
    for (int turn = 0; turn < (may_turn ? count : 1); turn++) {
        seat_set moved = 0;
        for (int seat = 0; seat < count; seat++)
            moved |= (seat_set)seat_is_in(seats, seat) << (seat + turn) % count;
        if (moved & covered)
            continue;
        covered |= moved;
        self->turns[self->turn_count++] = turn;
    }
    self->world.turns = self->turn_count > 1;
}

void seating_draw_from(role_seating *self, const scenario *world, const league_rules *rules,
                       int part, const value_pool *pool) {
    const seat_set seats = rules->roles[part].seats;
    take_own_seats(self, world, seats);
    scenario *copy = &self->world;
    lineup *drawn = &self->drawn;
    drawn->pool = pool;
    for (int other = 0; other < rules->role_count; other++) {
        if (other == part && rules->role_count > 1)
            continue;
        drawn->offsets[drawn->pooled] = seating_offset(rules, other);
        copy->opponents[drawn->pooled++] = *rules->roles[other].trainee;
        for (int seat = 0; seat < world->seats; seat++) {
            if (!seat_is_in(seats, seat) && role_in_seat(rules, seat) == other)
                copy->players[seat] = drawn->pooled;
        }
    }
    for (int guest = 0; guest < world->opponent_count; guest++) {
        const uint32_t roles = rules->guest_roles[guest], before = (1U << part) - 1U;
        copy->opponents[drawn->pooled + guest] = world->opponents[guest];
        drawn->replaces[drawn->pooled + guest] =
            rules->role_count > 1 ? (roles & before) | (roles >> 1 & ~before) : 1U;
    }
    copy->opponent_count = copy->seated_opponents = drawn->pooled + world->opponent_count;
    copy->drawn = drawn;
    copy->judges_all = true;
    find_turns(self, seats, rules->change_sides && rules->role_count == 1);
}

// A stored world deals its opponents to the free seats in turn. So it lists one for each of those
// seats, unless they are all the same.
void seating_fix(role_seating *self, const scenario *world, const ladder *table, int part,
                 const int *entrants) {
    const league_rules *rules = table->rules;
    take_own_seats(self, world, rules->roles[part].seats);
    scenario *copy = &self->world;
    for (int seat = 0; seat < world->seats; seat++) {
        if (seat_is_in(rules->roles[part].seats, seat))
            continue;
        const int other = role_in_seat(rules, seat), entrant = entrants[other];
        const bool is_guest = entrant < table->guests;
        copy->opponent_count += copy->opponent_count == 0 || rules->role_count > 2;
        copy->players[seat] = copy->seated_opponents = copy->opponent_count;
        controller *seated = &copy->opponents[copy->opponent_count - 1];
        *seated = is_guest ? world->opponents[entrant] : *rules->roles[other].trainee;
        seated->genes = is_guest ? seated->genes : ladder_genes(table, other, entrant);
    }
}

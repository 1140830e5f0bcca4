#include "host/learners/elites/contest.h"

#include <float.h>
#include <math.h>
#include <string.h>

// An iteration has one of each for so many children, and at least one.
enum {
    CHILDREN_A_CHALLENGER = 8,
    CHILDREN_A_REPLAYED_HOLDER = 128,
};

static size_t share_of(const contest *self, size_t children) {
    return ((size_t)self->population + children - 1) / children;
}

double contest_bytes(size_t population, size_t cells) {
    return 2.0 * (double)population * sizeof(entrant) +
           (double)cells * (2 * sizeof(entrant) + 2 * sizeof(record) + 32);
}

stampede_status contest_create(contest *self, arena *pool, stampede_error *error) {
    const size_t population = (size_t)self->population, rows = self->cells.grid.count + 1;
    referee *judge = &self->judge;
    judge->axis_count = self->cells.grid.axis_count;
    judge->gene_count = self->cells.grid.gene_count;
    judge->room = population + share_of(self, CHILDREN_A_REPLAYED_HOLDER);
    judge->genes = arena_take(pool, judge->room, judge->gene_count * sizeof *judge->genes);
    self->genes = arena_take(pool, judge->room, judge->gene_count * sizeof *self->genes);
    self->children = arena_take(pool, population + rows, sizeof *self->children);
    self->challengers =
        arena_take(pool, share_of(self, CHILDREN_A_CHALLENGER), sizeof *self->challengers);
    self->defenders = arena_take(pool, rows, sizeof *self->defenders);
    self->scores = arena_take(pool, population, sizeof *self->scores);
    self->leads = arena_take(pool, population, sizeof *self->leads);
    self->ranking = arena_take(pool, population, sizeof *self->ranking);
    self->places = arena_take(pool, rows, sizeof *self->places);
    self->replayed = arena_take(pool, rows, sizeof *self->replayed);
    self->updated = arena_take(pool, rows, sizeof *self->updated);
    if (!judge->genes || !self->genes || !self->children || !self->challengers ||
        !self->defenders || !self->scores || !self->leads || !self->ranking || !self->places ||
        !self->replayed || !self->updated)
        return NO_MEMORY(error);
    return holders_create(&self->cells, pool, error);
}

// One iteration. The holders change only at its end, since it may be interrupted.
typedef struct {
    contest *owner;
    const learner_step *step;
    bool has_chance;
    bool is_stale;        // the records no longer hold, so every holder plays, and starts a new one
    size_t playing_along; // holders, after the children
    size_t challengers, defenders;
} heat;

static bool is_sound(const entrant *each) {
    return each->faulty_episode == NO_EPISODE;
}

// How many holders are due to play, whether or not they are challenged.
static size_t due_count(const heat *self) {
    const size_t held = self->owner->cells.held_count;
    const size_t share = share_of(self->owner, CHILDREN_A_REPLAYED_HOLDER);
    return self->is_stale || held < share ? held : share;
}

static size_t due_cell(const heat *self, size_t turn) {
    const holders *cells = &self->owner->cells;
    return cells
        ->held[((uint64_t)self->step->iteration * due_count(self) + turn) % cells->held_count];
}

static void note_replay(const heat *self, const entrant *holder) {
    contest *owner = self->owner;
    record *updated = &owner->updated[holder->cell];
    if (updated->episodes == 0) {
        owner->replayed[owner->replayed_count++] = (uint32_t)holder->cell;
        if (!self->is_stale)
            *updated = holders_record(&owner->cells, holder->cell);
    }
    *updated = records_joined(updated, &holder->played);
}

static bool repeats_record(const holders *cells, const entrant *holder) {
    const record kept = holders_record(cells, holder->cell), *now = &holder->played;
    bool same = kept.mean_return == now->mean_return && kept.success_rate == now->success_rate;
    for (int axis = 0; axis < cells->grid.axis_count; axis++)
        same = same && (kept.metrics[axis] == now->metrics[axis] ||
                        (isnan(kept.metrics[axis]) && isnan(now->metrics[axis])));
    return same;
}

static stampede_status play_children(heat *self, stampede_error *error) {
    contest *owner = self->owner;
    const size_t population = (size_t)owner->population, length = owner->judge.gene_count;
    for (size_t i = 0; i < population; i++)
        owner->children[i].genes = owner->genes + i * length;
    entrant *along = owner->children + population;
    self->playing_along = self->has_chance ? 0 : due_count(self);
    for (size_t i = 0; i < self->playing_along; i++)
        along[i] = (entrant){holders_genes(&owner->cells, due_cell(self, i)), due_cell(self, i)};
    // Copying these few after the children spares the referee a copy of them all.
    for (size_t i = 0; !self->is_stale && i < self->playing_along; i++)
        along[i].genes = memcpy(owner->genes + (population + i) * length, along[i].genes,
                                length * sizeof(float));
    const int64_t to_find_chance = self->step->iteration > 0 ? 1 : owner->episodes + 1;
    const size_t count = population + self->playing_along;
    TRY(referee_play(&owner->judge, self->step, 0,
                     (uint32_t)(self->has_chance ? owner->episodes : to_find_chance),
                     owner->children, count, error));
    bool finds_chance = false;
    for (size_t i = 0; i < count; i++) {
        entrant *each = &owner->children[i];
        if (i < population)
            each->cell = holders_cell_for(&owner->cells, &each->played);
        finds_chance |= each->varied || (i >= population && !self->is_stale &&
                                         !repeats_record(&owner->cells, each));
    }
    self->is_stale |= finds_chance && !self->has_chance;
    self->has_chance |= finds_chance;
    for (size_t i = 0; self->is_stale && !self->has_chance && i < self->playing_along; i++)
        note_replay(self, &along[i]);
    return STAMPEDE_OK;
}

// The best child of each cell may challenge, and those furthest ahead of the holder's record do.
// Empty cells come first, but for half of the places only: luck may keep sending children to cells
// that none can hold.
static void choose_challengers(heat *self) {
    contest *owner = self->owner;
    const size_t population = (size_t)owner->population;
    const size_t most = share_of(owner, CHILDREN_A_CHALLENGER);
    for (size_t i = 0; i < population; i++) {
        const entrant *child = &owner->children[i];
        uint32_t *best = &owner->places[child->cell];
        if (is_sound(child) && (*best == 0 || child->played.mean_return >
                                                  owner->children[*best - 1].played.mean_return))
            *best = (uint32_t)i + 1;
    }
    size_t empty = self->step->iteration % 2; // so that a lone place alternates
    for (size_t i = 0; i < population; i++) {
        const entrant *child = &owner->children[i];
        const bool is_wanted = child->cell < owner->cells.grid.count || owner->cells.filled == 0;
        if (owner->places[child->cell] != i + 1 || !is_wanted)
            owner->leads[i] = -INFINITY;
        else if (holders_has(&owner->cells, child->cell))
            owner->leads[i] = child->played.mean_return - owner->cells.grid.returns[child->cell];
        else
            owner->leads[i] = 2 * empty++ < most ? FLT_MAX : 0.0f;
    }
    for (size_t i = 0; i < population; i++)
        owner->places[owner->children[i].cell] = 0;
    const size_t ranked = breed_rank(owner->leads, population, owner->ranking);
    self->challengers = ranked < most ? ranked : most;
    for (size_t i = 0; i < self->challengers; i++)
        owner->challengers[i] = owner->children[owner->ranking[i].individual];
}

static void call_up(heat *self, size_t cell) {
    contest *owner = self->owner;
    if (!holders_has(&owner->cells, cell) || owner->places[cell] > 0)
        return;
    owner->defenders[self->defenders++] = (entrant){holders_genes(&owner->cells, cell), cell};
    owner->places[cell] = (uint32_t)self->defenders;
}

static bool wins(const contest *owner, const entrant *challenger) {
    const size_t cell = challenger->cell;
    const uint32_t place = owner->places[cell];
    return is_sound(challenger) &&
           (place == 0 || holders_must_leave(&owner->cells, cell, &owner->updated[cell]) ||
            challenger->played.mean_return > owner->defenders[place - 1].played.mean_return);
}

// The challengers play first, since their metrics may have been luck too, and show whom they meet.
static stampede_status play_rematch(heat *self, uint32_t first, uint32_t episodes, bool is_last,
                                    stampede_error *error) {
    contest *owner = self->owner;
    TRY(referee_play(&owner->judge, self->step, first, episodes, owner->challengers,
                     self->challengers, error));
    self->defenders = 0;
    for (entrant *each = owner->challengers; each < owner->challengers + self->challengers;
         each++) {
        each->cell = holders_cell_for(&owner->cells, &each->played);
        call_up(self, each->cell);
    }
    for (size_t turn = 0; is_last && turn < due_count(self); turn++)
        call_up(self, due_cell(self, turn));
    const stampede_status status = referee_play(&owner->judge, self->step, first, episodes,
                                                owner->defenders, self->defenders, error);
    for (size_t i = 0; status == STAMPEDE_OK && i < self->defenders; i++)
        note_replay(self, &owner->defenders[i]);
    size_t winners = 0;
    for (size_t i = 0; i < self->challengers; i++) {
        if (wins(owner, &owner->challengers[i]))
            owner->challengers[winners++] = owner->challengers[i];
    }
    self->challengers = winners;
    for (size_t i = 0; i < self->defenders; i++)
        owner->places[owner->defenders[i].cell] = 0;
    return status;
}

static stampede_status play_rematches(heat *self, stampede_error *error) {
    const integer_list *rematches = &self->owner->rematches;
    choose_challengers(self);
    int64_t first = self->owner->episodes + 1;
    for (int i = 0; i < rematches->count; first += rematches->values[i++])
        TRY(play_rematch(self, (uint32_t)first, (uint32_t)rematches->values[i],
                         i + 1 == rematches->count, error));
    return STAMPEDE_OK;
}

static void offer(const heat *self, const entrant *each, size_t cell) {
    holders *cells = &self->owner->cells;
    if (is_sound(each) &&
        (!holders_has(cells, cell) || each->played.mean_return > cells->grid.returns[cell]))
        holders_put(cells, cell, each->genes, &each->played, (int64_t)self->step->iteration + 1);
}

static void enter_results(const heat *self) {
    contest *owner = self->owner;
    holders *cells = &owner->cells;
    for (size_t i = 0; i < owner->replayed_count; i++)
        holders_set_record(cells, owner->replayed[i], &owner->updated[owner->replayed[i]]);
    for (size_t i = 0; i < self->challengers; i++) {
        const size_t cell = owner->challengers[i].cell;
        const record beaten = holders_record(cells, cell);
        if (!holders_must_leave(cells, cell, &beaten))
            holders_vacate(cells, cell);
    }
    for (size_t i = 0; i < owner->replayed_count; i++)
        holders_settle(cells, owner->replayed[i]);
    const entrant *winners = self->has_chance ? owner->challengers : owner->children;
    const size_t count = self->has_chance ? self->challengers : (size_t)owner->population;
    for (size_t i = 0; i < count; i++)
        offer(self, &winners[i], winners[i].cell);
    holders_survey(cells);
    // The next generation needs a parent, even if every challenger has turned out to be faulty.
    if (cells->held_count == 0) {
        for (size_t i = 0; i < (size_t)owner->population; i++)
            offer(self, &owner->children[i], cells->grid.count);
        holders_survey(cells);
    }
    owner->has_chance = self->has_chance;
    owner->stages_passed = self->step->stages_passed;
}

stampede_status contest_hold(contest *self, const learner_step *step, learner_report *report,
                             stampede_error *error) {
    for (; self->replayed_count > 0; self->replayed_count--)
        self->updated[self->replayed[self->replayed_count - 1]] = (record){0};
    heat now = {self, step, self->has_chance != 0, self->stages_passed != step->stages_passed};
    TRY(play_children(&now, error));
    for (size_t i = 0; i < (size_t)self->population; i++) {
        const entrant *child = &self->children[i];
        self->scores[i] = (rollout_score){child->played.mean_return, child->played.success_rate,
                                          child->faulty_episode, child->faulty_return};
    }
    *report = learner_summarise(self->scores, (size_t)self->population);
    if (report->faulty_individuals == report->individuals)
        return STAMPEDE_OK;
    if (now.has_chance)
        TRY(play_rematches(&now, error));
    enter_results(&now);
    return STAMPEDE_OK;
}

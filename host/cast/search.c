#include "host/cast/search.h"

#include <math.h>
#include <string.h>

#include "host/controllers/human.h"
#include "kernels/base/random.h"

enum {
    FIRST_EPISODES = 128, // an actor plays more only while its side of the rate is in doubt
    HALVINGS = 12,
    MOST_SLOWED = 8, // actions that are tried alone
};

// Standard errors: that settle a doubt, and by which a bound is kept.
#define SURE 3.5
#define SAFE 2.5

// The clumsiest that an actor gets, but for more noise. On the way there these keep their
// proportions, so a reaction of 0.3 s comes with a hold of 0.15 s and noise of 2% on the senses.
#define CLUMSIEST_REACTION_S 1.5
#define CLUMSIEST_HOLD_S 0.75
#define CLUMSIEST_TRAVEL_S 2.0
#define CLUMSIEST_SENSE_NOISE 0.1f
#define CLUMSIEST_ACTION_NOISE 0.15f
#define USUAL_CLUMSY_LOSS 0.2
#define USUAL_INTERVAL_S 0.1 // between decisions, if the task does not say

double search_excess(const cast_wishes *wishes, const showing *shown, double errors) {
    double excess = 0.0;
    for (const metric_bound *bound = wishes->bounds; bound < wishes->bounds + wishes->bound_count;
         bound++) {
        const tally *metric = &shown->metrics[bound->metric];
        const double over = (tally_mean(metric) - bound->value) * (bound->is_floor ? -1.0 : 1.0) +
                            errors * tally_error(metric);
        excess += isnan(over) ? 1.0 : fmax(over, 0.0) / fmax(fabs(bound->value), 0.05);
    }
    return excess;
}

static double miss_of(const search *self, const showing *shown, double rate) {
    const double off = fabs(tally_mean(&shown->success) - rate) / (0.5 * CAST_TOLERANCE);
    return fmax(off - 1.0, 0.0) + search_excess(self->wishes, shown, SAFE);
}

bool search_suits(const search *self, const showing *shown, double rate) {
    return miss_of(self, shown, rate) == 0.0;
}

bool search_prefers(const search *self, const showing *challenger, const showing *holder,
                    double rate) {
    const double misses[] = {miss_of(self, challenger, rate), miss_of(self, holder, rate)};
    if (misses[0] > 0.0 || misses[1] > 0.0)
        return misses[0] < misses[1];
    return tally_mean(&challenger->reward) - SURE * tally_error(&challenger->reward) >
           tally_mean(&holder->reward) + SURE * tally_error(&holder->reward);
}

static stampede_status play(search *self, audition *newcomer, uint32_t episodes,
                            stampede_error *error) {
    TRY(stage_play(self->boards, &newcomer->player, STAMPEDE_STREAM_VALIDATION,
                   episodes < self->episodes ? episodes : self->episodes, &newcomer->shown, error));
    const double rate = tally_mean(&newcomer->shown.success);
    if (search_excess(self->wishes, &newcomer->shown, SAFE) == 0.0) {
        self->lowest_rate = self->has_rates ? fmin(self->lowest_rate, rate) : rate;
        self->highest_rate = self->has_rates ? fmax(self->highest_rate, rate) : rate;
        self->has_rates = true;
    }
    return STAMPEDE_OK;
}

// The standard error that a showing would have at this rate.
static double error_at_rate(const showing *shown, double rate) {
    return sqrt(fmax(rate * (1.0 - rate), 0.01) / shown->episodes);
}

// Gives 1 if the actor is better than the rate, -1 if it is worse, and 0 if it has it.
static stampede_status compare(search *self, audition *newcomer, double rate, int *side,
                               stampede_error *error) {
    for (uint32_t episodes = FIRST_EPISODES;; episodes *= 4) {
        TRY(play(self, newcomer, episodes, error));
        const double off = tally_mean(&newcomer->shown.success) - rate;
        const bool is_last = newcomer->shown.episodes >= self->episodes;
        const bool differs =
            fabs(off) > (is_last ? 1.0 : SURE) * error_at_rate(&newcomer->shown, rate);
        *side = !differs ? 0 : off > 0.0 ? 1 : -1;
        if (differs || is_last)
            return STAMPEDE_OK;
    }
}

// The limits at a share of the way. Delays are whole, and a stride goes by the time that it takes.
static void mix_limits(const actor *from, const actor *to, int count, double share, float *mixed) {
    for (int i = 0; i < count; i++) {
        const double a = from->limits[i], b = to->limits[i];
        const double value =
            i == HUMAN_STRIDE ? 1.0 / (1.0 / a + share * (1.0 / b - 1.0 / a)) : a + share * (b - a);
        mixed[i] = (float)(a == b ? a : i <= HUMAN_HOLD ? floor(value + 0.5) : value);
    }
}

// Moves the actor toward `end`, and stops at the rate or else just short of it. With `is_fine`,
// small steps from the start are tried first.
static stampede_status walk(search *self, audition *at, const actor *end, bool is_fine, double rate,
                            stampede_error *error) {
    const actor start = at->player;
    const int count = human_setting_count(self->boards->original);
    int side;
    TRY(compare(self, at, rate, &side, error));
    if (side <= 0 || memcmp(start.limits, end->limits, (size_t)count * sizeof(float)) == 0)
        return STAMPEDE_OK;
    double better = 0.0, worse = 1.0;
    for (int halving = 0; halving < HALVINGS && side != 0; halving++) {
        const double middle = 0.5 * (better + worse);
        audition newcomer = {start};
        mix_limits(&start, end, count, is_fine ? middle * middle : middle, newcomer.player.limits);
        TRY(compare(self, &newcomer, rate, &side, error));
        *(side < 0 ? &worse : &better) = middle;
        if (side >= 0)
            *at = newcomer;
    }
    return STAMPEDE_OK;
}

static actor clumsiest(const stage *boards, actor end) {
    const double known = controller_interval(boards->original);
    const double interval = known > 0.0 ? known : USUAL_INTERVAL_S;
    const float most[] = {
        [HUMAN_DELAY] = (float)fmin(ceil(CLUMSIEST_REACTION_S / interval), boards->longest_delay),
        [HUMAN_HOLD] = (float)fmin(ceil(CLUMSIEST_HOLD_S / interval), HUMAN_MOST_DECISIONS),
        [HUMAN_SENSE_NOISE] = CLUMSIEST_SENSE_NOISE,
        [HUMAN_ACTION_NOISE] = CLUMSIEST_ACTION_NOISE};
    for (int i = 0; i < COUNT_OF(most); i++)
        end.limits[i] = fmaxf(end.limits[i], most[i]);
    end.limits[HUMAN_STRIDE] =
        fminf(end.limits[HUMAN_STRIDE], (float)(interval / CLUMSIEST_TRAVEL_S));
    return end;
}

static actor noisiest(actor end) {
    end.limits[HUMAN_SENSE_NOISE] = end.limits[HUMAN_ACTION_NOISE] = 1.0f;
    return end;
}

static bool is_slowed(const controller *original, int slowed, int place) {
    const port *action = &original->actions.items[place];
    const bool is_stick = action->low < 0.0f && action->high > 0.0f;
    return action->point_count == 0 &&
           (slowed == SLOW_ALL || slowed == place || (slowed == SLOW_STICKS && is_stick));
}

static actor slowest(const controller *original, int slowed, actor end) {
    for (int i = 0; i < original->actions.count; i++) {
        if (is_slowed(original, slowed, i))
            end.limits[HUMAN_REACH + i] = 0.0f;
    }
    return end;
}

stampede_status search_judge(search *self, audition *judged, stampede_error *error) {
    return play(self, judged, self->episodes, error);
}

// A delay grows by whole decisions, so the rate may jump past the wanted one. Reach and noise grow
// smoothly, and go the rest of the way.
stampede_status search_level(search *self, const audition *start, manner way, double rate,
                             audition *found, stampede_error *error) {
    *found = *start;
    actor end = clumsiest(self->boards, found->player);
    if (way.clumsy_loss > 0.0)
        TRY(walk(self, found, &end, true, fmax(self->top_rate - way.clumsy_loss, rate), error));
    end = slowest(self->boards->original, way.slowed, found->player);
    if (way.is_slow)
        TRY(walk(self, found, &end, false, rate, error));
    end = noisiest(found->player);
    TRY(walk(self, found, &end, true, rate, error));
    return search_judge(self, found, error);
}

// Lists the sets of actions that a manner may slow, each once.
static int list_slowed(const controller *original, int *slowed) {
    int count = 0, ranges = 0, sticks = 0;
    for (int i = 0; i < original->actions.count; i++) {
        ranges += is_slowed(original, SLOW_ALL, i);
        sticks += is_slowed(original, SLOW_STICKS, i);
    }
    if (sticks > 1 && sticks < ranges)
        slowed[count++] = SLOW_STICKS;
    if (ranges > 1)
        slowed[count++] = SLOW_ALL;
    for (int i = 0; ranges <= MOST_SLOWED && i < original->actions.count; i++) {
        if (is_slowed(original, i, i))
            slowed[count++] = i;
    }
    return count;
}

manner search_usual_manner(const search *self) {
    int slowed[MOST_SLOWED + 2];
    return list_slowed(self->boards->original, slowed) > 0
               ? (manner){USUAL_CLUMSY_LOSS, true, slowed[0]}
               : (manner){1.0};
}

// An actor should look like a person, so it is less clumsy only if the bounds need that.
stampede_status search_manner(search *self, const audition *start, double rate, manner *best,
                              stampede_error *error) {
    static const double losses[] = {USUAL_CLUMSY_LOSS, 0.03, 0.0};
    search quick = *self;
    quick.episodes = self->episodes / 8;
    int slowed[MOST_SLOWED + 2];
    const int count = list_slowed(self->boards->original, slowed);
    audition holder, newcomer;
    *best = (manner){1.0};
    if (count == 0)
        return STAMPEDE_OK;
    TRY(search_level(&quick, start, *best, rate, &holder, error));
    for (int round = 0; round < COUNT_OF(losses); round++) {
        for (int i = 0; i < count; i++) {
            const manner way = {losses[round], true, slowed[i]};
            TRY(search_level(&quick, start, way, rate, &newcomer, error));
            if (search_prefers(self, &newcomer.shown, &holder.shown, rate)) {
                holder = newcomer;
                *best = way;
            }
        }
        if (search_suits(self, &holder.shown, rate))
            break;
    }
    quick.episodes = self->episodes;
    *self = quick;
    return STAMPEDE_OK;
}

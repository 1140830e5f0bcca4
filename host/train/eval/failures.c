#include "host/train/eval/failures.h"

#include <math.h>
#include <stampede/task.h>
#include <stdlib.h>

#include "host/engine/rollout_source.h"
#include "host/task/place.h"
#include "host/train/eval/causes.h"
#include "host/train/eval/places.h"

enum {
    SAMPLED_EPISODES = 1024, // the first, which show how far characters go
    LISTED_PLACES = 32,      // of each kind
    MOST_DOTS = 2000,
    LEAST_STILL_TICKS = 2 * FIRST_LOOK_TICK,
};

// A character has stopped if it stays within this share of the way that characters go.
#define STILL_SHARE 0.05
// Failures within this share of it are at one place.
#define NEAR_SHARE 0.02

typedef enum {
    FAILURE_STOPPED,
    FAILURE_ENDED,
    FAILURE_TIMED_OUT,
    FAILURE_KINDS,
} failure_kind;

static const char *const kind_names[] = {"stopped", "ended", "timed_out"};

// What matters here of one episode.
typedef struct {
    uint32_t episode, ticks;
    bool failed;
    int level, pane;
    float at[3], wander, reach;
} ending;

struct failure_survey {
    arena pool;
    const scenario *world;
    cause_finder causes;
    uint32_t episodes;
    ending sample[SAMPLED_EPISODES];
    place_map *map;                  // null until the sample is complete
    double usual_reach, usual_ticks; // of that sample
    uint64_t counts[FAILURE_KINDS];  // with a place or without
    example_list unplaced[FAILURE_KINDS];
};

stampede_status failures_create(const scenario *world, const ranged_set *ranged,
                                failure_survey **created, stampede_error *error) {
    failure_survey *self = *created = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    self->world = world;
    return causes_open(&self->causes, &self->pool, ranged, error);
}

void failures_destroy(failure_survey *self) {
    if (!self)
        return;
    places_destroy(self->map);
    arena_destroy(&self->pool);
    free(self);
}

static void count_failure(failure_survey *self, const ending *end) {
    const double room = STILL_SHARE * self->usual_reach * fmin(end->ticks / self->usual_ticks, 1.0);
    const failure_kind kind =
        end->pane != NO_PANE && end->ticks >= LEAST_STILL_TICKS && room > 0.0 && end->wander <= room
            ? FAILURE_STOPPED
        : end->ticks < self->world->max_ticks ? FAILURE_ENDED
                                              : FAILURE_TIMED_OUT;
    self->counts[kind]++;
    if (end->pane == NO_PANE)
        examples_offer(&self->unplaced[kind], end->episode);
    else
        places_add(self->map,
                   (place_layer){(uint16_t)end->level, (uint8_t)end->pane, (uint8_t)kind}, end->at,
                   end->episode);
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The number that this share of them lie below.
static double quantile(double *numbers, int count, double share) {
    qsort(numbers, (size_t)count, sizeof *numbers, compare_numbers);
    return count > 0 ? numbers[(int)(share * (count - 1) + 0.5)] : 0.0;
}

// Takes the world's scale from the sample, and counts the sample's own failures.
static stampede_status start_map(failure_survey *self, stampede_error *error) {
    const int sampled = self->episodes < SAMPLED_EPISODES ? (int)self->episodes : SAMPLED_EPISODES;
    double reaches[SAMPLED_EPISODES], ticks[SAMPLED_EPISODES], along[2][SAMPLED_EPISODES];
    int seen = 0;
    for (const ending *end = self->sample; end < self->sample + sampled; end++) {
        if (end->pane == NO_PANE || !isfinite(end->reach))
            continue;
        reaches[seen] = end->reach;
        ticks[seen] = end->ticks;
        along[0][seen] = end->at[0];
        along[1][seen++] = end->at[1];
    }
    self->usual_reach = quantile(reaches, seen, 0.9);
    self->usual_ticks = fmax(quantile(ticks, seen, 0.5), 1.0);
    double size = self->usual_reach;
    for (int axis = 0; axis < 2; axis++)
        size = fmax(size, quantile(along[axis], seen, 0.95) - quantile(along[axis], seen, 0.05));
    self->map = places_create(size > 0.0 ? size : 1.0, NEAR_SHARE * self->usual_reach);
    if (!self->map)
        return NO_MEMORY(error);
    for (const ending *end = self->sample; end < self->sample + sampled; end++) {
        if (end->failed)
            count_failure(self, end);
    }
    return STAMPEDE_OK;
}

stampede_status failures_add(failure_survey *self, const uint32_t *record, const double *values,
                             stampede_error *error) {
    const int level = self->causes.ranged->level;
    ending end = {self->episodes++, record[RECORD_TICKS],
                  record[RECORD_SUCCESSES] < (uint32_t)self->world->learner_seat_count,
                  level < 0 ? 0 : (int)values[level], NO_PANE};
    causes_add(&self->causes, end.episode, end.failed, values);
    const uint32_t *place = record_place(self->world, record);
    if (self->world->locates && place[PLACE_PANE] < STAMPEDE_PANES) {
        end.pane = (int)place[PLACE_PANE];
        for (int axis = 0; axis < 3; axis++)
            end.at[axis] = stampede_bits_float(place[PLACE_X + axis]);
        end.wander = stampede_bits_float(place[PLACE_WANDER]);
        end.reach = stampede_bits_float(place[PLACE_REACH]);
    }
    if (!self->map)
        self->sample[end.episode] = end;
    else if (end.failed)
        count_failure(self, &end);
    return self->episodes == SAMPLED_EPISODES ? start_map(self, error) : STAMPEDE_OK;
}

static json_t *place_json(const failure_survey *self, const place_group *group) {
    const ranged_set *ranged = self->causes.ranged;
    number_text room;
    return json_pack("{sf sf sf sf si si so*}", "x", group->centre[0], "y", group->centre[1], "z",
                     group->centre[2], "radius", group->radius, "pane", group->layer.pane, "level",
                     group->layer.level, "level_name",
                     ranged->level < 0 ? NULL
                                       : json_text(ranged_name(ranged_at(ranged, ranged->level),
                                                               group->layer.level, &room)));
}

static json_t *group_json(failure_kind kind, uint64_t count, json_t *place,
                          const example_list *examples) {
    return json_pack("{ss sI so so}", "kind", kind_names[kind], "count", (json_int_t)count, "place",
                     place, "episodes", examples_json(examples));
}

// Its weightiest places, and then all its other failures as one group.
static stampede_status describe_kind(failure_survey *self, failure_kind kind,
                                     const place_group *groups, int count, json_t *out,
                                     stampede_error *error) {
    uint64_t left = self->counts[kind];
    example_list others = self->unplaced[kind];
    int listed = 0;
    for (const place_group *group = groups; group < groups + count; group++) {
        if (group->layer.kind != kind)
            continue;
        if (listed++ >= LISTED_PLACES) {
            examples_offer(&others, group->examples.episodes[0]);
            continue;
        }
        TRY(json_add(out, group_json(kind, group->count, place_json(self, group), &group->examples),
                     error));
        left -= group->count;
    }
    places_offer_others(self->map, (int)kind, &others);
    if (left == 0)
        return STAMPEDE_OK;
    json_t *rest = group_json(kind, left, json_null(), &others);
    double at;
    const int axis =
        listed <= LISTED_PLACES ? places_line_of_others(self->map, (int)kind, &at) : -1;
    if (axis >= 0)
        json_object_set_new(rest, "line",
                            json_pack("{ss sf}", "axis", axis == 0 ? "x" : "y", "at", at));
    return json_add(out, rest, error);
}

static stampede_status describe(failure_survey *self, json_t **out, stampede_error *error) {
    static const char *const origins[] = {[PLACE_FROM_NOWHERE] = "none",
                                          [PLACE_FROM_DRAWING] = "drawing",
                                          [PLACE_FROM_STATE] = "state"};
    if (!self->map)
        TRY(start_map(self, error));
    uint64_t total = 0;
    for (int kind = 0; kind < FAILURE_KINDS; kind++)
        total += self->counts[kind];
    const place_origin origin = task_place_origin(&self->world->task);
    const bool skipped = origin != PLACE_FROM_NOWHERE && !self->world->locates;
    const bool is_still = origin != PLACE_FROM_NOWHERE && self->usual_reach == 0.0;
    *out = json_pack("{sI sI ss s[] s[]}", "count", (json_int_t)total, "of",
                     (json_int_t)self->episodes, "places",
                     skipped    ? "skipped"
                     : is_still ? "still"
                                : origins[origin],
                     "groups", "parameters");
    place_group *groups;
    int count;
    TRY(places_group(self->map, &self->pool, &groups, &count, error));
    for (failure_kind kind = 0; kind < FAILURE_KINDS; kind++)
        TRY(describe_kind(self, kind, groups, count, json_object_get(*out, "groups"), error));
    TRY(causes_describe(&self->causes, &self->pool, json_object_get(*out, "parameters"), error));
    return json_put(*out, "dots", places_dots(self->map, MOST_DOTS), error);
}

stampede_status failures_describe(failure_survey *self, json_t **out, stampede_error *error) {
    json_t *made = NULL;
    const stampede_status status = describe(self, &made, error);
    if (status == STAMPEDE_OK)
        *out = made;
    else
        json_decref(made);
    return status;
}

#include "host/report/rules.h"

#include <math.h>

#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/fuzzy/genes.h"
#include "host/report/series.h"

#define MOST_WORK 1e8
#define DEGREE_STEP 0.01
#define LEAST_DEGREE 0.005 // that the page would show

enum {
    SET_POINTS = 241
};

bool rules_can_watch(const controller *watched) {
    return watched->kind == &fuzzy_kind;
}

stampede_status rules_open(rule_watcher *self, const subject *run, stampede_error *error) {
    arena *pool = &self->pool;
    self->world = &run->plan.world;
    TRY(fuzzy_rule_base(&run->controller, pool, &self->tuned, error));
    TRY(fuzzy_probe_rules(pool, &self->tuned, &self->probe, error));
    for (int i = 0; i < run->controller.senses.count; i++)
        self->senses[i] =
            port_find(&self->world->task.ports.senses, run->controller.senses.items[i].name);
    starting_rules start;
    TRY(fuzzy_stored_start(pool, &run->file, &start, error));
    if (start.content)
        TRY(rule_base_read(pool, run->controller.name, start.content, self->tuned.dialect,
                           &self->start, error));
    self->has_start = start.content != NULL;
    self->start_has_rules = start.has_rules;
    self->strengths = arena_take(pool, (size_t)self->probe.result_count, sizeof(double));
    self->firings = arena_take(pool, (size_t)self->probe.result_count, sizeof(double));
    return self->strengths && self->firings ? STAMPEDE_OK : NO_MEMORY(error);
}

static const float *degrees_for(const rule_watcher *self, const float *senses) {
    float inputs[MAX_FUZZY_VARIABLES];
    for (int i = 0; i < self->probe.input_count; i++)
        inputs[i] = senses[self->senses[i]];
    return fuzzy_probe_run(&self->probe, inputs);
}

bool rules_tally(rule_watcher *self, const replay *played) {
    // A frame of a thinned episode stands for all the ticks up to the next.
    const double weight = played->stride;
    for (int seat = 0; seat < played->seats && self->work < MOST_WORK; seat++) {
        for (int frame = 0; frame < played->frame_count; frame++) {
            const replay_seat now = replay_seat_at(played, frame, seat);
            if (self->world->players[seat] != TRAINEE || !now.decides)
                continue;
            const float *degrees = degrees_for(self, now.senses);
            for (int rule = 0; rule < self->probe.result_count; rule++) {
                self->strengths[rule] += degrees[rule] > 0.0f ? weight * degrees[rule] : 0.0;
                self->firings[rule] += degrees[rule] >= LEAST_DEGREE ? weight : 0.0;
            }
            self->decisions += weight;
            self->work += self->probe.table.instruction_count;
        }
    }
    return self->work < MOST_WORK;
}

// `all` is [rule][frame]. Between decisions the last one's degrees stand.
static stampede_status follow(rule_watcher *self, const replay *played, double *all, json_t *out,
                              stampede_error *error) {
    const size_t frames = (size_t)played->frame_count;
    const size_t rules = (size_t)self->probe.result_count;
    const float *degrees = NULL;
    for (size_t frame = 0; frame < frames; frame++) {
        const replay_seat now = replay_seat_at(played, (int)frame, played->watched);
        degrees = now.decides                      ? degrees_for(self, now.senses)
                  : now.status == STAMPEDE_PLAYING ? degrees
                                                   : NULL;
        for (size_t rule = 0; degrees && rule < rules; rule++)
            all[rule * frames + frame] = degrees[rule];
    }
    json_t *firing = json_array();
    TRY(json_put(out, "firing", firing, error));
    for (size_t rule = 0; rule < rules; rule++) {
        const double *row = all + rule * frames;
        bool fires = false;
        for (size_t frame = 0; frame < frames; frame++)
            fires |= row[frame] >= LEAST_DEGREE;
        if (fires)
            TRY(json_add(firing,
                         json_pack("[i o]", (int)rule, series_json(row, (int)frames, DEGREE_STEP)),
                         error));
    }
    return STAMPEDE_OK;
}

stampede_status rules_follow(rule_watcher *self, const replay *played, json_t *out,
                             stampede_error *error) {
    arena pool = {0};
    double *all = arena_take(&pool, (size_t)self->probe.result_count * (size_t)played->frame_count,
                             sizeof *all);
    const stampede_status status = all ? follow(self, played, all, out, error) : NO_MEMORY(error);
    arena_destroy(&pool);
    return status;
}

typedef struct {
    double low, high;
} span;

static span add_corners(span axis, const fuzzy_variable *variable) {
    for (int i = 0; variable && i < variable->term_count; i++) {
        const fuzzy_term *term = &variable->terms[i];
        for (int k = 0; k < term->number_count; k++) {
            const double value = term->numbers[k].value;
            if (term_number_is_corner(term, k) && isfinite(value))
                axis = (span){fmin(axis.low, value), fmax(axis.high, value)};
        }
    }
    return axis;
}

// The variable's range, but no more than a little beyond its sets' corners.
static span axis_of(const fuzzy_variable *now, const fuzzy_variable *was) {
    const span corners = add_corners(add_corners((span){INFINITY, -INFINITY}, now), was);
    const double margin =
        corners.high > corners.low ? 0.5 * (corners.high - corners.low) : INFINITY;
    span axis = {fmax(now->low, corners.low - margin), fmin(now->high, corners.high + margin)};
    if (!(axis.high > axis.low))
        axis = (span){now->low, now->high};
    return isfinite(axis.high - axis.low) && axis.high > axis.low ? axis : (span){-1.0, 1.0};
}

// {"curve"} over the axis, or {"spikes"} as [place, height], or neither if it depends on the
// inputs.
static stampede_status put_set(arena *pool, const rule_base *base, const fuzzy_term *term,
                               span axis, json_t *set, stampede_error *error) {
    text words = {0};
    term_write(base, term, &words);
    json_t *written = json_text(text_string(&words));
    text_destroy(&words);
    TRY(json_put(set, "text", written, error));
    if (term->shape == TERM_LINEAR || term->shape == TERM_FORMULA || term_moves(term))
        return STAMPEDE_OK;
    if (term->shape == TERM_CONSTANT || term->shape == TERM_SINGLETONS) {
        json_t *spikes = json_array();
        TRY(json_put(set, "spikes", spikes, error));
        for (int i = 0; i < term->number_count; i += 2)
            TRY(json_add(
                spikes,
                json_pack(
                    "[o o]", json_number(term->numbers[i].value),
                    json_number(i + 1 < term->number_count ? term->numbers[i + 1].value : 1.0)),
                error));
        return STAMPEDE_OK;
    }
    fuzzy_probe probe;
    TRY(fuzzy_probe_term(pool, base, term, &probe, error));
    double degrees[SET_POINTS];
    for (int i = 0; i < SET_POINTS; i++) {
        const float x = (float)(axis.low + (axis.high - axis.low) * i / (SET_POINTS - 1));
        degrees[i] = *fuzzy_probe_run(&probe, &x);
    }
    return json_put(set, "curve", series_json(degrees, SET_POINTS, 0.002), error);
}

static stampede_status add_variable(rule_watcher *self, const fuzzy_variable *now,
                                    json_t *variables, stampede_error *error) {
    const int before = self->has_start ? variable_find(&self->start, now->name) : -1;
    const fuzzy_variable *was = before >= 0 ? &self->start.variables[before] : NULL;
    const span axis = axis_of(now, was);
    json_t *terms = json_array();
    TRY(json_add(variables,
                 json_pack("{so sb sf sf so}", "name", json_text(now->name), "output",
                           now->is_output, "low", axis.low, "high", axis.high, "terms", terms),
                 error));
    for (int i = 0; i < now->term_count; i++) {
        json_t *term = json_pack("{so s{}}", "name", json_text(now->terms[i].name), "after");
        TRY(json_add(terms, term, error));
        TRY(put_set(&self->pool, &self->tuned, &now->terms[i], axis, json_object_get(term, "after"),
                    error));
        const int earlier = was ? term_find(was, now->terms[i].name) : -1;
        if (earlier < 0)
            continue;
        TRY(json_put(term, "before", json_object(), error));
        TRY(put_set(&self->pool, &self->start, &was->terms[earlier], axis,
                    json_object_get(term, "before"), error));
    }
    return STAMPEDE_OK;
}

// The rule's "if ..." or its "then ...", with any weight.
static json_t *rule_part(const rule_base *base, const fuzzy_rule *rule, bool conditions) {
    text words = {0};
    rule_write_conditions(base, rule, &words);
    const size_t length = words.length;
    if (!conditions)
        rule_write(base, rule, &words);
    json_t *part = words.failed ? NULL : json_text(words.chars + (conditions ? 0 : 2 * length + 1));
    text_destroy(&words);
    return part;
}

static stampede_status add_rule(const rule_watcher *self, int block, int index, json_t *rules,
                                stampede_error *error) {
    const rule_base *base = &self->tuned;
    const fuzzy_rule *now = &base->blocks[block].rules[index];
    const size_t number = json_array_size(rules);
    const double decisions = fmax(self->decisions, 1.0);
    char name[2 * MAX_FUZZY_NAME + 2];
    fuzzy_name_rule(base, block, index, base->block_count > 1 && base->blocks[block].name[0], name,
                    sizeof name);
    json_t *rule =
        json_pack("{so so so sf sf}", "name", json_text(name), "when", rule_part(base, now, true),
                  "then", rule_part(base, now, false), "strength",
                  self->strengths[number] / decisions, "share", self->firings[number] / decisions);
    TRY(json_add(rules, rule, error));
    if (!self->start_has_rules || block >= self->start.block_count ||
        index >= self->start.blocks[block].rule_count)
        return STAMPEDE_OK;
    return json_put(rule, "was",
                    rule_part(&self->start, &self->start.blocks[block].rules[index], false), error);
}

stampede_status rules_describe(rule_watcher *self, json_t *out, stampede_error *error) {
    const rule_base *base = &self->tuned;
    json_t *variables = json_array();
    TRY(json_put(out, "variables", variables, error));
    for (int i = 0; i < base->variable_count; i++)
        TRY(add_variable(self, &base->variables[i], variables, error));
    json_t *rules = json_array();
    TRY(json_put(out, "rules", rules, error));
    for (int block = 0; block < base->block_count; block++) {
        for (int i = 0; i < base->blocks[block].rule_count; i++)
            TRY(add_rule(self, block, i, rules, error));
    }
    return STAMPEDE_OK;
}

// What the rules conclude about an output, and its value as a weighted average or sum.
#include <stdlib.h>

#include "host/controllers/fuzzy/compiler.h"

int fuzzy_pick(machine_builder *out, const fuzzy_firing *firing, const int *by_term, int count) {
    const float known = build_known(out, firing->term);
    if (builder_work(out) && !isnan(known))
        return by_term[(int)known];
    int picked = by_term[0];
    for (int term = 1; term < count && builder_work(out); term++) {
        if (by_term[term] != by_term[term - 1])
            picked = OP3(CHOOSE, OP2(AT_LEAST, firing->term, NUMBER(term)), by_term[term], picked);
    }
    return picked;
}

int fuzzy_commitment(const fuzzy_compiler *self, int output, int term) {
    machine_builder *out = self->out;
    const firing_list *firings = &self->firings[output];
    running_commitment *so_far = &firings->commitments[term];
    for (; so_far->count < firings->count && !builder_failed(out); so_far->count++) {
        const fuzzy_firing *firing = &firings->items[so_far->count];
        const int concludes = fuzzy_compared(out, FORMULA_EQ, firing->term, NUMBER(term));
        const int degree = OP3(CHOOSE, concludes, firing->degree, ZERO);
        if (degree != ZERO)
            so_far->total =
                fuzzy_either(out, self->base->variables[output].aggregation, so_far->total, degree);
    }
    return so_far->total;
}

typedef struct {
    int weight, sum;
} weighing;

// A value that is NaN or infinite must not count where its rule does not fire.
static void weigh(machine_builder *out, weighing *so_far, int degree, int value, bool is_finite) {
    const int sum = OP3(FMA, degree, value, so_far->sum);
    so_far->sum = is_finite ? sum : OP3(CHOOSE, degree, sum, so_far->sum);
    so_far->weight = OP2(ADD, so_far->weight, degree);
}

// Whether the term's value in a weighted average depends on its degree.
static bool reads_degree(const fuzzy_term *term) {
    bool reads = term->shape >= TERM_RAMP;
    for (int i = 0; i < term->part_count; i++)
        reads |= term->parts[i].kind == FORMULA_X;
    return reads;
}

// 1 less a term's commitment, which only a sigmoid's inverse needs so finely.
static int rest_of(const fuzzy_compiler *self, int output, int term) {
    machine_builder *out = self->out;
    const fuzzy_variable *owner = &self->base->variables[output];
    const firing_list *firings = &self->firings[output];
    wide_degree total = fuzzy_widened(self, ZERO, ZERO);
    for (int i = 0; owner->terms[term].shape == TERM_SIGMOID && i < firings->count; i++) {
        const fuzzy_firing *each = &firings->items[i];
        const int concludes = fuzzy_compared(out, FORMULA_EQ, each->term, NUMBER(term));
        total = wide_either(
            self, owner->aggregation, total,
            wide_chosen(self, concludes, (wide_degree){each->degree, each->root, each->rest}));
    }
    return total.rest;
}

// In fuzzylite the rules that conclude one term are aggregated first. Where that is a plain sum,
// each rule can count for itself, which takes fewer steps while conclusions are tuned.
static weighing weigh_terms(const fuzzy_compiler *self, int index) {
    machine_builder *out = self->out;
    const fuzzy_variable *output = &self->base->variables[index];
    bool constants = true;
    bool by_rule = output->aggregation == OR_SUM;
    for (const fuzzy_term *term = output->terms; term < output->terms + output->term_count;
         term++) {
        constants &= term->shape == TERM_CONSTANT && !term_moves(term);
        by_rule &= !reads_degree(term);
    }
    weighing total = {ZERO, ZERO};
    int values[MAX_FUZZY_TERMS] = {0};
    for (int term = 0; term < output->term_count; term++) {
        const int degree = by_rule ? ZERO : fuzzy_commitment(self, index, term);
        values[term] = fuzzy_stand_in(self, output, &output->terms[term],
                                      (wide_degree){degree, .rest = rest_of(self, index, term)});
        if (degree != ZERO)
            weigh(out, &total, degree, values[term], constants);
    }
    for (int i = 0; by_rule && i < self->firings[index].count && !builder_failed(out); i++) {
        const fuzzy_firing *firing = &self->firings[index].items[i];
        weigh(out, &total, firing->degree, fuzzy_pick(out, firing, values, output->term_count),
              constants);
    }
    return total;
}

// A term has one singleton or, as SINGLETONS, several.
static int singleton_count(const fuzzy_term *term) {
    return term->shape == TERM_SINGLETONS ? term->number_count / 2 : 1;
}

static int singleton_value(const fuzzy_compiler *self, const fuzzy_term *term, int which) {
    return term->shape == TERM_SINGLETONS ? fuzzy_number_of(self, term->numbers[2 * (size_t)which])
                                          : fuzzy_membership(self, term, ZERO);
}

// Fills in each term's degree at `value`. Gives false if a singleton before `which` of term `first`
// lies there too.
static bool find_heights(const fuzzy_compiler *self, const fuzzy_variable *output, int first,
                         int which, int value, int *heights) {
    for (int index = 0; index < output->term_count; index++) {
        const fuzzy_term *term = &output->terms[index];
        heights[index] = ZERO;
        for (int i = 0; i < singleton_count(term); i++) {
            if (singleton_value(self, term, i) != value)
                continue;
            if (index < first || (index == first && i < which))
                return false;
            heights[index] = term->shape == TERM_SINGLETONS
                                 ? fuzzy_number_of(self, term->numbers[2 * (size_t)i + 1])
                                 : build_constant(self->out, 1.0f);
        }
    }
    return true;
}

// In the other dialects the rules that conclude one value are accumulated first.
static weighing weigh_singletons(const fuzzy_compiler *self, int index) {
    machine_builder *out = self->out;
    const fuzzy_variable *output = &self->base->variables[index];
    weighing total = {ZERO, ZERO};
    for (int term = 0; term < output->term_count; term++) {
        for (int which = 0; which < singleton_count(&output->terms[term]); which++) {
            if (builder_failed(out))
                return total;
            const int value = singleton_value(self, &output->terms[term], which);
            int heights[MAX_FUZZY_TERMS] = {0};
            if (!find_heights(self, output, term, which, value, heights))
                continue;
            int degree = ZERO;
            for (int i = 0; i < self->firings[index].count; i++) {
                const fuzzy_firing *firing = &self->firings[index].items[i];
                const int height = fuzzy_pick(out, firing, heights, output->term_count);
                if (height != ZERO)
                    degree =
                        fuzzy_either(out, output->aggregation, degree,
                                     fuzzy_both(out, firing->implication, firing->degree, height));
            }
            if (degree != ZERO)
                weigh(out, &total, degree, value, isfinite(build_known(out, value)));
        }
    }
    return total;
}

int fuzzy_weighted(const fuzzy_compiler *self, int output, int *fired) {
    machine_builder *out = self->out;
    const weighing total = self->base->dialect == DIALECT_FUZZYLITE
                               ? weigh_terms(self, output)
                               : weigh_singletons(self, output);
    *fired = OP2(AT_LEAST, total.weight, NUMBER(self->gated ? 1e-30f : LEAST_DEGREE));
    return self->base->variables[output].defuzzifier == DEFUZZIFY_SUM
               ? total.sum
               : OP2(DIVIDE, total.sum, total.weight);
}

// ---- Mamdani outputs. The range is cut at every corner of a set, and each piece is swept with
// only the sets that reach into it, so a file's own resolution plays no part.

enum {
    MOST_PANELS = 128,    // of MACHINE_NODES each, across the whole range
    SCAN_POINTS = 2048,   // likewise, in the search for a maximum
    MOST_OF_A_MEAN = 8192 // whose plateaus' lengths matter, as well as their ends
};

typedef struct {
    float start; // before any tuning
    int value;
    int order; // of finding, which settles ties: qsort keeps it only in some C libraries
} cut;

typedef struct {
    fuzzy_compiler *compiler;
    const fuzzy_variable *output;
    firing_list firings;
    cut *cuts;
    int cut_count;
    float low, width;
    bool has_cliffs;
} sweeper;

typedef struct {
    int low, high;
    float share; // of the range
    bool reaches[MAX_FUZZY_TERMS];
    int panels;
} piece;

static int by_place(const void *a, const void *b) {
    const cut *first = a, *second = b;
    const int order = (first->start > second->start) - (first->start < second->start);
    return order ? order : first->order - second->order;
}

static void add_cut(sweeper *self, fuzzy_number at) {
    if ((float)at.value > self->low && (float)at.value < (float)self->output->high)
        self->cuts[self->cut_count++] = (cut){(float)at.value, fuzzy_number_of(self->compiler, at)};
}

static bool find_cuts(sweeper *self) {
    machine_builder *out = self->compiler->out;
    const fuzzy_variable *output = self->output;
    size_t most = 2;
    for (int i = 0; i < output->term_count; i++)
        most += (size_t)output->terms[i].number_count + 2;
    self->cuts = builder_take(out, most, sizeof *self->cuts);
    if (!self->cuts)
        return false;
    self->cuts[self->cut_count++] = (cut){self->low, NUMBER(self->low)};
    self->cuts[self->cut_count++] = (cut){(float)output->high, NUMBER(output->high)};
    for (const fuzzy_term *term = output->terms; term < output->terms + output->term_count;
         term++) {
        for (int i = 0; i < term->number_count; i++) {
            if (term_number_is_corner(term, i))
                add_cut(self, term->numbers[i]);
        }
        for (int end = -1; term->shape == TERM_COSINE && end <= 1; end += 2)
            add_cut(self,
                    (fuzzy_number){term->numbers[0].value + 0.5 * end * term->numbers[1].value});
    }
    for (int i = 0; i < self->cut_count; i++)
        self->cuts[i].order = i;
    qsort(self->cuts, (size_t)self->cut_count, sizeof *self->cuts, by_place);
    int kept = 1;
    for (int i = 1; i < self->cut_count; i++) {
        if (self->cuts[i].start != self->cuts[kept - 1].start)
            self->cuts[kept++] = self->cuts[i];
    }
    self->cut_count = kept;
    return true;
}

// The length over which one panel follows the set closely enough.
static double panel_length(const sweeper *self, const fuzzy_term *term) {
    const fuzzy_number *at = term->numbers;
    switch (term->shape) {
    case TERM_FORMULA:
        return self->width / 32.0;
    case TERM_CONCAVE:
        return 3.0 * fabs(at[1].value - at[0].value);
    case TERM_SPIKE:
        return 0.4 * fabs(at[1].value);
    case TERM_BELL:
        return 3.0 * fabs(at[1].value) / fmax(fabs(at[2].value), 1.0);
    case TERM_GAUSSIAN:
    case TERM_GAUSSIAN_PRODUCT:
        return 3.0 * fmin(fabs(at[1].value), fabs(at[term->number_count - 1].value));
    case TERM_SIGMOID:
        return 6.0 / fabs(at[1].value);
    case TERM_SIGMOID_DIFFERENCE:
    case TERM_SIGMOID_PRODUCT:
        return 6.0 / fmax(fabs(at[1].value), fabs(at[2].value));
    default:
        return INFINITY;
    }
}

// Whether an operator can make a cliff in the middle of a piece.
static bool has_cliffs(const sweeper *self) {
    bool found =
        self->output->aggregation == OR_DRASTIC || self->output->aggregation == OR_NILPOTENT;
    for (int i = 0; i < self->firings.count; i++)
        found |= self->firings.items[i].implication >= AND_BOUNDED &&
                 self->firings.items[i].implication <= AND_HAMACHER;
    return found;
}

static piece piece_at(const sweeper *self, int index) {
    fuzzy_compiler *compiler = self->compiler;
    machine_builder *out = compiler->out;
    const cut *ends = &self->cuts[index];
    const double length = (double)ends[1].start - ends[0].start;
    piece found = {ends[0].value, ends[1].value, (float)(length / self->width), .panels = 1};
    if (self->has_cliffs)
        found.panels += (int)(MOST_PANELS * found.share);
    const bool use_genes = compiler->use_genes;
    compiler->use_genes = false;
    for (int i = 0; i < self->output->term_count; i++) {
        const fuzzy_term *term = &self->output->terms[i];
        const double panel = panel_length(self, term);
        const int middle = NUMBER(ends[0].start + 0.5 * length);
        found.reaches[i] =
            isfinite(panel) || build_known(out, fuzzy_membership(compiler, term, middle)) != 0.0f;
        const int panels = (int)ceil(fmin(length / panel, MOST_PANELS * (double)found.share));
        found.panels = panels > found.panels ? panels : found.panels;
    }
    compiler->use_genes = use_genes;
    return found;
}

// With the maximum, or with products and a plain sum, a set needs only its rules' joint degree.
static bool merge_firings(sweeper *self, int index) {
    machine_builder *out = self->compiler->out;
    const fuzzy_variable *output = self->output;
    const fuzzy_and implication = self->firings.items[0].implication;
    bool mergeable = output->aggregation == OR_MAXIMUM ||
                     (output->aggregation == OR_SUM && implication == AND_PRODUCT);
    for (int i = 0; i < self->firings.count; i++)
        mergeable &= self->firings.items[i].implication == implication;
    if (!mergeable)
        return true;
    firing_list merged = {builder_take(out, (size_t)output->term_count, sizeof *merged.items)};
    for (int term = 0; merged.items && term < output->term_count; term++) {
        const int degree = fuzzy_commitment(self->compiler, index, term);
        if (degree != ZERO)
            merged.items[merged.count++] = (fuzzy_firing){degree, NUMBER(term), implication};
    }
    self->firings = merged;
    return merged.items != NULL;
}

// All that the rules conclude, at x. `along` is x as a share of the piece, or ZERO if x may be on
// one of its ends; between them a straight set is one line.
static int height_at(const sweeper *self, const piece *part, int x, int along) {
    const fuzzy_compiler *compiler = self->compiler;
    machine_builder *out = compiler->out;
    const int length = OP2(SUBTRACT, part->high, part->low);
    int degrees[MAX_FUZZY_TERMS] = {0};
    for (int i = 0; i < self->output->term_count; i++) {
        const fuzzy_term *term = &self->output->terms[i];
        if (!part->reaches[i])
            continue;
        if (along == ZERO || !term_is_straight(term)) {
            degrees[i] = fuzzy_membership(compiler, term, x);
            continue;
        }
        const int early =
            fuzzy_membership(compiler, term, OP3(FMA, length, NUMBER(0.25), part->low));
        const int late =
            fuzzy_membership(compiler, term, OP3(FMA, length, NUMBER(0.75), part->low));
        const int rise = OP3(SLOPE, late, early, NUMBER(2));
        degrees[i] =
            early == late ? early : OP3(FMA, along, rise, OP3(FMA, rise, NUMBER(-0.25), early));
    }
    int height = ZERO;
    for (int i = 0; i < self->firings.count; i++) {
        const fuzzy_firing *firing = &self->firings.items[i];
        const int degree = fuzzy_pick(out, firing, degrees, self->output->term_count);
        if (degree != ZERO)
            height = fuzzy_either(out, self->output->aggregation, height,
                                  fuzzy_both(out, firing->implication, firing->degree, degree));
    }
    return height;
}

typedef struct {
    int along, weight, height;
    int panel; // its length, as a share of the range
} node;

static node start_integral(const sweeper *self, const piece *part) {
    machine_builder *out = self->compiler->out;
    const int length = OP2(SUBTRACT, part->high, part->low);
    node at = {.panel = OP2(DIVIDE, length, NUMBER(self->width * (float)part->panels))};
    const int position =
        sweep_start(out, MACHINE_INTEGRATE, MACHINE_NODES * part->panels, &at.weight);
    at.along = OP2(MULTIPLY, position, NUMBER(1.0 / part->panels));
    int x = ZERO;
    for (int i = 0; i < self->output->term_count; i++) {
        if (part->reaches[i] && !term_is_straight(&self->output->terms[i]))
            x = OP3(FMA, at.along, length, part->low);
    }
    at.height = height_at(self, part, x, at.along);
    return at;
}

// Gives the area, and in *moment the area times the centroid, with the range taken as 0 to 1.
static int integrate(const sweeper *self, int *moment) {
    machine_builder *out = self->compiler->out;
    int area = ZERO;
    *moment = ZERO;
    for (int i = 0; i + 1 < self->cut_count && !builder_failed(out); i++) {
        const piece part = piece_at(self, i);
        if (!memchr(part.reaches, true, sizeof part.reaches))
            continue;
        const node at = start_integral(self, &part);
        int sums[] = {sweep_carry(out, ZERO), sweep_carry(out, ZERO)};
        const int slice = OP2(MULTIPLY, at.height, at.weight);
        sweep_end(out, sums, (int[]){OP2(ADD, sums[0], slice), OP3(FMA, slice, at.along, sums[1])},
                  2);
        const int start = OP3(SLOPE, part.low, NUMBER(self->low), NUMBER(1.0f / self->width));
        const int inner = OP2(MULTIPLY, sums[1], OP2(MULTIPLY, at.panel, NUMBER(part.panels)));
        area = OP3(FMA, sums[0], at.panel, area);
        *moment = OP3(FMA, OP3(FMA, sums[0], start, inner), at.panel, *moment);
    }
    return area;
}

// The share of the range that it takes to gather `half` of the area. That is the mean of the shares
// for a little less and a little more, so in a gap between two equal areas it is the gap's middle.
static int bisect(const sweeper *self, int half) {
    machine_builder *out = self->compiler->out;
    const int margin = OP2(MULTIPLY, half, NUMBER(2e-5));
    int state[] = {half, ZERO}; // the area still to come, and twice the length so far
    for (int i = 0; i + 1 < self->cut_count && !builder_failed(out); i++) {
        const piece part = piece_at(self, i);
        const node at = start_integral(self, &part);
        state[0] = sweep_carry(out, state[0]);
        state[1] = sweep_carry(out, state[1]);
        const int length = OP2(MULTIPLY, at.weight, at.panel);
        const int slice = OP2(MULTIPLY, OP2(MAX, at.height, ZERO), length);
        const int less =
            OP3(CLAMP, OP2(DIVIDE, OP2(SUBTRACT, state[0], margin), slice), ZERO, NUMBER(1));
        const int more =
            OP3(CLAMP, OP2(DIVIDE, OP2(ADD, state[0], margin), slice), ZERO, NUMBER(1));
        sweep_end(out, state,
                  (int[]){OP2(SUBTRACT, state[0], slice),
                          OP3(FMA, OP2(ADD, less, more), length, state[1])},
                  2);
    }
    return OP2(MULTIPLY, state[1], NUMBER(0.5));
}

// What the search for a maximum carries. ON says that the last point was at the top.
enum {
    TOP,
    FIRST,
    LAST,
    ON,
    SEARCH_STATE
};

// For the mean of all maxima, FIRST and LAST are the sums of places and of lengths.
static int search_step(const sweeper *self, const int *state, int x, int step, int height,
                       int *next) {
    machine_builder *out = self->compiler->out;
    const int slack = OP2(MULTIPLY, state[TOP], NUMBER(3e-7)); // heights are level within rounding
    const int higher = OP2(ABOVE, height, OP2(ADD, state[TOP], slack));
    const int level = OP2(AT_LEAST, height, OP2(SUBTRACT, state[TOP], slack));
    const fuzzy_defuzzifier method = self->output->defuzzifier;
    next[TOP] = OP3(CHOOSE, higher, height, state[TOP]);
    if (method != DEFUZZIFY_MEAN_MAXIMUM) {
        next[FIRST] =
            OP3(CHOOSE, method == DEFUZZIFY_FIRST_MAXIMUM ? higher : level, x, state[FIRST]);
        return FIRST + 1;
    }
    const int staying = OP2(MIN, state[ON], level);
    const int lone = OP2(MULTIPLY, level, NUMBER(1e-7f * self->width));
    const int length = OP3(CHOOSE, OP2(SUBTRACT, staying, higher), step, lone);
    const int place = OP3(SLOPE, x, NUMBER(self->low), NUMBER(1.0f / self->width));
    next[FIRST] = OP3(FMA, length, place, OP3(CHOOSE, higher, ZERO, state[FIRST]));
    next[LAST] = OP2(ADD, length, OP3(CHOOSE, higher, ZERO, state[LAST]));
    next[ON] = level;
    return SEARCH_STATE;
}

static int search(const sweeper *self, int *top) {
    machine_builder *out = self->compiler->out;
    const bool mean = self->output->defuzzifier == DEFUZZIFY_MEAN_MAXIMUM;
    int state[SEARCH_STATE] = {ZERO};
    for (int i = 0; i + 1 < self->cut_count && !builder_failed(out); i++) {
        const piece part = piece_at(self, i);
        const int steps = 1 + (int)(part.share * (float)(mean ? MOST_OF_A_MEAN : SCAN_POINTS));
        const int rounds = steps + (i == 0 ? 1 : 0);
        const int step = OP2(DIVIDE, OP2(SUBTRACT, part.high, part.low), NUMBER(steps));
        int unused;
        int next[SEARCH_STATE] = {ZERO};
        // Counted back from the end, so that the corner itself is met exactly.
        const int ahead =
            OP2(SUBTRACT, sweep_start(out, MACHINE_SCAN, rounds, &unused), NUMBER(rounds - 1));
        const int x = OP2(MAX, OP3(FMA, ahead, step, part.high), part.low);
        for (int k = 0; k < (mean ? SEARCH_STATE : FIRST + 1); k++)
            state[k] = sweep_carry(out, state[k]);
        const int count = search_step(self, state, x, step, height_at(self, &part, x, ZERO), next);
        sweep_end(out, state, next, count);
    }
    *top = state[TOP];
    if (!mean)
        return state[FIRST];
    return OP3(FMA, OP2(DIVIDE, state[FIRST], state[LAST]), NUMBER(self->width), NUMBER(self->low));
}

int fuzzy_swept(fuzzy_compiler *self, int output, int *fired) {
    machine_builder *out = self->out;
    const fuzzy_variable *variable = &self->base->variables[output];
    sweeper sweep = {self, variable, self->firings[output], .low = (float)variable->low,
                     .width = (float)variable->high - (float)variable->low};
    int any = ZERO;
    for (int i = 0; i < sweep.firings.count; i++)
        any = OP2(MAX, any, sweep.firings.items[i].degree);
    *fired = OP2(ABOVE, any, ZERO);
    if (isinf(sweep.width) || sweep.firings.count == 0 || !merge_firings(&sweep, output) ||
        !find_cuts(&sweep))
        return NUMBER(NAN);
    sweep.has_cliffs = has_cliffs(&sweep);
    int size;
    int value;
    if (variable->defuzzifier >= DEFUZZIFY_FIRST_MAXIMUM) {
        value = search(&sweep, &size);
    } else {
        size = integrate(&sweep, &value);
        const int share = variable->defuzzifier == DEFUZZIFY_CENTROID
                              ? OP2(DIVIDE, value, size)
                              : bisect(&sweep, OP2(MULTIPLY, size, NUMBER(0.5)));
        value = OP3(FMA, share, NUMBER(sweep.width), NUMBER(sweep.low));
    }
    *fired = OP2(AT_LEAST, size, NUMBER(1e-30)); // rules that leave no area do not count
    return value;
}

#include "host/controllers/fuzzy/genes.h"

#include <math.h>
#include <stdlib.h>

#include "host/base/suggest.h"

enum {
    TUNE_CONCLUSIONS,
    TUNE_SETS,
    TUNE_OUTPUTS,
    TUNE_WEIGHTS,
    TUNE_KINDS,
};

static const char *const tune_names[] = {"conclusions", "sets", "outputs", "weights"};

typedef struct {
    arena *pool;
    const tuning_choices *choices;
    rule_base *base;
    fuzzy_genes *found;
    bool tunes[TUNE_KINDS];
    bool locked_rules[MAX_FUZZY_RULES];
    stampede_error *error;
} gene_finder;

static stampede_status add_gene(gene_finder *self, gene_spec spec, double start, int *gene) {
    fuzzy_genes *found = self->found;
    int count = found->count;
    gene_spec *added;
    float *value;
    ARENA_APPEND(self->pool, found->specs, count, added, self->error);
    ARENA_APPEND(self->pool, found->starts, found->count, value, self->error);
    *added = spec;
    *value = (float)start;
    *gene = count;
    return STAMPEDE_OK;
}

static stampede_status read_tune(gene_finder *self, const char *entry) {
    suggestion hint = {.wanted = entry};
    for (int kind = 0; kind < TUNE_KINDS; kind++) {
        if (same_name(entry, tune_names[kind])) {
            self->tunes[kind] = true;
            return STAMPEDE_OK;
        }
        suggestion_offer(&hint, tune_names[kind]);
    }
    return BAD_INPUT(self->error, "'%.60s' cannot be tuned. %s", entry, suggestion_remedy(&hint));
}

static stampede_status find_in_rules(gene_finder *self, int kind) {
    rule_base *base = self->base;
    for (int block = 0, number = 0; self->tunes[kind] && block < base->block_count; block++) {
        const fuzzy_block *owner = &base->blocks[block];
        for (int i = 0; i < owner->rule_count; i++, number++) {
            fuzzy_rule *rule = &owner->rules[i];
            if (self->locked_rules[number])
                continue;
            const float weight = (float)rule->weight.value;
            if (kind == TUNE_WEIGHTS)
                TRY(add_gene(self, (gene_spec){.low = -weight, fmaxf(1.0f - weight, 0.0f)}, weight,
                             &rule->weight.gene));
            for (int k = 0; kind == TUNE_CONCLUSIONS && k < rule->conclusion_count; k++) {
                fuzzy_clause *clause = &rule->conclusions[k];
                const int terms = base->variables[clause->variable].term_count;
                TRY(add_gene(self, (gene_spec){true, .high = (float)(terms - 1)}, clause->term,
                             &clause->gene));
            }
        }
    }
    return STAMPEDE_OK;
}

typedef struct {
    float value;
    fuzzy_number *number;
    double leash; // how far it may move
    int order;    // in the file, which settles ties: qsort keeps it only in some C libraries
} corner;

typedef struct {
    corner *items;
    int count;
} corner_list;

static int by_value(const void *a, const void *b) {
    const corner *first = a, *second = b;
    const int order = (first->value > second->value) - (first->value < second->value);
    return order ? order : first->order - second->order;
}

// A curve keeps its width, so its centre moves by no more than that, lest it leave a gap.
static double leash_of(const fuzzy_term *term, int index) {
    if (term->shape < TERM_COSINE)
        return INFINITY;
    if (term->shape >= TERM_SIGMOID)
        return 2.0 / fabs(term->numbers[index == 0 ? 1 : 2].value);
    return fabs(term->numbers[index + 1].value) * (term->shape == TERM_SPIKE ? 0.2 : 1.0);
}

static stampede_status list_corners(gene_finder *self, fuzzy_variable *variable,
                                    corner_list *list) {
    bool locked_sets[MAX_FUZZY_TERMS] = {false};
    fuzzy_lock_sets(self->choices, variable, locked_sets);
    for (int index = 0; index < variable->term_count; index++) {
        fuzzy_term *term = &variable->terms[index];
        // A Cosine's ends would move with its centre, and could uncover the range.
        const bool locked = locked_sets[index] || term_moves(term) || term->shape == TERM_COSINE;
        // To fuzzylite an input's Constant is a degree, and not a place.
        for (int i = 0;
             i < term->number_count && (variable->is_output || term->shape != TERM_CONSTANT); i++) {
            fuzzy_number *number = &term->numbers[i];
            if (!term_number_is_corner(term, i) || number->variable || isinf(number->value))
                continue;
            const corner found = {(float)number->value, number, locked ? 0.0 : leash_of(term, i),
                                  list->count};
            ARENA_ADD(self->pool, list->items, list->count, self->error, found);
        }
    }
    if (list->count > 0)
        qsort(list->items, (size_t)list->count, sizeof *list->items, by_value);
    return STAMPEDE_OK;
}

// A sweep's steps are laid out for the sets as they start, unless all it needs is their corners.
static stampede_status check_output(const gene_finder *self, const fuzzy_variable *output) {
    for (int i = 0; output->defuzzifier >= DEFUZZIFY_CENTROID && i < output->term_count; i++) {
        if (output->defuzzifier >= DEFUZZIFY_FIRST_MAXIMUM || !term_is_straight(&output->terms[i]))
            return BAD_INPUT(self->error,
                             "the sets of '%s' cannot be tuned: that takes straight sides, and the "
                             "centroid or the bisector. Add it to controller.lock_sets.",
                             output->name);
    }
    return STAMPEDE_OK;
}

static stampede_status close_run(gene_finder *self, corner_run *run, double end) {
    fuzzy_genes *found = self->found;
    run->high = fmin(run->high, end);
    run->count = found->count - run->first;
    for (int gene = run->first; gene < found->count; gene++) {
        gene_spec *spec = &found->specs[gene];
        spec->low = fmaxf(spec->low, (float)((run->low - found->starts[gene]) / run->range));
        spec->high = fminf(spec->high, (float)((run->high - found->starts[gene]) / run->range));
    }
    if (run->count == 0)
        return STAMPEDE_OK;
    ARENA_ADD(self->pool, found->runs, found->run_count, self->error, *run);
    return STAMPEDE_OK;
}

// Corners that share a value share a gene, and none passes another or the end of the range. So
// tuning only stretches the axis: sets keep their order and their overlaps, and cover what they
// did.
static stampede_status find_in_sets(gene_finder *self, fuzzy_variable *variable) {
    corner_list list = {0};
    TRY(list_corners(self, variable, &list));
    if (list.count == 0)
        return STAMPEDE_OK;
    const float low = isinf(variable->low) ? list.items[0].value : (float)variable->low;
    const float high =
        isinf(variable->high) ? list.items[list.count - 1].value : (float)variable->high;
    const bool singletons = variable->is_output && variable->defuzzifier < DEFUZZIFY_CENTROID;
    const int before = self->found->count;
    corner_run run = {before, 0, low, high, (double)high - low};
    for (int i = 0, end = 0; i < list.count && low < high; i = end) {
        const float value = list.items[i].value;
        double leash = INFINITY;
        for (; end < list.count && list.items[end].value == value; end++)
            leash = fmin(leash, list.items[end].leash);
        if (value < low || value > high)
            continue;
        if (leash == 0.0 || (!singletons && (value == low || value == high))) {
            TRY(close_run(self, &run, value));
            run = (corner_run){self->found->count, 0, value, high, run.range};
            continue;
        }
        const float reach = (float)fmin(leash / run.range, 1.0);
        int gene;
        TRY(add_gene(self, (gene_spec){.low = -reach, reach}, value, &gene));
        for (int k = i; k < end; k++)
            list.items[k].number->gene = gene;
    }
    TRY(close_run(self, &run, high));
    return variable->is_output && self->found->count > before ? check_output(self, variable)
                                                              : STAMPEDE_OK;
}

stampede_status fuzzy_genes_find(arena *pool, const tuning_choices *choices, rule_base *base,
                                 fuzzy_genes *found, const char **key, stampede_error *error) {
    gene_finder self = {pool, choices, base, found, .error = error};
    *found = (fuzzy_genes){0};
    *key = "lock_rules";
    TRY(fuzzy_lock_rules(pool, choices, base, self.locked_rules, error));
    *key = "lock_sets";
    for (int i = 0; i < choices->lock_sets.count; i++)
        TRY(fuzzy_check_set_lock(pool, base, choices->lock_sets.values[i], error));
    *key = "tune";
    for (int i = 0; i < choices->tune.count; i++)
        TRY(read_tune(&self, choices->tune.values[i]));
    if ((choices->grid || choices->combs) && !self.tunes[TUNE_CONCLUSIONS])
        return BAD_INPUT(error, "grid and combs make rules that have no conclusions yet. Add "
                                "'conclusions' to controller.tune.");
    TRY(find_in_rules(&self, TUNE_CONCLUSIONS));
    for (int i = 0; i < base->variable_count; i++) {
        fuzzy_variable *variable = &base->variables[i];
        if (self.tunes[variable->is_output ? TUNE_OUTPUTS : TUNE_SETS] && !variable->disabled)
            TRY(find_in_sets(&self, variable));
    }
    return find_in_rules(&self, TUNE_WEIGHTS);
}

// ---- Rules that are made, not written: a full grid, or Combs' union of rules with one condition
// each.

static stampede_status add_condition(arena *pool, fuzzy_rule *rule, int variable, int term,
                                     stampede_error *error) {
    const int before = rule->condition_count;
    fuzzy_condition *added;
    ARENA_APPEND(pool, rule->conditions, rule->condition_count, added, error);
    *added = (fuzzy_condition){CONDITION_IS, {variable, term}};
    if (before > 0) {
        ARENA_APPEND(pool, rule->conditions, rule->condition_count, added, error);
        *added = (fuzzy_condition){CONDITION_AND, .left = before - 1, .right = before};
    }
    return STAMPEDE_OK;
}

// Fills rule number `index` of `count`. In a grid the last input varies fastest.
static stampede_status make_rule(arena *pool, const rule_base *base, bool grid, int index,
                                 int count, fuzzy_rule *rule, stampede_error *error) {
    rule->weight.value = 1.0;
    for (int i = 0; i < base->variable_count; i++) {
        const int terms = base->variables[i].term_count;
        if (base->variables[i].is_output) {
            fuzzy_clause *conclusion;
            ARENA_APPEND(pool, rule->conclusions, rule->conclusion_count, conclusion, error);
            conclusion->variable = i;
        } else if (grid && terms > 0) {
            count /= terms;
            TRY(add_condition(pool, rule, i, count > 0 ? index / count % terms : 0, error));
        } else {
            if (index >= 0 && index < terms)
                TRY(add_condition(pool, rule, i, index, error));
            index -= terms;
        }
    }
    return STAMPEDE_OK;
}

// Keeps the first rule block's operators.
stampede_status fuzzy_make_rules(arena *pool, const tuning_choices *choices, rule_base *base,
                                 stampede_error *error) {
    if (!choices->grid && !choices->combs)
        return STAMPEDE_OK;
    if (choices->grid && choices->combs)
        return BAD_INPUT(error, "grid and combs each replace all the rules. Set only one of them.");
    int count = choices->grid ? 1 : 0;
    for (int i = 0; i < base->variable_count && count <= MAX_FUZZY_RULES; i++) {
        const int terms = base->variables[i].term_count;
        if (!base->variables[i].is_output && terms > 0)
            count = choices->grid ? count * terms : count + terms;
    }
    if (count < 2 || count > MAX_FUZZY_RULES)
        return BAD_INPUT(error,
                         "%s needs 2 to %d rules, one for each %s. Give the inputs %s terms.",
                         choices->grid ? "a grid" : "Combs' method", MAX_FUZZY_RULES,
                         choices->grid ? "combination of input terms" : "input term",
                         count < 2 ? "more" : "fewer");
    int clauses = choices->grid ? 0 : 1; // of each rule
    for (int i = 0; i < base->variable_count; i++)
        clauses +=
            base->variables[i].is_output || (choices->grid && base->variables[i].term_count > 0);
    if (count * clauses > MAX_FUZZY_CLAUSES)
        return BAD_INPUT(error,
                         "the %d rules would have more than %d conditions and conclusions in all. "
                         "Use fewer variables.",
                         count, MAX_FUZZY_CLAUSES);
    fuzzy_block *block = arena_take(pool, 1, sizeof *block);
    fuzzy_rule *rules = arena_take(pool, (size_t)count, sizeof *rules);
    if (!block || !rules)
        return NO_MEMORY(error);
    *block = base->block_count > 0 ? base->blocks[0]
                                   : (fuzzy_block){.name = choices->grid ? "grid" : "combs"};
    block->rules = rules;
    block->rule_count = count;
    base->blocks = block;
    base->block_count = 1;
    for (int i = 0; i < count; i++)
        TRY(make_rule(pool, base, choices->grid, i, count, &rules[i], error));
    return STAMPEDE_OK;
}

// ---- From genes to the numbers in a rule base.

// A corner that moves lands on a multiple of a power of ten, with 1,000 to 10,000 in the range.
static double steps_in_a_unit(double range) {
    double steps = 1.0;
    while (range * steps >= 10000.0)
        steps /= 10.0;
    while (range * steps < 1000.0)
        steps *= 10.0;
    return steps;
}

// How near corner `index` may come to the one before it: a hundredth of the range, or as near as it
// started. The run's ends count as corners -1 and `count`.
static double least_gap(const corner_run *run, const float *starts, int index) {
    const double left = index > 0 ? starts[index - 1] : run->low;
    const double right = index < run->count ? starts[index] : run->high;
    return fmin(right - left, 0.01 * run->range);
}

// Whether the corners are apart as floats, and apart from the ends unless they started there.
static bool in_order(const corner_run *run, const float *starts, const float *corners) {
    for (int i = 0; i <= run->count; i++) {
        const float left = i > 0 ? corners[i - 1] : (float)run->low;
        const float right = i < run->count ? corners[i] : (float)run->high;
        if (left > right || (left == right && least_gap(run, starts, i) > 0.0))
            return false;
    }
    return true;
}

static void settle_run(const corner_run *run, const float *starts, const float *genes,
                       float *corners) {
    const double steps = steps_in_a_unit(run->range);
    for (int i = 0; i < run->count; i++) {
        const double shift = genes[i] * run->range;
        const float wanted = fabs(shift * steps) < 0.5
                                 ? starts[i]
                                 : (float)(round((starts[i] + shift) * steps) / steps + 0.0);
        int place = i;
        for (; place > 0 && corners[place - 1] > wanted; place--)
            corners[place] = corners[place - 1];
        corners[place] = wanted;
    }
    // Each is pushed clear of the one on its left, and then of the one on its right.
    const double slack = 0.01 / steps;
    for (int i = 0; i < run->count; i++) {
        const double least =
            (i > 0 ? corners[i - 1] : run->low) + least_gap(run, starts, i) - slack;
        if (corners[i] < least)
            corners[i] = (float)(ceil(least * steps) / steps + 0.0);
    }
    for (int i = run->count - 1; i >= 0; i--) {
        const double right = i + 1 < run->count ? corners[i + 1] : run->high;
        const double most = right - least_gap(run, starts, i + 1) + slack;
        if (corners[i] > most)
            corners[i] = (float)(floor(most * steps) / steps + 0.0);
    }
    // Corners that started closer than a step may leave no room for that.
    if (in_order(run, starts, corners))
        return;
    for (int i = 0; i < run->count; i++)
        corners[i] = starts[i];
}

void fuzzy_settle(const fuzzy_genes *self, const float *genes, float *settled) {
    for (int i = 0; i < self->count; i++) {
        const float start = self->starts[i];
        settled[i] = self->specs[i].is_integer ? genes[i]
                     : fabsf(genes[i]) < 0.005f
                         ? start
                         : (float)(round(100.0 * (start + genes[i])) / 100.0);
    }
    for (const corner_run *run = self->runs; run < self->runs + self->run_count; run++)
        settle_run(run, self->starts + run->first, genes + run->first, settled + run->first);
}

// The number becomes the shortest decimal that reads back as the float.
static void take(fuzzy_number *number, const float *settled) {
    if (number->gene && settled[number->gene - 1] != (float)number->value)
        parse_real(show_float(settled[number->gene - 1]).chars, &number->value);
}

stampede_status fuzzy_apply(arena *pool, const rule_base *start, const fuzzy_genes *self,
                            const float *genes, rule_base *tuned, stampede_error *error) {
    float *settled = arena_take(pool, (size_t)self->count, sizeof *settled);
    TRY(settled ? rule_base_copy(pool, start, tuned, error) : NO_MEMORY(error));
    fuzzy_settle(self, genes, settled);
    for (int i = 0; i < tuned->variable_count; i++) {
        for (int term = 0; term < tuned->variables[i].term_count; term++) {
            const fuzzy_term *each = &tuned->variables[i].terms[term];
            for (int k = 0; k < each->number_count; k++)
                take(&each->numbers[k], settled);
        }
    }
    for (int i = 0; i < tuned->block_count; i++) {
        for (int rule = 0; rule < tuned->blocks[i].rule_count; rule++) {
            fuzzy_rule *each = &tuned->blocks[i].rules[rule];
            take(&each->weight, settled);
            for (int k = 0; k < each->conclusion_count; k++) {
                if (each->conclusions[k].gene)
                    each->conclusions[k].term = (int)settled[each->conclusions[k].gene - 1];
            }
        }
    }
    return STAMPEDE_OK;
}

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
} corner;

typedef struct {
    corner *items;
    int count;
} corner_list;

static int by_value(const void *a, const void *b) {
    return (((const corner *)a)->value > ((const corner *)b)->value) -
           (((const corner *)a)->value < ((const corner *)b)->value);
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
            corner *added;
            ARENA_APPEND(self->pool, list->items, list->count, added, self->error);
            *added = (corner){(float)number->value, number, locked ? 0.0 : leash_of(term, i)};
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
    corner_run *added;
    ARENA_APPEND(self->pool, found->runs, found->run_count, added, self->error);
    *added = *run;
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

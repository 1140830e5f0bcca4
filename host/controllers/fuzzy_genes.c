#include "host/controllers/fuzzy_genes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "host/base/name_index.h"
#include "host/base/suggest.h"

enum {
    TUNE_CONCLUSIONS,
    TUNE_SETS,
    TUNE_OUTPUTS,
    TUNE_WEIGHTS,
    TUNE_KINDS,
};

static const char *const tune_names[] = {"conclusions", "sets", "outputs", "weights"};

enum {
    NAME_SIZE = 2 * MAX_FUZZY_NAME + 2,
    NO_TERM = -1,
    EACH_TERM = MAX_FUZZY_TERMS,
};

typedef struct {
    arena *pool;
    const tuning_choices *choices;
    rule_base *base;
    fuzzy_genes *found;
    bool tunes[TUNE_KINDS];
    bool named[MAX_FUZZY_RULES]; // by lock_rules, counted through all blocks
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

// By the comment "locked" or "locked: why" beside it.
static bool is_marked(const fuzzy_place *place) {
    return place->beside &&
           (same_name(place->beside, "locked") || strncasecmp(place->beside, "locked:", 7) == 0);
}

void fuzzy_name_rule(const rule_base *base, int block, int rule, bool in_block, char *out,
                     size_t size) {
    const char *label = base->blocks[block].rules[rule].label;
    for (int i = 0; !in_block && i < block; i++)
        rule += base->blocks[i].rule_count;
    format_into(out, size, "%s%s%s", in_block ? base->blocks[block].name : "", in_block ? "." : "",
                label ? label : show_double(rule + 1).chars);
}

// What lock_rules may call a rule: its block, or one of its names. FCL's 07 is also 7.
typedef struct {
    char of[5][NAME_SIZE];
} rule_names;

static void list_names(const rule_base *base, int block, int rule, rule_names *names) {
    for (int in_block = 0; in_block < 2; in_block++) {
        char *name = names->of[in_block];
        fuzzy_name_rule(base, block, rule, in_block, name, NAME_SIZE);
        const size_t label = in_block ? strnlen(base->blocks[block].name, NAME_SIZE - 2) + 1 : 0;
        format_into(names->of[2 + in_block], NAME_SIZE, "%.*s%s", (int)label, name,
                    name + label + strspn(name + label, "0"));
    }
    format_into(names->of[4], NAME_SIZE, "%s", base->blocks[block].name);
}

// The term that an entry of lock_sets names in this variable; or EACH_TERM, or NO_TERM.
static int named_term(const char *entry, const fuzzy_variable *variable) {
    const size_t length = strlen(variable->name);
    if (variable->term_count == 0 || strncasecmp(entry, variable->name, length) != 0)
        return NO_TERM;
    if (entry[length] == '\0')
        return EACH_TERM;
    return entry[length] == '.' ? term_find(variable, entry + length + 1) : NO_TERM;
}

// A Cosine's ends would move with its centre, and could uncover the range.
static bool stays_put(const fuzzy_variable *variable, const fuzzy_term *term) {
    return is_marked(&variable->place) || is_marked(&variable->body) || is_marked(&term->place) ||
           term_moves(term) || term->shape == TERM_COSINE;
}

static stampede_status refuse_rule_lock(const gene_finder *self, const char *entry) {
    const rule_base *base = self->base;
    char example[NAME_SIZE] = "1";
    const int last = base->block_count - 1;
    if (last >= 0 && base->blocks[last].rule_count > 0)
        fuzzy_name_rule(base, last, base->blocks[last].rule_count - 1,
                        base->blocks[last].name[0] != '\0', example, sizeof example);
    return BAD_INPUT(self->error,
                     "%s has no rule '%.80s'. Give a rule's number, a block's name, or both; the "
                     "last rule is %s.",
                     base->file, entry, example);
}

// Fills self->named.
static stampede_status find_rule_locks(gene_finder *self) {
    const rule_base *base = self->base;
    const name_list *locks = &self->choices->lock_rules;
    if (locks->count == 0)
        return STAMPEDE_OK;
    if (self->choices->grid || self->choices->combs)
        return BAD_INPUT(self->error, "grid and combs replace the file's rules, so none can be "
                                      "locked. Leave out lock_rules, or that key.");
    name_index index = {0};
    bool *used = arena_take(self->pool, (size_t)locks->count, sizeof *used);
    TRY(used ? STAMPEDE_OK : NO_MEMORY(self->error));
    for (int i = 0; i < locks->count; i++)
        TRY(name_index_add(self->pool, &index, 0, locks->values[i], i, self->error));
    for (int block = 0, number = 0; block < base->block_count; block++) {
        for (int rule = 0; rule < base->blocks[block].rule_count; rule++, number++) {
            rule_names names;
            list_names(base, block, rule, &names);
            for (int i = 0; i < COUNT_OF(names.of); i++) {
                const int lock = name_index_find(&index, 0, names.of[i]);
                if (lock >= 0)
                    used[lock] = self->named[number] = true;
            }
        }
    }
    for (int i = 0; i < locks->count; i++) {
        if (!used[name_index_find(&index, 0, locks->values[i])])
            return refuse_rule_lock(self, locks->values[i]);
    }
    return STAMPEDE_OK;
}

static stampede_status check_set_lock(const gene_finder *self, const char *entry) {
    const rule_base *base = self->base;
    for (int i = 0; i < base->variable_count; i++) {
        if (named_term(entry, &base->variables[i]) != NO_TERM)
            return STAMPEDE_OK;
    }
    suggestion hint = {.wanted = entry};
    for (int i = 0; i < base->variable_count; i++) {
        const fuzzy_variable *variable = &base->variables[i];
        suggestion_offer(&hint, variable->name);
        for (int term = 0; term < variable->term_count; term++) {
            const char *name =
                arena_format(self->pool, "%s.%s", variable->name, variable->terms[term].name);
            suggestion_offer(&hint, name ? name : "");
        }
    }
    return BAD_INPUT(self->error, "%s has no set '%.80s'. %s", base->file, entry,
                     suggestion_remedy(&hint));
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
            if (self->named[number] || owner->disabled || is_marked(&owner->place) ||
                is_marked(&rule->place))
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
    bool named[EACH_TERM + 1] = {false};
    for (int i = 0; i < self->choices->lock_sets.count; i++) {
        const int term = named_term(self->choices->lock_sets.values[i], variable);
        if (term != NO_TERM)
            named[term] = true;
    }
    for (int index = 0; index < variable->term_count; index++) {
        fuzzy_term *term = &variable->terms[index];
        const bool locked = named[index] || named[EACH_TERM] || stays_put(variable, term);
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
    TRY(find_rule_locks(&self));
    *key = "lock_sets";
    for (int i = 0; i < choices->lock_sets.count; i++)
        TRY(check_set_lock(&self, choices->lock_sets.values[i]));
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

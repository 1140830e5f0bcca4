// Sets a rule base's genes to an earlier rule base's values. Variables and terms are matched by
// name, and rules by their conditions, so either may have been edited since.
#include <math.h>

#include "host/controllers/fuzzy/genes.h"

typedef struct {
    const char *conditions;
    const fuzzy_rule *rule; // null once it has been matched
} earlier_rule;

// One pass over the values that both have.
typedef struct {
    arena *pool;
    const fuzzy_genes *layout;
    const rule_base *base, *before;
    float *genes; // null to count only
    int matched, different, new_rules;
} comparison;

static void offer(comparison *self, int gene, double now, double before) {
    self->matched++;
    self->different += (float)now != (float)before;
    if (!self->genes || gene-- == 0)
        return;
    const fuzzy_genes *layout = self->layout;
    const gene_spec *spec = &layout->specs[gene];
    double wanted = spec->is_integer ? before : before - layout->starts[gene];
    for (const corner_run *run = layout->runs; run < layout->runs + layout->run_count; run++)
        wanted /= gene >= run->first && gene < run->first + run->count ? run->range : 1.0;
    self->genes[gene] = (float)fmin(fmax(wanted, spec->low), spec->high);
}

static void compare_sets(comparison *self, const fuzzy_variable *variable,
                         const fuzzy_variable *before) {
    for (const fuzzy_term *term = variable->terms; term < variable->terms + variable->term_count;
         term++) {
        const int place = term_find(before, term->name);
        if (place < 0 || before->terms[place].shape != term->shape ||
            before->terms[place].number_count != term->number_count)
            continue;
        for (int i = 0; i < term->number_count; i++) {
            const double old = before->terms[place].numbers[i].value;
            if (isfinite(old))
                offer(self, term->numbers[i].gene, term->numbers[i].value, old);
        }
    }
}

static void compare_rule(comparison *self, const fuzzy_rule *rule, const fuzzy_rule *before) {
    offer(self, rule->weight.gene, rule->weight.value, before->weight.value);
    for (int i = 0; i < rule->conclusion_count; i++) {
        const fuzzy_clause *now = &rule->conclusions[i];
        const fuzzy_variable *output = &self->base->variables[now->variable];
        // The conclusion in the same place comes first, since a rule may conclude one output twice.
        for (int k = 0; k < before->conclusion_count; k++) {
            const fuzzy_clause *old = &before->conclusions[(i + k) % before->conclusion_count];
            const fuzzy_variable *old_output = &self->before->variables[old->variable];
            if (!same_name(output->name, old_output->name) || old->term == ANY_TERM)
                continue;
            const int term = term_find(output, old_output->terms[old->term].name);
            if (term >= 0)
                offer(self, now->gene, now->term, term);
            break;
        }
    }
}

// In the new rule base's language, whichever owns the rule. Gives null if memory runs out.
static const char *conditions_of(const comparison *self, rule_base owner, const fuzzy_rule *rule) {
    owner.is_fcl = self->base->is_fcl;
    owner.dialect = self->base->dialect;
    text words = {0};
    rule_write_conditions(&owner, rule, &words);
    const char *copy =
        words.failed ? NULL : arena_copy(self->pool, text_string(&words), words.length);
    text_destroy(&words);
    return copy;
}

static stampede_status compare(comparison *self, stampede_error *error) {
    const rule_base *base = self->base, *before = self->before;
    for (int i = 0; i < base->variable_count; i++) {
        const int place = variable_find(before, base->variables[i].name);
        if (place >= 0)
            compare_sets(self, &base->variables[i], &before->variables[place]);
    }
    earlier_rule *rules = NULL, *added;
    int count = 0;
    for (const fuzzy_block *block = before->blocks; block < before->blocks + before->block_count;
         block++) {
        for (const fuzzy_rule *rule = block->rules; rule < block->rules + block->rule_count;
             rule++) {
            ARENA_APPEND(self->pool, rules, count, added, error);
            *added = (earlier_rule){conditions_of(self, *before, rule), rule};
            TRY(added->conditions ? STAMPEDE_OK : NO_MEMORY(error));
        }
    }
    for (const fuzzy_block *block = base->blocks; block < base->blocks + base->block_count;
         block++) {
        for (const fuzzy_rule *rule = block->rules; rule < block->rules + block->rule_count;
             rule++) {
            const char *conditions = conditions_of(self, *base, rule);
            TRY(conditions ? STAMPEDE_OK : NO_MEMORY(error));
            int old = 0;
            while (old < count &&
                   !(rules[old].rule && same_name(rules[old].conditions, conditions)))
                old++;
            self->new_rules += old == count;
            if (old < count) {
                compare_rule(self, rule, rules[old].rule);
                rules[old].rule = NULL;
            }
        }
    }
    return STAMPEDE_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the first pass writes `genes`.
stampede_status fuzzy_adopt_genes(arena *pool, const rule_base *start, const fuzzy_genes *layout,
                                  const rule_base *before, float *genes, text *notes,
                                  stampede_error *error) {
    TRY(compare(&(comparison){pool, layout, start, before, genes}, error));
    rule_base tuned;
    TRY(fuzzy_apply(pool, start, layout, genes, &tuned, error));
    comparison result = {pool, layout, &tuned, before};
    TRY(compare(&result, error));
    if (result.matched == 0)
        return BAD_INPUT(error,
                         "it has no set or rule in common with %s. Name it in "
                         "controller.file, or leave out --from.",
                         start->file);
    if (result.new_rules > 0)
        text_add(notes, "  rules that are new: %d\n", result.new_rules);
    if (result.different > 0)
        text_add(
            notes,
            "  %d of its conclusions, corners and weights stay as in %s, since this run cannot "
            "tune them so. To keep all, export it as .fll and name that in controller.file.\n",
            result.different, start->file);
    return STAMPEDE_OK;
}

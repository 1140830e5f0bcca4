// Compares two rule bases.
#include <math.h>
#include <string.h>

#include "host/controllers/fuzzy/genes.h"

// ---- What tuning did to a rule base, in words.

typedef struct {
    int changed, tuned, all;
} tally;

typedef struct {
    double low, high, middle;
} extent;

static extent extent_of(const fuzzy_term *term) {
    extent found = {INFINITY, -INFINITY, 0.0};
    int count = 0;
    for (int i = 0; i < term->number_count; i++) {
        const double value = term->numbers[i].value;
        if (term_number_is_corner(term, i) && isfinite(value)) {
            found = (extent){fmin(found.low, value), fmax(found.high, value), found.middle + value};
            count++;
        }
    }
    found.middle /= count;
    return found;
}

static void describe_set(const rule_base *base, const fuzzy_variable *variable,
                         const fuzzy_term *was, const fuzzy_term *now, text *out) {
    const extent before = extent_of(was);
    const extent after = extent_of(now);
    const double width = before.high - before.low;
    const double growth = after.high - after.low - width;
    const double shift = after.middle - before.middle;
    const bool resized = fabs(growth) > 0.02 * width;
    const bool moved = fabs(shift) > 0.02 * width;
    const bool one_sided = now->shape == TERM_RAMP || now->shape == TERM_S ||
                           now->shape == TERM_Z || now->shape == TERM_ARC;
    text_add(out, "  %s.%s ", variable->name, now->name);
    if (moved)
        text_add(out, "lies %s%s", shift > 0.0 ? "higher" : "lower", resized ? " and " : "");
    if (resized)
        text_add(out, "is %s",
                 one_sided      ? growth > 0.0 ? "gentler" : "steeper"
                 : growth > 0.0 ? "wider"
                                : "narrower");
    text_add(out, "%s: ", moved || resized ? "" : "is slightly reshaped");
    term_write(base, now, out);
    text_add(out, " (was ");
    term_write(base, was, out);
    text_add(out, ")\n");
}

static tally describe_sets(const rule_base *start, const rule_base *tuned, text *out) {
    tally sets = {0};
    for (int i = 0; i < start->variable_count; i++) {
        for (int term = 0; term < start->variables[i].term_count; term++) {
            const fuzzy_term *was = &start->variables[i].terms[term];
            const fuzzy_term *now = &tuned->variables[i].terms[term];
            bool has_genes = false;
            bool changed = false;
            for (int k = 0; k < was->number_count; k++) {
                has_genes |= was->numbers[k].gene != 0;
                changed |= was->numbers[k].value != now->numbers[k].value;
            }
            sets = (tally){sets.changed + changed, sets.tuned + has_genes, sets.all + 1};
            if (changed)
                describe_set(tuned, &tuned->variables[i], was, now, out);
        }
    }
    return sets;
}

static void describe_rule(const rule_base *base, const fuzzy_rule *was, const fuzzy_rule *now,
                          text *out) {
    rule_write_conditions(base, now, out);
    const char *joint = ":";
    for (int k = 0; k < now->conclusion_count; k++) {
        const fuzzy_variable *output = &base->variables[now->conclusions[k].variable];
        if (now->conclusions[k].term == was->conclusions[k].term)
            continue;
        text_add(out, "%s %s is now %s (was %s)", joint, output->name,
                 output->terms[now->conclusions[k].term].name,
                 output->terms[was->conclusions[k].term].name);
        joint = ";";
    }
    if (now->weight.value != was->weight.value)
        text_add(out, "%s counts for %s, with weight %s (was %s)", joint,
                 now->weight.value > was->weight.value ? "more" : "less",
                 show_double(now->weight.value).chars, show_double(was->weight.value).chars);
    text_add(out, "\n");
}

static tally describe_rules(const rule_base *start, const rule_base *tuned, text *out) {
    tally rules = {0};
    for (int block = 0; block < start->block_count; block++) {
        for (int i = 0; i < start->blocks[block].rule_count; i++) {
            const fuzzy_rule *was = &start->blocks[block].rules[i];
            const fuzzy_rule *now = &tuned->blocks[block].rules[i];
            bool changed = was->weight.value != now->weight.value;
            for (int k = 0; k < was->conclusion_count; k++)
                changed |= was->conclusions[k].term != now->conclusions[k].term;
            const bool has_genes = was->weight.gene || was->conclusions[0].gene;
            rules = (tally){rules.changed + changed, rules.tuned + has_genes, rules.all + 1};
            if (!changed)
                continue;
            char name[2 * MAX_FUZZY_NAME + 2];
            fuzzy_name_rule(start, block, i, start->block_count > 1 && start->blocks[block].name[0],
                            name, sizeof name);
            text_add(out, "  rule %s, ", name);
            describe_rule(tuned, was, now, out);
        }
    }
    return rules;
}

static void write_part(const char *mark, const char *things, tally count, text *lines, text *out) {
    if (count.tuned > 0) {
        text_add(out, "%s Tuning changed %d of the %d %s", mark, count.changed, count.all, things);
        if (count.tuned < count.all)
            text_add(out, "; %d could not change", count.all - count.tuned);
        text_add(out, "%s\n", count.changed > 0 ? ":" : ".");
    }
    char *rest = lines->chars;
    for (const char *line; rest && (line = next_line(&rest));)
        text_add(out, "%s %s\n", mark, line);
    out->failed |= lines->failed;
    text_destroy(lines);
}

void fuzzy_describe_changes(const rule_base *start, const rule_base *tuned, bool random_start,
                            text *out) {
    const char *mark = start->is_fcl ? "//" : "#";
    text lines = {0};
    text_add(out, "\n");
    if (random_start)
        text_add(out, "%s The rules started from random conclusions, so all of them are new.\n",
                 mark);
    else
        write_part(mark, "rules", describe_rules(start, tuned, &lines), &lines, out);
    write_part(mark, "sets", describe_sets(start, tuned, &lines), &lines, out);
}

// ---- Sets a rule base's genes to an earlier rule base's values. Variables and terms are matched
// by name, and rules by their conditions, so either may have been edited since.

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

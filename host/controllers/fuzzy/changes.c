// What tuning did to a rule base, in words.
#include <math.h>
#include <string.h>

#include "host/controllers/fuzzy/genes.h"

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

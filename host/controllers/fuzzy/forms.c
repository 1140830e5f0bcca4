// Rules that are made, not written: a full grid, or Combs' union of rules with one condition each.
#include "host/controllers/fuzzy/genes.h"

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

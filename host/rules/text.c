// A block of fuzzy rules, and each rule to and from its sentence, in any of the languages.
#include <string.h>

#include "host/base/suggest.h"
#include "host/rules/syntax.h"

typedef struct {
    rule_reader *in;
    fuzzy_rule rule;
    int clause_count;
} sentence;

static bool is_hedge(const rule_token *token) {
    return spelling_find(hedge_words, token->word) >= 0 || word_is(token, "any");
}

static stampede_status add_hedge(fuzzy_clause *clause, int place, int hedge,
                                 stampede_error *error) {
    if (clause->hedge_count == MAX_HEDGES)
        return BAD_INPUT(error, "there are more than %d hedges in a row. Remove some.", MAX_HEDGES);
    memmove(&clause->hedges[place + 1], &clause->hedges[place],
            (size_t)(clause->hedge_count++ - place));
    clause->hedges[place] = (unsigned char)hedge;
    return STAMPEDE_OK;
}

stampede_status clause_negate(fuzzy_clause *clause, stampede_error *error) {
    if (clause->hedge_count == 0 || clause->hedges[0] != HEDGE_NOT)
        return add_hedge(clause, 0, HEDGE_NOT, error);
    memmove(&clause->hedges[0], &clause->hedges[1], (size_t)--clause->hedge_count);
    return STAMPEDE_OK;
}

static stampede_status read_subject(rule_reader *in, bool concludes, int *variable) {
    const rule_base *base = in->base;
    *variable = variable_find(base, in->at->word);
    const bool is_output = *variable >= 0 && base->variables[*variable].is_output;
    if (is_output && !concludes && base->dialect != DIALECT_FUZZYLITE)
        return BAD_INPUT(in->error,
                         "the output '%s' is not supported as a condition in this dialect. Repeat "
                         "the conditions that lead to it, or use the dialect fuzzylite.",
                         in->at->word);
    if (*variable >= 0 && (is_output || !concludes)) {
        in->at++;
        return word_expect(in, "is");
    }
    if (!in->at->word[0])
        return word_unexpected(in, "a variable");
    suggestion hint = {.wanted = in->at->word};
    for (int i = 0; i < base->variable_count; i++) {
        if (base->variables[i].is_output == concludes)
            suggestion_offer(&hint, base->variables[i].name);
    }
    return BAD_INPUT(in->error, "'%.60s' is not an %s variable. %s", in->at->word,
                     concludes ? "output" : "input", suggestion_remedy(&hint));
}

// Reads what follows "is". A term may share its name with a hedge.
static stampede_status read_predicate(rule_reader *in, bool concludes, fuzzy_clause *clause) {
    const fuzzy_variable *owner = &in->base->variables[clause->variable];
    for (int brackets = 0;; in->at++) {
        if (word_is(in->at, "(")) {
            brackets++;
            continue;
        }
        clause->term = term_find(owner, in->at->word);
        const int hedge = spelling_find(hedge_words, in->at->word);
        if (hedge >= 0 &&
            (clause->term < 0 || is_hedge(in->at + 1) || term_find(owner, in->at[1].word) >= 0)) {
            if (concludes && in->base->dialect != DIALECT_FUZZYLITE)
                return BAD_INPUT(in->error,
                                 "the hedge '%s' is not supported in a conclusion in this dialect. "
                                 "Conclude a term of its own.",
                                 in->at->word);
            TRY(add_hedge(clause, clause->hedge_count, hedge, in->error));
            continue;
        }
        if (clause->term < 0 && (concludes || !word_is(in->at, "any")))
            break;
        for (in->at++; brackets > 0; brackets--)
            TRY(word_expect(in, ")"));
        return STAMPEDE_OK;
    }
    if (!in->at->word[0])
        return word_unexpected(in, "a term");
    suggestion hint = {.wanted = in->at->word};
    for (int i = 0; i < owner->term_count; i++)
        suggestion_offer(&hint, owner->terms[i].name);
    return BAD_INPUT(in->error, "'%s' has no term '%.60s'. %s", owner->name, in->at->word,
                     owner->term_count > 0 ? suggestion_remedy(&hint) : "Declare it.");
}

static stampede_status read_clause(sentence *self, bool concludes, fuzzy_clause *clause) {
    if (self->clause_count++ == MAX_RULE_CLAUSES)
        return BAD_INPUT(self->in->error,
                         "this rule has more than %d conditions and conclusions. Split it.",
                         MAX_RULE_CLAUSES);
    TRY(read_subject(self->in, concludes, &clause->variable));
    return read_predicate(self->in, concludes, clause);
}

static stampede_status add_condition(sentence *self, fuzzy_condition condition) {
    ARENA_ADD(self->in->pool, self->rule.conditions, self->rule.condition_count, self->in->error,
              condition);
    return STAMPEDE_OK;
}

static stampede_status read_joined(sentence *self, bool loosely, int depth);

static stampede_status read_single(sentence *self, int depth) {
    rule_reader *in = self->in;
    bool negated = false;
    while (!word_is(in->at + 1, "is") && word_accept(in, "not"))
        negated = !negated;
    if (word_accept(in, "(")) {
        if (depth == MAX_RULE_DEPTH)
            return BAD_INPUT(in->error, "brackets nest more than %d deep. Split the rule.",
                             MAX_RULE_DEPTH);
        TRY(read_joined(self, true, depth + 1));
        TRY(word_expect(in, ")"));
    } else {
        fuzzy_condition condition = {CONDITION_IS};
        TRY(read_clause(self, false, &condition.clause));
        TRY(add_condition(self, condition));
    }
    fuzzy_condition *whole = &self->rule.conditions[self->rule.condition_count - 1];
    if (negated && whole->kind == CONDITION_IS)
        return clause_negate(&whole->clause, in->error);
    whole->negated ^= negated;
    return STAMPEDE_OK;
}

// jFuzzyLogic takes AND and OR from left to right. For the others AND binds tighter.
static stampede_status read_joined(sentence *self, bool loosely, int depth) {
    const bool level = self->in->base->dialect == DIALECT_JFUZZYLOGIC;
    fuzzy_condition joint = {.left = -1};
    for (;;) {
        TRY(loosely && !level ? read_joined(self, false, depth) : read_single(self, depth));
        joint.right = self->rule.condition_count - 1;
        if (joint.left >= 0)
            TRY(add_condition(self, joint));
        joint.left = self->rule.condition_count - 1;
        if (loosely && word_accept(self->in, "or"))
            joint.kind = CONDITION_OR;
        else if (word_accept(self->in, "and"))
            joint.kind = CONDITION_AND;
        else
            return STAMPEDE_OK;
    }
}

static stampede_status read_weight(rule_reader *in, double *weight) {
    if (!word_is_number(in->at))
        return word_unexpected(in, "a weight, as a number");
    TRY(word_number(in, weight));
    if (*weight >= 0.0 && *weight <= 1e6)
        return STAMPEDE_OK;
    in->at--;
    return word_unexpected(in, "a weight from 0 to 1000000");
}

static stampede_status add_rule(sentence *self, fuzzy_block *block) {
    rule_reader *in = self->in;
    if (in->rule_count++ == MAX_FUZZY_RULES)
        return BAD_INPUT(in->error, "there are more than %d rules. Merge some.", MAX_FUZZY_RULES);
    in->clause_count += (self->rule.condition_count + 1) / 2 + self->rule.conclusion_count;
    if (in->clause_count > MAX_FUZZY_CLAUSES)
        return BAD_INPUT(in->error,
                         "the rules have more than %d conditions and conclusions in all. Merge "
                         "some.",
                         MAX_FUZZY_CLAUSES);
    ARENA_ADD(in->pool, block->rules, block->rule_count, in->error, self->rule);
    self->rule.conclusions = NULL;
    self->rule.conclusion_count = 0;
    self->rule.weight.value = 1.0;
    return STAMPEDE_OK;
}

// Without semicolons, FCL's setting "AND : MIN" may come next.
static bool another_conclusion(rule_reader *in) {
    return word_accept(in, ",") || (!word_is(in->at + 1, ":") && word_accept(in, "and"));
}

// The IEC lets each conclusion have a weight. Those that do become rules of their own.
static stampede_status read_conclusions(sentence *self, fuzzy_block *block) {
    rule_reader *in = self->in;
    bool split = false;
    int brackets = 0;
    for (bool more = true; more;) {
        fuzzy_clause clause = {0};
        double weight = 1.0;
        while (word_accept(in, "("))
            brackets++;
        TRY(read_clause(self, true, &clause));
        while (brackets > 0 && word_accept(in, ")"))
            brackets--;
        const bool weighted = word_accept(in, "with");
        TRY(weighted ? read_weight(in, &weight) : STAMPEDE_OK);
        more = another_conclusion(in);
        split |= weighted && more;
        if (split && self->rule.conclusion_count > 0 && weight != self->rule.weight.value)
            TRY(add_rule(self, block));
        ARENA_ADD(in->pool, self->rule.conclusions, self->rule.conclusion_count, in->error, clause);
        self->rule.weight.value = weight;
    }
    return brackets > 0 ? word_unexpected(in, "')'") : add_rule(self, block);
}

// Whether it is written in brackets: those make a rule mean the same in every dialect, and keep the
// order in which it rounds. `outer` is null for the whole "if".
static bool is_bracketed(const fuzzy_rule *rule, const fuzzy_condition *outer, int index) {
    const fuzzy_condition *condition = &rule->conditions[index];
    return condition->kind != CONDITION_IS &&
           (condition->negated ||
            (outer && (index == outer->right || condition->kind != outer->kind)));
}

static int written_depth(const fuzzy_rule *rule, const fuzzy_condition *outer, int index) {
    const fuzzy_condition *condition = &rule->conditions[index];
    if (condition->kind == CONDITION_IS)
        return 0;
    const int left = written_depth(rule, condition, condition->left);
    const int right = written_depth(rule, condition, condition->right);
    return (left > right ? left : right) + is_bracketed(rule, outer, index);
}

stampede_status rule_read(rule_reader *in, fuzzy_block *block, const char *label, int line) {
    sentence self = {in, {.label = label, .place.line = line, .weight.value = 1.0}};
    TRY(word_expect(in, "if"));
    TRY(read_joined(&self, true, 0));
    // A controller file holds the rule as it is written here, and must open again.
    if (written_depth(&self.rule, NULL, self.rule.condition_count - 1) > MAX_RULE_DEPTH)
        return BAD_INPUT(in->error,
                         "with brackets wherever AND meets OR, this nests more than %d deep. Split "
                         "the rule.",
                         MAX_RULE_DEPTH);
    if (!word_accept(in, "then"))
        return word_unexpected(in, "'and', 'or' or 'then'");
    return read_conclusions(&self, block);
}

stampede_status block_add(rule_reader *in, const char *name, int line, fuzzy_block **block) {
    rule_base *base = in->base;
    if (base->block_count == MAX_FUZZY_BLOCKS)
        return BAD_INPUT(in->error, "there are more than %d rule blocks. Join some.",
                         MAX_FUZZY_BLOCKS);
    ARENA_APPEND(in->pool, base->blocks, base->block_count, *block, in->error);
    **block = (fuzzy_block){.name = name, .place.line = line};
    return STAMPEDE_OK;
}

// fuzzylite wants its keywords in lower case.
static const char *keyword(const rule_base *base, const char *lower, const char *upper) {
    return base->dialect == DIALECT_FUZZYLITE ? lower : upper;
}

static void write_clause(const rule_base *base, const fuzzy_clause *clause, text *out) {
    const fuzzy_variable *variable = &base->variables[clause->variable];
    text_add(out, "%s %s ", variable->name, keyword(base, "is", "IS"));
    for (int i = 0; i < clause->hedge_count; i++)
        text_add(out, "%s ", spelling_for(base, &hedge_words[clause->hedges[i]]));
    text_add(out, "%s", clause->term == ANY_TERM ? "any" : variable->terms[clause->term].name);
}

static void write_condition(const rule_base *base, const fuzzy_rule *rule,
                            const fuzzy_condition *outer, int index, text *out) {
    const fuzzy_condition *condition = &rule->conditions[index];
    if (condition->kind == CONDITION_IS) {
        write_clause(base, &condition->clause, out);
        return;
    }
    const bool bracket = is_bracketed(rule, outer, index);
    text_add(out, "%s%s", condition->negated ? keyword(base, "not ", "NOT ") : "",
             bracket ? "(" : "");
    write_condition(base, rule, condition, condition->left, out);
    text_add(out, " %s ",
             condition->kind == CONDITION_AND ? keyword(base, "and", "AND")
                                              : keyword(base, "or", "OR"));
    write_condition(base, rule, condition, condition->right, out);
    text_add(out, "%s", bracket ? ")" : "");
}

void rule_write_conditions(const rule_base *base, const fuzzy_rule *rule, text *out) {
    text_add(out, "%s ", keyword(base, "if", "IF"));
    write_condition(base, rule, NULL, rule->condition_count - 1, out);
}

void rule_write(const rule_base *base, const fuzzy_rule *rule, text *out) {
    rule_write_conditions(base, rule, out);
    for (int i = 0; i < rule->conclusion_count; i++) {
        text_add(out, "%s ", i == 0 ? keyword(base, " then", " THEN") : keyword(base, " and", ","));
        write_clause(base, &rule->conclusions[i], out);
    }
    if (rule->weight.value != 1.0)
        text_add(out, " %s %s", keyword(base, "with", "WITH"),
                 show_double(rule->weight.value).chars);
}

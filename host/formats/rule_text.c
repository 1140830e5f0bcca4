// One fuzzy rule to and from its sentence. AND binds tighter than OR, as in fuzzylite.
#include <string.h>

#include "host/base/suggest.h"
#include "host/formats/rule_base.h"

typedef struct {
    arena *pool;
    const rule_base *base;
    fuzzy_rule *rule;
    const char *rest;
    char word[128]; // the current one; "" at the end
    int word_count;
    stampede_error *error;
} rule_reader;

static void advance(rule_reader *reader) {
    reader->rest += strspn(reader->rest, " \t");
    size_t length = strcspn(reader->rest, " \t()");
    if (length == 0 && *reader->rest)
        length = 1;
    format_into(reader->word, sizeof reader->word, "%.*s", (int)length, reader->rest);
    reader->rest += length;
    reader->word_count++;
}

static bool accept(rule_reader *reader, const char *word) {
    const bool found = same_name(reader->word, word);
    if (found)
        advance(reader);
    return found;
}

static stampede_status unexpected(const rule_reader *reader, const char *wanted) {
    return BAD_INPUT(reader->error,
                     "expected %s, but found '%s'. A rule reads 'if speed is low and energy is "
                     "not low then effort is high'.",
                     wanted, reader->word[0] ? reader->word : "the end of the line");
}

// Reads "VARIABLE is".
static stampede_status read_subject(rule_reader *reader, bool output, int *variable) {
    if (reader->word_count > MAX_RULE_WORDS)
        return BAD_INPUT(reader->error, "this rule has more than %d words. Split it.",
                         MAX_RULE_WORDS);
    suggestion hint = {.wanted = reader->word};
    for (*variable = 0; *variable < reader->base->variable_count; ++*variable) {
        const fuzzy_variable *candidate = &reader->base->variables[*variable];
        if (candidate->is_output == output && same_name(candidate->name, reader->word)) {
            advance(reader);
            return accept(reader, "is") ? STAMPEDE_OK : unexpected(reader, "'is'");
        }
    }
    for (int i = 0; i < reader->base->variable_count; i++) {
        if (reader->base->variables[i].is_output == output)
            suggestion_offer(&hint, reader->base->variables[i].name);
    }
    return BAD_INPUT(reader->error, "'%s' is not an %s variable. %s", reader->word,
                     output ? "output" : "input", suggestion_remedy(&hint));
}

static stampede_status read_term(rule_reader *reader, int variable, int *term) {
    const fuzzy_variable *owner = &reader->base->variables[variable];
    for (*term = 0; *term < owner->term_count; ++*term) {
        if (accept(reader, owner->terms[*term].name))
            return STAMPEDE_OK;
    }
    static const char *const hedges[] = {"very", "somewhat", "seldom", "extremely", "not", "any"};
    for (int i = 0; i < COUNT_OF(hedges); i++) {
        if (same_name(reader->word, hedges[i]))
            return BAD_INPUT(reader->error,
                             "the hedge '%s' is not supported here. Use a term of its own; only "
                             "'not' and 'any' work, before 'then'.",
                             reader->word);
    }
    suggestion hint = {.wanted = reader->word};
    for (int i = 0; i < owner->term_count; i++)
        suggestion_offer(&hint, owner->terms[i].name);
    return BAD_INPUT(reader->error, "'%s' has no term '%s'. %s", owner->name, reader->word,
                     suggestion_remedy(&hint));
}

static stampede_status add_condition(rule_reader *reader, fuzzy_condition condition) {
    fuzzy_condition *added;
    ARENA_APPEND(reader->pool, reader->rule->conditions, reader->rule->condition_count, added,
                 reader->error);
    *added = condition;
    return STAMPEDE_OK;
}

static stampede_status read_joined(rule_reader *reader, condition_kind kind, int depth);

static stampede_status read_single(rule_reader *reader, int depth) {
    if (accept(reader, "(")) {
        if (depth == MAX_RULE_DEPTH)
            return BAD_INPUT(reader->error, "brackets nest more than %d deep. Split the rule.",
                             MAX_RULE_DEPTH);
        TRY(read_joined(reader, CONDITION_OR, depth + 1));
        return accept(reader, ")") ? STAMPEDE_OK : unexpected(reader, "')'");
    }
    fuzzy_condition condition = {.kind = CONDITION_IS, .term = ANY_TERM};
    TRY(read_subject(reader, false, &condition.variable));
    while (accept(reader, "not"))
        condition.negated = !condition.negated;
    if (!accept(reader, "any"))
        TRY(read_term(reader, condition.variable, &condition.term));
    return add_condition(reader, condition);
}

static stampede_status read_joined(rule_reader *reader, condition_kind kind, int depth) {
    int left = -1;
    do {
        TRY(kind == CONDITION_OR ? read_joined(reader, CONDITION_AND, depth)
                                 : read_single(reader, depth));
        const int right = reader->rule->condition_count - 1;
        if (left >= 0)
            TRY(add_condition(reader,
                              (fuzzy_condition){.kind = kind, .left = left, .right = right}));
        left = reader->rule->condition_count - 1;
    } while (accept(reader, kind == CONDITION_OR ? "or" : "and"));
    return STAMPEDE_OK;
}

stampede_status rule_read(arena *pool, const rule_base *base, const char *sentence,
                          fuzzy_rule *rule, stampede_error *error) {
    rule_reader reader = {
        .pool = pool, .base = base, .rule = rule, .rest = sentence, .error = error};
    *rule = (fuzzy_rule){.weight = 1.0f};
    advance(&reader);
    if (!accept(&reader, "if"))
        return unexpected(&reader, "'if'");
    TRY(read_joined(&reader, CONDITION_OR, 0));
    if (!accept(&reader, "then"))
        return unexpected(&reader, "'and', 'or' or 'then'");
    do {
        fuzzy_conclusion *added;
        ARENA_APPEND(pool, rule->conclusions, rule->conclusion_count, added, error);
        TRY(read_subject(&reader, true, &added->variable));
        TRY(read_term(&reader, added->variable, &added->term));
    } while (accept(&reader, "and"));
    if (accept(&reader, "with")) {
        double weight;
        if (!parse_real(reader.word, &weight) || weight < 0.0 || weight > 1e6)
            return unexpected(&reader, "a weight from 0 to 1000000");
        rule->weight = (float)weight;
        advance(&reader);
    }
    return reader.word[0] ? unexpected(&reader, "'and', 'with' or the end of the line")
                          : STAMPEDE_OK;
}

static void write_condition(const rule_base *base, const fuzzy_rule *rule, int index, bool bracket,
                            text *out) {
    const fuzzy_condition *condition = &rule->conditions[index];
    if (condition->kind == CONDITION_IS) {
        const fuzzy_variable *variable = &base->variables[condition->variable];
        text_add(out, "%s is %s%s", variable->name, condition->negated ? "not " : "",
                 condition->term == ANY_TERM ? "any" : variable->terms[condition->term].name);
        return;
    }
    // Brackets keep the order of the operations, which decides how they round.
    text_add(out, "%s", bracket ? "(" : "");
    write_condition(base, rule, condition->left,
                    rule->conditions[condition->left].kind > condition->kind, out);
    text_add(out, " %s ", condition->kind == CONDITION_AND ? "and" : "or");
    write_condition(base, rule, condition->right,
                    rule->conditions[condition->right].kind >= condition->kind, out);
    text_add(out, "%s", bracket ? ")" : "");
}

void rule_write(const rule_base *base, const fuzzy_rule *rule, const float *conclusions,
                text *out) {
    text_add(out, "if ");
    write_condition(base, rule, rule->condition_count - 1, false, out);
    for (int i = 0; i < rule->conclusion_count; i++) {
        const fuzzy_variable *variable = &base->variables[rule->conclusions[i].variable];
        const int term = conclusions ? (int)conclusions[i] : rule->conclusions[i].term;
        text_add(out, " %s %s is %s", i == 0 ? "then" : "and", variable->name,
                 variable->terms[term].name);
    }
    if (rule->weight != 1.0f)
        text_add(out, " with %s", show_float(rule->weight).chars);
}

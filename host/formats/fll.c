// The fuzzylite language (FLL): lines of "key: value", in sections for variables and rule blocks.
#include <math.h>
#include <string.h>

#include "host/base/suggest.h"
#include "host/formats/rule_base.h"

static const char *const shape_names[] = {"Constant", "Ramp",      "Rectangle",
                                          "Triangle", "Trapezoid", NULL};
static const int shape_points[] = {1, 2, 2, 3, 4};
static const char *const switches[] = {"false", "true", NULL};
static const char *const conjunctions[] = {"Minimum", "AlgebraicProduct", "none", NULL};
static const char *const disjunctions[] = {"Maximum", "AlgebraicSum", "none", NULL};

enum {
    MAX_WORDS = 8
};

// A rule may come before the variables that it names, so sentences are read last.
typedef struct {
    const char *sentence;
    int block, line;
} pending_rule;

typedef struct {
    arena *pool;
    rule_base *base;
    int line;
    fuzzy_variable *variable; // the open section is one of these two, or the engine's
    fuzzy_block *block;
    pending_rule *rules;
    int rule_count;
    const char *key;
    char *value;
    const char *words[MAX_WORDS]; // of the value, after split_words; "" past the last
    int word_count;
    stampede_error *error;
} fll_reader;

static void split_words(fll_reader *in) {
    char *rest = NULL;
    in->word_count = 0;
    for (int i = 0; i < MAX_WORDS; i++)
        in->words[i] = "";
    for (char *word = strtok_r(in->value, " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest)) {
        if (in->word_count < MAX_WORDS)
            in->words[in->word_count] = word;
        in->word_count++;
    }
}

static stampede_status read_choice(const fll_reader *in, int word, const char *const *choices,
                                   int *choice) {
    suggestion hint = {.wanted = in->words[word]};
    for (*choice = 0; choices[*choice]; ++*choice) {
        if (same_name(choices[*choice], in->words[word]))
            return STAMPEDE_OK;
        suggestion_offer(&hint, choices[*choice]);
    }
    return BAD_INPUT(in->error, "'%s' is not supported as %s. %s", in->words[word], in->key,
                     suggestion_remedy(&hint));
}

// Reads exactly `count` numbers, from word `first` to the end of the line.
static stampede_status read_numbers(const fll_reader *in, int first, int count, float *numbers) {
    if (in->word_count != first + count)
        return BAD_INPUT(in->error,
                         "this %s takes %d number%s, but has %d. Separate them with spaces.",
                         in->key, count, count == 1 ? "" : "s", in->word_count - first);
    for (int i = 0; i < count; i++) {
        const char *word = in->words[first + i];
        double number = 0.0;
        if (same_name(word, "nan"))
            number = NAN;
        else if (same_name(word + (word[0] == '-' || word[0] == '+'), "inf"))
            number = word[0] == '-' ? -INFINITY : INFINITY;
        else if (!parse_real(word, &number) || fabs(number) > 1e30)
            return BAD_INPUT(in->error, "'%s' is not a number. Write numbers like -1.5.", word);
        numbers[i] = (float)number;
    }
    return STAMPEDE_OK;
}

static stampede_status keep_name(const fll_reader *in, const char *name, const char **kept) {
    if (name[0] == '\0' || strlen(name) > 63 || strpbrk(name, " \t()"))
        return BAD_INPUT(in->error,
                         "'%s' cannot be a name. Use one word of up to 63 letters, digits and '_'.",
                         name);
    *kept = arena_copy(in->pool, name, strlen(name));
    return *kept ? STAMPEDE_OK : NO_MEMORY(in->error);
}

static stampede_status check_points(const fll_reader *in, const fuzzy_term *term) {
    const float *points = term->points;
    if (in->variable->is_output != (term->shape == TERM_CONSTANT))
        return BAD_INPUT(in->error,
                         "'%s' is not supported as a term of an %s. Outputs take Constant; inputs "
                         "take Ramp, Rectangle, Triangle and Trapezoid.",
                         shape_names[term->shape], in->variable->is_output ? "output" : "input");
    if (term->shape == TERM_RAMP && points[0] == points[1])
        return BAD_INPUT(in->error, "this Ramp has no width. Give two different numbers.");
    for (int i = 0; i < shape_points[term->shape]; i++) {
        const bool may_be_open =
            term->shape >= TERM_RECTANGLE && (i == 0 || i == shape_points[term->shape] - 1);
        if (isnan(points[i]) || (isinf(points[i]) && !may_be_open) ||
            (i > 0 && term->shape != TERM_RAMP && points[i] < points[i - 1]))
            return BAD_INPUT(in->error,
                             "the points of '%s' are not finite and in order. List "
                             "them from left to right.",
                             term->name);
    }
    return STAMPEDE_OK;
}

static stampede_status read_term(fll_reader *in) {
    fuzzy_variable *variable = in->variable;
    for (int i = 0; i < variable->term_count; i++) {
        if (same_name(variable->terms[i].name, in->words[0]))
            return BAD_INPUT(in->error, "'%s' has two terms called '%s'. Rename one.",
                             variable->name, in->words[0]);
    }
    if (variable->term_count == MAX_FUZZY_TERMS)
        return BAD_INPUT(in->error, "'%s' has more than %d terms. Merge some.", variable->name,
                         MAX_FUZZY_TERMS);
    fuzzy_term *term;
    int shape;
    ARENA_APPEND(in->pool, variable->terms, variable->term_count, term, in->error);
    TRY(keep_name(in, in->words[0], &term->name));
    TRY(read_choice(in, 1, shape_names, &shape));
    term->shape = (term_shape)shape;
    TRY(read_numbers(in, 2, shape_points[shape], term->points));
    return check_points(in, term);
}

static stampede_status read_range(fll_reader *in) {
    float range[2];
    TRY(read_numbers(in, 0, 2, range));
    if (!(range[0] < range[1]))
        return BAD_INPUT(in->error, "this range is empty. Give the lower end first.");
    in->variable->low = range[0];
    in->variable->high = range[1];
    return STAMPEDE_OK;
}

static stampede_status read_lock_range(fll_reader *in) {
    int choice;
    TRY(read_choice(in, 0, switches, &choice));
    in->variable->lock_range = choice == 1;
    return STAMPEDE_OK;
}

static stampede_status read_default(fll_reader *in) {
    return read_numbers(in, 0, 1, &in->variable->fallback);
}

static stampede_status read_defuzzifier(fll_reader *in) {
    int choice;
    TRY(read_choice(in, 0, (const char *const[]){"WeightedAverage", NULL}, &choice));
    if (in->word_count > 1)
        TRY(read_choice(in, 1, (const char *const[]){"TakagiSugeno", "Automatic", NULL}, &choice));
    return STAMPEDE_OK;
}

static stampede_status read_only_true(fll_reader *in) {
    int choice;
    return read_choice(in, 0, (const char *const[]){"true", NULL}, &choice);
}

static stampede_status read_only_false(fll_reader *in) {
    int choice;
    return read_choice(in, 0, (const char *const[]){"false", NULL}, &choice);
}

// For keys that cannot change a weighted average of constants.
static stampede_status read_nothing(fll_reader *in) {
    (void)in;
    return STAMPEDE_OK;
}

static stampede_status read_conjunction(fll_reader *in) {
    int choice;
    TRY(read_choice(in, 0, conjunctions, &choice));
    in->block->product_and = choice == 1;
    return STAMPEDE_OK;
}

static stampede_status read_disjunction(fll_reader *in) {
    int choice;
    TRY(read_choice(in, 0, disjunctions, &choice));
    in->block->algebraic_or = choice == 1;
    return STAMPEDE_OK;
}

static stampede_status read_activation(fll_reader *in) {
    int choice;
    TRY(read_choice(in, 0, (const char *const[]){"First", "General", "none", NULL}, &choice));
    float numbers[2] = {choice == 0 ? 1.0f : 0.0f, 0.0f};
    if (choice == 0 && in->word_count > 1) {
        TRY(read_numbers(in, 1, 2, numbers));
        if (!(numbers[0] >= 1 && numbers[0] <= MAX_FUZZY_RULES && isfinite(numbers[1])) ||
            numbers[0] != floorf(numbers[0]))
            return BAD_INPUT(in->error, "First takes a count of rules and a least degree. Write "
                                        "it like 'First 1 0.5'.");
    }
    in->block->first_count = (int)numbers[0];
    in->block->first_degree = numbers[1];
    return STAMPEDE_OK;
}

static stampede_status read_rule(fll_reader *in) {
    if (in->rule_count == MAX_FUZZY_RULES)
        return BAD_INPUT(in->error, "there are more than %d rules. Merge some.", MAX_FUZZY_RULES);
    pending_rule *added;
    ARENA_APPEND(in->pool, in->rules, in->rule_count, added, in->error);
    *added = (pending_rule){in->value, in->base->block_count - 1, in->line};
    return STAMPEDE_OK;
}

static stampede_status read_engine(fll_reader *in) {
    in->base->name = arena_copy(in->pool, in->value, strlen(in->value));
    return in->base->name ? STAMPEDE_OK : NO_MEMORY(in->error);
}

static stampede_status read_variable(fll_reader *in) {
    rule_base *base = in->base;
    for (int i = 0; i < base->variable_count; i++) {
        if (same_name(base->variables[i].name, in->value))
            return BAD_INPUT(in->error, "line %d already declares '%s'. Rename one.",
                             base->variables[i].line, in->value);
    }
    if (base->variable_count == MAX_FUZZY_VARIABLES)
        return BAD_INPUT(in->error, "there are more than %d variables. Remove some.",
                         MAX_FUZZY_VARIABLES);
    ARENA_APPEND(in->pool, base->variables, base->variable_count, in->variable, in->error);
    *in->variable = (fuzzy_variable){.line = in->line,
                                     .is_output = same_name(in->key, "OutputVariable"),
                                     .low = -INFINITY,
                                     .high = INFINITY,
                                     .fallback = NAN};
    in->block = NULL;
    return keep_name(in, in->value, &in->variable->name);
}

static stampede_status read_block(fll_reader *in) {
    ARENA_APPEND(in->pool, in->base->blocks, in->base->block_count, in->block, in->error);
    in->variable = NULL;
    in->block->name = arena_copy(in->pool, in->value, strlen(in->value));
    return in->block->name ? STAMPEDE_OK : NO_MEMORY(in->error);
}

enum {
    IN_ENGINE = 1,
    IN_INPUT = 2,
    IN_OUTPUT = 4,
    IN_BLOCK = 8,
    ANYWHERE = 15,
};

static const struct {
    const char *name;
    unsigned sections;
    bool in_words;
    stampede_status (*read)(fll_reader *in);
} fll_keys[] = {
    {"Engine", ANYWHERE, false, read_engine},
    {"InputVariable", ANYWHERE, false, read_variable},
    {"OutputVariable", ANYWHERE, false, read_variable},
    {"RuleBlock", ANYWHERE, false, read_block},
    {"description", ANYWHERE, false, read_nothing},
    {"enabled", IN_INPUT | IN_OUTPUT | IN_BLOCK, true, read_only_true},
    {"range", IN_INPUT | IN_OUTPUT, true, read_range},
    {"lock-range", IN_INPUT | IN_OUTPUT, true, read_lock_range},
    {"term", IN_INPUT | IN_OUTPUT, true, read_term},
    {"aggregation", IN_OUTPUT, false, read_nothing},
    {"defuzzifier", IN_OUTPUT, true, read_defuzzifier},
    {"default", IN_OUTPUT, true, read_default},
    {"lock-previous", IN_OUTPUT, true, read_only_false},
    {"conjunction", IN_BLOCK, true, read_conjunction},
    {"disjunction", IN_BLOCK, true, read_disjunction},
    {"implication", IN_BLOCK, false, read_nothing},
    {"activation", IN_BLOCK, true, read_activation},
    {"rule", IN_BLOCK, false, read_rule},
};

static stampede_status read_line(fll_reader *in, char *line) {
    line[strcspn(line, "#")] = '\0';
    line = trim(line);
    if (line[0] == '\0')
        return STAMPEDE_OK;
    char *colon = strchr(line, ':');
    if (!colon)
        return BAD_INPUT(in->error, "'%.60s' is not FLL. Write each line as 'key: value'.", line);
    *colon = '\0';
    in->key = trim(line);
    in->value = trim(colon + 1);
    const unsigned section = in->block                 ? IN_BLOCK
                             : !in->variable           ? IN_ENGINE
                             : in->variable->is_output ? IN_OUTPUT
                                                       : IN_INPUT;
    for (int i = 0; i < COUNT_OF(fll_keys); i++) {
        if ((fll_keys[i].sections & section) && same_name(fll_keys[i].name, in->key)) {
            if (fll_keys[i].in_words)
                split_words(in);
            return fll_keys[i].read(in);
        }
    }
    suggestion hint = {.wanted = in->key};
    for (int i = 0; i < COUNT_OF(fll_keys); i++) {
        if (fll_keys[i].sections & section)
            suggestion_offer(&hint, fll_keys[i].name);
    }
    return BAD_INPUT(in->error, "the key '%.60s' is not supported here. %s", in->key,
                     suggestion_remedy(&hint));
}

// On failure in->line is the line at fault.
static stampede_status read_all(fll_reader *in, char *content) {
    for (char *line; (line = next_line(&content));) {
        in->line++;
        TRY(read_line(in, line));
    }
    int outputs = 0;
    for (int i = 0; i < in->base->variable_count; i++) {
        const fuzzy_variable *variable = &in->base->variables[i];
        outputs += variable->is_output ? 1 : 0;
        if (variable->is_output && variable->term_count == 0) {
            in->line = variable->line;
            return BAD_INPUT(in->error,
                             "'%s' has no terms. Add lines like 'term: stop Constant 0'.",
                             variable->name);
        }
    }
    if (outputs == 0 || outputs == in->base->variable_count)
        return BAD_INPUT(in->error, "the file ends with no %s. Add one.",
                         outputs == 0 ? "OutputVariable" : "InputVariable");
    for (int i = 0; i < in->rule_count; i++) {
        fuzzy_block *block = &in->base->blocks[in->rules[i].block];
        fuzzy_rule *rule;
        in->line = in->rules[i].line;
        ARENA_APPEND(in->pool, block->rules, block->rule_count, rule, in->error);
        TRY(rule_read(in->pool, in->base, in->rules[i].sentence, rule, in->error));
    }
    return STAMPEDE_OK;
}

stampede_status fll_read(arena *pool, const char *file, char *content, rule_base *base,
                         stampede_error *error) {
    *base = (rule_base){.name = ""};
    fll_reader in = {.pool = pool, .base = base, .error = error};
    const stampede_status status = read_all(&in, content);
    char where[1024];
    format_into(where, sizeof where, "%s:%d", file, in.line > 0 ? in.line : 1);
    return error_at(status, error, where);
}

static void write_variable(const fuzzy_variable *variable, text *out) {
    text_add(out, "%sVariable: %s\n  range: %s %s\n  lock-range: %s\n",
             variable->is_output ? "Output" : "Input", variable->name,
             show_float(variable->low).chars, show_float(variable->high).chars,
             switches[variable->lock_range]);
    if (variable->is_output)
        text_add(out, "  defuzzifier: WeightedAverage TakagiSugeno\n  default: %s\n",
                 show_float(variable->fallback).chars);
    for (int i = 0; i < variable->term_count; i++) {
        const fuzzy_term *term = &variable->terms[i];
        text_add(out, "  term: %s %s", term->name, shape_names[term->shape]);
        for (int point = 0; point < shape_points[term->shape]; point++)
            text_add(out, " %s", show_float(term->points[point]).chars);
        text_add(out, "\n");
    }
}

void fll_write(const rule_base *base, const float *conclusions, text *out) {
    text_add(out, "Engine: %s\n", base->name);
    for (int i = 0; i < base->variable_count; i++)
        write_variable(&base->variables[i], out);
    for (int i = 0; i < base->block_count; i++) {
        const fuzzy_block *block = &base->blocks[i];
        text_add(out, "RuleBlock: %s\n  conjunction: %s\n  disjunction: %s\n", block->name,
                 conjunctions[block->product_and], disjunctions[block->algebraic_or]);
        if (block->first_count > 0)
            text_add(out, "  activation: First %d %s\n", block->first_count,
                     show_float(block->first_degree).chars);
        else
            text_add(out, "  activation: General\n");
        for (int rule = 0; rule < block->rule_count; rule++) {
            text_add(out, "  rule: ");
            rule_write(base, &block->rules[rule], conclusions, out);
            text_add(out, "\n");
            if (conclusions)
                conclusions += block->rules[rule].conclusion_count;
        }
    }
}

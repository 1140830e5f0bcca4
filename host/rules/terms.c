// Variables and their terms, to and from text.
#include <math.h>
#include <string.h>

#include "host/base/suggest.h"
#include "host/rules/syntax.h"

int variable_find(const rule_base *base, const char *name) {
    for (int i = 0; i < base->variable_count; i++) {
        if (same_name(base->variables[i].name, name))
            return i;
    }
    return -1;
}

int term_find(const fuzzy_variable *variable, const char *name) {
    int found = -1;
    for (int i = 0; i < variable->term_count; i++) {
        if (!same_name(variable->terms[i].name, name))
            continue;
        if (strcmp(variable->terms[i].name, name) == 0)
            return i;
        found = found < 0 ? i : found;
    }
    return found;
}

bool term_is_straight(const fuzzy_term *term) {
    return term->shape >= TERM_RAMP && term->shape <= TERM_POINTS;
}

bool term_moves(const fuzzy_term *term) {
    for (int i = 0; i < term->number_count; i++) {
        if (term->numbers[i].variable)
            return true;
    }
    return false;
}

bool term_number_is_corner(const fuzzy_term *term, int index) {
    switch (term->shape) {
    case TERM_LINEAR:
        return false;
    case TERM_SINGLETONS:
    case TERM_POINTS:
    case TERM_GAUSSIAN_PRODUCT:
        return index % 2 == 0;
    case TERM_SIGMOID_DIFFERENCE:
    case TERM_SIGMOID_PRODUCT:
        return index % 3 == 0;
    default:
        return index == 0 || (term->shape != TERM_BINARY && term->shape < TERM_COSINE);
    }
}

stampede_status variable_read(rule_reader *in, bool is_output, fuzzy_variable **variable) {
    rule_base *base = in->base;
    const int earlier = variable_find(base, in->at->word);
    if (earlier >= 0)
        return BAD_INPUT(in->error, "line %d already declares '%s'. Rename one.",
                         base->variables[earlier].place.line, in->at->word);
    if (base->variable_count == MAX_FUZZY_VARIABLES)
        return BAD_INPUT(in->error, "there are more than %d variables. Remove some.",
                         MAX_FUZZY_VARIABLES);
    ARENA_APPEND(in->pool, base->variables, base->variable_count, *variable, in->error);
    **variable = (fuzzy_variable){.place.line = in->at->line,
                                  .is_output = is_output,
                                  .low = -INFINITY,
                                  .high = INFINITY,
                                  .fallback = NAN};
    return word_name(in, &(*variable)->name);
}

stampede_status range_set(const rule_reader *in, fuzzy_variable *variable, double low,
                          double high) {
    if (isnan(low) && isnan(high)) // how fuzzylite writes that there is none
        return STAMPEDE_OK;
    if (low == high) { // as in "range: 0 0", which was never filled in
        variable->has_empty_range = true;
        return STAMPEDE_OK;
    }
    if (!((float)low < (float)high))
        return BAD_INPUT(in->error, "this range is empty. Give the lower end first.");
    const bool has_one = isfinite(variable->low) || isfinite(variable->high);
    if (has_one && (low != variable->low || high != variable->high))
        return BAD_INPUT(in->error, "line %d gives '%s' another range. Keep one.",
                         variable->place.line, variable->name);
    variable->low = low;
    variable->high = high;
    return STAMPEDE_OK;
}

stampede_status term_start(rule_reader *in, fuzzy_variable *variable, fuzzy_term **term) {
    if (variable->term_count == MAX_FUZZY_TERMS)
        return BAD_INPUT(in->error, "'%s' has more than %d terms. Merge some.", variable->name,
                         MAX_FUZZY_TERMS);
    ARENA_APPEND(in->pool, variable->terms, variable->term_count, *term, in->error);
    **term = (fuzzy_term){.place.line = in->at->line, .height = 1.0};
    return word_name(in, &(*term)->name);
}

stampede_status term_add_number(const rule_reader *in, fuzzy_term *term, fuzzy_number number) {
    if (term->number_count == MAX_TERM_NUMBERS)
        return BAD_INPUT(in->error, "'%s' has more than %d numbers. Use fewer points.", term->name,
                         MAX_TERM_NUMBERS);
    ARENA_ADD(in->pool, term->numbers, term->number_count, in->error, number);
    return STAMPEDE_OK;
}

static bool same_terms(const fuzzy_term *a, const fuzzy_term *b) {
    bool same = a->shape == b->shape && a->height == b->height &&
                a->number_count == b->number_count && a->part_count == b->part_count;
    for (int i = 0; same && i < a->number_count; i++)
        same = a->numbers[i].value == b->numbers[i].value &&
               a->numbers[i].variable == b->numbers[i].variable;
    for (int i = 0; same && i < a->part_count; i++)
        same = a->parts[i].kind == b->parts[i].kind && a->parts[i].number == b->parts[i].number &&
               a->parts[i].variable == b->parts[i].variable;
    return same;
}

stampede_status terms_drop_repeats(rule_reader *in) {
    rule_base *base = in->base;
    for (fuzzy_variable *owner = base->variables; owner < base->variables + base->variable_count;
         owner++) {
        const int count = owner->term_count;
        owner->term_count = 0;
        for (const fuzzy_term *term = owner->terms; term < owner->terms + count; term++) {
            const int earlier = term_find(owner, term->name);
            if (earlier < 0 || strcmp(owner->terms[earlier].name, term->name) != 0) {
                owner->terms[owner->term_count++] = *term;
            } else if (!same_terms(&owner->terms[earlier], term)) {
                TRY(words_read(in, "", term->place.line, false));
                return BAD_INPUT(in->error,
                                 "'%s' has two terms called '%s' that differ. Rename one.",
                                 owner->name, term->name);
            }
        }
    }
    return STAMPEDE_OK;
}

stampede_status term_end(rule_reader *in, const fuzzy_term *term) {
    in->number_count += term->number_count + term->part_count;
    if (in->number_count > MAX_FUZZY_NUMBERS)
        return BAD_INPUT(in->error,
                         "the terms have more than %d numbers and parts of formulas in all. Use "
                         "fewer points.",
                         MAX_FUZZY_NUMBERS);
    return STAMPEDE_OK;
}

stampede_status term_read_numbers(rule_reader *in, fuzzy_term *term) {
    while (in->base->is_fcl ? word_is_number(in->at) : in->at->word[0] != '\0') {
        fuzzy_number number = {0};
        TRY(word_number(in, &number.value));
        TRY(term_add_number(in, term, number));
    }
    const bool pairs = term->shape == TERM_POINTS || term->shape == TERM_SINGLETONS;
    const int wanted = pairs ? term->number_count / 2 * 2 : shape_number_count(term->shape);
    if (term->shape == TERM_LINEAR)
        return STAMPEDE_OK;
    if (term->number_count == wanted + 1 && wanted > 1)
        term->height = term->numbers[--term->number_count].value;
    if (term->number_count == wanted && term->shape == TERM_RECTANGLE &&
        term->numbers[0].value > term->numbers[1].value) {
        const fuzzy_number right = term->numbers[0];
        term->numbers[0] = term->numbers[1];
        term->numbers[1] = right;
    }
    if (term->number_count == wanted && wanted > 0)
        return STAMPEDE_OK;
    in->at--;
    return BAD_INPUT(in->error, "%s takes %d number%s, but '%s' has %d. Separate them with spaces.",
                     shape_words[term->shape].fll, pairs ? 2 : wanted,
                     pairs         ? "s for each point"
                     : wanted == 1 ? ""
                                   : "s",
                     term->name, term->number_count);
}

static void write_number(const rule_base *base, const char *before, fuzzy_number number,
                         text *out) {
    text_add(out, "%s%s", before,
             number.variable ? base->variables[number.variable - 1].name
                             : show_double(number.value).chars);
}

static void write_points(const rule_base *base, const fuzzy_term *term, text *out) {
    for (int i = 0; i < term->number_count; i += 2) {
        fuzzy_number degree = term->numbers[i + 1];
        degree.value *= term->height;
        write_number(base, i > 0 ? " (" : "(", term->numbers[i], out);
        write_number(base, ", ", degree, out);
        text_add(out, ")");
    }
}

void term_write(const rule_base *base, const fuzzy_term *term, text *out) {
    const spelling *word = &shape_words[term->shape];
    const bool own_form = base->dialect != DIALECT_FUZZYLITE;
    const bool singleton = term->shape == TERM_CONSTANT ||
                           (own_form && term->shape == TERM_RECTANGLE && term->height == 1.0 &&
                            term->numbers[0].value == term->numbers[1].value);
    if (base->is_fcl && singleton) {
        write_number(base, "", term->numbers[0], out);
    } else if (base->is_fcl && (term->shape == TERM_POINTS || term->shape == TERM_SINGLETONS)) {
        text_add(out, "%s", term->shape == TERM_POINTS ? "" : "SINGLETONS ");
        write_points(base, term, out);
    } else if (term->shape == TERM_FORMULA) {
        text_add(out, "%s ", spelling_for(base, word));
        formula_write(base, term, out);
    } else if (own_form && word->jfuzzylogic && term->height == 1.0) {
        fuzzy_number placed[4] = {0};
        for (int i = 0; i < term->number_count; i++)
            placed[shape_number_place(term->shape, i)] = term->numbers[i];
        placed[0].value *= term->shape == TERM_COSINE ? 0.5 : 1.0;
        text_add(out, "%s", word->jfuzzylogic);
        for (int i = 0; i < term->number_count; i++)
            write_number(base, " ", placed[i], out);
    } else {
        text_add(out, "%s", word->fll);
        for (int i = 0; i < term->number_count; i++)
            write_number(base, " ", term->numbers[i], out);
        if (term->height != 1.0)
            text_add(out, " %s", show_double(term->height).chars);
    }
}

// ---- The formula of a Function term, to and from text.

enum {
    LOOSEST = 1,
    AS_POWER = 5,
    TIGHTEST,
};

// 0 for what does not stand between two operands.
static int binding(const rule_base *base, int kind) {
    switch (kind) {
    case FORMULA_POWER:
        return AS_POWER;
    case FORMULA_REMAINDER:
        return base->dialect == DIALECT_FUZZYLITE ? 4 : AS_POWER;
    case FORMULA_TIMES:
    case FORMULA_OVER:
        return 4;
    case FORMULA_PLUS:
    case FORMULA_MINUS:
        return 3;
    case FORMULA_AND:
        return 2;
    default:
        return kind == FORMULA_OR ? LOOSEST : 0;
    }
}

static stampede_status add_part(const rule_reader *in, fuzzy_term *term, formula_part part) {
    if (term->part_count == MAX_FORMULA_PARTS)
        return BAD_INPUT(in->error, "this formula has more than %d parts. Shorten it.",
                         MAX_FORMULA_PARTS);
    ARENA_ADD(in->pool, term->parts, term->part_count, in->error, part);
    return STAMPEDE_OK;
}

static stampede_status read_bound(rule_reader *in, fuzzy_term *term, int least, int depth);

static stampede_status read_call(rule_reader *in, fuzzy_term *term, int depth) {
    int kind = spelling_find(formula_words, in->at->word);
    if (kind == FORMULA_LOG && word_is(in->at, "log") && in->base->dialect != DIALECT_FUZZYLITE)
        kind = FORMULA_LOG10;
    if (kind < FORMULA_POWER) {
        suggestion hint = {.wanted = in->at->word};
        for (const spelling *row = &formula_words[FORMULA_GT]; row->fll; row++)
            suggestion_offer(&hint, row->fll);
        return BAD_INPUT(in->error, "the function '%.60s' is not supported. %s", in->at->word,
                         suggestion_remedy(&hint));
    }
    in->at += 2;
    formula_part part = {(formula_kind)kind};
    TRY(read_bound(in, term, LOOSEST, depth));
    part.left = term->part_count - 1;
    if (kind < FORMULA_ABS) {
        TRY(word_expect(in, ","));
        TRY(read_bound(in, term, LOOSEST, depth));
        part.right = term->part_count - 1;
    }
    TRY(word_expect(in, ")"));
    return add_part(in, term, part);
}

static stampede_status read_operand(rule_reader *in, fuzzy_term *term, int depth) {
    if (depth++ >= MAX_RULE_DEPTH)
        return BAD_INPUT(in->error, "this formula nests more than %d deep. Shorten it.",
                         MAX_RULE_DEPTH);
    formula_part part = {FORMULA_NUMBER};
    if (word_is_number(in->at)) {
        TRY(word_number(in, &part.number));
        return add_part(in, term, part);
    }
    if (word_accept(in, "(")) {
        TRY(read_bound(in, term, LOOSEST, depth));
        return word_expect(in, ")");
    }
    if (word_is(in->at, "-") || word_is(in->at, "~") || word_is(in->at, "!")) {
        const char sign = (in->at++)->word[0];
        TRY(read_bound(in, term, sign == '-' ? AS_POWER : TIGHTEST, depth));
        return add_part(in, term,
                        (formula_part){sign == '!' ? FORMULA_NOT : FORMULA_NEGATE,
                                       .left = term->part_count - 1});
    }
    const char *name;
    TRY(word_name(in, &name));
    if (same_name(name, "pi") && variable_find(in->base, name) < 0) {
        TRY(word_accept(in, "(") ? word_expect(in, ")") : STAMPEDE_OK);
        return add_part(in, term, (formula_part){FORMULA_NUMBER, RULES_PI});
    }
    if (word_is(in->at--, "("))
        return read_call(in, term, depth);
    part.variable = variable_find(in->base, name);
    // In fuzzylite x hides a variable of that name.
    const bool is_x = in->base->dialect == DIALECT_FUZZYLITE && strcmp(name, "x") == 0;
    if (!is_x && part.variable < 0)
        return BAD_INPUT(in->error, "the formula names '%s', which is no variable. Declare it.",
                         name);
    in->at++;
    part.kind = is_x ? FORMULA_X : FORMULA_VARIABLE;
    return add_part(in, term, part);
}

// Reads operands that are joined at least as tightly as `least`.
static stampede_status read_bound(rule_reader *in, fuzzy_term *term, int least, int depth) {
    TRY(read_operand(in, term, depth));
    for (;;) {
        const int kind =
            word_is(in->at, "**") ? FORMULA_POWER : spelling_find(formula_words, in->at->word);
        const int strength = binding(in->base, kind);
        if (strength < least)
            return STAMPEDE_OK;
        const bool from_right = kind == FORMULA_POWER && in->base->dialect == DIALECT_FUZZYLITE;
        formula_part part = {(formula_kind)kind, .left = term->part_count - 1};
        in->at++;
        TRY(read_bound(in, term, from_right ? strength : strength + 1,
                       from_right ? depth + 1 : depth));
        part.right = term->part_count - 1;
        TRY(add_part(in, term, part));
    }
}

// A controller file holds a formula as it is written here, with more brackets and signs, so that
// form must keep to the limits too.
static stampede_status check_written(const rule_reader *in, const fuzzy_term *term) {
    arena pool = {0};
    text written = {0};
    rule_reader again = {&pool, in->base, .error = in->error};
    formula_write(in->base, term, &written);
    stampede_status status = text_status(&written, in->error);
    if (status == STAMPEDE_OK)
        status = words_read(&again, written.chars, term->place.line, false);
    if (status == STAMPEDE_OK)
        status = read_bound(&again, &(fuzzy_term){0}, LOOSEST, 0);
    text_destroy(&written);
    arena_destroy(&pool);
    return status;
}

stampede_status formula_read(rule_reader *in, fuzzy_term *term) {
    TRY(read_bound(in, term, LOOSEST, 0));
    return check_written(in, term);
}

// fuzzylite's formulas have no minus sign, not even in an exponent.
static void write_constant(const rule_base *base, double number, text *out) {
    const number_text size = show_double(fabs(number));
    const char *exponent = strchr(size.chars, 'e');
    if (base->dialect != DIALECT_FUZZYLITE)
        text_add(out, "%s", show_double(number).chars);
    else if (exponent)
        text_add(out, "%s%.*f", number < 0 ? "~" : "", exponent[1] == '-' ? 50 : 0, fabs(number));
    else
        text_add(out, "%s%s", number < 0 ? "~" : "", size.chars);
}

static void write_part(const rule_base *base, const fuzzy_term *term, int index, int least,
                       text *out) {
    const formula_part *part = &term->parts[index];
    const char *word = spelling_for(base, &formula_words[part->kind]);
    const int strength = binding(base, (int)part->kind);
    if (part->kind == FORMULA_NUMBER) {
        write_constant(base, part->number, out);
    } else if (part->kind <= FORMULA_X) {
        text_add(out, "%s", part->kind == FORMULA_X ? "x" : base->variables[part->variable].name);
    } else if (part->kind <= FORMULA_NOT) {
        text_add(out, "(%s", word);
        write_part(base, term, part->left, TIGHTEST, out);
        text_add(out, ")");
    } else if (strength > 0) {
        // The dialects differ on ^ and %, so those always get brackets.
        const bool doubtful = part->kind == FORMULA_POWER || part->kind == FORMULA_REMAINDER;
        const bool bracket = strength < least || (part->kind == FORMULA_REMAINDER && least > 0);
        text_add(out, "%s", bracket ? "(" : "");
        write_part(base, term, part->left, doubtful ? TIGHTEST : strength, out);
        text_add(out, " %s ", word);
        write_part(base, term, part->right, doubtful ? TIGHTEST : strength + 1, out);
        text_add(out, "%s", bracket ? ")" : "");
    } else {
        text_add(out, "%s(", word);
        write_part(base, term, part->left, 0, out);
        if (part->kind < FORMULA_ABS) {
            text_add(out, ", ");
            write_part(base, term, part->right, 0, out);
        }
        text_add(out, ")");
    }
}

void formula_write(const rule_base *base, const fuzzy_term *term, text *out) {
    write_part(base, term, term->part_count - 1, 0, out);
}

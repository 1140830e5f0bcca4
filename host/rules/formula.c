// The formula of a Function term, to and from text.
#include <math.h>
#include <string.h>

#include "host/base/suggest.h"
#include "host/rules/syntax.h"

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
    formula_part *added;
    ARENA_APPEND(in->pool, term->parts, term->part_count, added, in->error);
    *added = part;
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
        return add_part(in, term, (formula_part){FORMULA_NUMBER, M_PI});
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
static void write_number(const rule_base *base, double number, text *out) {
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
        write_number(base, part->number, out);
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

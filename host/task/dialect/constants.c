// Literals, and the arithmetic of constants in C's own types.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/task/dialect/parser.h"

static c_constant whole(uint64_t bits, const c_type *type) {
    const int spare = 64 - 8 * (int)type->size;
    bits <<= spare;
    return (c_constant){true,
                        type->is_unsigned ? bits >> spare : (uint64_t)((int64_t)bits >> spare)};
}

// For + - * and /, rounding a double's result again gives that of floats.
static c_constant real(double value, const c_type *type) {
    return (c_constant){true, .real = type->kind == TYPE_FLOAT ? (double)(float)value : value};
}

double constant_as_real(c_constant value, const c_type *type) {
    return !type_is_integer(type) ? value.real
           : type->is_unsigned    ? (double)value.bits
                                  : (double)(int64_t)value.bits;
}

c_constant constant_convert(c_constant value, const c_type *from, const c_type *to) {
    if (!value.is_known || !type_is_arithmetic(from) || !type_is_arithmetic(to))
        return (c_constant){0};
    const double number = constant_as_real(value, from);
    if (to->kind == TYPE_BOOL)
        return whole(number != 0.0, to);
    if (type_is_integer(from) && to->kind == TYPE_FLOAT)
        return real(from->is_unsigned ? (float)value.bits : (float)(int64_t)value.bits, to);
    if (!type_is_integer(to))
        return real(number, to);
    if (type_is_integer(from))
        return whole(value.bits, to);
    const double limit = ldexp(1.0, 8 * (int)to->size - !to->is_unsigned);
    if (!(trunc(number) < limit && trunc(number) >= (to->is_unsigned ? 0.0 : -limit)))
        return (c_constant){0};
    return whole(to->is_unsigned ? (uint64_t)number : (uint64_t)(int64_t)number, to);
}

// Reads one character of a string, or one escape.
static unsigned read_character(const char **at) {
    static const char names[] = "abefnrtv";
    static const char values[] = "\a\b\033\f\n\r\t\v";
    if (*(*at)++ != '\\')
        return (unsigned char)(*at)[-1];
    const bool is_hex = **at == 'x';
    *at += is_hex;
    char digits[9];
    const size_t count = strspn(*at, is_hex ? "0123456789abcdefABCDEF" : "01234567");
    *at += format_into(digits, sizeof digits, "%.*s", (int)(count > 3 ? 3 : count), *at);
    if (is_hex || count > 0)
        return (unsigned)strtoul(digits, NULL, is_hex ? 16 : 8);
    const char *named = strchr(names, *(*at)++);
    return (unsigned char)(named ? values[named - names] : (*at)[-1]);
}

int64_t string_length(const token *at) {
    int64_t length = 0;
    for (const char *next = at->start + 1; next < at->start + at->length - 1;) {
        length += strncmp(next, "\\\n", 2) != 0;
        read_character(&next);
    }
    return length;
}

static void read_character_literal(parser *self, c_node *node) {
    const token *at = node->first;
    if (at->length < 3 || at->start[at->length - 1] != '\'')
        reader_stop(self->reader, at, "this character has no closing quote. Add it.");
    uint64_t bits = 0;
    int count = 0;
    for (const char *next = at->start + 1; next < at->start + at->length - 1; count++)
        bits = bits << 8 | (read_character(&next) & 0xFFU);
    node->type = self->in_directive ? &type_long : &type_int;
    node->value = whole(bits, count == 1 ? &type_char : &type_int);
}

static bool read_real(c_node *node) {
    const char *end;
    const double value = scan_real(node->first->start, &end);
    const token suffix = {end, .length = (int)(node->first->start + node->first->length - end)};
    node->type = token_is_among(&suffix, "f F") ? &type_float : &type_double;
    node->value = real(value, node->type);
    return suffix.length == 0 || node->type == &type_float;
}

static bool read_integer(parser *self, c_node *node) {
    const token *at = node->first;
    const bool is_binary = token_starts_with(at, "0b") || token_starts_with(at, "0B");
    char *end;
    const uint64_t bits = strtoull(at->start + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0);
    const size_t suffix = (size_t)(at->start + at->length - end);
    const bool has_u = strcspn(end, "uU") < suffix;
    const bool has_l = strcspn(end, "lL") < suffix;
    const bool may_be_unsigned = has_u || at->start[0] == '0';
    const bool is_long =
        has_l || self->in_directive || bits > (may_be_unsigned ? UINT32_MAX : INT32_MAX);
    node->type = integer_type(is_long ? 8 : 4, has_u || bits > (is_long ? INT64_MAX : INT32_MAX));
    node->value = whole(bits, node->type);
    // OpenCL's long long has 128 bits.
    if (has_l && !self->in_directive)
        parser_facts(self, at)->instead = reader_need(
            self->reader, arena_format(self->reader->pool, "%.*s%s", (int)(end - at->start),
                                       at->start, node->type->is_unsigned ? "UL" : "L"));
    return suffix <= 3 && strspn(end, "uUlL") >= suffix;
}

void read_literal(parser *self, c_node *node) {
    const token *at = node->first;
    const bool is_hex = token_starts_with(at, "0x") || token_starts_with(at, "0X");
    bool is_real = false;
    for (int i = 0; i < at->length; i++)
        is_real |= strchr(is_hex ? ".pP" : ".eE", at->start[i]) != NULL;
    if (at->start[0] == '\'')
        read_character_literal(self, node);
    else if (!(is_real ? read_real(node) : read_integer(self, node)))
        reader_note(
            self->reader, at,
            "'%.*s' is not a number that a task can hold. Write one such as 3, 0.5 or 0.5f.",
            SPELLING(at));
}

static c_constant converted(const c_node *node) {
    return constant_convert(node->value, node->type, node->wanted ? node->wanted : node->type);
}

static c_constant fold_integers(const token *sign, uint64_t a, uint64_t b, const c_type *type) {
    const bool is_signed = !type->is_unsigned;
    const char symbol = sign->start[0];
    if ((symbol == '/' || symbol == '%') &&
        (b == 0 || (is_signed && a == 1ULL << 63 && b == ~0ULL)))
        return (c_constant){0};
    if (token_is_among(sign, "<< >>") && b >= 8 * (uint64_t)type->size)
        return (c_constant){0};
    switch (symbol) {
    case '+':
        return whole(a + b, type);
    case '-':
        return whole(a - b, type);
    case '*':
        return whole(a * b, type);
    case '/':
        return whole(is_signed ? (uint64_t)((int64_t)a / (int64_t)b) : a / b, type);
    case '%':
        return whole(is_signed ? (uint64_t)((int64_t)a % (int64_t)b) : a % b, type);
    case '<':
        return whole(a << b, type);
    case '>':
        return whole(is_signed ? (uint64_t)((int64_t)a >> b) : a >> b, type);
    default:
        return whole(token_is(sign, "&") ? a & b : token_is(sign, "|") ? a | b : a ^ b, type);
    }
}

static bool compare(const token *sign, c_constant a, c_constant b, const c_type *type) {
    const bool less = !type_is_integer(type) ? a.real < b.real
                      : type->is_unsigned    ? a.bits < b.bits
                                             : (int64_t)a.bits < (int64_t)b.bits;
    const bool same = type_is_integer(type) ? a.bits == b.bits : a.real == b.real;
    const bool more = type_is_integer(type) ? !less && !same : a.real > b.real;
    return token_is(sign, "!=")
               ? !same
               : (less && sign->start[0] == '<') || (more && sign->start[0] == '>') ||
                     (same && sign->length == 2);
}

static c_constant fold_binary(const c_node *node) {
    const token *sign = node->sign;
    const c_constant a = converted(node->left);
    const c_constant b = converted(node->right);
    if (token_is_among(sign, "&& ||") && a.is_known)
        return a.bits == token_is(sign, "||") ? a : b;
    if (!a.is_known || !b.is_known || token_is(sign, ","))
        return (c_constant){0};
    if (token_is_among(sign, "< > <= >= == !="))
        return whole(compare(sign, a, b, node->working), &type_int);
    if (type_is_integer(node->type))
        return fold_integers(sign, a.bits, b.bits, node->type);
    return real(token_is(sign, "+")   ? a.real + b.real
                : token_is(sign, "-") ? a.real - b.real
                : token_is(sign, "*") ? a.real * b.real
                                      : a.real / b.real,
                node->type);
}

static c_constant fold_unary(const c_node *node) {
    const c_constant a = converted(node->left);
    if (!a.is_known || token_is_among(node->sign, "& *"))
        return (c_constant){0};
    if (token_is(node->sign, "+"))
        return a;
    if (!type_is_integer(node->type))
        return real(-a.real, node->type);
    return whole(token_is(node->sign, "-")   ? 0 - a.bits
                 : token_is(node->sign, "~") ? ~a.bits
                                             : !a.bits,
                 node->type);
}

void node_fold(c_node *node) {
    if (!type_is_arithmetic(node->type))
        return;
    if (node->kind == EXPR_GROUP || node->kind == EXPR_CAST)
        node->value = converted(node->left);
    else if (node->kind == EXPR_UNARY)
        node->value = fold_unary(node);
    else if (node->kind == EXPR_BINARY)
        node->value = fold_binary(node);
    else if (node->kind == EXPR_CHOICE && converted(node->left).is_known)
        node->value = converted(converted(node->left).bits ? node->right : node->third);
}

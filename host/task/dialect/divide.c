// The source has not been preprocessed, so operands are found by their shape, and the compiler is
// asked for their types.
#include "host/task/dialect/divide.h"

#include <string.h>

#include "host/task/dialect/reader.h"

#define STATEMENT_WORDS "return else do case if while for switch define STAMPEDE_FOR"
#define TYPE_WORDS "char short int long unsigned float uint ulong lane_float const"

// The choices are made while compiling, so a constant stays one. Only floats come in vectors.
static const char forms[] =
    "#define STAMPEDE_IS_REAL_(q) (sizeof(q) == 4 * vec_step(q) && "
    "__builtin_types_compatible_p(__typeof__(q), __typeof__(__builtin_choose_expr("
    "vec_step(q) == 1, 1.0f, (q)))) && !__builtin_constant_p(q))\n"
    "#define STAMPEDE_SOFTLY_(is_real, a, b) __builtin_choose_expr(is_real, stampede_divide("
    "__builtin_choose_expr(is_real, (a), 1.0f), __builtin_choose_expr(is_real, (b), 1.0f)), "
    "(a) / (b))\n"
    "#define STAMPEDE_OVER_(a, b) STAMPEDE_SOFTLY_(STAMPEDE_IS_REAL_((a) / (b)), a, b)\n";

typedef struct {
    const char *source;
    text *out;
} division_job;

typedef struct {
    int opened, closed;   // quotients that start before it, and end after it
    const token *opener;  // of a closing bracket
    const token *target;  // of a /=, its first token
    const token *product; // of a / that is rewritten, the first token of its left operand
} division_edit;

static bool is_boundary(const token *at) {
    return at->length == 0 || at->start[0] == '\n';
}

static bool is_word(const token *at) {
    return (token_is_name(at) && !token_is_among(at, STATEMENT_WORDS)) || token_is_number(at) ||
           token_starts_with(at, "'");
}

static bool is_type(const token *at) {
    return token_is_among(at, TYPE_WORDS) ||
           (at->length > 2 && strncmp(at->start + at->length - 2, "_t", 2) == 0);
}

// The token after the unary expression that starts here, or null.
static const token *skip_operand(const token *at) {
    for (;; at = token_closer(at) + 1) {
        if (is_boundary(token_closer(at)))
            return NULL;
        const token *next = token_closer(at) + 1;
        const bool is_cast = token_is(at, "(") && (is_word(next) || token_is(next, "(") ||
                                                   (is_type(at + 1) && !token_is(next, "{")));
        const bool is_size = token_is(at, "sizeof") && !token_is(next, "(");
        if (!is_cast && !is_size && !token_is_among(at, "- + ! ~ * & ++ --"))
            break;
    }
    if (!is_word(at) && !token_is(at, "("))
        return NULL;
    for (bool first = true; first || token_is_among(at, "( [ . -> ++ -- ##") ||
                            (token_is(at, "{") && token_is(at - 1, ")"));
         first = false) {
        at = token_closer(at) + token_is_among(at, ". -> ##");
        if (is_boundary(at++))
            return NULL;
    }
    return at;
}

// Whether an operand can start after this token, which is no operator of a product.
static bool precedes_product(const token *at, const token *tokens, const division_edit *edits) {
    const token *opener = edits[at - tokens].opener;
    if (token_is(at, ")")) // a statement's head, or a macro's parameters
        return opener && (token_is_among(opener - 1, STATEMENT_WORDS) ||
                          (token_is(opener - 2, "define") && !opener->spaced));
    if (token_is(at, "}"))
        return !opener || !token_is(opener - 1, ")") || !token_is_among(at + 1, ". [");
    if (token_is_among(at, "- + &")) // unless it is unary
        return is_word(at - 1) || token_is_among(at - 1, "] ++ --") ||
               (token_is(at - 1, ")") && !(is_type(at - 2) && token_is(at - 3, "(")));
    return token_is(at - 1, "define") ||
           !(is_word(at) || token_is_among(at, "] . -> ++ -- ## ! ~ * / %"));
}

static void edit_division(const token *sign, const token *tokens, division_edit *edits) {
    const token *first = sign;
    while (!precedes_product(first - 1, tokens, edits)) {
        const division_edit *before = &edits[--first - tokens];
        first = before->product ? before->product : before->opener ? before->opener : first;
    }
    const token *end = sign + 1;
    if (token_is(sign, "/"))
        end = skip_operand(end);
    else
        while (!is_boundary(token_closer(end)) && !token_is_among(end, "; , ) ] }"))
            end = token_closer(end) + 1;
    if (first == sign || !end || end == sign + 1)
        return;
    edits[end - 1 - tokens].closed++;
    if (token_is(sign, "/=")) {
        edits[sign - tokens].target = first;
    } else {
        edits[sign - tokens].product = first;
        edits[first - tokens].opened++;
    }
}

// A directive ends in a token of its own. Only those that define macros are kept.
static token_stack read_tokens(reader *in, const char *source) {
    token_stack list = {0};
    for (int i = 0; i < 3; i++)
        reader_push(in, &list, (token){"\n", .length = 1});
    scanner scan = {source, "", 1};
    bool is_exempt = false;
    do {
        token line[3] = {scan_token(&scan)};
        const bool is_directive = token_is(line, "#");
        if (is_directive)
            line[0] = scan_token(&scan);
        if (is_directive && token_is(line, "line")) {
            line[1] = scan_token(&scan);
            line[2] = scan_token(&scan);
            is_exempt = token_is(&line[2], "\"kernels/base/divide.h\"");
        }
        const bool keeps = !is_exempt && (!is_directive || token_is(line, "define"));
        for (token next = line[0]; next.length > 0; next = scan_token(&scan)) {
            if (keeps)
                reader_push(in, &list, next);
        }
        if (keeps && is_directive)
            reader_push(in, &list, (token){"\n", .length = 1});
    } while (scan_next_line(&scan));
    for (int i = 0; i < 3; i++)
        reader_push(in, &list, (token){""});
    tokens_link_brackets(list.items);
    return list;
}

static void soften(reader *in, void *context) {
    const division_job *job = context;
    const token_stack list = read_tokens(in, job->source);
    const token *tokens = list.items;
    division_edit *edits = reader_take(in, (size_t)list.count * sizeof *edits);
    for (const token *at = tokens; at->length > 0; at++) {
        if (at->span > 0)
            edits[token_closer(at) - tokens].opener = at;
        if (token_is_among(at, "/ /="))
            edit_division(at, tokens, edits);
    }
    text_add(job->out, "%s#line 1\n", forms);
    const char *copied = job->source;
    for (const token *at = tokens; at->length > 0; at++) {
        const division_edit *edit = &edits[at - tokens];
        if (is_boundary(at))
            continue;
        text_add_bytes(job->out, copied, (size_t)(at->start - copied));
        copied = at->start + at->length;
        for (int i = 0; i < edit->opened; i++)
            text_add(job->out, "STAMPEDE_OVER_((");
        if (edit->target)
            text_add(job->out, "= STAMPEDE_OVER_((");
        for (const token *part = edit->target; part && part < at; part++)
            text_add(job->out, "%.*s ", SPELLING(part));
        if (edit->target || edit->product)
            text_add(job->out, "), (");
        else
            text_add_bytes(job->out, at->start, (size_t)at->length);
        for (int i = 0; i < edit->closed; i++)
            text_add(job->out, "))");
    }
    text_add(job->out, "%s", copied);
}

stampede_status source_soften_division(const char *source, text *out, stampede_error *error) {
    arena pool = {0};
    const stampede_status status = reader_run(&pool, soften, &(division_job){source, out}, error);
    arena_destroy(&pool);
    return status == STAMPEDE_OK ? text_status(out, error) : status;
}

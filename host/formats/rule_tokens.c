// Cuts FLL and FCL into words, and reads the simplest things that words make.
#include <math.h>
#include <string.h>

#include "host/base/suggest.h"
#include "host/formats/rule_syntax.h"

#define BLANKS " \t\n\r\f\v"

enum {
    LOOK_AHEAD = 4
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80);
}

static size_t word_length(const char *word) {
    if (strncmp(word, ":=", 2) == 0 || strncmp(word, "..", 2) == 0)
        return 2;
    const bool number = is_digit(word[0]) || word[0] == '.';
    const char *at = word;
    while (is_letter(*at) || is_digit(*at) || (*at == '.' && at[1] != '.') ||
           (number && (*at == '-' || *at == '+') && (at[-1] | 0x20) == 'e' && is_digit(at[1])))
        at++;
    return (size_t)(at - word);
}

stampede_status words_read(rule_reader *in, const char *content, int line, bool by_blanks) {
    char *words = arena_take(in->pool, strlen(content) + 1, 2);
    rule_token *tokens = NULL;
    int count = 0;
    if (!words)
        return NO_MEMORY(in->error);
    for (int ends = 0; ends < LOOK_AHEAD; ends += *content ? 0 : 1) {
        const size_t blanks = strspn(content, BLANKS);
        for (size_t i = 0; i < blanks && content[blanks]; i++)
            line += content[i] == '\n' ? 1 : 0;
        content += blanks;
        size_t length = by_blanks ? strcspn(content, BLANKS "()") : word_length(content);
        length = length == 0 && *content ? 1 : length;
        rule_token *added;
        ARENA_APPEND(in->pool, tokens, count, added, in->error);
        *added = (rule_token){length > 0 ? memcpy(words, content, length) : "", line, blanks > 0};
        words += length > 0 ? length + 1 : 0;
        content += length;
    }
    in->at = tokens;
    return STAMPEDE_OK;
}

bool word_is(const rule_token *token, const char *word) {
    return same_name(token->word, word);
}

bool word_accept(rule_reader *in, const char *word) {
    const bool found = word_is(in->at, word);
    in->at += found ? 1 : 0;
    return found;
}

stampede_status word_unexpected(const rule_reader *in, const char *wanted) {
    if (in->at->word[0])
        return BAD_INPUT(in->error, "expected %s, but found '%.60s'. Mend or remove it.", wanted,
                         in->at->word);
    return BAD_INPUT(in->error, "expected %s, but found the end of the %s. Complete it.", wanted,
                     in->base->is_fcl ? "file" : "line");
}

stampede_status word_expect(rule_reader *in, const char *word) {
    char quoted[32];
    format_into(quoted, sizeof quoted, "'%s'", word);
    return word_accept(in, word) ? STAMPEDE_OK : word_unexpected(in, quoted);
}

// Gives how many tokens the number takes, or 0.
static int scan_number(const rule_token *token, double *number) {
    const bool signed_apart = word_is(token, "-") || word_is(token, "+");
    const char *word = token[signed_apart].word;
    const char *bare = word + (word[0] == '-' || word[0] == '+');
    if (same_name(bare, "nan"))
        *number = NAN;
    else if (same_name(bare, "inf") || same_name(bare, "infinity"))
        *number = word[0] == '-' ? -INFINITY : INFINITY;
    else if (!parse_real(word, number))
        return 0;
    *number = word_is(token, "-") ? -*number : *number;
    return signed_apart ? 2 : 1;
}

bool word_is_number(const rule_token *token) {
    double number;
    return scan_number(token, &number) > 0;
}

stampede_status word_number(rule_reader *in, double *number) {
    const int used = scan_number(in->at, number);
    if (used == 0 && !in->at->word[0])
        return word_unexpected(in, "a number");
    if (used == 0)
        return BAD_INPUT(in->error, "'%.60s' is not a number. Write numbers like -1.5.",
                         in->at->word);
    if (isfinite(*number) && fabs(*number) > 1e30)
        return BAD_INPUT(in->error, "%g is too large. Keep numbers within 1e30.", *number);
    if (fabs(*number) < 1e-30) // no result may rest on denormals
        *number = 0.0;
    in->at += used;
    return STAMPEDE_OK;
}

stampede_status word_name(rule_reader *in, const char **name) {
    *name = in->at->word;
    if (!is_letter(**name) && !is_digit(**name) && (in->base->is_fcl || strchr("()", **name)))
        return word_unexpected(in, "a name");
    if (strlen(*name) > MAX_FUZZY_NAME)
        return BAD_INPUT(in->error, "the name '%.60s...' is too long. Use up to %d letters.", *name,
                         MAX_FUZZY_NAME);
    in->at++;
    return STAMPEDE_OK;
}

stampede_status word_choice(rule_reader *in, const spelling *table, const char *role, int *choice) {
    *choice = spelling_find(table, in->at->word);
    if (*choice >= 0) {
        in->at++;
        return STAMPEDE_OK;
    }
    suggestion hint = {.wanted = in->at->word};
    for (const spelling *row = table; row->fll; row++)
        suggestion_offer(&hint, spelling_for(in->base, row));
    return BAD_INPUT(in->error, "'%.60s' is not supported as %s. %s", in->at->word, role,
                     suggestion_remedy(&hint));
}

#include "host/task/dialect/tokens.h"

#include <string.h>

#include "host/base/characters.h"

#define BLANKS " \t\f\v\r"

// Of a backslash that joins two lines, with the line's end; or 0.
static size_t splice_length(const char *at) {
    const size_t length = *at == '\\' ? 1 + strspn(at + 1, BLANKS) : 0;
    return length > 0 && at[length] == '\n' ? length + 1 : 0;
}

static void skip_line_comment(scanner *in) {
    const int first = in->line;
    while (*in->at && *in->at != '\n') {
        const size_t splice = splice_length(in->at);
        in->at += splice ? splice : 1;
        if (splice == 0)
            continue;
        const char *next = in->at + strspn(in->at, BLANKS);
        if (*next && *next != '\n' && strncmp(next, "//", 2) != 0)
            in->swallowing_line = first;
        in->line++;
    }
}

// One that holds a line that ends as code does, and after that a /*, has surely lost its own end.
static void skip_block_comment(scanner *in) {
    const int first = in->line;
    bool holds_code = false;
    for (in->at += 2; *in->at && strncmp(in->at, "*/", 2) != 0; in->at++) {
        holds_code |= in->line > first && in->at[0] == ';' &&
                      strchr("\n/", in->at[1 + strspn(in->at + 1, BLANKS)]);
        if (holds_code && strncmp(in->at, "/*", 2) == 0)
            in->unclosed_line = first;
        in->line += *in->at == '\n';
    }
    if (*in->at)
        in->at += 2;
    else
        in->unclosed_line = first;
}

static bool skip_comment(scanner *in) {
    if (in->at[0] != '/' || (in->at[1] != '/' && in->at[1] != '*'))
        return false;
    (in->at[1] == '/' ? skip_line_comment : skip_block_comment)(in);
    return true;
}

static void skip_space(scanner *in) {
    for (;;) {
        const size_t splice = splice_length(in->at);
        in->line += splice > 0;
        if (splice > 0 || (*in->at && strchr(BLANKS, *in->at)))
            in->at += splice > 0 ? splice : 1;
        else if (!skip_comment(in))
            return;
    }
}

static int token_length(const char *start) {
    const char *at = start + 1;
    if (*start == '"' || *start == '\'') {
        for (; *at && *at != *start && *at != '\n'; at++)
            at += at[0] == '\\' && at[1];
        return (int)(at - start) + (*at == *start);
    }
    const bool number = is_digit(start[*start == '.']);
    if (number || is_letter(*start)) {
        while (is_letter(*at) || is_digit(*at) ||
               (number && (*at == '.' || ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))))
            at++;
        return (int)(at - start);
    }
    if (start[1] && start[2] && token_is_among(&(token){start, .length = 3}, "<<= >>= ..."))
        return 3;
    return start[1] && token_is_among(&(token){start, .length = 2},
                                      "-> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ##")
               ? 2
               : 1;
}

token scan_token(scanner *in) {
    const char *before = in->at;
    skip_space(in);
    token found = {in->at, in->file, in->line, .spaced = in->at > before};
    if (*in->at && *in->at != '\n')
        found.length = token_length(in->at);
    for (int i = 0; i < found.length; i++)
        in->line += *in->at++ == '\n';
    return found;
}

bool scan_next_line(scanner *in) {
    if (!*in->at)
        return false;
    in->at++;
    in->line++;
    return true;
}

void blank_comments(char *code) {
    for (scanner in = {code}; *in.at;) {
        char *start = code + (in.at - code);
        if (skip_comment(&in))
            memset(start, ' ', (size_t)(in.at - start));
        else
            in.at += token_length(start);
    }
}

// Until it is closed, a bracket's span holds the place of the one round it, from 1.
void tokens_link_brackets(token *tokens) {
    for (int i = 0, open = 0; tokens[i].length > 0 || open > 0; i += tokens[i].length > 0) {
        if (token_is_among(&tokens[i], "( [ {")) {
            tokens[i].span = open;
            open = i + 1;
        } else if (open > 0 && (tokens[i].length == 0 || token_is_among(&tokens[i], ") ] }"))) {
            token *opener = &tokens[open - 1];
            open = opener->span;
            opener->span = (int)(&tokens[i] - opener);
        }
    }
}

bool token_is(const token *at, const char *word) {
    return (at->length == 0 || at->start[0] == word[0]) && (size_t)at->length == strlen(word) &&
           strncmp(at->start, word, strlen(word)) == 0;
}

bool token_is_name(const token *at) {
    return at->length > 0 && is_letter(at->start[0]);
}

bool token_is_number(const token *at) {
    return at->length > 0 && is_digit(at->start[at->length > 1 && at->start[0] == '.']);
}

bool token_is_string(const token *at) {
    return at->length > 1 && at->start[0] == '"' && at->start[at->length - 1] == '"';
}

bool token_is_among(const token *at, const char *words) {
    for (const char *word = words; at->length > 0 && (word = strchr(word, at->start[0])); word++) {
        if ((word == words || word[-1] == ' ') &&
            strncmp(at->start, word, (size_t)at->length) == 0 &&
            (word[at->length] == ' ' || word[at->length] == '\0'))
            return !memchr(at->start, ' ', (size_t)at->length);
    }
    return false;
}

bool token_starts_with(const token *at, const char *prefix) {
    return (size_t)at->length >= strlen(prefix) && strncmp(at->start, prefix, strlen(prefix)) == 0;
}

bool tokens_match(const token *a, const token *b) {
    return a->length == b->length && strncmp(a->start, b->start, (size_t)a->length) == 0;
}

const token *token_closer(const token *at) {
    return at + at->span;
}

bool token_is_member(const token *at) {
    return token_is_among(at - 1, ". ->");
}

stampede_status token_refuse(const token *at, stampede_error *error, const char *format, ...) {
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    format_list(message, sizeof message, format, arguments);
    va_end(arguments);
    return BAD_INPUT(error, "%s:%d: %s", at->file, at->line, message);
}

#include "host/task/dialect/tokens.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/characters.h"

enum {
    MAX_OPEN_IFS = 64,
    PADDING = 8, // empty tokens at each end of a list, so that a reader can look round any token
};

bool token_is(const token *at, const char *word) {
    return (at->length == 0 || at->start[0] == word[0]) && (size_t)at->length == strlen(word) &&
           strncmp(at->start, word, strlen(word)) == 0;
}

static bool starts_name(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool token_is_name(const token *at) {
    return at->length > 0 && starts_name(at->start[0]);
}

bool token_is_among(const token *at, const char *words) {
    for (const char *word = words; at->length > 0 && (word = strchr(word, at->start[0])); word++) {
        if ((word == words || word[-1] == ' ') &&
            strncmp(at->start, word, (size_t)at->length) == 0 &&
            (word[at->length] == ' ' || word[at->length] == '\0'))
            return true;
    }
    return false;
}

bool token_spells(const token *at, const char *characters) {
    return at->length == 1 && strncmp(at->start, characters, strlen(characters)) == 0;
}

bool tokens_match(const token *a, const token *b) {
    return a->length == b->length && strncmp(a->start, b->start, (size_t)a->length) == 0;
}

const token *token_closer(const token *at) {
    return at + at->span;
}

bool token_is_member(const token *at) {
    return token_is(at - 1, ".") || (token_is(at - 1, ">") && at[-1].start[-1] == '-');
}

bool token_declares_array(const token *at) {
    return token_is_name(at) && token_is(at + 1, "[") && token_is_name(at - 1) &&
           !token_is_among(at - 1, "return else do sizeof case");
}

stampede_status token_refuse(const token *at, stampede_error *error, const char *format, ...) {
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    format_list(message, sizeof message, format, arguments);
    va_end(arguments);
    return BAD_INPUT(error, "%s:%d: %s", at->file, at->line, message);
}

typedef struct {
    token_list *list;
    token place;      // where the next token is looked for
    uint64_t counted; // a bit for each open #if, set unless it is an include guard
    int open_ifs;
    token guard; // the name in the #ifndef on the line before
    stampede_error *error;
} lexer;

// Skips blanks and comments; in a directive, not past the end of the line.
static void skip_space(token *place, bool in_directive) {
    for (const char *at = place->start;; place->start = at) {
        if (strncmp(at, "//", 2) == 0) {
            at += strcspn(at, "\n");
        } else if (strncmp(at, "/*", 2) == 0) {
            for (at += 2; *at && strncmp(at, "*/", 2) != 0; at++)
                place->line += *at == '\n';
            at += *at ? 2 : 0;
        } else if (strncmp(at, "\\\n", 2) == 0 || (*at == '\n' && !in_directive)) {
            at += *at == '\n' ? 1 : 2;
            place->line++;
        } else if (*at && strchr(" \t\f\v", *at)) {
            at++;
        } else {
            return;
        }
    }
}

static int token_length(const char *start) {
    const char *at = start + 1;
    if (*start == '"' || *start == '\'') {
        for (; *at && *at != *start && *at != '\n'; at++)
            at += at[0] == '\\' && at[1] && at[1] != '\n';
        return (int)(at - start) + (*at == *start);
    }
    const bool number = is_digit(start[*start == '.']);
    while ((number || starts_name(*start)) &&
           (starts_name(*at) || is_digit(*at) ||
            (number && (*at == '.' || ((*at == '+' || *at == '-') && strchr("eEpP", at[-1]))))))
        at++;
    return (int)(at - start);
}

static token next_token(lexer *in, bool in_directive) {
    skip_space(&in->place, in_directive);
    token found = in->place;
    found.length = *found.start == '\0' || *found.start == '\n' ? 0 : token_length(found.start);
    found.conditional = in->counted != 0;
    in->place.start += found.length;
    return found;
}

static stampede_status keep_token(lexer *in, token found) {
    if (in->list->all_count == MAX_TASK_TOKENS)
        return token_refuse(&found, in->error,
                            "a task has at most %d tokens. Put large tables in a STAMPEDE_GRID.",
                            MAX_TASK_TOKENS);
    token *added;
    ARENA_APPEND(in->list->pool, in->list->all, in->list->all_count, added, in->error);
    *added = found;
    return STAMPEDE_OK;
}

static stampede_status keep_code(lexer *in, token found) {
    TRY(keep_token(in, found));
    token *added;
    ARENA_APPEND(in->list->pool, in->list->tokens, in->list->count, added, in->error);
    *added = found;
    return STAMPEDE_OK;
}

static token padding(const lexer *in) {
    return (token){in->place.start, .file = in->place.file, .line = in->place.line};
}

// Gives each opening bracket its span. Until then, that holds the place of the one round it, from
// 1. Gives the first that lies too deep, or null.
static const token *link_brackets(token *tokens) {
    const token *too_deep = NULL;
    for (int i = 0, open = 0, depth = 0; tokens[i].length > 0 || open > 0;
         i += tokens[i].length > 0) {
        if (token_is_among(&tokens[i], "( [ {")) {
            tokens[i].span = open;
            open = i + 1;
            too_deep = ++depth > MAX_TASK_NESTING && !too_deep ? &tokens[i] : too_deep;
        } else if (open > 0 && (tokens[i].length == 0 || token_is_among(&tokens[i], ") ] }"))) {
            token *opener = &tokens[open - 1];
            open = opener->span;
            opener->span = (int)(&tokens[i] - opener);
            depth--;
        }
    }
    return too_deep;
}

static stampede_status read_directive(lexer *in) {
    arena *pool = in->list->pool;
    const int first = in->list->all_count;
    token last;
    while ((last = next_token(in, true)).length > 0)
        TRY(keep_token(in, last));
    const int count = in->list->all_count - first;
    if (count == 0)
        return STAMPEDE_OK;
    // Padded with end tokens, so the first three can always be looked at.
    token *words = arena_take(pool, (size_t)count + 3, sizeof *words);
    if (!words)
        return NO_MEMORY(in->error);
    for (int i = 0; i < count + 3; i++)
        words[i] = i < count ? in->list->all[first + i] : last;
    link_brackets(words);

    const token guard = in->guard;
    in->guard = token_is(words, "ifndef") ? words[1] : (token){0};
    if (token_is(words, "line") && words[2].length >= 2) {
        in->place.line = (int)(strtol(words[1].start, NULL, 10) & 0xFFFFFFF) - 1;
        in->place.file = arena_copy(pool, words[2].start + 1, (size_t)words[2].length - 2);
        return in->place.file ? STAMPEDE_OK : NO_MEMORY(in->error);
    }
    if (token_is(words, "if") || token_is(words, "ifdef") || token_is(words, "ifndef")) {
        if (in->open_ifs == MAX_OPEN_IFS)
            return token_refuse(words, in->error,
                                "#if nests more than %d deep. Add the missing #endif.",
                                MAX_OPEN_IFS);
        in->counted |= 1ULL << in->open_ifs++;
    } else if (token_is(words, "endif") && in->open_ifs > 0) {
        in->counted &= ~(1ULL << --in->open_ifs);
    } else if (token_is(words, "define") && token_is_name(&words[1])) {
        const char *name = arena_copy(pool, words[1].start, (size_t)words[1].length);
        if (name && guard.length > 0 && token_is(&guard, name) && words[2].length == 0)
            in->counted &= ~(1ULL << (in->open_ifs - 1));
        return tokens_define(in->list, (task_constant){name, &words[2], .is_macro = true},
                             in->error);
    }
    return STAMPEDE_OK;
}

stampede_status tokens_read(arena *pool, const char *joined, token_list *list,
                            stampede_error *error) {
    *list = (token_list){.pool = pool};
    lexer in = {.list = list, .place = {.start = joined, .file = "", .line = 1}, .error = error};
    for (int i = 0; i < PADDING; i++)
        TRY(keep_code(&in, padding(&in)));
    for (token found; (found = next_token(&in, false)).length > 0;)
        TRY(token_is(&found, "#") ? read_directive(&in) : keep_code(&in, found));
    if (in.open_ifs > 0)
        return token_refuse(&in.place, error, "the file ends inside an #if. Add its #endif.");
    for (int i = 0; i < PADDING; i++)
        TRY(keep_code(&in, padding(&in)));
    list->tokens += PADDING;
    list->count -= PADDING;
    list->all += PADDING;
    list->all_count -= PADDING;
    link_brackets(list->all);
    const token *too_deep = link_brackets(list->tokens);
    if (too_deep)
        return token_refuse(too_deep, error, "brackets nest more than %d deep. Close some.",
                            MAX_TASK_NESTING);
    TRY(tokens_check_macros(list, error));
    return tokens_define_constants(list, error);
}

// The tokens of C.
#ifndef HOST_TASK_DIALECT_TOKENS_H
#define HOST_TASK_DIALECT_TOKENS_H

#include "host/base/text.h"

typedef struct {
    const char *start;
    const char *file; // with `line`, where it stands, or where the macro that gave it is used
    int line;
    int length;         // 0 for the token that ends a list
    int span;           // from an opening bracket to token_closer
    bool spaced;        // blanks or a comment come before it
    bool is_final;      // it is never expanded again
    bool before_header; // it comes before the task includes <stampede/task.h>
} token;

// A place in a text whose lines end in "\n". Starts as {text, file, 1}.
typedef struct {
    const char *at, *file;
    int line;
    int swallowing_line; // of the latest // comment that goes on over a line of code, or 0
    int unclosed_line;   // of a /* comment that has no end before the next one starts, or 0
} scanner;

// Skips blanks and comments, and gives the next token of the line. At the line's end it gives a
// token of length 0, and stays there.
token scan_token(scanner *in);
// Goes on from a line's end. Gives false at the end of the text.
bool scan_next_line(scanner *in);

// Turns every character of every comment into a space.
void blank_comments(char *code);

// Gives each opening bracket its span, up to the token that ends the list.
void tokens_link_brackets(token *tokens);

bool token_is(const token *at, const char *word);
bool token_is_name(const token *at);
bool token_is_number(const token *at);
bool token_is_string(const token *at);
// Whether it is one of the words, which are separated by blanks.
bool token_is_among(const token *at, const char *words);
bool token_starts_with(const token *at, const char *prefix);
bool tokens_match(const token *a, const token *b);
// For ( [ or {, gives the bracket that closes it, or the list's end. For any other, gives `at`.
const token *token_closer(const token *at);
// Whether the token before it is . or ->.
bool token_is_member(const token *at);
// Fills the error with "file:line: " and the message.
stampede_status token_refuse(const token *at, stampede_error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);

// The arguments for "%.*s".
#define SPELLING(at) (at)->length, (at)->start

#endif

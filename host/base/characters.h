// The kinds of character in names and numbers, whatever the program's locale.
#ifndef HOST_BASE_CHARACTERS_H
#define HOST_BASE_CHARACTERS_H

#include <stdbool.h>

#define TYPESET_MINUS "\xe2\x88\x92" // as pasted from a web page or a word processor

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// '_' counts, and so does each byte of a character beyond ASCII.
static inline bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80);
}

// Whether it has only letters, digits, '_' and '-', and so can name a file on any system.
static inline bool is_plain_name(const char *name) {
    while (is_letter(*name) || is_digit(*name) || *name == '-')
        name++;
    return !*name;
}

#endif

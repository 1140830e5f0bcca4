// Growing strings, and numbers to and from text. Nothing here depends on the program's locale.
#ifndef HOST_BASE_TEXT_H
#define HOST_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "host/base/error.h"

// Starts as {0}. Running out of memory sets `failed` and drops later additions, so a writer checks
// once, at the end, with text_status.
typedef struct {
    char *chars;
    size_t length, capacity;
    bool failed;
} text;

void text_add(text *out, const char *format, ...) PRINTF_LIKE(2, 3);
void text_add_bytes(text *out, const void *bytes, size_t length);
// In double quotes, escaped so that YAML reads it back unchanged.
void text_add_quoted(text *out, const char *string);
// Never null.
const char *text_string(const text *in);
stampede_status text_status(const text *in, stampede_error *error);
void text_destroy(text *out);

// As snprintf and vsnprintf.
int format_into(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);
int format_list(char *out, size_t size, const char *format, va_list arguments) PRINTF_LIKE(3, 0);

// A short string that can be returned by value, for use within one expression.
typedef struct {
    char chars[48];
} number_text;

// The fewest digits that read back as the same number.
number_text show_double(double value);
number_text show_float(float value);
// A float as a C expression with exactly its value.
number_text show_literal(float value);
// 1234567 as "1,234,567".
number_text show_count(uint64_t count);

// Read a whole string as a finite number: 0.5, 1e6 and 1_000_000 all work. As an integer,
// 1.000 is refused.
bool parse_real(const char *string, double *value);
// Refuses a whole number that was written out in full, if a float would round it.
stampede_status check_whole_in_float(const char *written, double value, stampede_error *error);
// Whether two numbers in a list, with only a comma between them, may well be one: 1,024 or 0,05.
// `is_odd` says that other commas in the list have a blank after them.
bool may_be_one_number(const char *left, const char *right, bool is_real, bool is_odd);
bool parse_integer(const char *string, int64_t *value);
// As strtod.
double scan_real(const char *string, const char **end);

// Whether two names are equal but for the case of ASCII letters.
bool same_name(const char *a, const char *b);
// The same for their first `length` characters.
bool starts_with_name(const char *string, const char *name, size_t length);
// Cuts blanks off both ends, in place.
char *trim(char *string);
// Cuts the next line off *rest, in place. Gives null when none is left.
char *next_line(char **rest);

#endif

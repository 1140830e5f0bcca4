#include "host/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/characters.h"
#include "host/base/os.h"
#include "host/runtime/reader.h"

// A program that embeds the trainer may have set a decimal-comma locale.
int format_list(char *out, size_t size, const char *format, va_list arguments) {
    void *previous = os_enter_c_locale();
    const int length = vsnprintf(out, size, format, arguments);
    os_leave_c_locale(previous);
    return length;
}

int format_into(char *out, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = format_list(out, size, format, arguments);
    va_end(arguments);
    return length;
}

double scan_real(const char *string, const char **end) {
    void *previous = os_enter_c_locale();
    char *stop;
    const double value = strtod(string, &stop);
    os_leave_c_locale(previous);
    *end = stop;
    return value;
}

static bool make_room(text *out, size_t extra) {
    if (out->failed)
        return false;
    if (out->chars && out->length + extra < out->capacity)
        return true;
    const size_t capacity = 2 * out->length + extra + 64;
    char *chars = realloc(out->chars, capacity);
    if (!chars) {
        out->failed = true;
        return false;
    }
    out->chars = chars;
    out->capacity = capacity;
    return true;
}

void text_add(text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = format_list(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0 || !make_room(out, (size_t)length))
        return;
    va_start(arguments, format);
    format_list(out->chars + out->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    out->length += (size_t)length;
}

void text_add_bytes(text *out, const void *bytes, size_t length) {
    if (!make_room(out, length))
        return;
    if (length > 0)
        memcpy(out->chars + out->length, bytes, length);
    out->length += length;
    out->chars[out->length] = '\0';
}

// The character that starts here, if YAML or decode_file would not keep it as it is; or 0.
static unsigned unsafe_character(const unsigned char *at) {
    if (at[0] < ' ' || at[0] == 0x7f)
        return at[0];
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0xa0)
        return at[1];
    if ((at[0] & 0xf0) != 0xe0 || (at[1] & 0xc0) != 0x80 || (at[2] & 0xc0) != 0x80)
        return 0;
    const unsigned code = (at[0] & 0xfU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
    return code == 0x2028 || code == 0x2029 || code == 0xfeff || code >= 0xfffe ? code : 0;
}

void text_add_quoted(text *out, const char *string) {
    text_add(out, "\"");
    for (const char *at = string; *at; at++) {
        const unsigned code = unsafe_character((const unsigned char *)at);
        if (code)
            text_add(out, "\\u%04x", code);
        else
            text_add(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
        at += (code >= 0x80) + (code >= 0x800);
    }
    text_add(out, "\"");
}

const char *text_string(const text *in) {
    return in->chars ? in->chars : "";
}

stampede_status text_status(const text *in, stampede_error *error) {
    return in->failed ? NO_MEMORY(error) : STAMPEDE_OK;
}

void text_destroy(text *out) {
    free(out->chars);
    *out = (text){0};
}

static number_text show_shortest(double value, bool single) {
    number_text shown;
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        const bool whole = value == floor(value) && fabs(value) < 1e15;
        format_into(shown.chars, sizeof shown.chars, "%.*g", whole ? 17 : digits, value);
        const char *end;
        const double back = scan_real(shown.chars, &end);
        if (single ? (float)back == (float)value : back == value)
            break;
    }
    return shown;
}

number_text show_double(double value) {
    return show_shortest(value, false);
}

number_text show_float(float value) {
    return show_shortest(value, true);
}

number_text show_literal(float value) {
    number_text shown;
    if (isfinite(value))
        format_into(shown.chars, sizeof shown.chars, "%af", (double)value);
    else
        format_into(shown.chars, sizeof shown.chars, "%s%s", value < 0 ? "-" : "",
                    isnan(value) ? "STAMPEDE_NAN" : "STAMPEDE_INFINITY");
    return shown;
}

number_text show_count(uint64_t count) {
    char digits[24];
    const int length = format_into(digits, sizeof digits, "%" PRIu64, count);
    number_text shown = {{0}};
    for (int from = 0, to = 0; from < length; from++) {
        if (from > 0 && (length - from) % 3 == 0)
            shown.chars[to++] = ',';
        shown.chars[to++] = digits[from];
    }
    return shown;
}

// Copies a decimal number without the underscores between its digits.
static bool plain_number(const char *string, char *out, size_t size) {
    size_t length = 0;
    for (const char *at = string; *at; at++) {
        if (*at == '_' && at > string && is_digit(at[-1]) && is_digit(at[1]))
            continue;
        if (length + 1 == size || !(is_digit(*at) || strchr("+-.eE", *at)))
            return false;
        out[length++] = *at;
    }
    out[length] = '\0';
    return length > 0;
}

bool parse_real(const char *string, double *value) {
    char plain[128];
    const char *end;
    if (!plain_number(string, plain, sizeof plain))
        return false;
    *value = scan_real(plain, &end);
    return *end == '\0' && isfinite(*value);
}

bool parse_integer(const char *string, int64_t *value) {
    char plain[128];
    char *end;
    if (!plain_number(string, plain, sizeof plain))
        return false;
    errno = 0;
    *value = strtoll(plain, &end, 10);
    if (*end == '\0')
        return errno == 0;
    // Half the world writes a thousand as 1.000.
    if (*end == '.' && end - plain <= 3 && *value != 0 && strlen(end) == 4 &&
        strspn(end + 1, "0123456789") == 3)
        return false;
    double real;
    if (!parse_real(plain, &real) || real != floor(real) || fabs(real) > 0x1p53)
        return false;
    *value = (int64_t)real;
    return true;
}

// Lists of names are searched one by one, so a long start that two share is passed quickly.
bool same_name(const char *a, const char *b) {
    size_t shared = 0;
    if (a[0] == b[0]) {
        const size_t length = strlen(a);
        if (strlen(b) != length)
            return false;
        while (shared + 8 <= length && memcmp(a + shared, b + shared, 8) == 0)
            shared += 8;
    }
    return stampede_same_name(a + shared, b + shared);
}

bool starts_with_name(const char *string, const char *name, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (!stampede_same_name((char[2]){string[i]}, (char[2]){name[i]}))
            return false;
        if (!name[i])
            break;
    }
    return true;
}

char *trim(char *string) {
    string += strspn(string, " \t");
    size_t length = strlen(string);
    while (length > 0 && (string[length - 1] == ' ' || string[length - 1] == '\t'))
        string[--length] = '\0';
    return string;
}

char *next_line(char **rest) {
    return stampede_cut_line(rest);
}

stampede_status check_whole_in_float(const char *written, double value, stampede_error *error) {
    // show_float writes those from 1e15 up with an exponent.
    if (value != floor(value) || (double)(float)value == value || strpbrk(written, "eE"))
        return STAMPEDE_OK;
    return BAD_INPUT(error,
                     "'%.40s' would be rounded to %s, since a float holds every whole number only "
                     "up to 16777216. Use a smaller one, or write that.",
                     written, show_float((float)value).chars);
}

bool may_be_one_number(const char *left, const char *right, bool is_real, bool is_odd) {
    left += strspn(left, "+-");
    const size_t before = strspn(left, "0123456789"), after = strspn(right, "0123456789");
    if (before == 0 || left[before] || after == 0)
        return false;
    const bool groups = left[0] != '0' && before <= 3 && after == 3;
    if (right[0] == '0' && after > 1)
        return true;
    return is_real ? is_odd : groups && (is_odd || before == 1);
}

#include "host/base/encoding.h"

#include <string.h>

#include "host/base/os.h"

// Of the UTF-8 character that starts here; 0 if none does.
static size_t character_length(const unsigned char *at) {
    if (*at < 0xc2 || *at > 0xf4)
        return *at < 0x80;
    const size_t length = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    uint32_t code = *at & 0xffU >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    const uint32_t least = length == 4 ? 0x10000 : length == 3 ? 0x800 : 0x80;
    return code >= least && code <= 0x10ffff && code >> 11 != 0xd800 >> 11 ? length : 0;
}

static bool is_utf8(const unsigned char *at, const unsigned char *end) {
    for (size_t length = 1; at < end && length > 0; at += length)
        length = character_length(at);
    return at >= end;
}

void text_add_utf8(text *out, const char *string) {
    const unsigned char *at = (const unsigned char *)string, *end = at + strlen(string);
    if (is_utf8(at, end)) {
        text_add_bytes(out, at, (size_t)(end - at));
        return;
    }
    for (; *at; at = end) {
        for (end = at; *end && (*end < 0x80) == (*at < 0x80);)
            end++;
        // In Shift-JIS, Big5 and GBK a character may end in '\\', which would join two lines of C.
        const bool takes_backslash = *at >= 0x80 && *end == '\\';
        if (!takes_backslash && is_utf8(at, end))
            text_add_bytes(out, at, (size_t)(end - at));
        else if (!takes_backslash && end == at + 1 && *at == 0xa0)
            text_add_bytes(out, " ", 1); // a no-break space, in Windows' code pages
        else
            text_add_bytes(out, NOT_UTF8, strlen(NOT_UTF8));
        end += takes_backslash;
    }
}

// In place, since the text only gets shorter.
static size_t simplify(char *chars) {
    char *to = chars;
    for (const char *at = chars + (strncmp(chars, "\xef\xbb\xbf", 3) == 0 ? 3 : 0); *at; at++) {
        if (at[0] == '\xc2' && at[1] == '\xa0') { // a no-break space, from a pasted web page
            *to++ = ' ';
            at++;
        } else if (*at == '\r' && at[1] != '\n') {
            *to++ = '\n';
        } else if (*at != '\r' && *at != '\x1a') {
            *to++ = (char)(*at == '\f' || *at == '\v' ? ' ' : *at);
        }
    }
    *to = '\0';
    return (size_t)(to - chars);
}

static bool add_piece(void *out, byte_span piece) {
    text_add_bytes(out, piece.bytes, piece.size);
    return true;
}

static bool decode(const text *bytes, text *out) {
    const char *chars = text_string(bytes);
    const size_t start = out->length;
    text_add_bytes(out, "", 0);
    if (strncmp(chars, "\xff\xfe", 2) == 0 || strncmp(chars, "\xfe\xff", 2) == 0)
        return os_decode_utf16((byte_span){chars, bytes->length}, add_piece, out) &&
               (out->failed || strlen(out->chars + start) == out->length - start);
    text_add_utf8(out, chars);
    return strlen(chars) == bytes->length;
}

stampede_status decode_file(const char *path, const text *bytes, text *out, stampede_error *error) {
    const size_t start = out->length;
    if (!decode(bytes, out))
        return BAD_INPUT(error,
                         "%s: this is not a text file. Check that it is the right file, and that "
                         "it was saved as UTF-8.",
                         path);
    TRY(text_status(out, error));
    out->length = start + simplify(out->chars + start);
    int line = 1;
    for (const char *at = out->chars + start; *at; at++) {
        line += *at == '\n';
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t')
            return BAD_INPUT(error,
                             "%s:%d: this line holds a control character (code %d). Remove it, or "
                             "check that this is the right file.",
                             path, line, *at);
    }
    return STAMPEDE_OK;
}

stampede_status check_utf8(const char *words, stampede_error *error) {
    const char *found = strstr(words, NOT_UTF8);
    if (!found)
        return STAMPEDE_OK;
    const char *start = found;
    while (start > words && found - start < 40 && !strchr(" \t\n", start[-1]))
        start--;
    const size_t length = strcspn(start, " \t\n");
    return BAD_INPUT(error, "'%.*s' holds bytes that are not UTF-8. Save the file as UTF-8.",
                     (int)(length < 100 ? length : (size_t)(found - start) + 3), start);
}

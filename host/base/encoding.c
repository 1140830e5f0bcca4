#include "host/base/encoding.h"

#include <iconv.h>
#include <string.h>

static bool convert(const char *encoding, const char *bytes, size_t size, text *out) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)bytes;
    for (bool moving = true; size > 0 && moving;) {
        char chunk[1 << 16];
        char *end = chunk;
        size_t room = sizeof chunk;
        iconv(converter, &in, &size, &end, &room);
        text_add_bytes(out, chunk, (size_t)(end - chunk));
        moving = end > chunk;
    }
    iconv_close(converter);
    return size == 0;
}

static bool to_utf8(const char *bytes, size_t size, text *out) {
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] != 0 && bytes[1] == 0)))
        return convert("UTF-16LE", bytes, size, out);
    if (size >= 2 && (memcmp(bytes, "\xfe\xff", 2) == 0 || (bytes[0] == 0 && bytes[1] != 0)))
        return convert("UTF-16BE", bytes, size, out);
    const size_t start = out->length;
    if (convert("UTF-8", bytes, size, out))
        return true;
    out->length = start;
    return convert("ISO-8859-1", bytes, size, out);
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

bool decode_text(const char *bytes, size_t size, text *out) {
    const size_t start = out->length;
    text_add_bytes(out, "", 0);
    const bool converted = to_utf8(bytes, size, out);
    if (out->failed)
        return true;
    const bool is_text = converted && strlen(out->chars + start) == out->length - start;
    out->chars[is_text ? out->length : start] = '\0';
    out->length = start + simplify(out->chars + start);
    return is_text;
}

stampede_status decode_file(const char *path, const text *bytes, text *out, stampede_error *error) {
    const size_t start = out->length;
    if (!decode_text(text_string(bytes), bytes->length, out))
        return BAD_INPUT(error, "%s: this is not a text file. Check that it is the right file.",
                         path);
    TRY(text_status(out, error));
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

#include "host/base/encoding.h"

#include <iconv.h>
#include <string.h>

static bool convert(const char *encoding, const char *bytes, size_t size, text *out) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)bytes;
    for (bool moving = true; size > 0 && moving;) {
        char chunk[4096];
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
    if (convert("UTF-8", bytes, size, out))
        return true;
    text_destroy(out);
    return convert("ISO-8859-1", bytes, size, out);
}

bool decode_text(const char *bytes, size_t size, text *out) {
    text utf8 = {0};
    const bool is_text = to_utf8(bytes, size, &utf8) && strlen(text_string(&utf8)) == utf8.length;
    const char *at = is_text ? text_string(&utf8) : "";
    if (strncmp(at, "\xef\xbb\xbf", 3) == 0)
        at += 3;
    do {
        const size_t plain = strcspn(at, "\r\x1a\xc2");
        text_add_bytes(out, at, plain);
        at += plain;
        if (strncmp(at, "\xc2\xa0", 2) == 0) { // a no-break space, from a pasted web page
            text_add_bytes(out, " ", 1);
            at++;
        } else if (*at == '\xc2') {
            text_add_bytes(out, at, 1);
        } else if (*at == '\r' && at[1] != '\n') {
            text_add_bytes(out, "\n", 1);
        }
    } while (*at++);
    out->failed |= utf8.failed;
    text_destroy(&utf8);
    return is_text;
}

// Turns text as editors save it into UTF-8 with "\n" line ends.
#ifndef HOST_BASE_ENCODING_H
#define HOST_BASE_ENCODING_H

#include "host/base/text.h"

// The replacement character, with a selector that tells it from one that the file really holds.
#define NOT_UTF8 "\xef\xbf\xbd\xef\xb8\x8e"

// Adds the string, with that mark in the place of each stretch of bytes that is not UTF-8.
void text_add_utf8(text *out, const char *string);
// Adds a file that is UTF-16 by its byte order mark, and any other as above. It may hold no control
// characters. `path` is for messages.
stampede_status decode_file(const char *path, const text *bytes, text *out, stampede_error *error);

// Those marks do no harm in a comment or an unused cell. A reader calls this for all that it uses.
// The message quotes the word with the first mark, and does not say where.
stampede_status check_utf8(const char *words, stampede_error *error);

#endif

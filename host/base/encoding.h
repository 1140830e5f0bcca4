// Turns text as editors save it into UTF-8 with "\n" line ends.
#ifndef HOST_BASE_ENCODING_H
#define HOST_BASE_ENCODING_H

#include "host/base/text.h"

// Reads UTF-16 (by its byte order mark, or a first character in ASCII), then UTF-8, then Latin-1.
// Adds it to `out`. Gives false for what is not text.
bool decode_text(const char *bytes, size_t size, text *out);
// The same for a file, which may hold no control characters. `path` is for messages.
stampede_status decode_file(const char *path, const text *bytes, text *out, stampede_error *error);

#endif

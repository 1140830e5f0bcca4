// 64-bit hashes (xxHash) that tell whether two results, or two inputs, are the same.
#ifndef HOST_BASE_DIGEST_H
#define HOST_BASE_DIGEST_H

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "host/base/text.h"

// A digest starts at 0.
static inline uint64_t digest_add(uint64_t digest, const void *bytes, size_t size) {
    return XXH64(bytes, size, digest);
}

// Of a text's words, and of which ones start a line. Files hold such digests, so it cannot change.
static inline uint64_t digest_add_words(uint64_t digest, const char *string) {
    for (string += strspn(string, " \t\n"); *string;) {
        const size_t length = strcspn(string, " \t\n");
        const size_t gap = strspn(string + length, " \t\n");
        const bool ends_line = memchr(string + length, '\n', gap) || !string[length + gap];
        digest = digest_add(digest + ends_line, string, length);
        string += length + gap;
    }
    return digest;
}

static inline number_text show_digest(uint64_t digest) {
    number_text shown;
    format_into(shown.chars, sizeof shown.chars, "%016" PRIx64, digest);
    return shown;
}

// ---- The last line of an exported text file: a comment with a checksum of all before it. A file
// whose stamp holds has not been edited, so a later export may replace it.

#define EXPORT_STAMP "Exported by Stampede, checksum "

typedef struct {
    char chars[80];
} stamp_text;

// The comment's words, for a file that so far holds `content`.
stamp_text stamp_for(const text *content);
// The start of the line that holds a stamp, or null.
const char *stamp_find(const char *content);
bool stamp_holds(const char *content);
// A text file is its author's work, so it is kept unless it is an export that nobody has edited.
stampede_status stamp_allows_replacing(const char *path, stampede_error *error);

#endif

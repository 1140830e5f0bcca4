// 64-bit hashes (xxHash) that tell whether two results, or two inputs, are the same.
#ifndef HOST_BASE_DIGEST_H
#define HOST_BASE_DIGEST_H

#include <inttypes.h>
#include <xxhash.h>

#include "host/base/text.h"

// A digest starts at 0.
static inline uint64_t digest_add(uint64_t digest, const void *bytes, size_t size) {
    return XXH64(bytes, size, digest);
}

static inline number_text show_digest(uint64_t digest) {
    number_text shown;
    format_into(shown.chars, sizeof shown.chars, "%016" PRIx64, digest);
    return shown;
}

#endif

// For the tests of limits: texts that grow with a count.
#ifndef TESTS_REPEATED_H
#define TESTS_REPEATED_H

#include "host/base/text.h"

// The first part, `count` of the second, the third, and `count` of the fourth. In the second, #
// stands for its number and @ for the next.
static inline text repeated(const char *const parts[4], int count) {
    text out = {0};
    text_add(&out, "%s", parts[0]);
    for (int i = 0; i < count; i++) {
        for (const char *at = parts[1]; *at; at++) {
            if (*at == '#' || *at == '@')
                text_add(&out, "%d", i + (*at == '@'));
            else
                text_add_bytes(&out, at, 1);
        }
    }
    text_add(&out, "%s", parts[2]);
    for (int i = 0; i < count; i++)
        text_add(&out, "%s", parts[3]);
    return out;
}

#endif

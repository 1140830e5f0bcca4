// Repeatable random choices, for the tests that make up their own input.
#ifndef TESTS_DRAWS_H
#define TESTS_DRAWS_H

#include "tests/support.h"

static inline int test_below(int count) {
    return (int)test_uniform(0, count) % count;
}

static inline bool one_in(int count) {
    return test_below(count) == 0;
}

#define ONE_OF(array) ((array)[test_below(COUNT_OF(array))])

#endif

#include "host/base/busy.h"

#include <limits.h>
#include <stdatomic.h>

#include "host/base/os.h"

static atomic_int counts[BUSY_KINDS]; // below 0 once closed

void busy_begin(busy_kind kind) {
    if (atomic_fetch_add(&counts[kind], 1) >= 0)
        return;
    for (;;)
        os_sleep(1);
}

void busy_end(busy_kind kind) {
    atomic_fetch_sub(&counts[kind], 1);
}

bool busy_with(busy_kind kind) {
    return atomic_load(&counts[kind]) > 0;
}

bool busy_close(void) {
    int none = 0;
    return atomic_compare_exchange_strong(&counts[BUSY_UNSAVED], &none, INT_MIN);
}

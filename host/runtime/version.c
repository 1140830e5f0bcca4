// The library's version. The trainer's library has a copy, so that it needs no other.
#include <stampede/version.h>

const char *stampede_version(void) {
    return STAMPEDE_VERSION;
}

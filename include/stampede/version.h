// Which release this is. The build, the packages and the program all take it from here.
//
// Within a major version, source that uses these headers still compiles, and a program still runs
// with a later library. That leaves out names that end in '_', which are internal.
//
// A struct that you allocate grows only into its reserved_ field, so start it from its default
// function if it has one. One without that field keeps its layout, unless its comment says more.
#ifndef STAMPEDE_VERSION_H
#define STAMPEDE_VERSION_H

#include "status.h"

#define STAMPEDE_VERSION_MAJOR 1
#define STAMPEDE_VERSION_MINOR 0
#define STAMPEDE_VERSION_PATCH 0

#define STAMPEDE_QUOTE_(major, minor, patch) #major "." #minor "." #patch
#define STAMPEDE_DOTTED_(major, minor, patch) STAMPEDE_QUOTE_(major, minor, patch)
// The headers' version as text, such as "1.2.3".
#define STAMPEDE_VERSION                                                                           \
    STAMPEDE_DOTTED_(STAMPEDE_VERSION_MAJOR, STAMPEDE_VERSION_MINOR, STAMPEDE_VERSION_PATCH)

#ifdef __cplusplus
extern "C" {
#endif

// The same for the library that is running, which may be a later one.
STAMPEDE_API const char *stampede_version(void);

#ifdef __cplusplus
}
#endif

#endif

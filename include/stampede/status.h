// How Stampede's functions report failure.
#ifndef STAMPEDE_STATUS_H
#define STAMPEDE_STATUS_H

// Marks what a shared library exports. Define STAMPEDE_BUILDING_SHARED only to build one.
#if defined(STAMPEDE_BUILDING_SHARED) && defined(_WIN32)
#define STAMPEDE_API __declspec(dllexport)
#elif defined(STAMPEDE_BUILDING_SHARED)
#define STAMPEDE_API __attribute__((visibility("default")))
#else
#define STAMPEDE_API
#endif

// The values are also the command line's exit statuses.
typedef enum {
    STAMPEDE_OK = 0,
    STAMPEDE_FAILED = 1,        // the machine's fault: no device, no memory, a full disk
    STAMPEDE_BAD_INPUT = 2,     // a file or an option needs mending
    STAMPEDE_INTERRUPTED = 130, // stopped on request, after saving
} stampede_status;

// Filled whenever a function gives anything but STAMPEDE_OK: where, what, and how to mend it.
typedef struct {
    char message[2048];
} stampede_error;

#endif

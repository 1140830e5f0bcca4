// The files that the build puts inside the program: kernels, the task header and the benchmark's
// config. host/package/embed.cmake writes the table.
#ifndef HOST_BASE_EMBEDDED_H
#define HOST_BASE_EMBEDDED_H

#include <string.h>

typedef struct {
    const char *path; // from the project's root; null ends the table
    const char *content;
} embedded_file;

extern const embedded_file embedded_files[];
// Null-ended: a NAME for each kernels/tasks/NAME.c.
extern const char *const built_in_tasks[];

// Gives null if there is none.
static inline const char *embedded_find(const char *path) {
    const embedded_file *file = embedded_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    return file->content;
}

#endif

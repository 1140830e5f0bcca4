// Paths, reading files as people save them, and writing files so that none is ever half-written.
#ifndef HOST_BASE_FILE_H
#define HOST_BASE_FILE_H

#include "host/base/arena.h"
#include "host/base/os.h"
#include "host/base/text.h"

#define MEBIBYTES(count) ((size_t)(count) << 20)

// Adds a file's bytes to `out`, unless there are more than `limit`.
stampede_status file_read(const char *path, size_t limit, text *out, stampede_error *error);

// The same for a text file, as UTF-8 with "\n" line ends. See encoding.h for what a reader owes.
stampede_status file_read_text(const char *path, size_t limit, text *out, stampede_error *error);

// Writes the parts to a temporary file, flushes it to disk and renames it to `path`. A reader, or a
// crash at any moment, finds either the old file or the new one.
stampede_status file_replace(const char *path, const byte_span *parts, int part_count,
                             stampede_error *error);
stampede_status file_replace_text(const char *path, const text *content, stampede_error *error);
// The same in steps, for a file too large to hold: the caller writes `partial` between the two.
stampede_status file_begin_partial(const char *path, char partial[OS_PATH_SIZE],
                                   stampede_error *error);
stampede_status file_end_partial(const char *path, const char *partial, stampede_error *error);
// Removes the temporary file that a killed file_replace has left.
void file_remove_partial(const char *path);
// A failure leaves none of the text in the file.
stampede_status file_append_text(const char *path, const text *content, stampede_error *error);

// Makes a folder and any missing parents.
stampede_status folder_make(const char *path, stampede_error *error);

bool path_exists(const char *path);
bool path_is_folder(const char *path);
// Whether both exist and are one file.
bool path_same_file(const char *a, const char *b);
// Letter case is ignored.
bool path_ends_with(const char *path, const char *ending);
// The part after the last '/'.
const char *path_name(const char *path);

#define PATH_CELL_MARK '@'

// RUN@3-7 names a cell of the grid in a run folder or a checkpoint. Gives the RUN of such a path if
// that exists and the whole does not, and otherwise `path` itself.
const char *path_without_cell(arena *pool, const char *path);

// Each of these gives null when memory runs out.
// The folder that holds `path`; "" for the current one.
char *path_folder(arena *pool, const char *path);
// `path` as seen from `folder`. Backslashes count as '/' if no file has the name as written.
char *path_join(arena *pool, const char *folder, const char *path);
char *path_absolute(arena *pool, const char *path);

#endif

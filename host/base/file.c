#include "host/base/file.h"

#include <errno.h>
#include <string.h>

#include "host/base/busy.h"
#include "host/base/encoding.h"

#define HELD "another program has it open. Close it there, and try again."

static stampede_status cannot_read(const char *path, stampede_error *error) {
    if (errno == EBUSY)
        return FAILED(error, "%s: cannot read it, since " HELD, path);
    if (errno == ENOENT)
        return BAD_INPUT(error, "%s: no such file. Check the path.", path);
    if (errno == EISDIR)
        return BAD_INPUT(error, "%s: this is a folder. Name a file.", path);
    if (errno == EPIPE)
        return BAD_INPUT(error,
                         "%s: nothing writes to this pipe. Start its writer first, or name a file.",
                         path);
    return BAD_INPUT(error, "%s: cannot read it (%s). Check the path and its permissions.", path,
                     strerror(errno));
}

static stampede_status cannot_write(const char *path, stampede_error *error) {
    if (errno == EBUSY)
        return FAILED(error, "%s: cannot write it, since " HELD, path);
    const bool full = os_disk_is_full(errno);
    return FAILED(error, "%s: cannot write it (%s). %s", path, strerror(errno),
                  full ? "Make room on the disk, or choose another place."
                       : "Check the path and its permissions, or choose another place.");
}

typedef struct {
    text *out;
    size_t limit, total;
} reading;

static bool take_piece(void *context, byte_span piece) {
    reading *self = context;
    text_add_bytes(self->out, piece.bytes, piece.size);
    self->total += piece.size;
    return self->total <= self->limit && !self->out->failed;
}

stampede_status file_read(const char *path, size_t limit, text *out, stampede_error *error) {
    const os_file_facts facts = os_facts(path);
    if (!facts.is_regular && limit > MEBIBYTES(256))
        limit = MEBIBYTES(256); // a device may never end
    reading progress = {out, limit};
    text_add_bytes(out, "", 0);
    const bool too_large = facts.is_regular && facts.size > limit;
    if (!too_large && !os_read_file(path, take_piece, &progress))
        return cannot_read(path, error);
    if (too_large || progress.total > limit)
        return BAD_INPUT(error,
                         "%s: it is larger than %zu MiB, the limit for this kind of file. Check "
                         "that it is the right file.",
                         path, limit >> 20);
    return text_status(out, error);
}

stampede_status file_read_text(const char *path, size_t limit, text *out, stampede_error *error) {
    text raw = {0};
    stampede_status status = file_read(path, limit, &raw, error);
    if (status == STAMPEDE_OK)
        status = decode_file(path, &raw, out, error);
    text_destroy(&raw);
    return status;
}

// One fixed name, so that what a killed writer leaves is replaced by the next and never piles up.
static bool name_partial(const char *path, char partial[OS_PATH_SIZE]) {
    const char *name = path_name(path);
    return format_into(partial, OS_PATH_SIZE, "%.*s.%s.partial", (int)(name - path), path, name) <
           OS_PATH_SIZE;
}

void file_remove_partial(const char *path) {
    char partial[OS_PATH_SIZE];
    if (name_partial(path, partial))
        os_remove_file(partial);
}

stampede_status file_begin_partial(const char *path, char partial[OS_PATH_SIZE],
                                   stampede_error *error) {
    if (!name_partial(path, partial)) {
        errno = ENAMETOOLONG;
        return cannot_write(path, error);
    }
    os_remove_file(partial);
    return STAMPEDE_OK;
}

stampede_status file_end_partial(const char *path, const char *partial, stampede_error *error) {
    return os_replace_file(partial, path) ? STAMPEDE_OK : cannot_write(path, error);
}

stampede_status file_replace(const char *path, const byte_span *parts, int part_count,
                             stampede_error *error) {
    char temporary[OS_PATH_SIZE];
    TRY(file_begin_partial(path, temporary, error));
    stampede_status status = STAMPEDE_OK;
    busy_begin(BUSY_UNSAVED);
    if (!os_write_file(temporary, parts, part_count) || !os_replace_file(temporary, path)) {
        status = cannot_write(path, error);
        os_remove_file(temporary);
    }
    busy_end(BUSY_UNSAVED);
    return status;
}

stampede_status file_replace_text(const char *path, const text *content, stampede_error *error) {
    TRY(text_status(content, error));
    return file_replace(path, &(byte_span){content->chars, content->length}, 1, error);
}

stampede_status file_append_text(const char *path, const text *content, stampede_error *error) {
    TRY(text_status(content, error));
    return os_append_file(path, (byte_span){content->chars, content->length})
               ? STAMPEDE_OK
               : cannot_write(path, error);
}

stampede_status folder_make(const char *path, stampede_error *error) {
    char part[OS_PATH_SIZE];
    const size_t length = strlen(path);
    for (size_t end = os_root_length(path) + 1; end <= length && end < sizeof part; end++) {
        if (end < length && path[end] != '/')
            continue;
        format_into(part, sizeof part, "%.*s", (int)end, path);
        if (!os_make_folder(part))
            return cannot_write(path, error);
    }
    if (!path_is_folder(path))
        return BAD_INPUT(error, "%s: this is not a folder. Choose another name.", path);
    return STAMPEDE_OK;
}

bool path_exists(const char *path) {
    return os_facts(path).exists;
}

bool path_is_folder(const char *path) {
    return os_facts(path).is_folder;
}

bool path_same_file(const char *a, const char *b) {
    const os_file_facts first = os_facts(a), second = os_facts(b);
    return first.exists && second.exists && first.disk == second.disk &&
           first.number == second.number;
}

bool path_ends_with(const char *path, const char *ending) {
    const size_t length = strlen(path);
    return length >= strlen(ending) && same_name(path + length - strlen(ending), ending);
}

const char *path_name(const char *path) {
    path += os_root_length(path);
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_without_cell(arena *pool, const char *path) {
    const char *mark = strrchr(path_name(path), PATH_CELL_MARK);
    const char *run =
        mark && !path_exists(path) ? arena_copy(pool, path, (size_t)(mark - path)) : NULL;
    return run && path_exists(run) ? run : path;
}

char *path_folder(arena *pool, const char *path) {
    return arena_copy(pool, path, (size_t)(path_name(path) - path));
}

char *path_join(arena *pool, const char *folder, const char *path) {
    const char *start = os_root_length(path) > 0 ? "" : folder;
    const char *slash = start[0] == '\0' || path_ends_with(start, "/") ? "" : "/";
    char *joined = arena_format(pool, "%s%s%s", start, slash, path);
    if (joined)
        os_use_slashes(joined);
    if (joined && strchr(path, '\\') && !path_exists(joined)) {
        for (char *at = joined + strlen(start); *at; at++) {
            if (*at == '\\')
                *at = '/';
        }
    }
    return joined;
}

char *path_absolute(arena *pool, const char *path) {
    char resolved[OS_PATH_SIZE];
    if (os_real_path(path, resolved))
        return arena_format(pool, "%s", resolved);
    // A file that is yet to be made.
    const bool relative = os_root_length(path) == 0 && os_real_path(".", resolved);
    return arena_format(pool, "%s%s%s", relative ? resolved : "", relative ? "/" : "", path);
}

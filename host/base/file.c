#include "host/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/base/encoding.h"

static stampede_status cannot_read(const char *path, stampede_error *error) {
    if (errno == ENOENT)
        return BAD_INPUT(error, "%s: no such file. Check the path.", path);
    if (errno == EISDIR)
        return BAD_INPUT(error, "%s: this is a folder. Name a file.", path);
    return BAD_INPUT(error, "%s: cannot read it (%s). Check the path and its permissions.", path,
                     strerror(errno));
}

static stampede_status cannot_write(const char *path, stampede_error *error) {
    const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return FAILED(error, "%s: cannot write it (%s). %s", path, strerror(errno),
                  full ? "Make room on the disk, or choose another place."
                       : "Check the path and its permissions, or choose another place.");
}

static stampede_status read_all(int file, const char *path, size_t limit, text *out,
                                stampede_error *error) {
    struct stat facts;
    const bool has_size = fstat(file, &facts) == 0 && S_ISREG(facts.st_mode);
    if (!has_size && limit > MEBIBYTES(256))
        limit = MEBIBYTES(256); // a device may never end
    bool too_large = has_size && (uint64_t)facts.st_size > limit;
    char chunk[1 << 16];
    for (size_t total = 0; !too_large && !out->failed;) {
        const ssize_t got = read(file, chunk, sizeof chunk);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return cannot_read(path, error);
        text_add_bytes(out, chunk, (size_t)got);
        if (got == 0)
            break;
        total += (size_t)got;
        too_large = total > limit;
    }
    if (too_large)
        return BAD_INPUT(error,
                         "%s: it is larger than %zu MiB, the limit for this kind of file. Check "
                         "that it is the right file.",
                         path, limit >> 20);
    return text_status(out, error);
}

// A named pipe that nobody opens would be waited on for ever. A slow writer is waited for.
static stampede_status await_writer(int file, const char *path, text *out, stampede_error *error) {
    const int patience_ms = 750;
    struct stat facts;
    if (fstat(file, &facts) == 0 && S_ISFIFO(facts.st_mode) &&
        poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, patience_ms) == 0) {
        char first;
        const ssize_t got = read(file, &first, 1);
        if (got == 0)
            return BAD_INPUT(
                error, "%s: nothing writes to this pipe. Start its writer first, or name a file.",
                path);
        text_add_bytes(out, &first, got > 0 ? 1 : 0);
    }
    return fcntl(file, F_SETFL, 0) == 0 ? STAMPEDE_OK : cannot_read(path, error);
}

stampede_status file_read(const char *path, size_t limit, text *out, stampede_error *error) {
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return cannot_read(path, error);
    stampede_status status = await_writer(file, path, out, error);
    if (status == STAMPEDE_OK)
        status = read_all(file, path, limit, out, error);
    close(file);
    return status;
}

stampede_status file_read_text(const char *path, size_t limit, text *out, stampede_error *error) {
    text raw = {0};
    stampede_status status = file_read(path, limit, &raw, error);
    if (status == STAMPEDE_OK)
        status = decode_file(path, &raw, out, error);
    text_destroy(&raw);
    return status;
}

static bool write_all(int file, byte_span part) {
    const char *at = part.bytes;
    for (size_t left = part.size; left > 0;) {
        const ssize_t put = write(file, at, left);
        if (put < 0 && errno == EINTR)
            continue;
        if (put < 0)
            return false;
        at += put;
        left -= (size_t)put;
    }
    return true;
}

// Closes `file`, and keeps the errno of an earlier failure.
static bool close_after(int file, bool written) {
    const int cause = errno;
    const bool closed = close(file) == 0;
    if (!written)
        errno = cause;
    return written && closed;
}

// Makes a rename durable. Some file systems cannot, and the file is whole either way.
static void flush_folder_of(const char *path) {
    char folder[PATH_MAX];
    format_into(folder, sizeof folder, "%.*s.", (int)(path_name(path) - path), path);
    const int file = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (file >= 0) {
        fsync(file);
        close(file);
    }
}

// One fixed name, so that what a killed writer leaves is replaced by the next and never piles up.
static bool name_partial(const char *path, char partial[PATH_MAX]) {
    const char *name = path_name(path);
    return format_into(partial, PATH_MAX, "%.*s.%s.partial", (int)(name - path), path, name) <
           PATH_MAX;
}

void file_remove_partial(const char *path) {
    char partial[PATH_MAX];
    if (name_partial(path, partial))
        unlink(partial);
}

stampede_status file_replace(const char *path, const byte_span *parts, int part_count,
                             stampede_error *error) {
    char temporary[PATH_MAX];
    if (!name_partial(path, temporary)) {
        errno = ENAMETOOLONG;
        return cannot_write(path, error);
    }
    const int file = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (file < 0)
        return cannot_write(path, error);
    bool written = true;
    for (int part = 0; written && part < part_count; part++)
        written = write_all(file, parts[part]);
    if (!close_after(file, written && fsync(file) == 0) || rename(temporary, path) != 0) {
        const stampede_status status = cannot_write(path, error);
        unlink(temporary);
        return status;
    }
    flush_folder_of(path);
    return STAMPEDE_OK;
}

stampede_status file_replace_text(const char *path, const text *content, stampede_error *error) {
    TRY(text_status(content, error));
    return file_replace(path, &(byte_span){content->chars, content->length}, 1, error);
}

stampede_status file_append_text(const char *path, const text *content, stampede_error *error) {
    TRY(text_status(content, error));
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return cannot_write(path, error);
    const off_t size = lseek(file, 0, SEEK_END);
    if (close_after(file, write_all(file, (byte_span){content->chars, content->length})))
        return STAMPEDE_OK;
    const stampede_status status = cannot_write(path, error);
    (void)!truncate(path, size);
    return status;
}

stampede_status folder_make(const char *path, stampede_error *error) {
    char part[PATH_MAX];
    const size_t length = strlen(path);
    for (size_t end = 1; end <= length && end < sizeof part; end++) {
        if (end < length && path[end] != '/')
            continue;
        format_into(part, sizeof part, "%.*s", (int)end, path);
        if (!path_exists(part) && mkdir(part, 0777) != 0 && errno != EEXIST)
            return cannot_write(path, error);
    }
    if (!path_is_folder(path))
        return BAD_INPUT(error, "%s: this is not a folder. Choose another name.", path);
    return STAMPEDE_OK;
}

bool path_exists(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0;
}

bool path_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool path_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool path_ends_with(const char *path, const char *ending) {
    const size_t length = strlen(path);
    return length >= strlen(ending) && same_name(path + length - strlen(ending), ending);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(arena *pool, const char *path) {
    return arena_copy(pool, path, (size_t)(path_name(path) - path));
}

char *path_join(arena *pool, const char *folder, const char *path) {
    const char *start = path[0] == '/' ? "" : folder;
    const char *slash = start[0] == '\0' || path_ends_with(start, "/") ? "" : "/";
    char *joined = arena_format(pool, "%s%s%s", start, slash, path);
    if (joined && strchr(path, '\\') && !path_exists(joined)) {
        for (char *at = joined + strlen(start); *at; at++) {
            if (*at == '\\')
                *at = '/';
        }
    }
    return joined;
}

char *path_absolute(arena *pool, const char *path) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return arena_format(pool, "%s", resolved);
    // A file that is yet to be made.
    const bool relative = path[0] != '/' && realpath(".", resolved);
    return arena_format(pool, "%s%s%s", relative ? resolved : "", relative ? "/" : "", path);
}

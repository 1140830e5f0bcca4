#include "kernels/controllers/precise.h"

#include <errno.h>
#include <float.h>
#include <stampede/record.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#endif

#include "host/runtime/reader.h"
#include "host/runtime/record_format.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

enum {
    PLACE_TEXT_SIZE = 40,  // of an episode, a tick and a seat
    BUFFER_SIZE = 1 << 16, // written at once, in whole rows, so that a crash leaves none torn
};

struct stampede_recorder {
    FILE *file;
    int sense_count, action_count;
    float tick_seconds;
    int cause; // the errno of the first failure to write, or 0
    char *path, *rows, *end;
};

char *stampede_write_real(char *at, double value, int digits) {
    char local[48];
    snprintf(local, sizeof local, "%.*g", digits, value);
    // C libraries spell the others in many ways.
    const char *from = value > DBL_MAX     ? "inf"
                       : value < -DBL_MAX  ? "-inf"
                       : value >= -DBL_MAX ? local
                                           : "nan";
    for (const char *start = at; *from; from++) {
        if (strchr("0123456789+-einfa", *from))
            *at++ = *from;
        else if (at == start || at[-1] != '.')
            *at++ = '.';
    }
    *at++ = ',';
    return at;
}

static bool is_among(const char *name, const char *const *names) {
    while (names && *names && strcmp(*names, name) != 0)
        names++;
    return names && *names;
}

const char *stampede_column_prefix(const char *name, const char *const *senses) {
    static const char *const own[] = {"episode", "tick", "seat", TICK_SECONDS_COLUMN, NULL};
    return !is_among(name, own) && !is_among(name, senses) ? "" : senses ? "action." : "sense.";
}

// Nine digits always read back as the same float, and six are easier on the eye where they do.
static char *add_float(char *at, float value) {
    char brief[48];
    snprintf(brief, sizeof brief, "%.6g", (double)value);
    return stampede_write_real(at, value, strtof(brief, NULL) == value ? 6 : 9);
}

static int count_names(reader *out, const char *const *names, const char *what) {
    int count = 0;
    for (; names && names[count]; count++) {
        const char *name = names[count];
        if (!name[0] || name[strspn(name, NAME_LETTERS)] || is_among(name, names + count + 1))
            stampede_reader_fail(out, STAMPEDE_BAD_INPUT,
                                 "the %s '%.80s' is listed twice, or is no name that a task could "
                                 "declare. Give each once, such as speed_mps or ray_m_0.",
                                 what, name);
    }
    if (count == 0)
        stampede_reader_fail(out, STAMPEDE_BAD_INPUT, "no %s is named. List the task's.", what);
    return count;
}

// Windows' fopen does not take UTF-8, which is what engines give.
static FILE *open_file(const char *path, bool writes) {
#ifdef _WIN32
    wchar_t wide[4096];
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, 4096) > 0)
        return _wfopen(wide, writes ? L"wb" : L"rb");
#endif
    return fopen(path, writes ? "wb" : "rb");
}

static void note_failure(stampede_recorder *self, bool failed) {
    if (failed && !self->cause)
        self->cause = errno ? errno : EDOM;
}

static stampede_status status_of(const stampede_recorder *self, stampede_error *error) {
    reader out = {self->path, NULL, NULL, 0, NULL, STAMPEDE_OK, error};
    if (self->cause)
        stampede_reader_fail(&out, STAMPEDE_FAILED,
                             "cannot write it (%s). Choose a folder that can be written, on a "
                             "disk with room.",
                             strerror(self->cause));
    return out.status;
}

static void flush_rows(stampede_recorder *self) {
    const size_t size = (size_t)(self->end - self->rows);
    note_failure(self, !self->cause && (fwrite(self->rows, 1, size, self->file) != size ||
                                        fflush(self->file) != 0));
    self->end = self->rows;
}

static void write_header(stampede_recorder *self, const char *const *senses,
                         const char *const *actions) {
    fputs(RECORDING_OPENING, self->file);
    for (const char *const *name = senses; *name; name++)
        fprintf(self->file, ",%s%s", stampede_column_prefix(*name, NULL), *name);
    for (const char *const *name = actions; *name; name++)
        fprintf(self->file, ",%s%s", stampede_column_prefix(*name, senses), *name);
    fputs(self->tick_seconds > 0.0f ? "," TICK_SECONDS_COLUMN "\n" : "\n", self->file);
    flush_rows(self);
}

stampede_status stampede_recorder_open(const char *path, const char *const *senses,
                                       const char *const *actions, float tick_seconds,
                                       stampede_recorder **opened, stampede_error *error) {
    reader out = {path, NULL, NULL, 0, NULL, STAMPEDE_OK, error};
    const int sense_count = count_names(&out, senses, "sense");
    const int action_count = count_names(&out, actions, "action");
    FILE *old = open_file(path, false);
    if (old) {
        fclose(old);
        stampede_reader_fail(
            &out, STAMPEDE_BAD_INPUT,
            "this file exists. Remove it, or give each session a name of its own.");
    }
    if (out.status != STAMPEDE_OK)
        return out.status;
    const size_t path_size = strlen(path) + 1;
    const size_t numbers = (size_t)sense_count + (size_t)action_count + 1;
    stampede_recorder *self = calloc(1, sizeof *self + path_size + BUFFER_SIZE + PLACE_TEXT_SIZE +
                                            numbers * REAL_TEXT_SIZE);
    if (!self) {
        stampede_reader_fail(&out, STAMPEDE_FAILED, "out of memory. Free some.");
        return STAMPEDE_FAILED;
    }
    self->sense_count = sense_count;
    self->action_count = action_count;
    self->tick_seconds = tick_seconds;
    self->path = memcpy(self + 1, path, path_size);
    self->rows = self->end = self->path + path_size;
    self->file = open_file(path, true);
    note_failure(self, !self->file);
    if (self->file)
        write_header(self, senses, actions);
    if (self->cause)
        return stampede_recorder_close(self, error);
    *opened = self;
    return STAMPEDE_OK;
}

stampede_status stampede_recorder_add(stampede_recorder *self, int episode, int tick, int seat,
                                      const float *senses, const float *actions,
                                      stampede_error *error) {
    char *at = self->end;
    at += snprintf(at, PLACE_TEXT_SIZE, "%d,%d,%d,", episode, tick, seat);
    for (int i = 0; i < self->sense_count; i++)
        at = add_float(at, senses[i]);
    for (int i = 0; i < self->action_count; i++)
        at = add_float(at, actions[i]);
    if (self->tick_seconds > 0.0f)
        at = add_float(at, self->tick_seconds);
    at[-1] = '\n';
    self->end = at;
    if (at - self->rows >= BUFFER_SIZE)
        flush_rows(self);
    return status_of(self, error);
}

stampede_status stampede_recorder_close(stampede_recorder *self, stampede_error *error) {
    if (!self)
        return STAMPEDE_OK;
    if (self->file) {
        flush_rows(self);
        note_failure(self, fclose(self->file) != 0);
    }
    const stampede_status status = status_of(self, error);
    free(self);
    return status;
}

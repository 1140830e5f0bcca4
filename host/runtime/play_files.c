// A game's side of the folder. No file stays open, so any may be replaced or removed at any time.
#include "kernels/controllers/precise.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#include <direct.h>
#define make_folder(path) _mkdir(path)
#else
#include <sys/stat.h>
#define make_folder(path) mkdir(path, 0777)
#endif

#include "host/runtime/play_state.h"
#include "host/runtime/record_format.h"

static const char *path_of(stampede_play *self, const char *name) {
    snprintf(self->name, PLAY_NAME_SIZE, "/%s", name);
    return self->path;
}

static long size_of(FILE *file) {
    return file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
}

const void *stampede_play_read_file(reader *in, const char *path, size_t *size) {
    in->file = path;
    return stampede_reader_file(in, "Check the path and its permissions.", size);
}

// In one write, so that what two games append is not mixed.
static void write_file(const char *path, const char *mode, const void *bytes, size_t size,
                       reader *in) {
    FILE *file = fopen(path, mode);
    const bool written = file && setvbuf(file, NULL, _IONBF, 0) == 0 &&
                         (size_of(file) >= PLAY_FULL_LOG || fwrite(bytes, 1, size, file) == size);
    const int cause = errno;
    if ((!file || fclose(file) == 0) && written)
        return;
    in->file = path;
    stampede_reader_fail(in, STAMPEDE_FAILED,
                         "cannot write it (%s). Learning needs a folder that can be written, on a "
                         "disk with room.",
                         strerror(written ? errno : cause));
}

// The copy is written in place: the breeder waits while its seal is broken, and the next game to
// open the folder mends it.
void stampede_play_make_folder(stampede_play *self, const void *bytes, size_t size, reader *in) {
    self->name[0] = '\0';
    make_folder(self->path); // if this fails, so does the write
    reader quiet = {NULL, NULL, NULL, 0, in->pool, STAMPEDE_OK, NULL};
    size_t old_size;
    const void *old = stampede_play_read_file(&quiet, path_of(self, PLAY_SHIPPED), &old_size);
    if (!old || old_size != size || memcmp(old, bytes, size) != 0)
        write_file(self->path, "wb", bytes, size, in);
}

long stampede_play_count_resets(stampede_play *self) {
    FILE *file = fopen(path_of(self, PLAY_RESETS), "rb");
    const long size = size_of(file);
    if (file)
        fclose(file);
    return size > 0 ? size : 0;
}

// The count is what makes it a reset, since a breeder may be about to publish. Removing the file
// gets rid of one that is damaged.
void stampede_play_note_reset(stampede_play *self, reader *in) {
    write_file(path_of(self, PLAY_RESETS), "ab", "\n", 1, in);
    remove(path_of(self, PLAY_GENERATION));
}

void stampede_play_write_log(stampede_play *self, reader *in) {
    // The first line end parts these lines from one that a killed game left torn.
    char lines[1 + PLAY_MOST_CANDIDATES * PLAY_LINE_SIZE] = "\n";
    char *at = lines + 1;
    for (int i = 0; i < self->current.count; i++) {
        const play_tally *tally = &self->tallies[i];
        if (tally->segments == 0)
            continue;
        const char *line = at;
        at += snprintf(at, 33, "%lu,%lu,", (unsigned long)self->current.tags[i], tally->segments);
        at = stampede_write_real(stampede_write_real(at, tally->reward, 9), tally->seconds, 9);
        at +=
            snprintf(at, 10, "%08lx\n", (unsigned long)play_line_check(line, (size_t)(at - line)));
    }
    memset(self->tallies, 0, sizeof self->tallies);
    snprintf(self->name, PLAY_NAME_SIZE, "/" PLAY_LOG, (unsigned long)self->current.checksum);
    if (at > lines + 1)
        write_file(self->path, "ab", lines, (size_t)(at - lines), in);
}

bool stampede_play_peek(stampede_play *self, uint32_t *checksum) {
    FILE *file = fopen(path_of(self, PLAY_GENERATION), "rb");
    seal_header header;
    *checksum = file && fread(&header, sizeof header, 1, file) == 1 ? header.checksum : 0;
    if (file)
        fclose(file);
    return file != NULL;
}

static const int64_t *read_integers(reader *in, const char *name, int rank, uint64_t *count) {
    named_array wanted = {name, ARRAY_INT64, rank, {*count, 1}, NULL};
    const int64_t *values = stampede_reader_array(in, &wanted);
    *count = wanted.shape[0];
    return values;
}

void stampede_play_read_generation(stampede_play *self, reader *in) {
    size_t size;
    const void *bytes = stampede_play_read_file(in, path_of(self, PLAY_GENERATION), &size);
    seal_header header = {{0}, 0, 0, 0, 0};
    if (bytes && stampede_reader_index(in, bytes, size, &header) != SEAL_WHOLE)
        stampede_reader_fail(in, STAMPEDE_BAD_INPUT,
                             "the file is damaged. Remove it, and learning starts again.");
    in->group = "generation";

    uint64_t one = 1;
    uint64_t count = ANY_LENGTH;
    const int number = stampede_reader_integer(in, "number", 1, INT_MAX);
    const int resets = stampede_reader_integer(in, "resets", 0, INT_MAX);
    const int64_t *shipped = read_integers(in, "shipped_checksum", 0, &one);
    const int64_t *tags = read_integers(in, "tags", 1, &count);
    const int64_t *checksums = read_integers(in, "checksums", 1, &count);
    if (count < 1 || count > PLAY_MOST_CANDIDATES)
        stampede_reader_refuse(in, "tags", "has too few or too many candidates");
    if (in->status != STAMPEDE_OK || resets != self->resets ||
        *shipped != stampede_checksum(self->shipped))
        return;
    play_generation *next = &self->next;
    next->checksum = header.checksum;
    next->number = number;
    next->count = (int)count;
    for (int i = 0; i < next->count; i++) {
        next->tags[i] = (uint32_t)tags[i];
        next->checksums[i] = (uint32_t)checksums[i];
    }
}

void stampede_play_load_candidate(stampede_play *self, reader *in) {
    play_generation *next = &self->next;
    snprintf(self->name, PLAY_NAME_SIZE, "/" PLAY_CANDIDATE,
             (unsigned long)next->tags[next->loaded]);
    size_t size;
    const void *bytes = stampede_play_read_file(in, self->path, &size);
    stampede_controller *loaded = NULL;
    if (bytes &&
        stampede_load_memory(bytes, size, &self->options.load, &loaded, NULL) == STAMPEDE_FAILED)
        stampede_reader_fail(in, STAMPEDE_FAILED,
                             "out of memory, or it acts otherwise here than "
                             "where it was bred. Free some memory, or reset.");
    seal_header header;
    if (bytes && !loaded)
        stampede_reader_index(in, bytes, size, &header); // names a newer version
    // A game has made room for the shipped controller's memory, and no more.
    if (loaded && stampede_checksum(loaded) == next->checksums[next->loaded] &&
        stampede_memory_count(loaded) <= stampede_memory_count(self->shipped)) {
        next->candidates[next->loaded++] = loaded;
        return;
    }
    stampede_unload(loaded);
    stampede_reader_fail(in, STAMPEDE_BAD_INPUT,
                         "this is not the candidate that was published. Run 'stampede breed' on "
                         "the folder, which writes it again.");
}

#include "tests/fuzz/harness.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Race times are left out: a fit takes seconds.
#define COMPANIONS                                                                                 \
    "configs/*.c configs/*.fll configs/*.map configs/*.tree configs/*.yaml configs/behaviours/* "  \
    "kernels/tasks/*.h tests/behaviours/* tests/tasks/* tests/fixtures/v1/play/champion.h5 "       \
    "tests/fuzz/inputs/config/*"

stampede_error fuzz_error;

static char scratch[PATH_MAX];

void finding(const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: finding: not %s\nThe last message: %s\n", path_name(file), line, what,
            fuzz_error.message);
    abort();
}

bool accepted(stampede_status status) {
    REQUIRE(status == STAMPEDE_OK || (status == STAMPEDE_BAD_INPUT && fuzz_error.message[0]));
    return status == STAMPEDE_OK;
}

// Every path that a file names goes through path_join, and the linker puts this in its place. It
// keeps only the last name, so an input reaches the scratch folder's files and no others.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name.
char *__wrap_path_join(arena *pool, const char *folder, const char *path) {
    (void)folder;
    const char *name = path_name(path);
    return arena_format(pool, "%s", strcmp(name, "..") == 0 ? "." : name);
}

// The file is cut afterwards, since ext4 flushes one that was emptied first.
void harness_write(const char *path, const void *bytes, size_t size) {
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    REQUIRE(file >= 0 && write(file, bytes, size) == (ssize_t)size &&
            ftruncate(file, (off_t)size) == 0 && close(file) == 0);
}

// The caller frees the result. Each pattern must match.
static glob_t find_files(const char *patterns) {
    glob_t found = {0};
    for (const char *at = patterns; *at; at += strspn(at, " ")) {
        const int length = (int)strcspn(at, " ");
        char pattern[PATH_MAX];
        format_into(pattern, sizeof pattern, "%s/%.*s", PROJECT_ROOT, length, at);
        error_write(&fuzz_error, "%s", pattern);
        REQUIRE(glob(pattern, at == patterns ? 0 : GLOB_APPEND, NULL, &found) == 0);
        at += length;
    }
    return found;
}

void harness_copy(const char *path, const char *name) {
    text content = {0};
    MUST(file_read(path, MEBIBYTES(1), &content, &fuzz_error));
    harness_write(name, content.chars, content.length);
    text_destroy(&content);
}

void harness_remove_folder(const char *folder) {
    char pattern[PATH_MAX];
    glob_t found = {0};
    format_into(pattern, sizeof pattern, "%s/*", folder);
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
    rmdir(folder);
}

static void remove_scratch(void) {
    harness_remove_folder(scratch);
}

void harness_start(void) {
    const char *folder = getenv("TMPDIR");
    format_into(scratch, sizeof scratch, "%s/stampede-fuzz-XXXXXX", folder ? folder : "/tmp");
    REQUIRE(mkdtemp(scratch) && chdir(scratch) == 0);
    REQUIRE(getcwd(scratch, sizeof scratch));
    atexit(remove_scratch);
    glob_t found = find_files(COMPANIONS);
    for (size_t i = 0; i < found.gl_pathc; i++)
        harness_copy(found.gl_pathv[i], path_name(found.gl_pathv[i]));
    globfree(&found);
}

bool harness_run(const fuzz_target *target, const void *bytes, size_t size) {
    text input = {0};
    text_add_bytes(&input, bytes, size);
    if (target->mend)
        target->mend(input.chars, size);
    harness_write(target->file, input.chars, size);
    text_destroy(&input);
    fuzz_error.message[0] = '\0';
    return target->read(target->file);
}

void harness_each_seed(const fuzz_target *target,
                       void (*visit)(const fuzz_target *, const char *, const text *)) {
    glob_t found = find_files(target->seeds);
    const size_t to_make = target->make_seed ? found.gl_pathc : 0;
    char kept[PATH_MAX];
    format_into(kept, sizeof kept, "%s/tests/fuzz/inputs/%s/*", PROJECT_ROOT, target->name);
    glob(kept, found.gl_pathc > 0 ? GLOB_APPEND : 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        text seed = {0};
        if (i < to_make) {
            harness_copy(path, path_name(path));
            target->make_seed(path_name(path), &seed);
        } else {
            MUST(file_read(path, MEBIBYTES(1), &seed, &fuzz_error));
        }
        visit(target, path, &seed);
        text_destroy(&seed);
    }
    globfree(&found);
}

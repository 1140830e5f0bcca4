// The runtime loads what earlier releases wrote, and names the version of what a later one writes.
#include "tests/support.h"

#include <glob.h>
#include <stampede/play.h>
#include <stampede/runtime.h>

#define FIXTURES PROJECT_ROOT "/tests/fixtures"

static void every_controller_gives_its_known_answers(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob(FIXTURES "/v*/*-*/*.h5", 0, NULL, &files), 0);
    assert_int_equal(glob(FIXTURES "/v*/play/[cs]*.h5", GLOB_APPEND, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        stampede_controller *loaded;
        assert_ok(stampede_load(files.gl_pathv[i], NULL, &loaded, &last_error));
        stampede_unload(loaded);
    }
    globfree(&files);
}

// Copies the play folder to "play". The files whose names start with `newer` get the next version.
static void copy_play(const char *folder, const char *newer) {
    char path[1024];
    glob_t files;
    format_into(path, sizeof path, "%s/*", folder);
    assert_int_equal(glob(path, 0, NULL, &files), 0);
    assert_ok(folder_make("play", &last_error));
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = path_name(files.gl_pathv[i]);
        text file = {0};
        assert_ok(file_read(files.gl_pathv[i], MEBIBYTES(1), &file, &last_error));
        if (newer && strstr(name, newer) == name) {
            seal_header *header = (seal_header *)file.chars;
            header->format_version = FORMAT_VERSION + 1;
            header->checksum = stampede_seal_checksum(0, file.chars + SEAL_CHECKED_FROM,
                                                      file.length - SEAL_CHECKED_FROM);
        }
        format_into(path, sizeof path, "play/%s", name);
        write_bytes(path, file.chars, file.length);
        text_destroy(&file);
    }
    globfree(&files);
}

// Gives the first failure.
static stampede_status play_a_while(int *generation) {
    stampede_play *game;
    TRY(stampede_play_open("play/shipped.h5", "play", NULL, &game, &last_error));
    stampede_status status = STAMPEDE_OK;
    for (int frame = 0; status == STAMPEDE_OK && frame < 10; frame++)
        status = stampede_play_update(game, 1.0, &last_error);
    *generation = stampede_play_generation(game);
    stampede_play_close(game);
    return status;
}

static void a_game_goes_on_with_what_was_learned(void **state) {
    (void)state;
    glob_t folders;
    assert_int_equal(glob(FIXTURES "/v*/play", 0, NULL, &folders), 0);
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        int generation = 0;
        copy_play(folders.gl_pathv[i], NULL);
        assert_ok(play_a_while(&generation));
        assert_int_equal(generation, 2);
    }
    globfree(&folders);
}

static void a_newer_file_is_refused_by_name(void **state) {
    (void)state;
    char theirs[32];
    char ours[32];
    format_into(theirs, sizeof theirs, "version is %d", FORMAT_VERSION + 1);
    format_into(ours, sizeof ours, "reads up to %d", FORMAT_VERSION);
    const char *const names[] = {"shipped.h5", "generation.h5", "candidate-"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        int generation;
        copy_play(FIXTURES "/v1/play", names[i]);
        assert_refused(play_a_while(&generation), names[i], theirs, ours);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_controller_gives_its_known_answers),
        cmocka_unit_test(a_game_goes_on_with_what_was_learned),
        cmocka_unit_test(a_newer_file_is_refused_by_name),
    };
    return RUN_TESTS(tests);
}

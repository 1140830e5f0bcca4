// The fuzz targets for files that runs and games share: an experience memory, and a play folder's
// generation.
#include <glob.h>
#include <stampede/play.h>
#include <stdio.h>
#include <string.h>

#include "host/breeder/breeder.h"
#include "host/learners/experience.h"
#include "host/store/store.h"
#include "host/train/experiment.h"
#include "tests/fuzz/harness.h"

#define FOLDER "play"
#define FIXTURES PROJECT_ROOT "/tests/fixtures/v1/"

static stampede_error *const error = &fuzz_error;

void make_stored(const char *file, text *seed) {
    archive store = {0};
    MUST(store_read(&store, file, error));
    sealed_pack(&store, seed);
    archive_destroy(&store);
}

// A file that can be recalled can be added to, and is recalled again.
bool read_experience(const char *file) {
    enum {
        MOST = 8
    };
    static experiment plan;
    if (!plan.trainee.kind)
        MUST(experiment_read(&plan, FIXTURES "inputs/mlp-ga.yaml", NULL, error));
    const size_t length = (size_t)plan.trainee.gene_count;
    arena pool = {0};
    float *genes = arena_take(&pool, MOST, length * sizeof *genes);
    experience memory;
    size_t count;
    MUST(experience_open(&memory, file, &plan.trainee, &plan.world, error));
    const bool read = accepted(experience_recall(&memory, MOST, genes, &count, error));
    if (read) {
        for (size_t row = 0; row < count; row++)
            REQUIRE(controller_genes_are_legal(&plan.trainee, genes + row * length));
        MUST(experience_add(&memory, &(attempt){genes, 1.0f, memory.world}, 1, error));
        MUST(experience_recall(&memory, MOST, genes, &count, error));
        REQUIRE(count > 0);
    }
    arena_destroy(&pool);
    return read;
}

// The fixture's folder, with this generation, and the fixture's scores as its own.
static void lay_out_folder(const char *generation) {
    MUST(folder_make(FOLDER, error));
    text bytes = {0};
    seal_header header = {0};
    MUST(file_read(generation, MEBIBYTES(16), &bytes, error));
    if (bytes.length >= sizeof header)
        memcpy(&header, bytes.chars, sizeof header);
    text_destroy(&bytes);
    glob_t files = {0};
    REQUIRE(glob(FIXTURES "play/*", 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char path[64];
        if (path_ends_with(files.gl_pathv[i], ".log"))
            format_into(path, sizeof path, FOLDER "/" PLAY_LOG, (unsigned long)header.checksum);
        else
            format_into(path, sizeof path, FOLDER "/%s", path_name(files.gl_pathv[i]));
        harness_copy(files.gl_pathv[i], path);
    }
    globfree(&files);
    REQUIRE(rename(generation, FOLDER "/" PLAY_GENERATION) == 0);
}

// Gives the generation that a game has after a few frames.
static int play_a_while(void) {
    stampede_play *play;
    MUST(stampede_play_open(FIXTURES "play/" PLAY_SHIPPED, FOLDER, NULL, &play, error));
    for (int frame = 0; frame < PLAY_MOST_CANDIDATES + 2; frame++) {
        accepted(stampede_play_update(play, 0.01, error));
        REQUIRE(stampede_play_controller(play, &(stampede_segment){0}));
    }
    const int number = stampede_play_generation(play);
    stampede_play_close(play);
    return number;
}

// Whatever the breeder publishes, it reads again and a game loads.
bool read_generation(const char *file) {
    lay_out_folder(file);
    play_a_while();
    breeder own;
    breeder_report report;
    MUST(breeder_open(&own, FOLDER,
                      (const char *[]){"candidates=3", "elites=1", "segments=2", NULL}, 1, error));
    const bool read = accepted(breeder_round(&own, &report, error));
    if (read) {
        MUST(breeder_round(&own, &report, error));
        REQUIRE(play_a_while() == report.generation);
    }
    breeder_close(&own);
    harness_remove_folder(FOLDER);
    return read;
}

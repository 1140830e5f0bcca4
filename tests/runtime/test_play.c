// A game and a breeder on one folder, in one process, so that each can be stopped at any point.
#include <dirent.h>
#include <locale.h>
#include <stampede/play.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/breeder/breeder.h"
#include "host/breeder/scores.h"
#include "host/export/export.h"
#include "tests/support.h"

enum {
    CANDIDATES = 6,
    SEGMENTS = 4,
    CROWD = CANDIDATES * SEGMENTS,
};

// Its action is a term from 0 to 4, at `x` = 0 and at 1. Elsewhere it holds its last one.
#define RULES(first)                                                                               \
    "InputVariable: x\n range: 0 3\n term: a Triangle -1 0 1\n term: b Triangle 0 1 2\n"           \
    "OutputVariable: y\n range: 0 4\n defuzzifier: WeightedAverage\n default: 0\n"                 \
    " lock-previous: true\n term: t0 Constant 0\n term: t1 Constant 1\n term: t2 Constant 2\n"     \
    " term: t3 Constant 3\n term: t4 Constant 4\nRuleBlock:\n activation: General\n"               \
    " rule: if x is a then y is " first "\n rule: if x is b then y is t2\n"

typedef struct {
    char folder[32];
    breeder tool;
    stampede_play *game;
    int allocations, held;
} table;

static void *allocate(size_t size, void *context) {
    ((table *)context)->allocations++;
    ((table *)context)->held++;
    return malloc(size);
}

static void release(void *memory, void *context) {
    ((table *)context)->held--;
    free(memory);
}

static void ship(const char *rules, const char *path) {
    write_file("rules.fll", rules);
    assert_ok(export_controller(&(export_options){"rules.fll", path}, &last_error));
}

static stampede_play *open_game(table *self, const char *shipped) {
    stampede_play_options options = stampede_default_play_options();
    options.load.allocator = (stampede_allocator){allocate, release, self};
    options.segment_seconds = 1;
    stampede_play *game;
    assert_ok(stampede_play_open(shipped, self->folder, &options, &game, &last_error));
    return game;
}

static int set_up(void **state) {
    static int number;
    table *self = *state = calloc(1, sizeof *self);
    format_into(self->folder, sizeof self->folder, "learned %d", number++);
    ship(RULES("t2"), "shipped.h5");
    self->game = open_game(self, "shipped.h5");
    assert_ok(breeder_open(&self->tool, self->folder,
                           LIST("candidates=6", "segments=4", "elites=2", "mutation_rate=0.5"), 1,
                           &last_error));
    return 0;
}

static int tear_down(void **state) {
    table *self = *state;
    stampede_play_close(self->game);
    breeder_close(&self->tool);
    const int held = self->held;
    free(self);
    return held;
}

static const char *in_folder(const table *self, const char *name) {
    static char path[512];
    format_into(path, sizeof path, "%s/%s", self->folder, name);
    return path;
}

// Gives how many names start so, and one of them in in_folder's buffer.
static int count_files(const table *self, const char *start, const char **one) {
    int count = 0;
    DIR *folder = opendir(self->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strncmp(entry->d_name, start, strlen(start)) == 0 && ++count && one)
            *one = in_folder(self, entry->d_name);
    }
    if (folder)
        closedir(folder);
    return count;
}

static void append(const char *path, const void *bytes, size_t size) {
    assert_ok(file_append_text(path, &(text){(char *)bytes, size}, &last_error));
}

static breeder_report breed(table *self, breeder_outcome wanted) {
    breeder_report report;
    assert_ok(breeder_round(&self->tool, &report, &last_error));
    assert_int_equal(report.outcome, wanted);
    return report;
}

static void catch_up(stampede_play *game) {
    for (int frame = 0; frame < CANDIDATES + 1; frame++)
        assert_ok(stampede_play_update(game, 1, &last_error));
}

static float action_of(const stampede_controller *mind, float x) {
    float y;
    stampede_act(mind, &x, NULL, &y);
    return y;
}

// The reward is `base`, less the distance of both actions from `wanted`.
static void play_segments(stampede_play *game, int count, float wanted, double base) {
    for (int i = 0; i < count; i++) {
        stampede_segment segment = {0};
        const stampede_controller *mind = stampede_play_controller(game, &segment);
        const double reward =
            base - fabsf(action_of(mind, 0) - wanted) - fabsf(action_of(mind, 1) - wanted);
        for (int frame = 0; frame < 10; frame++)
            stampede_play_reward(game, &segment, reward / 10, 0.1);
        assert_int_equal(segment.candidate, 0);
    }
    assert_ok(stampede_play_update(game, 1, &last_error));
}

static void start(table *self) {
    breed(self, BREEDER_STARTED);
    catch_up(self->game);
    assert_int_equal(stampede_play_generation(self->game), 1);
}

static void learn(table *self, int generations, float wanted, double base) {
    for (int i = 0; i < generations; i++) {
        play_segments(self->game, CROWD, wanted, base);
        breed(self, BREEDER_BRED);
        catch_up(self->game);
    }
}

static void assert_champion(const stampede_play *game, float wanted) {
    assert_near(action_of(stampede_play_champion(game), 0), wanted, 0);
    assert_near(action_of(stampede_play_champion(game), 1), wanted, 0);
}

// Every score in the second world is far below those of the first.
static void an_old_champion_gives_way_when_the_world_changes(void **state) {
    table *self = *state;
    assert_champion(self->game, 2);
    start(self);
    learn(self, 20, 4, 100);
    assert_champion(self->game, 4);
    learn(self, 30, 0, -100);
    assert_champion(self->game, 0);
    assert_int_equal(stampede_play_generation(self->game), 51);
    assert_int_equal(count_files(self, "candidate-", NULL), CANDIDATES);
    assert_int_equal(count_files(self, "", NULL), CANDIDATES + 5); // with "." and ".."
}

static void one_unlucky_generation_does_not_lose_the_champion(void **state) {
    (void)state;
    const play_rules rules = {.candidates = 4, .elites = 1, .parents = 1, .mutation_levels = 1};
    float genes[2][PLAY_MOST_CANDIDATES] = {{7, 0, 8, 9}};
    const controller control = {.gene_specs = &(gene_spec){.low = 0, 9}, .gene_count = 1};
    const play_pool last = {5, 20, 4, {11, 0, 18, 19}, genes[0], {13, 10}, {1, 1}};
    play_pool next = {.genes = genes[1]};
    // The veterans have dropped by 10 together. The lead of 3 is averaged with one of -1.
    assert_int_equal(play_pool_breed(&rules, &control, 1, &last, (float[]){1, 2, 1.9f, NAN}, &next),
                     0);
    assert_near(next.fitness[0], 2, 1e-6);
    assert_near(next.fitness[1], 1, 1e-6);
    assert_memory_equal(next.tags, ((int64_t[]){11, 0, 20, 21}), 4 * sizeof(int64_t));
    assert_memory_equal(next.genes, ((float[]){7, 0, 7, 7}), 4 * sizeof(float));
}

static void a_generation_loads_over_frames_and_voids_unfinished_segments(void **state) {
    table *self = *state;
    start(self);
    stampede_segment unfinished = {0};
    stampede_play_controller(self->game, &unfinished);
    stampede_play_reward(self->game, &unfinished, 1, 0.5);
    play_segments(self->game, 2 * CROWD, 4, 0);
    breed(self, BREEDER_BRED);
    for (int frame = 0; frame < CANDIDATES + 1; frame++) {
        assert_int_equal(stampede_play_generation(self->game), 1);
        assert_ok(stampede_play_update(self->game, 1, &last_error));
    }
    assert_int_equal(stampede_play_generation(self->game), 2);
    stampede_play_end(self->game, &unfinished);
    catch_up(self->game);
    assert_int_equal(count_files(self, "scores-", NULL), 0);
}

static void a_crowd_acts_as_each_would_alone_and_without_allocating(void **state) {
    table *self = *state;
    start(self);
    enum {
        MANY = CANDIDATES * 19
    };
    stampede_segment segments[MANY] = {{.generation = 7, .candidate = UINT32_MAX}}; // an old save
    float senses[MANY];
    float actions[MANY];
    float memory[2][MANY][4] = {0};
    const int memory_count = stampede_memory_count(stampede_play_champion(self->game));
    assert_in_range(memory_count, 1, 4);
    const int before = self->allocations;
    for (int frame = 0; frame < 3; frame++) {
        int dealt[CANDIDATES + 1] = {0};
        for (int i = 0; i < MANY; i++)
            senses[i] = (float)test_uniform(0, 3);
        stampede_play_act(self->game, MANY, segments, senses, (float *)memory[0], actions);
        for (ptrdiff_t i = 0; i < MANY; i++) {
            float alone;
            stampede_act(stampede_play_controller(self->game, &segments[i]), &senses[i],
                         (float *)memory[1] + i * memory_count, &alone);
            assert_near(actions[i], alone, 0);
            dealt[segments[i].candidate]++;
            stampede_play_reward(self->game, &segments[i], 1, 0.5);
        }
        for (int candidate = 1; candidate <= CANDIDATES; candidate++)
            assert_int_equal(dealt[candidate], 19);
    }
    assert_int_equal(self->allocations, before);
}

static void scores_add_up_across_games_and_past_torn_lines(void **state) {
    table *self = *state;
    start(self);
    play_segments(self->game, CROWD / 2, 4, 0.5);
    assert_int_equal(breed(self, BREEDER_WAITED).min_segments, SEGMENTS / 2);
    const char *log = NULL;
    assert_int_equal(count_files(self, "scores-", &log), 1);
    static const char junk[] = "0,9,1e9,1,00000000\n\0\0\0\xFF\n0,9,100";
    append(log, junk, sizeof junk - 1);

    stampede_play *other = open_game(self, "shipped.h5");
    assert_int_equal(stampede_play_generation(other), 1);
    // NOLINTNEXTLINE(cert-env33-c): a fixed command, which builds the locale in the scratch folder.
    assert_int_equal(system("localedef -i de_DE -f ISO-8859-1 ./de_DE"), 0);
    setenv("LOCPATH", ".", 1);
    assert_non_null(setlocale(LC_NUMERIC, "de_DE")); // which has a decimal comma
    unsetenv("LOCPATH");
    play_segments(other, CROWD / 2, 4, 0.25);
    setlocale(LC_NUMERIC, "C");
    stampede_play_close(other);
    const breeder_report report = breed(self, BREEDER_BRED);
    assert_int_equal(report.min_segments, SEGMENTS);
    assert_int_equal(report.torn_lines, 3);
    assert_near(report.shipped_score, 0.375 - 4, 1e-6);
}

static void a_score_that_is_not_finite_never_wins(void **state) {
    table *self = *state;
    start(self);
    play_segments(self->game, CROWD, 4, NAN);
    breeder_report report;
    assert_refused(breeder_round(&self->tool, &report, &last_error), "scores-", "NaN");
    breed(self, BREEDER_WAITED);

    play_segments(self->game, CANDIDATES - 1, 4, INFINITY);
    stampede_segment segment = {0};
    const uint32_t sound = stampede_checksum(stampede_play_controller(self->game, &segment));
    play_segments(self->game, CROWD, 4, 0);
    assert_int_equal(breed(self, BREEDER_BRED).faulty_candidates, CANDIDATES - 1);
    catch_up(self->game);
    assert_int_equal(stampede_checksum(stampede_play_champion(self->game)), sound);
}

static void a_log_stops_growing_and_one_full_of_junk_is_dropped(void **state) {
    table *self = *state;
    start(self);
    play_segments(self->game, CANDIDATES, 4, 0);
    const char *log = NULL;
    count_files(self, "scores-", &log);
    assert_int_equal(truncate(log, PLAY_FULL_LOG), 0);
    play_segments(self->game, CROWD, 4, 0);
    struct stat facts;
    assert_int_equal(stat(log, &facts), 0);
    assert_int_equal(facts.st_size, PLAY_FULL_LOG);
    breed(self, BREEDER_WAITED);
    play_segments(self->game, CROWD, 4, 0);
    breed(self, BREEDER_BRED);
}

static void a_reset_reaches_everyone_and_outlasts_a_late_generation(void **state) {
    table *self = *state;
    start(self);
    learn(self, 20, 4, 0);
    stampede_play *other = open_game(self, "shipped.h5");
    assert_champion(other, 4);
    text late = {0};
    assert_ok(file_read(in_folder(self, PLAY_GENERATION), MEBIBYTES(1), &late, &last_error));
    assert_ok(stampede_play_reset(self->game, &last_error));
    assert_champion(self->game, 2);
    write_bytes(in_folder(self, PLAY_GENERATION), late.chars, late.length);
    text_destroy(&late);
    catch_up(self->game);
    catch_up(other);
    assert_int_equal(stampede_play_generation(self->game), 0);
    assert_champion(other, 2);
    stampede_play_close(other);
    start(self);
    assert_champion(self->game, 2);
}

static void a_new_shipped_controller_starts_learning_again(void **state) {
    table *self = *state;
    start(self);
    learn(self, 2, 4, 0);
    ship(RULES("t1"), "patched.h5");
    stampede_play_close(self->game);
    self->game = open_game(self, "patched.h5");
    assert_int_equal(stampede_play_generation(self->game), 0);
    start(self);
    assert_near(action_of(stampede_play_champion(self->game), 0), 1, 0);
}

static void damage_is_reported_once_and_mended(void **state) {
    table *self = *state;
    write_file(in_folder(self, PLAY_SHIPPED), "STAMPEDE");
    breed(self, BREEDER_NO_GAME);
    stampede_play_close(open_game(self, "shipped.h5"));
    breed(self, BREEDER_STARTED);
    write_file(in_folder(self, "candidate-0.h5"), "STAMPEDE");
    assert_ok(stampede_play_update(self->game, 1, &last_error));
    assert_refused(stampede_play_update(self->game, 1, &last_error), "candidate-0.h5");
    catch_up(self->game);
    assert_int_equal(stampede_play_generation(self->game), 0);

    write_file(in_folder(self, ".candidate-99.h5.partial"), "from a killed breeder");
    write_file(in_folder(self, "candidate-3 (kept).h5"), "a user's");
    breed(self, BREEDER_WAITED);
    assert_int_equal(count_files(self, ".candidate", NULL), 0);
    assert_int_equal(count_files(self, "candidate-3 (kept)", NULL), 1);
    catch_up(self->game);
    catch_up(self->game);
    assert_int_equal(stampede_play_generation(self->game), 1);

    write_file(in_folder(self, PLAY_GENERATION), "something else altogether, of some length");
    breeder_report report;
    assert_refused(breeder_round(&self->tool, &report, &last_error), PLAY_GENERATION, "Remove it");
    assert_refused(stampede_play_update(self->game, 1, &last_error), PLAY_GENERATION, "Remove it");
    assert_int_equal(stampede_play_generation(self->game), 1);
    assert_ok(stampede_play_reset(self->game, &last_error));
    start(self);
}

static void a_breeder_that_waits_reads_only_the_log(void **state) {
    table *self = *state;
    start(self);
    play_segments(self->game, CANDIDATES, 4, 0);
    breed(self, BREEDER_WAITED);
    play_segments(self->game, CANDIDATES, 4, 0);
    const int watcher = inotify_init1(IN_NONBLOCK);
    for (const char *const *name = LIST("candidate-0.h5", PLAY_GENERATION, PLAY_SHIPPED); *name;
         name++)
        assert_true(inotify_add_watch(watcher, in_folder(self, *name), IN_OPEN) >= 0);
    assert_int_equal(breed(self, BREEDER_WAITED).min_segments, 2);
    struct inotify_event event;
    assert_int_equal(read(watcher, &event, sizeof event), -1);
    close(watcher);

    write_file(in_folder(self, "candidate-0.h5"), "STAMPEDE");
    breed(self, BREEDER_WAITED);
    stampede_play *other = open_game(self, "shipped.h5");
    assert_int_equal(stampede_play_generation(other), 1);
    stampede_play_close(other);
}

static void bad_calls_are_refused(void **state) {
    const table *self = *state;
    stampede_play *game = NULL;
    stampede_play_options options = {0};
    assert_refused(stampede_play_open("shipped.h5", "x", &options, &game, &last_error),
                   "segment_seconds");
    assert_refused(stampede_play_open("shipped.h5", NULL, NULL, &game, &last_error), "a folder");
    assert_refused(stampede_play_open("absent.h5", "x", NULL, &game, &last_error), "absent.h5: ");
    assert_refused(stampede_play_open("rules.fll", "x", NULL, &game, &last_error),
                   "rules.fll: this is not a sealed");
    assert_int_equal(stampede_play_open("shipped.h5", "no/such/folder", NULL, &game, &last_error),
                     STAMPEDE_FAILED);
    assert_null(game);
    assert_false(path_exists("x"));
    breeder second;
    assert_refused(breeder_open(&second, self->folder, NULL, 1, &last_error), "another breeder");
    breeder_close(&second);
}

#define ON_TABLE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_TABLE(an_old_champion_gives_way_when_the_world_changes),
        cmocka_unit_test(one_unlucky_generation_does_not_lose_the_champion),
        ON_TABLE(a_generation_loads_over_frames_and_voids_unfinished_segments),
        ON_TABLE(a_crowd_acts_as_each_would_alone_and_without_allocating),
        ON_TABLE(scores_add_up_across_games_and_past_torn_lines),
        ON_TABLE(a_score_that_is_not_finite_never_wins),
        ON_TABLE(a_log_stops_growing_and_one_full_of_junk_is_dropped),
        ON_TABLE(a_reset_reaches_everyone_and_outlasts_a_late_generation),
        ON_TABLE(a_new_shipped_controller_starts_learning_again),
        ON_TABLE(damage_is_reported_once_and_mended),
        ON_TABLE(a_breeder_that_waits_reads_only_the_log),
        ON_TABLE(bad_calls_are_refused),
    };
    return RUN_TESTS(tests);
}

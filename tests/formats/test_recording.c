// Recordings: what the runtime's recorder writes, and what the reader makes of a file.
#include <float.h>
#include <stampede/record.h>

#include "host/formats/recording.h"
#include "tests/support.h"

#define HEADER "episode,tick,seat,speed,sense.tick,action.speed,gear\n"

static const stampede_port senses[] = {{"speed", 0, 10}, {"tick", 0, 100}};
static const stampede_port actions[] = {{"speed", -0.6f, 0.6f},
                                        {"gear", 0, 5, (const float[]){0, 1, 5}, 3}};
static const recording_plan plan = {senses, actions, 2, 2, .seats = 2, .tick_seconds = 0.05f};
static recording play;

static stampede_status read_file(const char *path) {
    recording_destroy(&play);
    return recording_add_file(&play, path, &plan, &last_error);
}

static stampede_status read_text(const char *csv) {
    write_file("t.csv", csv);
    return read_file("t.csv");
}

static const float *row_at(int episode, int track, int age) {
    return recorded_row(&play, &play.episodes[episode], &play.episodes[episode].tracks[track], age);
}

static void every_float_comes_back_from_the_recorder(void **state) {
    (void)state;
    enum {
        TICKS = 5000
    };
    static float written[TICKS][4] = {{FLT_MAX, -FLT_MIN}, {1e-45f, 1.5f}, {1500, 0.1f}};
    stampede_recorder *out;
    assert_ok(stampede_recorder_open("game.csv", LIST("speed", "tick"), LIST("speed", "gear"),
                                     0.05f, &out, &last_error));
    for (int tick = 0; tick < TICKS; tick++) {
        for (int i = 0; tick > 2 && i < 3; i++)
            written[tick][i] =
                (float)(test_uniform(-0.6, 0.6) * (i < 2 ? exp(test_uniform(-20, 20)) : 1));
        for (int episode = 9; episode > 7; episode--)
            assert_ok(stampede_recorder_add(out, episode, tick + 3, 1, written[tick],
                                            written[tick] + 2, &last_error));
    }
    assert_ok(stampede_recorder_close(out, &last_error));
    assert_ok(read_file("game.csv"));
    assert_int_equal(play.episode_count, 2);
    const recorded_episode *second = &play.episodes[1];
    assert_true(second->number == 9 && second->first_tick == 3 && second->ticks == TICKS);
    assert_true(second->track_count == 1 && second->tracks->seat == 1);
    for (int tick = 0; tick < TICKS; tick++)
        assert_memory_equal(row_at(1, 0, tick), written[tick], sizeof written[tick]);
}

static void the_recorder_refuses_what_would_lose_play(void **state) {
    (void)state;
    stampede_recorder *out = NULL;
    write_file("old.csv", "an evening's play");
    assert_refused(stampede_recorder_open("old.csv", LIST("a"), LIST("b"), 0, &out, &last_error),
                   "old.csv", "exists");
    assert_refused(stampede_recorder_open("new.csv", LIST("a,b"), LIST("b"), 0, &out, &last_error),
                   "'a,b'");
    assert_refused(
        stampede_recorder_open("new.csv", LIST("a"), LIST("b", "b"), 0, &out, &last_error), "'b'",
        "twice");
    assert_refused(stampede_recorder_open("new.csv", NULL, LIST("b"), 0, &out, &last_error),
                   "no sense");
    assert_int_equal(stampede_recorder_open("no/new.csv", LIST("a"), LIST("b"), 0, &out, NULL),
                     STAMPEDE_FAILED);
    assert_true(!out && !path_exists("new.csv"));
    assert_ok(stampede_recorder_close(NULL, NULL));
}

static void a_spreadsheets_copy_reads_the_same(void **state) {
    (void)state;
    assert_ok(read_text("\xef\xbb\xbfSession 3\r\n\r\n"
                        "Note;Gear;Action speed;Sense tick;Speed;Seat;Tick;Episode\r\n"
                        "late;TRUE;-0,6001;1.500;2,5;0;1;4\r\n"
                        "\"a;b\";5;0,25;7;1,250;0;0;4\r\n"
                        ";;;;;;;\r\n"));
    assert_int_equal(play.row_count, 2);
    assert_memory_equal(row_at(0, 0, 0), ((float[]){1.25f, 7, 0.25f, 5}), 4 * sizeof(float));
    assert_memory_equal(row_at(0, 0, 1), ((float[]){2.5f, 1500, -0.6f, 1}), 4 * sizeof(float));
    assert_int_equal(play.episodes->lines[play.episodes->tracks->rows[0]], 5);
}

static void faults_are_named_with_their_line(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"episode,tick,seat,speed,sense.tick,gear\n", "t.csv:1:", "'action.speed'"},
        {"episode,tick,speed,sense.tick,action.speed,gear\n", "t.csv:1:", "'seat'"},
        {HEADER, "t.csv", "no rows"},
        {HEADER "0,0,0,1,1,0,0\n0,2,0,1,1,0,0\n", "t.csv:3:", "from tick 0 to 2"},
        {HEADER "0,0,0,1,1,0,0\n0,0,0,1,1,0,0\n", "t.csv:3:", "also on line 2"},
        {HEADER "0,0,0,1,1,0,0\n0,2000000000,1,1,1,0,0\n", "t.csv:3:", "one clock"},
        {HEADER "0,0,0,1,1,0.7,0\n", "t.csv:2: column 6", "-0.6 to 0.6"},
        {HEADER "0,0,0,1,1,0,2\n", "t.csv:2: column 7", "nearest is 1"},
        {HEADER "0,0,2,1,1,0,0\n", "t.csv:2: column 3", "no seat 2"},
        {HEADER "0,0.5,0,1,1,0,0\n", "t.csv:2: column 2", "whole number"},
        {HEADER "0,0,0,nan,1,0,0\n", "t.csv:2: column 4", "not a number"},
        {HEADER "0,0,0,1e39,1,0,0\n", "t.csv:2: column 4", "too large"},
        {HEADER "0,0,0,1,1,0,0\n0,1,0,1", "t.csv:3: column 5", "empty"},
        {"tick_s," HEADER "0.05,0,0,0,1,1,0,0\n0.1,0,1,0,1,1,0,0\n", "t.csv:3:", "lasts 0.1 s"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(read_text(cases[i][0]), cases[i][1], cases[i][2]);
    recording_destroy(&play);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_float_comes_back_from_the_recorder),
        cmocka_unit_test(the_recorder_refuses_what_would_lose_play),
        cmocka_unit_test(a_spreadsheets_copy_reads_the_same),
        cmocka_unit_test(faults_are_named_with_their_line),
    };
    return RUN_TESTS(tests);
}

// A replay against the rollout's record of the same episode, and what it keeps of a task's drawing.
#include "tests/support.h"

#include "host/engine/replay.h"
#include "kernels/base/random.h"

enum {
    EPISODES = 6,
    SEATS = 5,
    ROCKS = 6,
};

static const char drawn_herd[] =
    "#include \"" PROJECT_ROOT "/tests/tasks/herd.c\"\n"
    "STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *e, stampede_canvas *c) {\n"
    "    stampede_draw_grid(c, &e->parameters->roughness, 4, STAMPEDE_GREY);\n"
    "}\n"
    "STAMPEDE_FUNCTION void stampede_draw_prop(const stampede_episode *e, const stampede_prop *me,"
    "                                          stampede_canvas *c) {\n"
    "    stampede_draw_pane(c, 9, \"\");\n"
    "    stampede_draw_ring(c, stampede_vec2_of(me->at.x, me->at.y), 0.3f, c->colour);\n"
    "}\n"
    "STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *e, const stampede_state *me,\n"
    "                                     stampede_canvas *c) {\n"
    "    stampede_draw_number(c, stampede_vec2_of(me->at.x, me->at.y), (float)e->tick,\n"
    "        c->watched ? \"0123456789012345678901234567890123456789ab\" : \"other\", c->colour);\n"
    "    for (int i = 0; e->parameters->most_bumps == 99 && e->tick == 1 && i < 2000; i++)\n"
    "        stampede_plot(c, \"floodé0123456789012345678901234567890é\", 1);\n"
    "}\n";

typedef struct {
    experiment plan;
    engine device;
    replayer *player;
} stage;

static stage *open_stage(const char *config, const char *const *settings, int lanes) {
    stage *self = calloc(1, sizeof *self);
    controller *control = &self->plan.trainee;
    write_file("drawn.c", drawn_herd);
    write_file("rough.csv", "1,1,0,1\n1,1,0,0\n0,1,1,1\n");
    assert_ok(experiment_read(&self->plan, config, settings, &last_error));
    for (int i = 0; i < control->gene_count; i++)
        control->genes[i] = (float)test_uniform(-0.3, 0.3);
    control->genes[control->gene_count - 1] = 0.8f;
    open_engine(&self->device, compute_with(lanes));
    assert_ok(replayer_create(&self->device, &self->plan.world, control, true, &self->player,
                              &last_error));
    return self;
}

static stage *open_herd(const char *setting, int lanes) {
    return open_stage(PROJECT_ROOT "/tests/tasks/herd.yaml",
                      LIST("task=drawn.c", "parameters.roughness=rough.csv", setting), lanes);
}

static void close_stage(stage *self) {
    replayer_destroy(self->player);
    engine_close(&self->device);
    experiment_destroy(&self->plan);
    free(self);
}

static replay play(stage *self, uint32_t episode, int most_frames, int most_shapes) {
    const replay_request request = {self->plan.trainee.genes,
                                    1,
                                    STAMPEDE_STREAM_EVALUATION,
                                    0,
                                    episode,
                                    most_frames,
                                    most_shapes};
    replay played = {0};
    assert_ok(replayer_play(self->player, &request, &played, &last_error));
    return played;
}

// The frames themselves must give the record's digest and return, not only the kernel.
static void check_frames(const scenario *world, const replay *played) {
    uint32_t digest = DIGEST_START;
    float total = 0;
    assert_int_equal(played->frame_count, played->ticks + 1);
    for (int frame = 0; frame < played->ticks; frame++) {
        for (int seat = 0; seat < world->seats; seat++) {
            const replay_seat now = replay_seat_at(played, frame, seat);
            const bool plays = now.status == STAMPEDE_PLAYING;
            assert_int_equal(isnan(now.senses[0]) == 0, plays);
            if (world->players[seat] != TRAINEE || now.status == STAMPEDE_ENDED)
                continue;
            for (int i = 0; i < played->actions; i++)
                digest = digest_float(digest, plays ? now.actions[i] : 0.0f);
            digest = digest_float(digest, now.reward);
            total += now.reward;
        }
    }
    assert_int_equal(digest, played->record[RECORD_DIGEST]);
    assert_int_equal(stampede_float_bits(total / (float)world->learner_seat_count),
                     played->record[RECORD_RETURN]);
}

static void check_against_rollout(stage *self) {
    const scenario *world = &self->plan.world;
    uint32_t *records = record_episodes(world, &self->plan.trainee, compute_with(TWIN), EPISODES);
    for (uint32_t episode = 0; episode < EPISODES; episode++) {
        replay played = play(self, episode, 0, 0);
        const size_t words = record_words_of(world);
        assert_memory_equal(played.record, records + episode * words, words * sizeof *records);
        check_frames(world, &played);
        replay_destroy(&played);
    }
    free(records);
}

static void a_race_against_opponents_is_the_episode_that_eval_plays(void **state) {
    (void)state;
    stage *self =
        open_stage(RUNNER_CONFIG, LIST("learner_seats=1", "parameters.mass_kg=[50, 70]"), TWIN);
    check_against_rollout(self);
    replay played = play(self, 0, 0, 0);
    assert_int_equal(played.watched, 1);
    // The network does not take energy_j, which is kept all the same.
    const float *senses = replay_seat_at(&played, 3, 2).senses;
    assert_near(senses[6], senses[3] + senses[4], 0);
    replay_destroy(&played);
    close_stage(self);
}

static void check_shapes(const replay *played) {
    static const float boxes[][4] = {{0, 0, 8, 8}, {12, 0, 16, 4}, {4, 8, 16, 12}};
    assert_int_equal(played->frame_starts[0], COUNT_OF(boxes));
    for (int i = 0; i < COUNT_OF(boxes); i++) {
        const stampede_shape *box = &played->shapes[i];
        const float corners[4] = {box->a.x, box->a.y, box->b.x, box->b.y};
        assert_memory_equal(corners, boxes[i], sizeof corners);
    }
    for (int frame = 0; frame < played->frame_count; frame++) {
        const stampede_shape *first = played->shapes + played->frame_starts[frame];
        const stampede_shape *last = first + ROCKS + SEATS - 1;
        assert_int_equal(played->frame_starts[frame + 1] - played->frame_starts[frame],
                         ROCKS + SEATS);
        assert_true(first->owner == SEATS && first->pane == STAMPEDE_PANES - 1);
        assert_true(last->owner == 0 && last->pane == 0 && last->colour == STAMPEDE_BLUE);
        assert_near(last->size, replay_tick_of(played, frame), 0);
        assert_string_equal(last->text, "012345678901234567890123456789012345678");
        assert_string_equal(last[-1].text, "other");
    }
}

static double sum_rewards(const replay *played) {
    double total = 0;
    for (int frame = 0; frame < played->frame_count; frame++)
        total += replay_seat_at(played, frame, 2).reward;
    return total;
}

static void a_device_replays_and_draws_a_herd_whole_or_thinned(void **state) {
    (void)state;
    stage *self = open_herd("max_ticks=60", 0);
    check_against_rollout(self);
    replay whole = play(self, 1, 0, 0);
    check_shapes(&whole);
    assert_true(whole.ticks > 20);
    for (int frame = 0; frame < 6; frame++)
        assert_int_equal(replay_seat_at(&whole, frame, 0).decides, frame % 3 == 0);
    static const int limits[][3] = {{8, 0, 8}, {2, 0, 2}, {1, 0, 2}, {0, 100, 10}, {0, 1, 2}};
    for (int i = 0; i < COUNT_OF(limits); i++) {
        replay thin = play(self, 1, limits[i][0], limits[i][1]);
        assert_in_range(thin.frame_count, limits[i][2] / 2 + 1, limits[i][2]);
        assert_int_equal(thin.record[RECORD_DIGEST], whole.record[RECORD_DIGEST]);
        assert_int_equal(replay_tick_of(&thin, thin.frame_count - 1), whole.ticks);
        assert_near(sum_rewards(&thin), sum_rewards(&whole), 1e-4);
        check_shapes(&thin);
        replay_destroy(&thin);
    }
    replay_destroy(&whole);
    close_stage(self);
}

static void shapes_beyond_a_frames_limit_are_counted_and_left_out(void **state) {
    (void)state;
    stage *self = open_herd("parameters.most_bumps=99", TWIN);
    replay played = play(self, 0, 0, 0);
    assert_int_equal(played.frame_starts[2] - played.frame_starts[1], MAX_FRAME_SHAPES);
    // The limit on a text's length falls within its last character.
    assert_string_equal(played.shapes[played.frame_starts[2] - 1].text,
                        "floodé0123456789012345678901234567890");
    assert_int_equal(played.lost_shapes, ROCKS + SEATS * 2001 - MAX_FRAME_SHAPES);
    replay_destroy(&played);
    close_stage(self);
}

// Every frame shows something, and no shape is lost or has a place that is not a number.
static void the_tasks_that_come_with_the_program_draw_themselves(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {PROJECT_ROOT "/configs/runner-ga.yaml", "parameters.oval=true", "seats=2"},
        {PROJECT_ROOT "/configs/mountaincar-cma.yaml"},
        {PROJECT_ROOT "/configs/cartpole-es.yaml"},
        {"bare.yaml", "task=athlete"},
        {"bare.yaml", "task=steering", "parameters.level=" PROJECT_ROOT "/configs/town.map"},
    };
    write_file("bare.yaml", "seats: 2\ncontroller:\n  hidden: []\n");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        stage *self = open_stage(cases[i][0], LIST("max_ticks=20", cases[i][1], cases[i][2]), TWIN);
        replay played = play(self, 0, 0, 0);
        assert_int_equal(played.lost_shapes, 0);
        for (int frame = 0; frame < played.frame_count; frame++)
            assert_true(played.frame_starts[frame + 1] > played.frame_starts[frame]);
        for (int k = 0; k < played.frame_starts[played.frame_count]; k++) {
            const stampede_shape *shape = &played.shapes[k];
            assert_true(isfinite(shape->a.x + shape->a.y + shape->b.x + shape->b.y + shape->size));
        }
        replay_destroy(&played);
        close_stage(self);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_race_against_opponents_is_the_episode_that_eval_plays),
        cmocka_unit_test(a_device_replays_and_draws_a_herd_whole_or_thinned),
        cmocka_unit_test(shapes_beyond_a_frames_limit_are_counted_and_left_out),
        cmocka_unit_test(the_tasks_that_come_with_the_program_draw_themselves),
    };
    return RUN_TESTS(tests);
}

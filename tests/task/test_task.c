// Reading a user's task file, and what is said when it is wrong.
#include "host/task/dialect/divide.h"
#include "host/task/dialect/write.h"
#include "tests/support.h"

// Each on one line, so that a test knows its own line numbers.
#define SENSES "struct stampede_senses { STAMPEDE_SENSE(x, 0, 1); };\n"
#define REST                                                                                       \
    "struct stampede_actions { STAMPEDE_CHOICE(a, 0, 1); }; struct stampede_state { float x; };"   \
    "static void stampede_reset(const stampede_episode *e, stampede_state *me) {}"                 \
    "static void stampede_observe(const stampede_episode *e, const stampede_state *me, "           \
    "stampede_senses *s) {}"                                                                       \
    "static float stampede_step(stampede_episode *e, stampede_state *me, const stampede_actions "  \
    "*a) { return 1; }"                                                                            \
    "static bool stampede_judge(const stampede_episode *e, const stampede_state *me, "             \
    "stampede_metrics *m) { return true; }\n"

static experiment *plan;

static int forget_plan(void **state) {
    (void)state;
    if (plan)
        experiment_destroy(plan);
    free(plan);
    plan = NULL;
    return 0;
}

static stampede_status read_task(const char *source, const char *const *settings) {
    forget_plan(NULL);
    plan = calloc(1, sizeof *plan);
    write_file("my task.c", source);
    write_file("c.yaml", "task: my task.c");
    return experiment_read(plan, "c.yaml", settings, &last_error);
}

static stampede_status compile_task(const char *source, int lanes) {
    const stampede_compute compute = compute_with(lanes);
    engine device = {0};
    rollout *played = NULL;
    assert_ok(read_task(source, NULL));
    assert_ok(engine_open(&device, &compute, &last_error));
    const stampede_status status =
        rollout_create(&device, &plan->world, &plan->trainee, &played, &last_error);
    rollout_destroy(played);
    engine_close(&device);
    return status;
}

static void declarations_may_use_constants_and_parameters(void **state) {
    (void)state;
    write_file("sizes.h",
               "#ifndef SIZES_H\n#define SIZES_H\n#define SUM 1 + 5\n#define RAYS (SUM / 2)\n"
               "enum { LOW = 2, HIGH };\nSTAMPEDE_SEATS(LOW, 1, HIGH);\n#endif\n");
    assert_ok(read_task(
        "#include <stampede/task.h>\n#include \"sizes.h\"\n#include \"sizes.h\" // again\n"
        "/* STAMPEDE_SEATS(9, 9, 9);\n#include <math.h>\n */\n"
        "struct stampede_parameters { STAMPEDE_PARAMETER(reach, 2.5f, 0, 1e2); };\n"
        "struct stampede_senses {\n STAMPEDE_SENSE_ARRAY(ray, RAYS, -reach, 2 * reach);\n"
        " STAMPEDE_BINNED_SENSE(x, 0, 1, .25f,\n 0.5); // why\n};\n" REST,
        LIST("parameters.reach=4")));
    const port_list *senses = &plan->world.task.ports.senses;
    assert_int_equal(plan->world.seats, 2);
    assert_int_equal(plan->world.task.most_seats, 3);
    assert_int_equal(senses->count, 4);
    assert_string_equal(senses->items[2].name, "ray_2");
    assert_true(senses->items[2].low == -4 && senses->items[2].high == 8);
    assert_true(senses->items[3].point_count == 2 && senses->items[3].points[0] == 0.25f);
}

static void constants_may_share_a_declaration_and_be_in_any_base(void **state) {
    (void)state;
    assert_ok(read_task("static const int first(void) { return 1; }\n"
                        "static const float W = 16, T[2] = {1, 2}, H = W / 32;\n"
                        "static unsigned const N = 0x1F / 2, M = 010 << 2 >> 1;\n"
                        "STAMPEDE_MAX_TICKS(100 * N + M + (int)(4000 * H));\n" SENSES REST,
                        NULL));
    assert_int_equal(plan->world.max_ticks, 3516);
}

static void declarations_are_worked_out_as_c_does(void **state) {
    (void)state;
    static const struct {
        const char *before, *ticks;
        int wanted;
    } cases[] = {
        {"static const float DT = 0.1f;", "(int)(15 / DT)", 150},
        {"#define DT 0.1f", "(int)(15.0 / DT)", 149},
        {"typedef struct { char a; double b; } T[3];", "sizeof(T) + (-1 < 1u)", 48},
        {"enum { A = 'a' % 7, B = A > 5 ? ~0 & 9 : 1 };", "(unsigned char)(B + 256)", 9},
        {"#if 0\nit's\n#elif defined X || 1 << 40\n#define N 5\n#else\n#define N 6\n#endif", "N",
         5},
        {"#define A 1\n#undef A\n#define A 2\n#define F(x, ...) x##0 + __VA_ARGS__", "F(3, A)", 32},
        {"enum { f = 4 };\n#define f(a) a * g\n#define g(a) f(a)\nenum { g = 3 };", "f(2)(9)", 54},
        {"#define S(x) #x", "sizeof S(a  \"b\")", 6},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char source[2048];
        format_into(source, sizeof source, "%s\nSTAMPEDE_MAX_TICKS(%s);\n" SENSES REST,
                    cases[i].before, cases[i].ticks);
        assert_ok(read_task(source, NULL));
        assert_int_equal(plan->world.max_ticks, cases[i].wanted);
    }
}

static void all_that_cannot_work_is_listed_at_once(void **state) {
    (void)state;
    const stampede_status status = read_task(
        "#include <stampede/task.h>\n"
        "int frames;\n"
        "static int roll(void) { return rand() % 6; }\n"
        "static float *make(void) { return malloc(4); }\n"
        "static float (*mood)(float);\n"
        "static float f(float x) { static int calls = 0; return native_sin(x); }\n"
        "static int deep(int n) { return deep(n) + rand(); }\n"
        "struct flags { unsigned on : 1; };\n"
        "static float next(float *s) { return ++*s; }\n"
        "static float both(float s) { return fmaxf(next(&s), 2 * next(&s)); }\n"
        "float far(void); static float g(int n) { float a[n]; return far(); }\n" SENSES REST,
        NULL);
    assert_refused(status, ":2: 'frames' would be shared",
                   ":3: a task cannot call rand. Use stampede_r", "Also at my task.c:7",
                   ":4: a task cannot call malloc", ":5: a task cannot use a pointer",
                   ":6: 'calls'", ":6: a task cannot call native_sin", ":7: deep calls itself",
                   ":8: devices have no bit fields", ":10: two of these arguments",
                   ":11: an array's length", ":11: 'far' is declared");
    assert_refused(read_task("\n/* one\nint x;\n/* two */\n" SENSES REST, NULL),
                   ":2:", "lacks its end");
}

static void each_division_keeps_its_operands(void **state) {
    (void)state;
    text softened = {0};
    assert_ok(source_soften_division("#if 4 / 2\n#define H(x) (x) / 2\n"
                                     "if (a) b->c[1] /= 1 + -d * e / f(g).h / (float)-i - j;",
                                     &softened, &last_error));
    assert_non_null(strstr(softened.chars,
                           "#if 4 / 2\n#define H(x) STAMPEDE_OVER_(((x) ), ( 2))\n"
                           "if (a) b->c[1] = STAMPEDE_OVER_((b -> c [ 1 ] ), ( 1 + STAMPEDE_OVER_(("
                           "STAMPEDE_OVER_((-d * e ), ( f(g).h)) ), ( (float)-i)) - j));"));
    text_destroy(&softened);
}

static void an_option_is_the_place_of_its_word(void **state) {
    (void)state;
    const char *source = "struct stampede_parameters { STAMPEDE_OPTION(gait, walk, trot, run); };\n"
                         "STAMPEDE_MAX_TICKS(10 + gait);\n" SENSES REST;
    assert_ok(read_task(source, NULL));
    assert_int_equal(plan->world.max_ticks, 10);
    assert_ok(read_task(source, LIST("parameters.gait=run")));
    assert_int_equal(plan->world.max_ticks, 12);
    assert_refused(read_task(source, LIST("parameters.gait=trott")), "parameters.gait", "trot");
}

#define RANGED_PARAMETERS                                                                          \
    "#define SPAN (a * b)\nstruct stampede_parameters { STAMPEDE_PARAMETER(a, 2, -9, 9);"          \
    "STAMPEDE_PARAMETER(b, 3, -9, 9); STAMPEDE_INTEGER(n, 1, 0, 9); STAMPEDE_GRID(g);"

static void a_range_widens_senses_and_narrows_limits(void **state) {
    (void)state;
    const char *source = RANGED_PARAMETERS
        "STAMPEDE_PARAMETER(c, 5, a, 10 - a); STAMPEDE_PARAMETER(d, 2 * b, -99, 99); };\n"
        "struct stampede_senses { STAMPEDE_SENSE(x, SPAN - 1, SPAN + 1);"
        "STAMPEDE_BINNED_SENSE(y, -9, b, a); STAMPEDE_SENSE_ARRAY(z, 1, -b, 9); };"
        "STAMPEDE_TICK_SECONDS(b / 10);\n" REST;
#define BOTH "parameters.a=[-1, 2]", "parameters.b=[3, 5]"
    assert_ok(read_task(source, LIST(BOTH, "parameters.d=0")));
    const task_spec *task = &plan->world.task;
    const port *senses = task->ports.senses.items;
    assert_int_equal(task->ranged_count, 2);
    assert_true(senses[0].low == -6 && senses[0].high == 11);
    assert_true(senses[1].high == 5 && senses[1].points[0] == 0.5f && senses[2].low == -5);
    assert_true(task->ports.tick_seconds == 0.4f && task->parameters[1].value.real == 4);
    assert_refused(read_task(source, LIST(BOTH)), "parameters.b", "my task.c:2",
                   "Set parameters.d");
    assert_refused(read_task(source, LIST(BOTH, "parameters.c=[1.5, 7]")), "from 2 to 8");
    assert_refused(read_task(source, LIST(BOTH, "parameters.c=8.5")), "from 2 to 8");
    assert_ok(read_task(source, LIST("parameters.b=[4, 4]")));
    assert_int_equal(plan->world.task.ranged_count, 0);
    assert_true(plan->world.task.parameters[5].value.real == 8);
}

static void a_range_is_refused_where_nothing_may_vary(void **state) {
    (void)state;
    static const struct {
        const char *third_line, *words;
    } shaped[] = {
        {"}; STAMPEDE_MAX_TICKS(SPAN);", "STAMPEDE_MAX_TICKS"},
        {"}; STAMPEDE_SEATS(1, 1, a);", "STAMPEDE_SEATS"},
        {"}; STAMPEDE_PROPS(a - a);", "STAMPEDE_PROPS"},
        {"STAMPEDE_ROUTE(r, g, a, 9); };", "STAMPEDE_ROUTE"},
        {"}; struct stampede_senses { STAMPEDE_SENSE_ARRAY(s, a, 0, 1); };", "SENSE_ARRAY"},
        {"}; struct stampede_actions { STAMPEDE_ACTION(p, 0, a); };", "scale it in stampede_step"},
        {"}; struct stampede_actions { STAMPEDE_CHOICE(p, -2, -1, 0, a); };", "STAMPEDE_CHOICE"},
    };
    for (int i = 0; i < COUNT_OF(shaped); i++) {
        char source[2048];
        format_into(source, sizeof source, RANGED_PARAMETERS "\n%s\n" SENSES REST,
                    shaped[i].third_line);
        assert_refused(read_task(source, LIST("parameters.a=[1, 3]")),
                       "'parameters.a' cannot have a range", "my task.c:3", shaped[i].words);
    }
    static const struct {
        const char *setting, *words;
    } slips[] = {
        {"parameters.a=[2, 1]", "lower end first"}, {"parameters.a=[]", "list of 0"},
        {"parameters.a=[1]", "list of 1"},          {"parameters.a=[0,5, 1,5]", "list of 4"},
        {"parameters.a=[1, 10]", "from -9 to 9"},   {"parameters.a=[1, nan]", "not a number"},
        {"parameters.n=[2, 1]", "lower end first"}, {"parameters.n=[1, 10]", "from 0 to 9"},
        {"parameters.n=[1, 2, 3]", "list of 3"},    {"parameters.g=[]", "list of 0"},
    };
    for (int i = 0; i < COUNT_OF(slips); i++)
        assert_refused(read_task(RANGED_PARAMETERS "};\n" SENSES REST, LIST(slips[i].setting)),
                       slips[i].setting, slips[i].words);
}

static void walls_and_routes_follow_their_grid_and_are_no_keys(void **state) {
    (void)state;
    const char *source = "struct stampede_parameters { STAMPEDE_GRID(g); STAMPEDE_WALLS(w, g);"
                         "STAMPEDE_ROUTE(r, g, 1, 9); };\n" SENSES REST;
    assert_ok(read_task(source, NULL));
    assert_int_equal(plan->world.task.parameters[2].paths.count, 0);
    write_file("g.csv", "0,0,0\n0,1,0\n");
    assert_ok(read_task(source, LIST("parameters.g=g.csv")));
    assert_int_equal(plan->world.task.parameters[1].grids->height, 2);
    assert_true(plan->world.task.parameters[2].grids->height > 2);
    assert_refused(read_task(source, LIST("parameters.w=g.csv")), "parameters.w");
    write_file("g.csv", "0,1\n1,0\n");
    assert_refused(read_task(source, LIST("parameters.g=g.csv")), "g.csv", "no room for a route");
}

static void a_bad_declaration_is_refused_with_its_line(void **state) {
    (void)state;
    static const struct {
        const char *second_line, *words;
    } cases[] = {
        {"struct stampede_senses { STAMPEDE_SENSE(x, 1, 0); };", "lower end first"},
        {"struct stampede_senses { STAMPEDE_SENSE(x, 0); };", "STAMPEDE_SENSE(name, low, high);"},
        {"struct stampede_senses { STAMPEDE_SENSE(x, 0, 1) };", "not well formed"},
        {"struct stampede_senses { STAMPEDE_SENSE(x, 0, f(1)); };", "'f' cannot be worked out"},
        {"struct stampede_senses { STAMPEDE_SENSE(x, 0, LOOP); };", "cannot be worked out"},
        {"struct stampede_senses { STAMPEDE_SENSE(x, 0, 1 / 0); };", "not finite"},
        {"struct stampede_senses { STAMPEDE_BINNED_SENSE(x, 0, 9, 2, 1); };", "rising order"},
        {"struct stampede_senses { STAMPEDE_SENSE(x, 0, 1); STAMPEDE_SENSE(X, 0, 1); };",
         "different names"},
        {"struct stampede_senses { float x; };", "only declarations"},
        {"struct stampede_senses { STAMPEDE_METRIC(x); };", "into struct stampede_metrics"},
        {"struct stampede_parameters { STAMPEDE_PARAMETER(p, 5, 0, 1); };", "not within its range"},
        {"struct stampede_parameters { STAMPEDE_OPTION(p, only); };", "(name, word, word, ...)"},
        {"struct stampede_parameters { STAMPEDE_OPTION(p, 1, 2); };", "not well formed"},
        {"struct stampede_parameters { STAMPEDE_OPTION(p, a, b, A); };", "'A' is listed twice"},
        {"struct stampede_parameters { STAMPEDE_WALLS(w, g); STAMPEDE_GRID(g); };", "no grid 'g'"},
        {"struct stampede_parameters { STAMPEDE_GRID(g); STAMPEDE_ROUTE(r, g, 1); };",
         "trip_length"},
        {"struct stampede_parameters { STAMPEDE_GRID(g); STAMPEDE_ROUTE(r, g, 1, 0); };",
         "above 0"},
        {"struct stampede_senses { STAMPEDE_SENSE(dur\xc3\xa9, 0, 1); };", "A-Z, a-z"},
        {"struct big { float x[1 << 28]; };", "'x' has more than 65536 elements"},
        {"enum { N = 300 }; void f(void) { float y[N][N]; }", "'y' has more than 65536 elements"},
        {"STAMPEDE_SEATS(1, 1, 65);", "from 1 to 64"},
        {"static float f(float x) { return sinf(x); }", "Move #include <stampede/task.h>"},
        {"#include \"gone.h\"", "no file gone.h"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char source[2048];
        format_into(source, sizeof source, "#define LOOP LOOP\n%s\n" REST, cases[i].second_line);
        assert_refused(read_task(source, NULL), "my task.c:2:", cases[i].words);
    }
    assert_refused(read_task(REST, NULL), "my task.c:1:", "no struct stampede_senses");
    assert_refused(read_task("STAMPEDE_PROPS(2);" SENSES REST, NULL), "no struct stampede_prop");
}

// The second line of a task: `head`, `middle` so many times with its number for $ and the next for
// @, and `tail`.
static stampede_status read_repeated(const char *head, const char *middle, int count,
                                     const char *tail) {
    text source = {0};
    text_add(&source, SENSES "%s", head);
    for (int i = 0; i < count; i++) {
        for (const char *at = middle; *at; at++) {
            if (*at == '$' || *at == '@')
                text_add(&source, "%d", i + (*at == '@'));
            else
                text_add_bytes(&source, at, 1);
        }
    }
    text_add(&source, "%s\n" REST, tail);
    const stampede_status status = read_task(source.chars, NULL);
    text_destroy(&source);
    return status;
}

static void a_task_that_would_swamp_a_compiler_is_refused(void **state) {
    (void)state;
    const char *doubling = "#define M@ M$ M$\n";
    assert_ok(read_repeated("#define M0 ;\n", doubling, 40, "M10"));
    assert_refused(read_repeated("#define M0 ;\n", "#define M@ M##$ M##$\n", 40, "M40"),
                   "1048576 tokens");
    assert_refused(read_repeated("#define CAT(a, b) a##b\n#define M0(x) CAT(x, x)\n",
                                 "#define M@(x) M$(M$(x))\n", 6, "M6(a)"),
                   "macros expand");
    assert_refused(read_repeated("#define M0 ;\n", doubling, 40, "M40"),
                   "my task.c:43:", "1048576 tokens");
    assert_refused(read_repeated("#define M0\n", doubling, 40, "M40"), "macros expand");
    assert_refused(
        read_repeated("#define M0(x) x x\n", "#define M@(...) M$(M$(__VA_ARGS__))\n", 5, "M5(;)"),
        "macros expand");
    assert_ok(read_repeated("#define M0(a, b, c) (a * b + c)\n",
                            "#define M@(a, b, c) M0(M$(a, b, c), b, c)\n", 30,
                            "static const float X = M30(1, 2, 3);"));
    assert_refused(read_repeated("", "#define M@ M$\n", 300, "M300"), "256 deep");
    assert_refused(read_repeated("", "(", 257, ""), "my task.c:2:", "256 deep");
    assert_refused(read_repeated("", ";", 1 << 20, ""), "at most 1048576 tokens");
    assert_refused(read_repeated("", "#include <stdint.h>\n", 1025, ""), "1024 #include");
    assert_refused(
        read_repeated("struct stampede_actions { STAMPEDE_CHOICE(y, -1", ", $", 1025, "); };"),
        "more than 1024 values");

    text level = {0};
    text_add(&level, "height 1\nwidth %d\nmap\n%*s", 1 << 17, 1 << 17, "");
    memset(level.chars + level.length - (1 << 17), '.', 1 << 17);
    write_file("a.map", level.chars);
    text_destroy(&level);
    assert_ok(read_repeated("struct stampede_parameters { STAMPEDE_GRID(g);",
                            "STAMPEDE_ROUTE(r$, g, 1, 9);", 512, "};"));
    forget_plan(NULL);
    plan = calloc(1, sizeof *plan);
    assert_refused(experiment_read(plan, "c.yaml", LIST("parameters.g=a.map"), &last_error),
                   "a.map", "'r511'", "67,108,864 cells");
}

static void text_in_a_task_stays_text(void **state) {
    (void)state;
    write_file("b.h", SENSES);
    assert_ok(read_task("#include <Stampede\\Task.h>\nstatic const char A[] = \"what?\?\?! "
                        "\\\"/*\", B = '\"'; // why?\?/\n"
                        "#include \".\\b.h\"\n" REST,
                        NULL));
    text written = {0};
    assert_ok(task_write(&plan->world.task.code, &(write_options){0}, &written, &last_error));
    assert_non_null(strstr(written.chars, "\"what?\\?\\?! \\\"/*\""));
    assert_non_null(strstr(written.chars, "'\"'"));
    text_destroy(&written);
}

static void a_compile_error_names_the_users_file_and_line(void **state) {
    (void)state;
    const char *source = "struct stampede_senses {\nSTAMPEDE_SENSE(x,\n0,\n1);\n};\n"
                         "static float f(stampede_vec2 at) { return at * 2; }\n" REST;
    assert_refused(compile_task(source, 0), "my task.c:6:", "invalid operands", "does not compile");
    assert_refused(compile_task(source, TWIN), "my task.c:6:", "invalid operands",
                   "does not compile");
}

static void slips_that_would_change_the_bits_do_not_compile(void **state) {
    (void)state;
    static const struct {
        const char *source, *words;
    } cases[] = {
        {"\nstatic float half_done(float x) { if (x > 0) return x; }\n"
         "float used(float x) { return half_done(x); }\n" SENSES REST,
         "non-void"},
        {"\nstatic void stampede_observe(const stampede_episode *, stampede_state *, "
         "stampede_senses *);\n" SENSES REST,
         "conflicting types"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(compile_task(cases[i].source, 0), "my task.c:2:", cases[i].words);
        assert_refused(compile_task(cases[i].source, TWIN), "my task.c:2:", cases[i].words);
        assert_null(strstr(last_error.message, "task__"));
    }
}

static void ordinary_c_compiles_whatever_its_names(void **state) {
    (void)state;
    const char *source =
        "#include <stdint.h>\n#ifndef STAMPEDE_ENGINE\n#include <stdio.h>\n#endif\n"
        "#define SEATS 7\n#define team 1\n#define TWICE(x) (2 * sign(x))\n"
        "enum { ACTIONS, LANES };\ntypedef struct { uint8_t a; int16_t b; } team_state;\n"
        "static const float DT = 0.1f;\nconst int steps[2] = {1, 2};\n"
        "static float sign(float x) { return x < 0 ? -DT : DT; }\n"
        "static float clamp(float x, float low, float high) { return TWICE(x) + steps[1]; }\n"
        "float player_act(void) { return clamp(SEATS, 0, 1); }\n" SENSES REST;
    assert_ok(compile_task(source, 0));
    assert_ok(compile_task(source, TWIN));
}

static void a_state_that_is_too_large_is_refused(void **state) {
    (void)state;
    assert_refused(compile_task("STAMPEDE_PROPS(1000); struct stampede_prop { float x[20]; };\n"
                                "static void stampede_reset_prop(const stampede_episode *e, "
                                "stampede_prop *me) {}\n" SENSES REST,
                                TWIN),
                   "my task.c", "80004 bytes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(declarations_may_use_constants_and_parameters, forget_plan),
        cmocka_unit_test_teardown(constants_may_share_a_declaration_and_be_in_any_base,
                                  forget_plan),
        cmocka_unit_test_teardown(declarations_are_worked_out_as_c_does, forget_plan),
        cmocka_unit_test_teardown(all_that_cannot_work_is_listed_at_once, forget_plan),
        cmocka_unit_test(each_division_keeps_its_operands),
        cmocka_unit_test_teardown(an_option_is_the_place_of_its_word, forget_plan),
        cmocka_unit_test_teardown(a_range_widens_senses_and_narrows_limits, forget_plan),
        cmocka_unit_test_teardown(a_range_is_refused_where_nothing_may_vary, forget_plan),
        cmocka_unit_test_teardown(walls_and_routes_follow_their_grid_and_are_no_keys, forget_plan),
        cmocka_unit_test_teardown(a_bad_declaration_is_refused_with_its_line, forget_plan),
        cmocka_unit_test_teardown(a_task_that_would_swamp_a_compiler_is_refused, forget_plan),
        cmocka_unit_test_teardown(text_in_a_task_stays_text, forget_plan),
        cmocka_unit_test_teardown(a_compile_error_names_the_users_file_and_line, forget_plan),
        cmocka_unit_test_teardown(slips_that_would_change_the_bits_do_not_compile, forget_plan),
        cmocka_unit_test_teardown(ordinary_c_compiles_whatever_its_names, forget_plan),
        cmocka_unit_test_teardown(a_state_that_is_too_large_is_refused, forget_plan),
    };
    return RUN_TESTS(tests);
}

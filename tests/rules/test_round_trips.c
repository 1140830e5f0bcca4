// Seeded properties: what is written, in any dialect and encoding, reads back the same.
#include "tests/support.h"

#include <iconv.h>

#include "host/formats/csv.h"
#include "host/formats/moving_ai.h"

enum {
    TRIALS = 300,
    MOST_SIDE = 6,
};

static arena pool;
static text out;

static int forget(void **state) {
    (void)state;
    arena_destroy(&pool);
    text_destroy(&out);
    return 0;
}

static int below(int count) {
    return (int)test_uniform(0, count) % count;
}

#define ONE_OF(...)                                                                                \
    ((const char *const[]){__VA_ARGS__})[below(COUNT_OF(((const char *const[]){__VA_ARGS__})))]

static float any_float(void) {
    const uint32_t bits = (uint32_t)below(1 << 16) << 16 | (uint32_t)below(1 << 16);
    float value;
    memcpy(&value, &bits, sizeof value);
    return isfinite(value) ? value : -0.0f;
}

static float usual_float(void) {
    return below(4) == 0 ? any_float() : (float)(below(40000) - 20000) / (below(2) ? 8.0f : 1.0f);
}

// Text that means something to YAML, CSV, C, HTML or a shell, between two letters.
static const char *awkward_word(void) {
    const char *word = "a";
    for (int i = below(6); i >= 0; i--)
        word = arena_format(&pool, "%s%s", word,
                            ONE_OF("\"", "'", "\\", ",", ";", "|", ": ", " #", "\n", "\t", "=",
                                   "%s", "[", "{", "&", "*", "<b>", "\xc3\xa9", "\xe6\x97\xa5",
                                   "\xf0\x9f\x8f\x83", "\xe2\x80\xa8", "\xc2\x85", "\x7f"));
    return arena_format(&pool, "%sz", word);
}

// Saves `out` with some line end and encoding, and empties it.
static void save_somehow(const char *path) {
    text whole = {0};
    const char *line_end = ONE_OF("\n", "\r\n", "\r");
    const char *encoding = ONE_OF("UTF-8", "UTF-8", "UTF-16LE", "UTF-16BE");
    text_add(&whole, "%s", below(2) || strcmp(encoding, "UTF-8") != 0 ? "\xef\xbb\xbf" : "");
    for (const char *at = out.chars; *at; at++)
        text_add_bytes(&whole, *at == '\n' ? line_end : at, *at == '\n' ? strlen(line_end) : 1);
    size_t left = whole.length, room = 2 * left;
    char *from = whole.chars, *bytes = arena_take(&pool, room, 1), *to = bytes;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    assert_int_equal(iconv(converter, &from, &left, &to, &room), 0);
    iconv_close(converter);
    write_bytes(path, bytes, (size_t)(to - bytes));
    text_destroy(&whole);
    text_destroy(&out);
}

typedef struct {
    const char *separator, *quote;
    bool decimal_commas;
} dialect;

// Starts a file, perhaps with a title.
static dialect start_table(bool allows_blanks) {
    dialect form = {below(5) == 0 && allows_blanks ? ONE_OF(" ", "   ")
                                                   : ONE_OF(",", ", ", ";", "\t", "|"),
                    ONE_OF("", "", "\"")};
    form.decimal_commas = below(2) && (form.quote[0] || strchr(";\t|", form.separator[0]));
    if (below(4) == 0)
        text_add(&out, "sep=%c\n", form.separator[0]);
    text_add(&out, "%s", ONE_OF("", "", "Monday\n\n", "# by hand\n"));
    return form;
}

static void add_number(dialect form, float value) {
    number_text shown = show_float(value);
    if (form.decimal_commas && strchr(shown.chars, '.'))
        *strchr(shown.chars, '.') = ',';
    text_add(&out, "%s%s%s", form.quote, shown.chars, form.quote);
}

static void end_row(dialect form) {
    text_add(&out, "%s\n%s", below(4) == 0 ? form.separator : "", below(4) == 0 ? "\n" : "");
}

// Rows of numbers. The last is 0.5, which settles what the file's 1,125 means.
static void add_rows(dialect form, float *cells, int width, int height, const char **notes) {
    for (int i = 0; i < width * height; i++) {
        cells[i] = i + 1 < width * height ? usual_float() : 0.5f;
        add_number(form, cells[i]);
        text_add(&out, "%s", (i + 1) % width > 0 || notes ? form.separator : "");
        if ((i + 1) % width == 0 && notes)
            csv_add_cell(&out, notes[i / width] = awkward_word());
        if ((i + 1) % width == 0)
            end_row(form);
    }
}

static void floats_keep_their_bits(void **state) {
    (void)state;
    for (int i = 0; i < 100 * TRIALS; i++) {
        const float value = any_float();
        const double wide = (double)value * test_uniform(0.5, 1);
        double read;
        assert_true(parse_real(show_double(wide).chars, &read));
        assert_memory_equal(&read, &wide, sizeof wide);
        assert_true(parse_real(show_float(value).chars, &read));
        const float back[] = {(float)read, strtof(show_literal(value).chars, NULL)};
        assert_memory_equal(back, ((float[]){value, value}), sizeof back);
    }
}

static void a_table_reads_back_in_every_dialect(void **state) {
    static const csv_column wanted[] = {{"gap_m"}, {"speed"}, {"note"}};
    for (int trial = 0; trial < TRIALS; trial++, forget(state)) {
        const dialect form = start_table(false);
        text_add(&out, "%s%s%s%snote\n", ONE_OF("speed", "SPEED", "\"speed\""), form.separator,
                 ONE_OF("gap_m", "Gap (m)"), form.separator);
        float cells[2 * MOST_SIDE];
        const char *notes[MOST_SIDE];
        const int rows = 1 + below(MOST_SIDE);
        add_rows(form, cells, 2, rows, notes);
        save_somehow("t.csv");
        csv_table table;
        assert_ok(csv_read(&pool, "t.csv", MEBIBYTES(1), wanted, 3, &table, &last_error));
        assert_int_equal(table.rows, rows);
        for (int i = 0; i < 2 * rows; i++) {
            double value;
            assert_ok(csv_number(&table, i / 2, 1 - i % 2, &value, &last_error));
            assert_memory_equal(&(float){(float)value}, &cells[i], sizeof(float));
            assert_string_equal(csv_cell(&table, i / 2, 2), notes[i / 2]);
        }
    }
}

static void a_grid_reads_back_in_every_dialect(void **state) {
    for (int trial = 0; trial < TRIALS; trial++, forget(state)) {
        const int width = 2 + below(MOST_SIDE - 1), height = 1 + below(MOST_SIDE);
        float cells[MOST_SIDE * MOST_SIDE];
        add_rows(start_table(true), cells, width, height, NULL);
        save_somehow("g.csv");
        number_grid grid;
        assert_ok(grid_read(&pool, "g.csv", &grid, &last_error));
        assert_true(grid.width == width && grid.height == height);
        assert_memory_equal(grid.cells, cells, (size_t)(width * height) * sizeof(float));
    }
}

static void a_map_and_its_scenarios_read_back(void **state) {
    for (int trial = 0; trial < TRIALS; trial++, forget(state)) {
        const int width = 1 + below(MOST_SIDE), height = 1 + below(MOST_SIDE);
        const int start = below(width * height), goal = below(width * height);
        float cells[MOST_SIDE * MOST_SIDE];
        text_add(&out, "%s\nheight%s%d\nWidth %d\nmap\n", ONE_OF("type octile", "TYPE\tOctile"),
                 ONE_OF(" ", "\t"), height, width);
        for (int i = 0; i < width * height; i++) {
            cells[i] = (float)(i != start && i != goal && below(2));
            text_add(&out, "%s%s",
                     cells[i] > 0 ? ONE_OF("@", "O", "T", "w") : ONE_OF(".", "G", "s"),
                     (i + 1) % width > 0 ? "" : ONE_OF("\n", " \n", "\n\n"));
        }
        const char *path = ONE_OF("a.map", "a.txt");
        save_somehow(path);
        number_grid level;
        assert_ok(grid_read(&pool, path, &level, &last_error));
        assert_true(level.width == width && level.height == height);
        assert_memory_equal(level.cells, cells, (size_t)(width * height) * sizeof(float));

        const dialect form = start_table(true);
        const int whole[] = {width,         height,       start % width,
                             start / width, goal % width, goal / width};
        const float length = (float)below(20000) / 8;
        text_add(&out, "%sversion 1%s\n0%s%s", form.quote, form.quote, form.separator,
                 ONE_OF("a.map", "my 2 levels/\xc3\xa9.map"));
        for (int i = 0; i <= COUNT_OF(whole); i++) {
            text_add(&out, "%s", form.separator);
            add_number(form, i < COUNT_OF(whole) ? (float)whole[i] : length);
        }
        end_row(form);
        save_somehow("a.scen");
        map_trip_list trips;
        assert_ok(map_read_trips(&pool, "a.scen", &level, &trips, &last_error));
        const map_trip *trip = trips.items;
        assert_true(trips.count == 1 && trip->listed_length == length);
        assert_true(trip->start.y * width + trip->start.x == start &&
                    trip->goal.y * width + trip->goal.x == goal);
    }
}

typedef struct {
    int64_t count;
    float rate;
    bool on;
    int mode;
    integer_list sizes;
    real_list weights;
    name_list names;
    const char *file;
} settings;

static const char *const modes[] = {"first", "null", "on", NULL};
static const config_key keys[] = {
    {"count", KEY_INTEGER, .offset = offsetof(settings, count), "1", -1e15, 1e15},
    {"rate", KEY_REAL, .offset = offsetof(settings, rate), "1", -INFINITY, INFINITY},
    {"on", KEY_SWITCH, .offset = offsetof(settings, on), "false"},
    {"null", KEY_CHOICE, .offset = offsetof(settings, mode), "first", .choices = modes},
    {"sizes", KEY_INTEGERS, .offset = offsetof(settings, sizes), .high = 1e6},
    {"weights", KEY_REALS, .offset = offsetof(settings, weights), .low = -INFINITY, INFINITY},
    {"names", KEY_NAMES, .offset = offsetof(settings, names)},
    {"file", KEY_PATH, .offset = offsetof(settings, file)},
    {0},
};

static void add_settings(const settings *given, const char *section) {
    const char *indent = section[0] ? ONE_OF("  ", "\t", "part.") : "";
    text_add(&out, "%s", section[0] && indent[0] != 'p' ? "Part:\n" : "");
    text_add(&out, "%s%s %s%lld\n", indent, ONE_OF("count:", "COUNT:\t"),
             given->count > 0 ? ONE_OF("", "+") : "", (long long)given->count);
    text_add(&out, "%srate: '%.9e'\n%snull: \"%s\"\n", indent, (double)given->rate, indent,
             modes[given->mode]);
    text_add(&out, "%son: %s\n", indent,
             given->on ? ONE_OF("true", "Yes", "ON") : ONE_OF("False", "no", ""));
    text_add(&out, "%ssizes: %de3\n%sweights: [%.9g, %.9g]\n%snames:\n", indent,
             (int)given->sizes.values[0] / 1000, indent, (double)given->weights.values[0],
             (double)given->weights.values[1], indent);
    for (int i = 0; i < given->names.count; i++) {
        text_add(&out, "        - ");
        text_add_quoted(&out, given->names.values[i]);
        text_add(&out, " # why\n");
    }
    text_add(&out, "%sfile: ", indent);
    text_add_quoted(&out, given->file);
}

// Reads c.yaml, and leaves the resolved config in `out`.
static void check_config(const settings *given, const char *section) {
    config_file config = {0};
    settings got;
    assert_ok(config_read(&config, "c.yaml", &last_error));
    assert_ok(
        config_check_keys(&config, section, (const config_key *const[]){keys, NULL}, &last_error));
    assert_ok(config_take_all(&config, section, keys, &got, &last_error));
    assert_true(got.count == given->count && got.on == given->on && got.mode == given->mode);
    assert_memory_equal(&got.rate, &given->rate, sizeof(float));
    assert_true(got.sizes.count == 1 && got.sizes.values[0] == given->sizes.values[0]);
    assert_true(got.weights.count == 2 && got.names.count == given->names.count);
    assert_memory_equal(got.weights.values, given->weights.values, 2 * sizeof(float));
    for (int i = 0; i < got.names.count; i++)
        assert_string_equal(got.names.values[i], given->names.values[i]);
    assert_true(path_same_file(got.file, given->file));
    config_write_settings(&config, NULL, &out);
    config_destroy(&config);
}

static void a_config_and_its_resolved_copy_give_the_same(void **state) {
    for (int trial = 0; trial < TRIALS; trial++, forget(state)) {
        const char *section = ONE_OF("", "part");
        const settings given = {
            (int64_t)test_uniform(-1e15, 1e15),
            any_float(),
            below(2),
            below(3),
            {(int64_t[]){1000 * (int64_t)below(1000)}, 1},
            {(float[]){any_float(), usual_float()}, 2},
            {(const char *[]){awkward_word(), "null", "no\xc2\xa0\xef\xbb\xbf\r."},
             below(4) ? 3 : 0},
            awkward_word()};
        write_file(given.file, "");
        add_settings(&given, section);
        for (int copy = 0; copy < 2; copy++) {
            save_somehow("c.yaml");
            check_config(&given, section);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_keep_their_bits),
        cmocka_unit_test_teardown(a_table_reads_back_in_every_dialect, forget),
        cmocka_unit_test_teardown(a_grid_reads_back_in_every_dialect, forget),
        cmocka_unit_test_teardown(a_map_and_its_scenarios_read_back, forget),
        cmocka_unit_test_teardown(a_config_and_its_resolved_copy_give_the_same, forget),
    };
    return RUN_TESTS(tests);
}

// The fuzz targets: each reader, and what the product goes on to do with what it has read.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/breeder/scores.h"
#include "host/controllers/behaviour/behaviour.h"
#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/kinds.h"
#include "host/controllers/ship.h"
#include "host/engine/lanes/rewrite.h"
#include "host/formats/csv.h"
#include "host/formats/moving_ai.h"
#include "host/formats/race_times.h"
#include "host/formats/recording.h"
#include "host/learners/gp/guides.h"
#include "host/runtime/model.h"
#include "host/store/store.h"
#include "host/task/path_finder.h"
#include "host/train/subject.h"
#include "host/train/sweep/plan.h"
#include "host/train/sweep/table.h"
#include "tests/fuzz/harness.h"

static stampede_error *const error = &fuzz_error;

// A few bytes may rightly ask for a large job, which is then read and no more.
enum {
    SMALL_GENES = 20000,
    SMALL_CELLS = 4096,
    ROWS = BLOCK_ROWS + 1,
};

static void require_same(const text *first, const text *second) {
    const char *a = text_string(first);
    const char *b = text_string(second);
    size_t same = 0;
    while (a[same] && a[same] == b[same])
        same++;
    const size_t from = same > 60 ? same - 60 : 0;
    error_write(error, "written first:\n%.160s\nand then:\n%.160s", a + from, b + from);
    REQUIRE(a[same] == b[same]);
}

// ---- Controllers

static bool is_legal(const stampede_port *action, float value) {
    for (int i = 0; i < action->point_count; i++) {
        if (value == action->points[i])
            return true;
    }
    return action->point_count == 0 && value >= action->low && value <= action->high;
}

// Memory is odd too in the last decision, as it is after a damaged saved game.
static void act_on_odd_senses(const stampede_controller *loaded) {
    static const float odd[] = {0.0f, NAN,   1.0f, INFINITY, -1.0f,  -INFINITY, 3e38f,
                                0.5f, -3e9f, 7.0f, 1e-45f,   300.0f, 2.0f};
    const int counts[] = {stampede_sense_count(loaded), stampede_memory_count(loaded),
                          stampede_action_count(loaded)};
    arena pool = {0};
    float *senses = arena_take(&pool, ROWS, (size_t)counts[0] * sizeof(float));
    float *memory = arena_take(&pool, ROWS, (size_t)counts[1] * sizeof(float));
    float *actions = arena_take(&pool, ROWS, (size_t)counts[2] * sizeof(float));
    for (int decision = 0; decision < 2; decision++) {
        for (int i = 0; i < ROWS * counts[0]; i++)
            senses[i] = odd[(i + decision) % COUNT_OF(odd)];
        for (int i = 0; decision > 0 && i < ROWS * counts[1]; i++)
            memory[i] = odd[i % COUNT_OF(odd)];
        stampede_act_batch(loaded, ROWS, senses, memory, actions);
        for (int i = 0; i < ROWS * counts[2]; i++)
            REQUIRE(is_legal(stampede_action_at(loaded, i % counts[2]), actions[i]));
        for (ptrdiff_t row = 0; row < ROWS; row++)
            REQUIRE(strlen(stampede_state_name(loaded, memory + row * counts[1])) < SIZE_MAX);
    }
    arena_destroy(&pool);
}

// As inspect, the report, the kernel and a game use it.
static void use_controller(const controller *control) {
    if (control->gene_count > SMALL_GENES)
        return;
    text out = {0};
    diagram drawn = {0};
    if (control->kind->emit_tables)
        control->kind->emit_tables(control, 0, &out);
    control->kind->emit(control, NULL, &out);
    if (control->genes_are_set) {
        control->kind->describe(control, &out);
        if (control->kind->draw)
            accepted(control->kind->draw(control, control->genes, &drawn, error));
        stampede_controller *loaded = NULL;
        MUST(ship_to_runtime(control, NULL, &loaded, error));
        act_on_odd_senses(loaded);
        stampede_unload(loaded);
    }
    arena_destroy(&drawn.pool);
    text_destroy(&out);
}

// Writes the rule base in another language or dialect, if it can be said there.
static bool convert(const controller *control, bool to_fcl, fuzzy_dialect dialect, text *out) {
    arena pool = {0};
    text warnings = {0};
    rule_base base;
    MUST(fuzzy_rule_base(control, &pool, &base, error));
    const bool able = accepted(rule_base_convert(&pool, &base, to_fcl, dialect, &warnings, error));
    if (able)
        rule_base_write(&base, out);
    text_destroy(&warnings);
    arena_destroy(&pool);
    return able;
}

// Every export can be read. Another dialect may then fill in what is left out, such as a range.
static void export_rules(const controller *control, bool to_fcl, fuzzy_dialect dialect) {
    arena pool = {0};
    text first = {0};
    text second = {0};
    rule_base again;
    if (convert(control, to_fcl, dialect, &first)) {
        MUST(rule_base_read(&pool, "exported", first.chars, DIALECT_DETECT, &again, error));
        rule_base_write(&again, &second);
        const char *own = controller_dialect(control);
        if (own ? to_fcl && strcmp(own, dialect_names[dialect]) == 0 : !to_fcl)
            require_same(&first, &second);
    }
    text_destroy(&first);
    text_destroy(&second);
    arena_destroy(&pool);
}

static void export_tree(const controller *control) {
    controller again = {0};
    text first = {0};
    text second = {0};
    tree_write(control, control->genes, &first);
    MUST(controller_start(&again, &tree_kind, "exported", error));
    MUST(tree_read(&again, "exported", text_string(&first), NULL, 0, error));
    tree_write(&again, again.genes, &second);
    require_same(&first, &second);
    text_destroy(&first);
    text_destroy(&second);
    controller_destroy(&again);
}

// As a learner may: to both ends of their ranges, and between.
static void scatter_genes(controller *control) {
    for (int i = 0; i < control->gene_count; i++) {
        const gene_spec *spec = &control->gene_specs[i];
        control->genes[i] = fminf(
            fmaxf((float)(i % 5 - 2) * (spec->is_integer ? 1.0f : 0.7f), spec->low), spec->high);
    }
    control->genes_are_set = true;
}

// For a task that has just the ports that the file uses.
static void tune(const controller *written) {
    const task_ports task = {written->senses, written->actions, written->tick_seconds};
    config_file config = {.name = "config"};
    controller control = {0};
    text setting = {0};
    text_add(&setting, "controller={kind: %s, file: %s%s}", written->kind->name, written->name,
             written->kind == &fuzzy_kind ? ", tune: [conclusions, sets, outputs, weights]" : "");
    MUST(config_override(&config, (const char *[]){setting.chars, NULL}, error));
    if (accepted(controller_create(&control, &config, &task, error))) {
        scatter_genes(&control);
        controller_express(&control, control.genes,
                           arena_take(&control.pool, (size_t)control.value_count, sizeof(float)));
        use_controller(&control);
    }
    controller_destroy(&control);
    config_destroy(&config);
    text_destroy(&setting);
}

// A rule base, a tree or a behaviour.
static bool read_written(const char *file) {
    controller control = {0};
    archive unused = {0};
    const bool read = accepted(controller_open(&control, file, NULL, &unused, error));
    if (read)
        use_controller(&control);
    if (read && control.kind == &fuzzy_kind) {
        export_rules(&control, false, DIALECT_FUZZYLITE);
        for (int dialect = DIALECT_DETECT + 1; dialect_names[dialect]; dialect++)
            export_rules(&control, true, (fuzzy_dialect)dialect);
    }
    if (read && control.kind == &tree_kind)
        export_tree(&control);
    else if (read)
        tune(&control);
    controller_destroy(&control);
    return read;
}

static void make_fcl(const char *file, text *seed) {
    controller control = {0};
    archive unused = {0};
    MUST(controller_open(&control, file, NULL, &unused, error));
    REQUIRE(convert(&control, true, DIALECT_FUZZYLITE, seed));
    controller_destroy(&control);
}

// ---- Sealed files

// A changed controller seldom gives its known answers, so it also acts without that check.
static void load_unchecked(const archive *file) {
    reader in = {file->name, "controller", file->arrays, (size_t)file->count, .error = error};
    stampede_controller *loaded = stampede_model_read(&in, (stampede_allocator){0});
    if (accepted(in.status))
        act_on_odd_senses(loaded);
    stampede_unload(loaded);
}

// The game lists the senses backwards, after one of its own.
static void load_in_another_order(const char *file, const stampede_controller *plain) {
    const char *names[MOST_PORTS + 2] = {"the game's own"};
    const int count = stampede_sense_count(plain);
    for (int i = 0; i < count; i++)
        names[count - i] = stampede_sense_at(plain, i)->name;
    stampede_controller *loaded = NULL;
    if (accepted(stampede_load(file, &(stampede_load_options){.senses = names}, &loaded, error)))
        act_on_odd_senses(loaded);
    stampede_unload(loaded);
}

static bool read_sealed(const char *file) {
    stampede_controller *loaded = NULL;
    const stampede_status status = stampede_load(file, NULL, &loaded, error);
    if (status != STAMPEDE_FAILED || !strstr(error->message, "known answers"))
        accepted(status);
    if (loaded)
        load_in_another_order(file, loaded);
    stampede_unload(loaded);

    subject *opened = calloc(1, sizeof *opened);
    REQUIRE(opened);
    if (accepted(store_read(&opened->file, file, error))) {
        load_unchecked(&opened->file);
        if (accepted(controller_load(&opened->controller, &opened->file, "controller", error)))
            use_controller(&opened->controller);
        if (archive_find(&opened->file, "scenario", "config"))
            accepted(subject_take_stored_world(opened, NULL, NULL, error));
    }
    subject_close(opened);
    free(opened);
    return status == STAMPEDE_OK;
}

// From a config, or from a controller's file.
static void make_sealed(const char *file, text *seed) {
    static experiment plan;
    archive store = {.name = file};
    if (path_ends_with(file, ".h5")) {
        MUST(store_read(&store, file, error));
    } else {
        MUST(experiment_read(&plan, file, NULL, error));
        scatter_genes(&plan.trainee);
        controller_save(&plan.trainee, plan.trainee.genes, &store, "controller");
        MUST(ship_prepare(&store, error));
    }
    sealed_pack(&store, seed);
    archive_destroy(&store);
    experiment_destroy(&plan);
    memset(&plan, 0, sizeof plan);
}

// ---- Configs and tasks

static experiment *new_experiment(void) {
    experiment *plan = calloc(1, sizeof *plan);
    REQUIRE(plan);
    return plan;
}

static void free_experiment(experiment *plan) {
    experiment_destroy(plan);
    free(plan);
}

// A run's own config.yaml must give the same run.
static bool read_config(const char *file) {
    experiment *plan = new_experiment();
    const bool read = accepted(experiment_read(plan, file, NULL, error));
    text first = {0};
    if (read) {
        archive store = {0};
        scenario_save(&plan->world, &store);
        archive_destroy(&store);
        use_controller(&plan->trainee);
        config_write_settings(&plan->config, NULL, &first);
    }
    free_experiment(plan);
    if (!read)
        return false;
    text second = {0};
    harness_write("resolved.yaml", first.chars, first.length);
    plan = new_experiment();
    MUST(experiment_read(plan, "resolved.yaml", NULL, error));
    config_write_settings(&plan->config, NULL, &second);
    require_same(&first, &second);
    free_experiment(plan);
    text_destroy(&first);
    text_destroy(&second);
    return true;
}

static bool read_task(const char *file) {
    experiment *plan = new_experiment();
    text setting = {0};
    source_text lanes = {0};
    text_add(&setting, "task=%s", file);
    plan->config.name = "config";
    MUST(config_override(&plan->config, (const char *[]){setting.chars, NULL}, error));
    const bool read = accepted(scenario_read(&plan->world, &plan->config, NULL, error));
    if (read)
        accepted(task_add_for_lanes(&lanes, &plan->world, 8, error));
    source_destroy(&lanes);
    text_destroy(&setting);
    free_experiment(plan);
    return read;
}

// ---- Tables

static void find_routes(const number_grid *level, const map_trip *trips, int count) {
    path_finder finder = {level};
    for (int i = 0; i < count && i < 4; i++)
        MUST(path_find(&finder, trips[i].start, trips[i].goal, error));
    path_finder_destroy(&finder);
}

// As a level or a grid; else as trips through a level.
static bool read_map(const char *file) {
    static const float ground[48 * 48] = {[49] = 1.0f};
    arena pool = {0};
    number_grid level;
    number_grid derived;
    map_trip_list trips;
    bool read = accepted(grid_read(&pool, file, &level, error));
    if (read && level.width * level.height <= SMALL_CELLS) {
        accepted(level_walls(&pool, &level, &derived, error));
        accepted(level_route(&pool, &level, (route_style){1.0, 4.0}, &derived, error));
        level_fans(&level, arena_take(&pool, (size_t)level.width * (size_t)level.height, 16));
    } else if (!read) {
        level = (number_grid){ground, 48, 48};
        read = accepted(map_read_trips(&pool, file, &level, &trips, error));
        find_routes(&level, trips.items, read ? trips.count : 0);
    }
    arena_destroy(&pool);
    return read;
}

// As senses, and as race times.
static bool read_csv(const char *file) {
    static const csv_column wanted[] = {{"distance_m"}, {"speed_mps", true}, {"time", true}};
    arena pool = {0};
    csv_table table;
    race_times times;
    const bool read =
        accepted(csv_read(&pool, file, MEBIBYTES(1), wanted, COUNT_OF(wanted), &table, error));
    for (int cell = 0; read && cell < table.rows * table.columns; cell++) {
        double value;
        if (accepted(csv_number(&table, cell / table.columns, cell % table.columns, &value, error)))
            REQUIRE(isfinite(value));
    }
    const bool timed = accepted(race_times_read(&pool, file, &times, error));
    for (int i = 0; timed && i < times.count; i++) {
        const race_time *row = &times.rows[i];
        REQUIRE(row->at_m > 0.0 && row->at_m <= row->distance_m && row->time_s > 0.0);
        REQUIRE(show_race_time(row->time_s).chars[0]);
    }
    arena_destroy(&pool);
    return read || timed;
}

static bool read_recording(const char *file) {
    static const float gears[] = {0, 1, 5};
    static const stampede_port ports[] = {
        {"speed"}, {"gap"}, {"push", -1, 1}, {"gear", 0, 5, gears, 3}};
    const recording_plan plan = {ports, ports + 2, 2, 2, .seats = 2, .tick_seconds = 0.05f};
    recording play = {0};
    const bool read = accepted(recording_add_file(&play, file, &plan, error));
    size_t rows = 0;
    for (int i = 0; read && i < play.episode_count; i++) {
        const recorded_episode *episode = &play.episodes[i];
        for (const recorded_track *track = episode->tracks;
             track < episode->tracks + episode->track_count; track++) {
            REQUIRE(track->seat < 2 && track->first_tick >= episode->first_tick &&
                    track->first_tick - episode->first_tick + track->ticks <= episode->ticks);
            for (int age = 0; age < track->ticks; age++, rows++) {
                const float *row = recorded_row(&play, episode, track, age);
                REQUIRE(isfinite(row[0]) && isfinite(row[1]) && fabsf(row[2]) <= 1);
                REQUIRE(row[3] == 0 || row[3] == 1 || row[3] == 5);
            }
        }
    }
    REQUIRE(!read || rows == play.row_count);
    recording_destroy(&play);
    return read;
}

// ---- Guiding paths and logs

static bool read_sweep(const char *file) {
    json_t *entries, *table;
    if (!accepted(sweep_list_read(file, &entries, error)))
        return false;
    for (size_t i = 0; i < json_array_size(entries); i++)
        MUST(sweep_entry_score(json_array_get(entries, i), i % 3 ? (double)i : NAN, 1.0, error));
    MUST(sweep_table(entries, &table, error));
    json_decref(table);
    json_decref(entries);
    return true;
}

static bool read_paths(const char *file) {
    static experiment door;
    if (!door.trainee.kind)
        MUST(experiment_read(&door, "door-llgp.yaml", NULL, error));
    guide_paths paths = {0};
    guide_paths again = {0};
    text first = {0};
    text second = {0};
    const bool read = accepted(guides_read(&paths, file, &door.trainee, error));
    for (int i = 0; read && i < paths.set_count; i++) {
        const guide_set *set = &paths.sets[i];
        lineage before = {0};
        for (int depth = 0, step; depth < 40 && (step = guides_next(set, &before)); depth++)
            lineage_add(&before, set->steps[step].node, set->steps[step].last_branch);
    }
    if (read && guides_write(&paths, &first) > 0) {
        harness_write("written.paths", first.chars, first.length);
        MUST(guides_read(&again, "written.paths", &door.trainee, error));
        guides_write(&again, &second);
        require_same(&first, &second);
    }
    arena_destroy(&paths.pool);
    arena_destroy(&again.pool);
    text_destroy(&first);
    text_destroy(&second);
    return read;
}

// Each "*" after a comma becomes the line's check, if there is room for that.
static void mend_log(char *bytes, size_t size) {
    for (size_t at = 1, line = 0; at + 8 <= size; at++) {
        line = bytes[at - 1] == '\n' ? at : line;
        if (bytes[at - 1] != ',' || bytes[at] != '*')
            continue;
        char check[16];
        format_into(check, sizeof check, "%08" PRIx32, play_line_check(bytes + line, at - line));
        memcpy(bytes + at, check, 8);
    }
}

static bool read_log(const char *file) {
    static const int64_t tags[] = {0, 1, 20};
    play_scores scores;
    MUST(play_scores_read(file, tags, COUNT_OF(tags), &scores, error));
    for (int i = 0; i < COUNT_OF(tags); i++)
        REQUIRE(scores.segments[i] >= 0 && scores.seconds[i] >= 0.0);
    return scores.torn_lines == 0;
}

const fuzz_target fuzz_targets[] = {
    {"fcl", "input.fcl", read_written, "rules/*.c",
     "configs/steering-start.fll tests/behaviours/*.fll", make_fcl},
    {"fll", "input.fll", read_written, "rules/*.c", "configs/*.fll tests/behaviours/*.fll"},
    {"map", "input.txt", read_map, "formats/grid.c formats/moving_ai.c",
     "configs/*.map configs/*.scen tests/tasks/*.csv"},
    {"csv", "input.csv", read_csv, "formats/csv*.c formats/race_times.c", "configs/*.csv"},
    {"recording", "input.csv", read_recording, "formats/csv*.c formats/recording.c", ""},
    {"config", "input.yaml", read_config,
     "controllers/*.c learners/*.c engine/scenario.c train/experiment.c train/critic.c",
     "configs/*.yaml tests/tasks/*.yaml"},
    {"sweep", "sweep.json", read_sweep, "train/sweep/plan.c train/sweep/table.c", ""},
    {"paths", "input.paths", read_paths, "learners/gp/guides.c", ""},
    {"log", "input.log", read_log, "breeder/scores.c", "", .mend = mend_log},
    {"runtime", "input.h5", read_sealed, "runtime/*.c",
     "tests/fixtures/*/*/best.h5 tests/fuzz/inputs/config/ship-*", make_sealed, sealed_mend},
    {"tree", "input.tree", read_written, "controllers/tree/*.c", "configs/*.tree"},
    {"behaviour", "input.yaml", read_written, "controllers/behaviour/*.c",
     "configs/behaviours/* tests/behaviours/*.yaml"},
    {"task", "input.c", read_task, "task/*.c task/dialect/*.c", "configs/*.c tests/tasks/*.c"},
    {"experience", "input.h5", read_experience, "learners/experience.c",
     "tests/fixtures/v1/experience.h5", make_stored, sealed_mend},
    {"generation", "input.h5", read_generation, "breeder/breeder.c",
     "tests/fixtures/v1/play/generation.h5", make_stored, sealed_mend},
    {0},
};

#include "host/engine/scenario.h"

#include <string.h>

#include "host/base/digest.h"
#include "host/controllers/kinds.h"

enum {
    MAX_TASK_CELLS = 4 * MAX_GRID_CELLS
};

enum {
    TASK_KEY,
    PARAMETERS_KEY,
    SEATS_KEY,
    MAX_TICKS_KEY,
    OPPONENTS_KEY,
    LEARNER_SEATS_KEY,
};

const config_key scenario_keys[] = {
    [TASK_KEY] = {"task", KEY_PATH, KEY_FREE_ON_RESUME, offsetof(scenario, task_name),
                  .choices = built_in_tasks,
                  .help = "A built-in task, or your own C file. Required."},
    [PARAMETERS_KEY] = {"parameters", KEY_SECTION,
                        .help = "The parameters that the task declares. A number also takes `[low, "
                                "high]`, and the others a list, "
                                "from which each episode [draws its own "
                                "value](../guide/tasks.md#parameters-that-vary)."},
    [SEATS_KEY] = {"seats", KEY_INTEGER, .offset = offsetof(scenario, seats), .low = 1, MAX_SEATS,
                   .help = "Characters in an episode. The task gives the default and the range."},
    [MAX_TICKS_KEY] = {"max_ticks", KEY_INTEGER, .offset = offsetof(scenario, max_ticks), .low = 1,
                       MAX_TICKS, .help = "An episode's time limit. The task gives the default."},
    [OPPONENTS_KEY] = {"opponents", KEY_PATHS, KEY_FREE_ON_RESUME,
                       offsetof(scenario, opponent_paths),
                       .help = "Fixed controllers (files or run folders), which take the seats "
                               "outside `learner_seats` in turn. In a league, they join the pool."},
    [LEARNER_SEATS_KEY] =
        {"learner_seats", KEY_INTEGERS, .offset = offsetof(scenario, learner_seats), .low = 0,
         MAX_SEATS - 1,
         .help = "The seats of the controller in training, counted from 0. By default it takes "
                 "seat 0, or every seat when there are no opponents and no league."},
    {0},
};

static const char *stored_name(const char *path) {
    return path + strlen(STORED_PREFIX);
}

static bool is_stored(const char *path, const archive *stored) {
    return stored && strncmp(path, STORED_PREFIX, strlen(STORED_PREFIX)) == 0;
}

// Whether walls, a route or rays take its 0 for open ground.
static bool is_level(const task_spec *task, const task_parameter *grid) {
    int files = 0;
    for (const task_parameter *each = task->parameters;
         each < task->parameters + task->parameter_count; each++) {
        if (each->origin != GRID_FROM_FILE && &task->parameters[each->level] == grid)
            return true;
        files += each->origin == GRID_FROM_FILE && each->key.type == KEY_PATH;
    }
    return files == 1 && code_mentions(&task->code, "stampede_ray_grid");
}

static stampede_status load_grid(task_spec *task, task_parameter *parameter, int index,
                                 const archive *stored, stampede_error *error) {
    const char *path = parameter->paths.values[index];
    number_grid *grid = &parameter->grids[index];
    if (!is_stored(path, stored))
        return (is_level(task, parameter) ? grid_read_level : grid_read)(&task->pool, path, grid,
                                                                         error);
    named_array cells = {stored_name(path), ARRAY_FLOAT32, 2, {ANY_LENGTH, ANY_LENGTH}, NULL};
    TRY(archive_get(stored, "scenario", &cells, error));
    if (array_bytes(&cells) == 0 || array_bytes(&cells) > MAX_GRID_CELLS * sizeof(float))
        return archive_refuse(stored, "", cells.name, "is empty or too large", error);
    *grid = (number_grid){cells.data, (int)cells.shape[1], (int)cells.shape[0]};
    return STAMPEDE_OK;
}

// Always worked out afresh, so that it follows a level which has been swapped.
static stampede_status derive_grid(task_spec *task, task_parameter *parameter, int index,
                                   stampede_error *error) {
    const number_grid *level = &task->parameters[parameter->level].grids[index];
    number_grid *grid = &parameter->grids[index];
    const stampede_status status =
        parameter->origin == GRID_OF_WALLS
            ? level_walls(&task->pool, level, grid, error)
            : level_route(&task->pool, level, parameter->style, grid, error);
    return error_at(status, error, parameter->paths.values[index]);
}

// Walls and a route each count as their level does, and none is worked out until all are known to
// fit.
static stampede_status load_grids(task_spec *task, const archive *stored, stampede_error *error) {
    task_parameter *const end = task->parameters + task->parameter_count;
    int64_t cells = 0;
    for (task_parameter *parameter = task->parameters; parameter < end; parameter++) {
        const task_parameter *level =
            parameter->origin == GRID_FROM_FILE ? parameter : &task->parameters[parameter->level];
        parameter->grids =
            arena_take(&task->pool, (size_t)parameter->paths.count, sizeof(number_grid));
        if (!parameter->grids)
            return NO_MEMORY(error);
        for (int i = 0; i < parameter->paths.count; i++) {
            if (level == parameter)
                TRY(load_grid(task, parameter, i, stored, error));
            cells += (int64_t)level->grids[i].width * level->grids[i].height;
            if (cells > MAX_TASK_CELLS)
                return BAD_INPUT(
                    error,
                    "%s: with '%s', the task's grids, walls and routes have more than %s "
                    "cells, the limit. Use fewer, or coarser ones.",
                    level->paths.values[i], parameter->key.name, show_count(MAX_TASK_CELLS).chars);
        }
    }
    for (task_parameter *parameter = task->parameters; parameter < end; parameter++) {
        for (int i = 0; parameter->origin != GRID_FROM_FILE && i < parameter->paths.count; i++)
            TRY(derive_grid(task, parameter, i, error));
    }
    return STAMPEDE_OK;
}

static stampede_status load_opponent(scenario *self, int index, const archive *stored,
                                     stampede_error *error) {
    controller *opponent = &self->opponents[index];
    const char *path = self->opponent_paths.values[index];
    if (is_stored(path, stored)) {
        char group[SEAL_NAME_SIZE];
        format_into(group, sizeof group, "scenario/%s", stored_name(path));
        TRY(controller_load(opponent, stored, group, error));
    } else {
        archive file = {0};
        const stampede_status status =
            controller_open(opponent, path, &self->task.ports, &file, error);
        archive_destroy(&file);
        TRY(status);
    }
    return controller_check_fit(opponent, &self->task.ports, error);
}

static stampede_status deal_seats(scenario *self, const config_file *config,
                                  stampede_error *error) {
    const int offered = self->opponent_paths.count;
    if (offered >= MAX_SEATS)
        return BAD_INPUT(error, "%s: there are more opponents than seats. List at most %d.",
                         config_where(config, "", "opponents"), MAX_SEATS - 1);
    bool taken[MAX_SEATS] = {self->learner_seats.count == 0};
    for (int i = 0; i < self->learner_seats.count; i++)
        taken[self->learner_seats.values[i]] = true;
    int dealt = 0;
    for (int seat = 0; seat < self->seats; seat++) {
        if (taken[seat] ||
            (offered == 0 && (self->learner_seats.count == 0 || self->awaits_league)))
            self->learner_seat_count++;
        else if (offered > 0)
            self->players[seat] = 1 + dealt++ % offered;
        else
            return BAD_INPUT(error, "%s: nobody sits in seat %d. List it here, or set 'opponents'.",
                             config_where(config, "", "learner_seats"), seat);
    }
    self->opponent_count = offered;
    self->seated_opponents = dealt < offered ? dealt : offered;
    return STAMPEDE_OK;
}

// Reads a key whose default and range come from the task.
static stampede_status take_within(scenario *self, config_file *config, int key, int fallback,
                                   int low, int high, stampede_error *error) {
    const number_text shown = show_double(fallback);
    config_key narrowed = scenario_keys[key];
    narrowed.fallback = fallback >= 0 ? shown.chars : NULL;
    narrowed.low = low;
    narrowed.high = high;
    return config_take(config, "", &narrowed, self, error);
}

stampede_status scenario_read(scenario *self, config_file *config, const archive *stored,
                              stampede_error *error) {
    task_spec *task = &self->task;
    TRY(config_take(config, "", &scenario_keys[TASK_KEY], self, error));
    if (!self->task_name)
        return BAD_INPUT(error,
                         "%s:1: no task is named. Add 'task: runner', or the path of your "
                         "own C file.",
                         config->name);
    if (is_stored(self->task_name, stored))
        return BAD_INPUT(
            error,
            "%s: it was trained on the task file '%.80s', and holds none of its source. "
            "Pass that task's config with --config, or name the run folder.",
            stored->name, stored_name(self->task_name));
    TRY(task_read(task, self->task_name, config, error));
    TRY(take_within(self, config, SEATS_KEY, task->seats, task->fewest_seats, task->most_seats,
                    error));
    TRY(take_within(self, config, MAX_TICKS_KEY, task->max_ticks, 1, MAX_TICKS, error));
    TRY(config_take(config, "", &scenario_keys[OPPONENTS_KEY], self, error));
    TRY(take_within(self, config, LEARNER_SEATS_KEY, -1, 0, (int)self->seats - 1, error));
    TRY(deal_seats(self, config, error));
    for (int i = 0; i < self->opponent_count; i++)
        TRY(load_opponent(self, i, stored, error));
    return load_grids(task, stored, error);
}

static const char *grid_name(int parameter, int index, archive *store) {
    return index == 0 ? archive_group(store, "grid_%d", parameter)
                      : archive_group(store, "grid_%d_%d", parameter, index);
}

// One end of a range, or one entry of a list.
static void write_entry(const task_parameter *parameter, int place, double entry, archive *store,
                        text *yaml) {
    if (parameter->key.type == KEY_REAL)
        text_add(yaml, "%s", show_float((float)entry).chars);
    else if (parameter->key.choices)
        text_add(yaml, "\"%s\"", parameter->key.choices[parameter->listed.values[(int)entry]]);
    else if (parameter->key.type == KEY_INTEGER)
        text_add(yaml, "%d", (int)entry);
    else if (parameter->key.type == KEY_SWITCH)
        text_add(yaml, "%s", parameter->listed.values[(int)entry] ? "true" : "false");
    else if (parameter->paths.count > 0)
        text_add(yaml, "\"" STORED_PREFIX "%s\"", grid_name(place, (int)entry, store));
    else
        text_add(yaml, "null");
}

// As in the final world, whatever a curriculum starts with.
static void save_parameter(const task_parameter *parameter, int place, archive *store, text *yaml) {
    for (int i = 0; i < parameter->paths.count; i++) {
        const number_grid *grid = &parameter->grids[i];
        archive_add_matrix(store, "scenario", grid_name(place, i, store), ARRAY_FLOAT32,
                           grid->cells, (size_t)grid->height, (size_t)grid->width);
    }
    if (parameter->origin != GRID_FROM_FILE)
        return;
    const double *range = parameter->range;
    const bool is_list = parameter->listed.count + parameter->paths.count > 0;
    const int count = range[0] == range[1] ? 1 : is_list ? (int)range[1] + 1 : 2;
    text_add(yaml, "  %s: %s", parameter->key.name, count > 1 ? "[" : "");
    for (int i = 0; i < count; i++) {
        text_add(yaml, "%s", i > 0 ? ", " : "");
        write_entry(parameter, place, is_list ? range[0] + i : range[i], store, yaml);
    }
    text_add(yaml, "%s\n", count > 1 ? "]" : "");
}

void scenario_save(const scenario *self, archive *store) {
    const task_spec *task = &self->task;
    archive_add_text(store, "scenario", "task", task->name);
    if (!task->built_in)
        archive_add_text(store, "scenario", "task_digest", show_digest(task->digest).chars);

    text yaml = {0};
    text_add(&yaml, "task: ");
    text_add_quoted(&yaml,
                    archive_group(store, "%s%s", task->built_in ? "" : STORED_PREFIX, task->name));
    text_add(&yaml, "\nseats: %d\nmax_ticks: %d\nlearner_seats: [", (int)self->seats,
             (int)self->max_ticks);
    for (int i = 0; i < self->learner_seats.count; i++)
        text_add(&yaml, "%s%d", i > 0 ? ", " : "", (int)self->learner_seats.values[i]);
    text_add(&yaml, "]\nopponents: [");
    for (int i = 0; i < self->opponent_count; i++) {
        text_add(&yaml, "%s\"" STORED_PREFIX "opponent_%d\"", i > 0 ? ", " : "", i);
        controller_save(&self->opponents[i], self->opponents[i].genes, store,
                        archive_group(store, "scenario/opponent_%d", i));
    }
    text_add(&yaml, "]\nparameters:\n");
    for (int i = 0; i < task->parameter_count; i++)
        save_parameter(&task->parameters[i], i, store, &yaml);
    archive_add_built_text(store, "scenario", "config", &yaml);
}

stampede_status scenario_stored_config(const archive *store, config_file *config,
                                       stampede_error *error) {
    char *yaml;
    return config_parse_stored(config, store, "scenario", "config", &yaml, error);
}

bool scenario_stored_is_built_in(const archive *store) {
    return archive_find(store, "scenario", "task") &&
           !archive_find(store, "scenario", "task_digest");
}

stampede_status scenario_is_stored_task(const scenario *self, const archive *store, bool *same,
                                        stampede_error *error) {
    const bool built_in = scenario_stored_is_built_in(store);
    const number_text digest = show_digest(self->task.digest);
    arena pool = {0};
    char *stored;
    const stampede_status status = archive_get_text(
        store, "scenario", built_in ? "task" : "task_digest", &pool, &stored, error);
    *same = status == STAMPEDE_OK && built_in == self->task.built_in &&
            strcmp(stored, built_in ? self->task.name : digest.chars) == 0;
    arena_destroy(&pool);
    return status;
}

void scenario_destroy(scenario *self) {
    task_destroy(&self->task);
    for (int i = 0; i < MAX_SEATS; i++)
        controller_destroy(&self->opponents[i]);
}

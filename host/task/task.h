// A task on the host: its source, and what it declares (include/stampede/task.h) once a config has
// set its parameters.
#ifndef HOST_TASK_TASK_H
#define HOST_TASK_TASK_H

#include "host/base/embedded.h"
#include "host/controllers/controller.h"
#include "host/task/dialect/code.h"
#include "host/task/level.h"

enum {
    MAX_SEATS = 64,
    MAX_PROPS = 1024,
    MAX_METRICS = 64,
    MAX_PARAMETERS = 1024,
    MAX_LISTED = 1024, // words or files of one parameter
    MAX_TICKS = 1000000000,
};

#define CURRICULUM_START "curriculum.start"

// Where a grid's cells come from.
typedef enum {
    GRID_FROM_FILE,
    GRID_OF_WALLS,
    GRID_OF_ROUTE,
} grid_origin;

typedef struct {
    // KEY_REAL, KEY_INTEGER (with `choices` for an option), KEY_SWITCH, or KEY_PATH for a grid
    config_key key;
    union {
        float real;
        int64_t integer;
        bool on;
    } value; // the middle of a range, or the first of a list
    // Each episode takes a value uniformly from `range`. In a curriculum, that begins as `start`.
    // For an option, a switch or a grid, both count places in `listed` or `grids`.
    double range[2], start[2];
    bool ranged; // whether those four differ at all
    integer_list listed;
    name_list paths;    // of a grid, or of the level that it is worked out from
    number_grid *grids; // one for each path; the scenario loads them
    grid_origin origin;
    int level;         // the parameter that walls or a route are worked out from
    route_style style; // of a route
} task_parameter;

// A STAMPEDE_FORBIDDEN.
typedef struct {
    const char *name, *action;
    int first_flag, flag_count; // among the senses
    const token *declared;
} task_mask;

#define CLOSED_MASK_REMEDY                                                                         \
    "In stampede_observe, always leave one open, such as a choice to do nothing."

// Starts as {0}.
typedef struct {
    arena pool;
    const char *name; // a built-in task's, or a file's without its folder
    bool built_in;
    uint64_t digest; // of its source
    task_code code;
    text ready_source; // if it is not empty, every compiler gets this in the place of `code`
    task_ports ports;
    task_mask *masks;
    int mask_count;
    task_parameter *parameters;
    int parameter_count;
    int ranged_count;
    config_setting *start_settings; // the curriculum's, for its reader to add to the config's
    int start_count;
    name_list metrics;
    int seats, fewest_seats, most_seats;
    int max_ticks;
    int props;
    bool props_move;
} task_spec;

// `name` is one of built_in_tasks or a path. Takes the config's `parameters` section, and
// CURRICULUM_START.
stampede_status task_read(task_spec *task, const char *name, config_file *config,
                          stampede_error *error);
void task_destroy(task_spec *task);

#endif

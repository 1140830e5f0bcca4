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
    MAX_TICKS = 1000000000,
};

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
        const char *path;
    } value;     // the middle, if it has a range
    bool ranged; // a real that each episode takes uniformly from `range`
    float range[2];
    number_grid grid; // the scenario loads it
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
    name_list metrics;
    int seats, fewest_seats, most_seats;
    int max_ticks;
    int props;
    bool props_move;
} task_spec;

// `name` is one of built_in_tasks or a path. Takes the config's `parameters` section.
stampede_status task_read(task_spec *task, const char *name, config_file *config,
                          stampede_error *error);
void task_destroy(task_spec *task);

#endif

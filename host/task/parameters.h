// For the reader of tasks (task.c): the declarations of parameters, each of which takes its value
// from the config as it is read.
#ifndef HOST_TASK_PARAMETERS_H
#define HOST_TASK_PARAMETERS_H

#include "host/task/dialect/parser.h"
#include "host/task/task.h"

// One declaration, with its arguments worked out.
typedef struct {
    const token *start;
    const char *name;
    const token *name_token;
    name_list words; // the names after its own
    double numbers[MAX_POINTS + 2];
    int count;
} declaration;

typedef struct {
    task_spec *task;
    config_file *config;
    const char *path;
    parser parser;
    c_symbol *symbols[MAX_PARAMETERS]; // that stand for the parameters in declarations
    text untouched, array_lengths;
    int array_length; // of the latest declaration, or 0
    stampede_error *error;
} task_reader;

// Gives one of the declaration's numbers, which must be whole and from `low` to `high`.
stampede_status declared_whole_number(task_reader *in, const declaration *found, int index, int low,
                                      int high, int *value);

// Adds what is declared to the task.
typedef stampede_status declare_function(task_reader *in, const declaration *found);

declare_function declare_real, declare_integer, declare_switch, declare_grid, declare_option,
    declare_walls, declare_route;

#endif

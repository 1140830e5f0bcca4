// Parameters that a config gives as [low, high], so that each episode has a value of its own; and
// what such a range makes of a declaration that uses the parameter.
#ifndef HOST_TASK_RANGES_H
#define HOST_TASK_RANGES_H

#include "host/task/parameters.h"

// Like config_take for the parameter's key, but a real may be a range.
stampede_status parameter_take(config_file *config, task_parameter *parameter,
                               stampede_error *error);

// What an expression comes to in different episodes.
typedef struct {
    const task_parameter *ranged; // one with a range that it uses; null if it never varies
    double middle;                // with each range at its middle
    double least, most;           // of that, and of every combination of the ranges' ends
} number_span;

// Works out the expression at *at, and moves past it.
stampede_status span_evaluate(task_reader *in, const token **at, number_span *span);

#endif

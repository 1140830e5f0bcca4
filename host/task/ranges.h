// Parameters that vary: by a range or a list, from which each episode has a value of its own, and
// by a curriculum. And what that makes of a declaration that uses the parameter.
#ifndef HOST_TASK_RANGES_H
#define HOST_TASK_RANGES_H

#include "host/task/parameters.h"

// These fill the parameter's value and range from the config, and then its start.
stampede_status parameter_take(task_reader *in, task_parameter *parameter);
stampede_status parameter_take_start(task_reader *in, task_parameter *parameter);

// The least and the most of its range and its start.
static inline double parameter_least(const task_parameter *parameter) {
    return parameter->range[0] < parameter->start[0] ? parameter->range[0] : parameter->start[0];
}
static inline double parameter_most(const task_parameter *parameter) {
    return parameter->range[1] > parameter->start[1] ? parameter->range[1] : parameter->start[1];
}

// What an expression comes to in different episodes.
typedef struct {
    const task_parameter *ranged; // one with a range that it uses; null if it never varies
    double middle;                // with each parameter at its `value`
    double least, most; // of that, and of every combination of ranges' ends and lists' entries
} number_span;

// Works out the expression at *at, and moves past it.
stampede_status span_evaluate(task_reader *in, const token **at, number_span *span);

#endif

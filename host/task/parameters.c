#include "host/task/parameters.h"

#include <math.h>
#include <string.h>

#include "host/task/ranges.h"

stampede_status declared_whole_number(task_reader *in, const declaration *found, int index, int low,
                                      int high, int *value) {
    const double number = found->numbers[index];
    if (number != floor(number) || number < low || number > high)
        return token_refuse(found->start, in->error,
                            "%s is out of place. Give a whole number from %d to %d.",
                            show_double(number).chars, low, high);
    *value = (int)number;
    return STAMPEDE_OK;
}

static stampede_status append_parameter(task_reader *in, const declaration *found, key_type type) {
    task_spec *task = in->task;
    for (int i = 0; i < task->parameter_count; i++) {
        if (i + 1 == MAX_PARAMETERS || same_name(task->parameters[i].key.name, found->name))
            return token_refuse(found->start, in->error,
                                "a task has at most %d parameters, with different names. Rename or "
                                "remove '%s'.",
                                MAX_PARAMETERS, found->name);
    }
    task_parameter *added;
    ARENA_APPEND(&task->pool, task->parameters, task->parameter_count, added, in->error);
    added->key = (config_key){found->name,
                              type,
                              type == KEY_PATH ? KEY_FREE_ON_RESUME : 0,
                              offsetof(task_parameter, value),
                              .low = found->numbers[1],
                              .high = found->numbers[2]};
    return STAMPEDE_OK;
}

static task_parameter *newest_parameter(const task_reader *in) {
    return &in->task->parameters[in->task->parameter_count - 1];
}

static stampede_status name_value(task_reader *in, const declaration *found, const c_type *type,
                                  double value) {
    in->symbols[in->task->parameter_count - 1] =
        parser_add_parameter(&in->parser, found->name_token, type, value);
    return STAMPEDE_OK;
}

// Reads the parameter's value at once, since later declarations may use it.
static stampede_status add_parameter(task_reader *in, const declaration *found, key_type type) {
    task_spec *task = in->task;
    TRY(append_parameter(in, found, type));
    task_parameter *added = newest_parameter(in);
    if (type != KEY_PATH) {
        const double initial = found->numbers[0];
        added->key.fallback = arena_format(&task->pool, "%s",
                                           type == KEY_REAL ? show_float((float)initial).chars
                                                            : show_double(initial).chars);
        if (!added->key.fallback)
            return NO_MEMORY(in->error);
    }
    const stampede_status status = parameter_take(in, added);
    if (status != STAMPEDE_OK && !config_find(in->config, "parameters", found->name))
        return token_refuse(found->start, in->error,
                            "the default of '%s', %s, is not within its range, %s to %s. Set "
                            "parameters.%s in the config, or mend the declaration.",
                            found->name, added->key.fallback, show_double(added->key.low).chars,
                            show_double(added->key.high).chars, found->name);
    TRY(status);
    TRY(parameter_take_start(in, added));
    if (type == KEY_PATH)
        return STAMPEDE_OK;
    const double value = type == KEY_REAL      ? (double)added->value.real
                         : type == KEY_INTEGER ? (double)added->value.integer
                                               : (double)added->value.on;
    return name_value(in, found, type == KEY_REAL ? &type_float : &type_int, value);
}

stampede_status declare_real(task_reader *in, const declaration *found) {
    return add_parameter(in, found, KEY_REAL);
}

stampede_status declare_integer(task_reader *in, const declaration *found) {
    for (int i = 0, checked; i < found->count; i++)
        TRY(declared_whole_number(in, found, i, -INT32_MAX, INT32_MAX, &checked));
    return add_parameter(in, found, KEY_INTEGER);
}

stampede_status declare_switch(task_reader *in, const declaration *found) {
    int checked;
    TRY(declared_whole_number(in, found, 0, 0, 1, &checked));
    return add_parameter(in, found, KEY_SWITCH);
}

stampede_status declare_grid(task_reader *in, const declaration *found) {
    return add_parameter(in, found, KEY_PATH);
}

// To the task an option is an integer: the place of the word that the config chose.
stampede_status declare_option(task_reader *in, const declaration *found) {
    const name_list *words = &found->words;
    const char **choices = arena_take(&in->task->pool, (size_t)words->count + 1, sizeof *choices);
    if (!choices)
        return NO_MEMORY(in->error);
    for (int i = 0; i < words->count; i++) {
        choices[i] = words->values[i];
        for (int earlier = 0; earlier < i; earlier++) {
            if (same_name(choices[earlier], choices[i]))
                return token_refuse(found->start, in->error, "'%s' is listed twice. Remove one.",
                                    choices[i]);
        }
    }
    TRY(append_parameter(in, found, KEY_INTEGER));
    task_parameter *added = newest_parameter(in);
    added->key.choices = choices;
    added->key.fallback = choices[0];
    TRY(parameter_take(in, added));
    TRY(parameter_take_start(in, added));
    return name_value(in, found, &type_int, (double)added->value.integer);
}

static stampede_status add_derived(task_reader *in, const declaration *found, grid_origin origin,
                                   route_style style) {
    const task_spec *task = in->task;
    for (int level = 0; level < task->parameter_count; level++) {
        const task_parameter *source = &task->parameters[level];
        if (source->key.type != KEY_PATH || source->origin != GRID_FROM_FILE ||
            strcmp(source->key.name, found->words.values[0]) != 0)
            continue;
        TRY(append_parameter(in, found, KEY_PATH));
        task_parameter *added = newest_parameter(in);
        const config_key key = added->key;
        *added = task->parameters[level]; // it varies as its level does
        in->task->ranged_count += added->ranged;
        added->key = key;
        added->origin = origin;
        added->level = level;
        added->style = style;
        return STAMPEDE_OK;
    }
    return token_refuse(found->start, in->error,
                        "there is no grid '%s' above this line. Declare it with STAMPEDE_GRID.",
                        found->words.values[0]);
}

stampede_status declare_walls(task_reader *in, const declaration *found) {
    return add_derived(in, found, GRID_OF_WALLS, (route_style){0});
}

stampede_status declare_route(task_reader *in, const declaration *found) {
    const route_style style = {found->numbers[0], found->numbers[1]};
    if (!(style.clearance >= 0.0 && style.trip_length > 0.0))
        return token_refuse(found->start, in->error,
                            "a route's clearance is 0 or more, and its trip length is above 0. "
                            "Mend the declaration.");
    return add_derived(in, found, GRID_OF_ROUTE, style);
}

#include "host/task/ranges.h"

#include <math.h>

enum {
    MAX_RANGES_USED = 8 // in one expression, which is worked out for all 256 combinations
};

stampede_status parameter_take(config_file *config, task_parameter *parameter,
                               stampede_error *error) {
    const config_entry *entry = config_find(config, "parameters", parameter->key.name);
    if (!entry || !entry->is_list || parameter->key.type == KEY_PATH)
        return config_take(config, "parameters", &parameter->key, parameter, error);
    if (parameter->key.type != KEY_REAL)
        return BAD_INPUT(error,
                         "%s: '%s' is a list, but only a STAMPEDE_PARAMETER, which is a float, can "
                         "have a range. Give one value.",
                         entry->where, entry->key);
    if (entry->count != 2)
        return BAD_INPUT(
            error, "%s: '%s' is a list of %d. Give one number, or a range such as [0.5, 1.5].",
            entry->where, entry->key, entry->count);
    config_key key = parameter->key;
    key.type = KEY_REALS;
    key.offset = 0;
    real_list ends;
    TRY(config_take(config, "parameters", &key, &ends, error));
    const float low = ends.values[0];
    const float high = ends.values[1];
    if (low > high)
        return BAD_INPUT(error,
                         "%s: the range of '%s' runs from %s down to %s. Put its lower end first.",
                         entry->where, entry->key, show_float(low).chars, show_float(high).chars);
    parameter->value.real = 0.5f * (low + high);
    parameter->ranged = low < high;
    parameter->range[0] = low;
    parameter->range[1] = high;
    return STAMPEDE_OK;
}

// The parameters with ranges that an expression uses, and the constants that stand for them.
typedef struct {
    const task_parameter *parameters[MAX_RANGES_USED];
    task_constant *constants[MAX_RANGES_USED];
    int count;
} ranges_used;

// The expression has been worked out once, so its macros are known to come to an end.
static stampede_status note_ranges(const task_spec *task, const token_list *list, const token *at,
                                   ranges_used *used, stampede_error *error) {
    task_constant *constant = token_is_name(at) ? tokens_find(list, at) : NULL;
    if (!constant)
        return STAMPEDE_OK;
    for (const token *part = constant->body; part && part->length > 0; part++)
        TRY(note_ranges(task, list, part, used, error));
    for (int i = 0; i < used->count; i++) {
        if (used->constants[i] == constant)
            return STAMPEDE_OK;
    }
    for (int i = 0; i < task->parameter_count; i++) {
        if (!task->parameters[i].ranged || !token_is(at, task->parameters[i].key.name))
            continue;
        if (used->count == MAX_RANGES_USED)
            return token_refuse(at, error,
                                "one number in a declaration may use at most %d parameters that "
                                "have ranges. Give parameters.%s one value.",
                                MAX_RANGES_USED, task->parameters[i].key.name);
        used->parameters[used->count] = &task->parameters[i];
        used->constants[used->count++] = constant;
    }
    return STAMPEDE_OK;
}

stampede_status span_evaluate(const task_spec *task, token_list *list, const token **at,
                              number_span *span, stampede_error *error) {
    const token *start = *at;
    double value = 0.0;
    TRY(tokens_evaluate(list, at, &value, error));
    ranges_used used = {0};
    for (const token *part = start; part < *at && task->ranged_count > 0; part++)
        TRY(note_ranges(task, list, part, &used, error));
    *span = (number_span){used.parameters[0], value, value, value};

    stampede_status status = STAMPEDE_OK;
    for (int ends = 0; used.count > 0 && ends < 1 << used.count && status == STAMPEDE_OK; ends++) {
        for (int i = 0; i < used.count; i++)
            used.constants[i]->value = used.parameters[i]->range[ends >> i & 1];
        const token *again = start;
        status = tokens_evaluate(list, &again, &value, error);
        span->least = fmin(span->least, value);
        span->most = fmax(span->most, value);
    }
    for (int i = 0; i < used.count; i++)
        used.constants[i]->value = used.parameters[i]->value.real;
    return status;
}

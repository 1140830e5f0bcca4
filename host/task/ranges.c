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

stampede_status span_evaluate(task_reader *in, const token **at, number_span *span) {
    const task_spec *task = in->task;
    const token *start = *at;
    const double middle = parser_evaluate(&in->parser, at);
    *span = (number_span){NULL, middle, middle, middle};
    int used[MAX_RANGES_USED];
    int count = 0;
    for (int i = 0; i < task->parameter_count; i++) {
        const token *part = start;
        while (task->parameters[i].ranged && part < *at &&
               facts_of(&task->code, part)->symbol != in->symbols[i])
            part++;
        if (!task->parameters[i].ranged || part == *at)
            continue;
        if (count == MAX_RANGES_USED)
            return token_refuse(part, in->error,
                                "one number in a declaration may use at most %d parameters that "
                                "have ranges. Give parameters.%s one value.",
                                MAX_RANGES_USED, task->parameters[i].key.name);
        used[count++] = i;
        span->ranged = &task->parameters[used[0]];
    }
    for (int ends = 0; count > 0 && ends < 1 << count; ends++) {
        for (int i = 0; i < count; i++)
            in->symbols[used[i]]->value.real = task->parameters[used[i]].range[ends >> i & 1];
        const double value = parser_evaluate(&in->parser, &(const token *){start});
        span->least = fmin(span->least, value);
        span->most = fmax(span->most, value);
    }
    for (int i = 0; i < count; i++)
        in->symbols[used[i]]->value.real = task->parameters[used[i]].value.real;
    return STAMPEDE_OK;
}

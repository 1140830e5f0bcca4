#include "host/task/ranges.h"

#include <math.h>
#include <string.h>

#include "host/base/file.h"

#define PARAMETERS "parameters"

enum {
    MAX_RANGES_USED = 8, // in one expression, which is worked out for all their combinations
    MAX_COMBINATIONS = 4096,
};

// ---- Numbers

static stampede_status take_ends(config_file *config, const char *section, config_key key,
                                 double ends[2], stampede_error *error) {
    const config_entry *entry = config_find(config, section, key.name);
    const bool is_real = key.type == KEY_REAL, is_list = entry && entry->is_list;
    if (is_list && entry->count != 2)
        return BAD_INPUT(error, "%s: '%s' is a list of %d. Give one number, or a range such as %s.",
                         entry->where, entry->key, entry->count, is_real ? "[0.5, 1.5]" : "[1, 5]");
    union {
        float real;
        int64_t integer;
        real_list reals;
        integer_list integers;
    } read;
    key.offset = 0;
    if (is_list)
        key.type = is_real ? KEY_REALS : KEY_INTEGERS;
    TRY(config_take(config, section, &key, &read, error));
    for (int end = 0; end < 2; end++) {
        if (is_real)
            ends[end] = is_list ? read.reals.values[end] : read.real;
        else
            ends[end] = (double)(is_list ? read.integers.values[end] : read.integer);
    }
    if (is_list && ends[0] > ends[1])
        return BAD_INPUT(error,
                         "%s: the range of '%s' runs from %s down to %s. Put its lower end first.",
                         entry->where, entry->key, entry->values[0], entry->values[1]);
    return STAMPEDE_OK;
}

static stampede_status take_number(task_reader *in, task_parameter *parameter) {
    const double *range = parameter->range;
    TRY(take_ends(in->config, PARAMETERS, parameter->key, parameter->range, in->error));
    if (parameter->key.type == KEY_INTEGER)
        parameter->value.integer = (int64_t)floor(0.5 * (range[0] + range[1]));
    else
        parameter->value.real =
            range[0] == range[1] ? (float)range[0] : 0.5f * ((float)range[0] + (float)range[1]);
    return STAMPEDE_OK;
}

// ---- Options, switches and grids

static bool is_listed(const task_parameter *parameter) {
    return parameter->key.choices || parameter->key.type == KEY_SWITCH ||
           parameter->key.type == KEY_PATH;
}

static stampede_status check_length(const config_entry *entry, stampede_error *error) {
    if (entry && (entry->count < 1 || entry->count > MAX_LISTED))
        return BAD_INPUT(error, "%s: '%s' is a list of %d. Give from 1 to %d.", entry->where,
                         entry->key, entry->count, MAX_LISTED);
    return STAMPEDE_OK;
}

// Gives an option's place or a switch's 0 or 1.
static stampede_status take_word(config_file *config, const char *section, config_key key,
                                 int64_t *value, stampede_error *error) {
    union {
        int choice;
        bool on;
    } read = {0};
    key.offset = 0;
    key.type = key.choices ? KEY_CHOICE : KEY_SWITCH;
    TRY(config_take(config, section, &key, &read, error));
    *value = key.choices ? read.choice : read.on;
    return STAMPEDE_OK;
}

// The same for one word of a list.
static stampede_status read_word(const config_entry *list, int place, const char *section,
                                 const config_key *key, int64_t *value, stampede_error *error) {
    config_entry word = {list->key, list->values + place, 1, .where = list->where};
    config_file alone = {.name = list->where, .entries = &word, .entry_count = 1};
    const stampede_status status = take_word(&alone, section, *key, value, error);
    arena_destroy(&alone.pool);
    return status;
}

static stampede_status take_names(config_file *config, const char *section, const char *name,
                                  stampede_error *error) {
    name_list names;
    TRY(check_length(config_find(config, section, name), error));
    return config_take(config, section, &(config_key){name, KEY_NAMES}, &names, error);
}

// One word stands among all that there are, through which a curriculum may lead to it.
static stampede_status take_words(task_reader *in, task_parameter *parameter) {
    const config_key *key = &parameter->key;
    const config_entry *entry = config_find(in->config, PARAMETERS, key->name);
    integer_list *listed = &parameter->listed;
    int64_t first;
    if (entry && entry->is_list) {
        TRY(take_names(in->config, PARAMETERS, key->name, in->error));
        for (int i = 0; i < entry->count; i++) {
            int64_t value;
            TRY(read_word(entry, i, PARAMETERS, key, &value, in->error));
            ARENA_ADD(&in->task->pool, listed->values, listed->count, in->error, value);
        }
        parameter->range[1] = listed->count - 1;
        TRY(read_word(entry, 0, PARAMETERS, key, &first, in->error));
    } else {
        TRY(take_word(in->config, PARAMETERS, *key, &first, in->error));
        for (int64_t i = 0; key->choices ? key->choices[i] != NULL : i < 2; i++)
            ARENA_ADD(&in->task->pool, listed->values, listed->count, in->error, i);
        parameter->range[0] = parameter->range[1] = (double)first;
    }
    if (key->choices)
        parameter->value.integer = first;
    else
        parameter->value.on = first != 0;
    return STAMPEDE_OK;
}

static stampede_status take_paths(task_reader *in, task_parameter *parameter) {
    const config_entry *entry = config_find(in->config, PARAMETERS, parameter->key.name);
    config_key key = parameter->key;
    name_list *paths = &parameter->paths;
    key.offset = 0;
    if (entry && entry->is_list) {
        key.type = KEY_PATHS;
        TRY(check_length(entry, in->error));
        TRY(config_take(in->config, PARAMETERS, &key, paths, in->error));
        parameter->range[1] = paths->count - 1;
        return STAMPEDE_OK;
    }
    const char *path;
    TRY(config_take(in->config, PARAMETERS, &key, &path, in->error));
    if (path)
        ARENA_ADD(&in->task->pool, paths->values, paths->count, in->error, path);
    return STAMPEDE_OK;
}

// Gives the first place in the parameter's list of one of the start's entries. A file is known by
// its name.
static stampede_status find_listed(const task_parameter *parameter, const config_entry *start,
                                   int index, int *place, stampede_error *error) {
    const bool is_grid = parameter->key.type == KEY_PATH;
    int64_t value = 0;
    if (!is_grid)
        TRY(read_word(start, index, CURRICULUM_START, &parameter->key, &value, error));
    for (*place = 0; *place < (is_grid ? parameter->paths.count : parameter->listed.count);
         ++*place) {
        if (is_grid ? strcmp(path_name(parameter->paths.values[*place]),
                             path_name(start->values[index])) == 0
                    : parameter->listed.values[*place] == value)
            return STAMPEDE_OK;
    }
    return BAD_INPUT(error,
                     "%s: '%s' is '%s', which is not listed in parameters.%s. List it there, with "
                     "the easiest first.",
                     start->where, start->key, start->values[index], parameter->key.name);
}

// ---- A curriculum's start

static stampede_status read_start(task_reader *in, task_parameter *parameter) {
    config_file *config = in->config;
    const config_entry *entry = config_find(config, CURRICULUM_START, parameter->key.name);
    double *start = memcpy(parameter->start, parameter->range, sizeof parameter->start);
    if (!entry)
        return STAMPEDE_OK;
    TRY(is_listed(parameter)
            ? take_names(config, CURRICULUM_START, parameter->key.name, in->error)
            : take_ends(config, CURRICULUM_START, parameter->key, start, in->error));
    for (int i = 0, place; is_listed(parameter) && i < entry->count; i++) {
        TRY(find_listed(parameter, entry, i, &place, in->error));
        start[0] = i == 0 ? place : fmin(start[0], place);
        start[1] = i == 0 ? place : fmax(start[1], place);
    }
    // A section's settings must lie together.
    const config_setting setting = config->settings[--config->setting_count];
    ARENA_ADD(&in->task->pool, in->task->start_settings, in->task->start_count, in->error, setting);
    return STAMPEDE_OK;
}

stampede_status parameter_take(task_reader *in, task_parameter *parameter) {
    return parameter->key.type == KEY_PATH ? take_paths(in, parameter)
           : is_listed(parameter)          ? take_words(in, parameter)
                                           : take_number(in, parameter);
}

stampede_status parameter_take_start(task_reader *in, task_parameter *parameter) {
    TRY(read_start(in, parameter));
    parameter->ranged = parameter_least(parameter) < parameter_most(parameter);
    in->task->ranged_count += parameter->ranged;
    return STAMPEDE_OK;
}

// ---- Declarations

// The values at which an expression is tried: a range's two ends, or each entry of a list.
static int sample_count(const task_parameter *parameter) {
    return is_listed(parameter) ? (int)(parameter_most(parameter) - parameter_least(parameter)) + 1
                                : 2;
}

static double sample_at(const task_parameter *parameter, int index) {
    if (is_listed(parameter))
        return (double)parameter->listed.values[(int)parameter_least(parameter) + index];
    return index == 0 ? parameter_least(parameter) : parameter_most(parameter);
}

stampede_status span_evaluate(task_reader *in, const token **at, number_span *span) {
    const task_spec *task = in->task;
    const token *start = *at;
    const double middle = parser_evaluate(&in->parser, at);
    *span = (number_span){NULL, middle, middle, middle};
    int used[MAX_RANGES_USED];
    c_constant usual[MAX_RANGES_USED];
    int count = 0, combinations = 1;
    for (int i = 0; i < task->parameter_count; i++) {
        if (!task->parameters[i].ranged || !in->symbols[i])
            continue;
        const token *part = start;
        while (part < *at && facts_of(&task->code, part)->symbol != in->symbols[i])
            part++;
        if (part == *at)
            continue;
        combinations *= sample_count(&task->parameters[i]);
        if (count == MAX_RANGES_USED || combinations > MAX_COMBINATIONS)
            return token_refuse(part, in->error,
                                "one number in a declaration may use at most %d parameters that "
                                "have ranges, with %d combinations. Give parameters.%s one value.",
                                MAX_RANGES_USED, MAX_COMBINATIONS, task->parameters[i].key.name);
        usual[count] = in->symbols[i]->value;
        used[count++] = i;
        span->ranged = &task->parameters[used[0]];
    }
    for (int combination = 0; count > 0 && combination < combinations; combination++) {
        for (int i = 0, rest = combination; i < count; i++) {
            const task_parameter *parameter = &task->parameters[used[i]];
            c_symbol *symbol = in->symbols[used[i]];
            const c_constant value = {true,
                                      .real = sample_at(parameter, rest % sample_count(parameter))};
            symbol->value = constant_convert(value, &type_double, symbol->type);
            rest /= sample_count(parameter);
        }
        const double value = parser_evaluate(&in->parser, &(const token *){start});
        span->least = fmin(span->least, value);
        span->most = fmax(span->most, value);
    }
    for (int i = 0; i < count; i++)
        in->symbols[used[i]]->value = usual[i];
    return STAMPEDE_OK;
}

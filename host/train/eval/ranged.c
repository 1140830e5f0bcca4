#include "host/train/eval/ranged.h"

#include <stampede/task.h>

#include "host/base/file.h"
#include "host/task/parameter_source.h"

void ranged_find(ranged_set *self, const task_spec *task, uint64_t seed) {
    *self = (ranged_set){task, seed, .level = -1};
    for (int i = 0; i < task->parameter_count; i++) {
        const task_parameter *parameter = &task->parameters[i];
        if (parameter->range[0] == parameter->range[1] || parameter->origin != GRID_FROM_FILE)
            continue;
        if (parameter->key.type == KEY_PATH && self->level < 0)
            self->level = self->count;
        self->places[self->count++] = i;
    }
}

bool ranged_is_listed(const task_parameter *parameter) {
    return parameter->listed.count + parameter->paths.count > 0;
}

void ranged_draw(const ranged_set *self, uint32_t episode, double *values) {
    uint32_t key[2];
    if (self->count > 0)
        stampede_derive_key((uint32_t)self->seed, (uint32_t)(self->seed >> 32),
                            STAMPEDE_STREAM_EVALUATION, 0, episode, key);
    for (int i = 0; i < self->count; i++) {
        const task_parameter *parameter = ranged_at(self, i);
        const double *range = parameter->range;
        const int draw = parameter_draw(self->task, self->places[i]);
        if (parameter->key.type == KEY_REAL) {
            values[i] = stampede_ranged_(key, draw, (float)range[0], (float)range[1]);
            continue;
        }
        const int drawn = stampede_ranged_integer_(key, draw, (int)range[0], (int)range[1]);
        values[i] = parameter->listed.count > 0 ? (double)parameter->listed.values[drawn] : drawn;
    }
}

// The file's name, with as many of its folders as tell it from the other files.
static const char *distinct_ending(const name_list *paths, const char *path) {
    const char *start = path_name(path);
    for (int i = 0; i < paths->count; i++) {
        const char *other = paths->values[i];
        while (start > path && strcmp(other, path) != 0 &&
               path_ends_with(other, start[-1] == '/' ? start - 1 : start)) {
            for (start--; start > path && start[-1] != '/';)
                start--;
        }
    }
    return start;
}

const char *ranged_name(const task_parameter *parameter, int value, number_text *room) {
    if (parameter->key.choices)
        return parameter->key.choices[value];
    if (parameter->key.type == KEY_SWITCH)
        return value ? "true" : "false";
    const char *path = parameter->paths.values[value];
    if (!starts_with_name(path, STORED_PREFIX, strlen(STORED_PREFIX)))
        return distinct_ending(&parameter->paths, path);
    *room = show_double(value);
    return room->chars;
}

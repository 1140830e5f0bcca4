#include "host/task/recorded.h"

#include "host/base/file.h"

static const stampede_port *columns_of(arena *pool, const port_list *ports) {
    stampede_port *columns = arena_take(pool, (size_t)ports->count, sizeof *columns);
    for (int i = 0; columns && i < ports->count; i++) {
        const port *own = &ports->items[i];
        columns[i] = (stampede_port){own->name, own->low, own->high, own->points, own->point_count};
    }
    return columns;
}

stampede_status recording_read(recording *self, const name_list *paths, const task_ports *task,
                               int seats, stampede_error *error) {
    const recording_plan plan = {columns_of(&self->pool, &task->senses),
                                 columns_of(&self->pool, &task->actions),
                                 task->senses.count,
                                 task->actions.count,
                                 seats,
                                 task->tick_seconds};
    if (!plan.senses || !plan.actions)
        return NO_MEMORY(error);
    for (int i = 0; i < paths->count; i++) {
        for (int earlier = 0; earlier < i; earlier++) {
            if (path_same_file(paths->values[earlier], paths->values[i]))
                return BAD_INPUT(error, "%s: this recording is listed twice. List it once.",
                                 paths->values[i]);
        }
        TRY(recording_add_file(self, paths->values[i], &plan, error));
    }
    return STAMPEDE_OK;
}

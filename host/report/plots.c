#include "host/report/plots.h"

#include <math.h>

#include "host/report/series.h"

enum {
    MOST_PLOTS = 64, // of each group
    FEW_SEATS = 4,   // with no more than this, the others are plotted beside the watched one
};

typedef enum {
    OF_RETURN,
    OF_REWARD,
    OF_ACTION,
    OF_TASK,
    OF_SENSE,
} plot_group;

static const char *const group_names[] = {"return", "reward", "action", "task", "sense"};

typedef struct {
    const replay *played;
    const scenario *world;
    double *values; // for each frame
    json_t *plots;
    stampede_error *error;
} plot_writer;

static bool same_plot(const stampede_shape *a, const stampede_shape *b) {
    return a->kind == STAMPEDE_SHAPE_PLOT && strcmp(a->text, b->text) == 0;
}

// `index` is a port's or, for the task's own plot, that of a shape with its name.
static double value_at(const replay *played, plot_group group, int index, int frame, int seat) {
    const replay_seat now = replay_seat_at(played, frame, seat);
    if (group == OF_SENSE || group == OF_ACTION)
        return group == OF_SENSE ? now.senses[index] : now.actions[index];
    if (group != OF_TASK)
        return now.status == STAMPEDE_ENDED || frame + 1 == played->frame_count ? NAN : now.reward;
    for (int i = played->frame_starts[frame]; i < played->frame_starts[frame + 1]; i++) {
        if (played->shapes[i].owner == seat &&
            same_plot(&played->shapes[i], &played->shapes[index]))
            return played->shapes[i].size;
    }
    return NAN;
}

static stampede_status add_plot(plot_writer *self, plot_group group, int index, json_t *name,
                                json_t **added) {
    const replay *played = self->played;
    json_t *lines = json_array();
    *added = json_pack("{so ss so}", "name", name, "group", group_names[group], "lines", lines);
    TRY(json_add(self->plots, *added, self->error));
    for (int turn = 0; turn < (played->seats <= FEW_SEATS ? played->seats : 1); turn++) {
        const int seat = (played->watched + turn) % played->seats;
        double earned = 0.0;
        for (int frame = 0; frame < played->frame_count; frame++) {
            self->values[frame] =
                group == OF_RETURN ? earned : value_at(played, group, index, frame, seat);
            earned += replay_seat_at(played, frame, seat).reward;
        }
        TRY(json_add(lines,
                     json_pack("{si si so}", "seat", seat, "player", self->world->players[seat],
                               "values",
                               series_json(self->values, played->frame_count, FITTING_STEP)),
                     self->error));
    }
    return STAMPEDE_OK;
}

static stampede_status add_ports(plot_writer *self, plot_group group, const port_list *ports,
                                 const port_list *used) {
    for (int i = 0; i < ports->count && i < MOST_PLOTS; i++) {
        json_t *plot;
        TRY(add_plot(self, group, i, json_text(ports->items[i].name), &plot));
        if (port_find(used, ports->items[i].name) < 0)
            TRY(json_put(plot, "unused", json_true(), self->error));
    }
    return STAMPEDE_OK;
}

static stampede_status add_tasks_own(plot_writer *self) {
    const replay *played = self->played;
    int firsts[MOST_PLOTS];
    int count = 0;
    for (int i = played->frame_starts[0]; i < played->frame_starts[played->frame_count]; i++) {
        const stampede_shape *shape = &played->shapes[i];
        bool fresh = shape->kind == STAMPEDE_SHAPE_PLOT && shape->owner == played->watched;
        for (int k = 0; fresh && k < count; k++)
            fresh = !same_plot(shape, &played->shapes[firsts[k]]);
        if (!fresh || count == MOST_PLOTS)
            continue;
        json_t *plot;
        firsts[count++] = i;
        TRY(add_plot(self, OF_TASK, i, json_text(shape->text), &plot));
    }
    return STAMPEDE_OK;
}

// A list of [frame, name, node in the diagram], one for each change of the watched seat's state.
static stampede_status put_states(const replay *played, const controller *control, json_t *out,
                                  stampede_error *error) {
    json_t *states = json_array();
    TRY(json_put(out, "states", states, error));
    const json_t *last = NULL;
    for (int frame = 0; frame + 1 < played->frame_count; frame++) {
        const replay_seat now = replay_seat_at(played, frame, played->watched);
        text name = {0};
        const int node = now.status == STAMPEDE_PLAYING
                             ? control->kind->name_state(control, now.memory, &name)
                             : NO_NODE;
        json_t *state = json_pack("[i o i]", frame, json_text(text_string(&name)), node);
        text_destroy(&name);
        if (json_equal(json_array_get(last, 1), json_array_get(state, 1)) &&
            json_equal(json_array_get(last, 2), json_array_get(state, 2))) {
            json_decref(state);
            continue;
        }
        TRY(json_add(states, state, error));
        last = state;
    }
    return STAMPEDE_OK;
}

static stampede_status describe(plot_writer *self, const controller *control, json_t *out) {
    const task_ports *ports = &self->world->task.ports;
    json_t *plot;
    TRY(json_put(out, "plots", self->plots, self->error));
    if (!self->values)
        return NO_MEMORY(self->error);
    TRY(add_plot(self, OF_RETURN, 0, json_string("return so far"), &plot));
    TRY(add_plot(self, OF_REWARD, 0, json_string("reward"), &plot));
    TRY(add_ports(self, OF_ACTION, &ports->actions, &control->actions));
    TRY(add_tasks_own(self));
    TRY(add_ports(self, OF_SENSE, &ports->senses,
                  control->kind->ignores_senses ? &(port_list){0} : &control->senses));
    return control->kind->name_state ? put_states(self->played, control, out, self->error)
                                     : STAMPEDE_OK;
}

stampede_status plots_describe(const replay *played, const scenario *world,
                               const controller *control, json_t *out, stampede_error *error) {
    arena pool = {0};
    plot_writer self = {played, world,
                        arena_take(&pool, (size_t)played->frame_count, sizeof(double)),
                        json_array(), error};
    const stampede_status status = describe(&self, control, out);
    arena_destroy(&pool);
    return status;
}

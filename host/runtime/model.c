// What every kind of controller has: its ports, and their places in a game's rows.
#include "host/runtime/model.h"

#include <stdio.h>

static int find_port(const stampede_port *ports, int count, const char *name) {
    for (int i = 0; name && i < count; i++) {
        if (stampede_same_name(ports[i].name, name))
            return i;
    }
    return -1;
}

static void read_points(reader *in, const char *name, stampede_port *port) {
    named_array points = {name, ARRAY_FLOAT32, 1, {ANY_LENGTH}, NULL};
    port->points = stampede_reader_array(in, &points);
    bool sound = points.shape[0] <= MOST_POINTS;
    for (size_t i = 0; sound && i < points.shape[0]; i++)
        sound = stampede_is_finite(port->points[i]) &&
                (i == 0 || port->points[i] > port->points[i - 1]);
    if (!sound)
        stampede_reader_refuse(in, name, "needs at most 1024 values, in rising order");
    port->point_count = sound ? (int)points.shape[0] : 0;
}

// `folder` is "senses" or "actions", and `points_name` "edges" or "choices".
static void read_ports(reader *in, const char *folder, const char *points_name, port_table *table) {
    char names_name[32], ranges_name[32], name[48];
    snprintf(names_name, sizeof names_name, "%s/names", folder);
    snprintf(ranges_name, sizeof ranges_name, "%s/ranges", folder);
    char *names = stampede_reader_text(in, names_name);
    named_array shape = {ranges_name, ARRAY_FLOAT32, 2, {ANY_LENGTH, 2}, NULL};
    const float *ranges = stampede_reader_array(in, &shape);
    if (shape.shape[0] < 1 || shape.shape[0] > MOST_PORTS)
        stampede_reader_refuse(in, ranges_name, "has too few or too many rows");
    table->row = table->ports =
        stampede_reader_take(in, (size_t)shape.shape[0], sizeof *table->ports);
    table->places = stampede_reader_take(in, (size_t)shape.shape[0], sizeof *table->places);
    for (int i = 0; table->places && in->status == STAMPEDE_OK && i < (int)shape.shape[0];
         i++, ranges += 2) {
        stampede_port *port = &table->ports[i];
        *port = (stampede_port){stampede_cut_line(&names), ranges[0], ranges[1], NULL, 0, NULL};
        if (!port->name || find_port(table->ports, i, port->name) >= 0)
            stampede_reader_refuse(in, names_name, "needs one new name for each range");
        if (!(port->high - port->low >= 1e-30f && port->high - port->low <= 4e30f))
            stampede_reader_refuse(in, ranges_name,
                                   "needs finite ranges, with the lower end first");
        snprintf(name, sizeof name, "%s/%s_%d", folder, points_name, i);
        if (stampede_reader_has(in, name))
            read_points(in, name, port);
        snprintf(name, sizeof name, "%s/" MASK_DATASET "%d", folder, i);
        port->mask = stampede_reader_has(in, name) ? stampede_reader_text(in, name) : NULL;
        if (port->mask && (port->point_count == 0 || !stampede_is_mask_name(port->mask)))
            stampede_reader_refuse(in, name, MASK_FAULT);
        table->places[i] = i;
        table->row_count = table->count = i + 1;
    }
}

// Makes room for so many more ports, whose rows are still in the file's order.
static void widen(port_table *table, int more, reader *in) {
    const size_t count = (size_t)table->count;
    stampede_port *ports = stampede_reader_take(in, count + (size_t)more, sizeof *ports);
    int *places = stampede_reader_take(in, count + (size_t)more, sizeof *places);
    if (!ports || !places)
        return;
    table->row = table->ports = memcpy(ports, table->ports, count * sizeof *ports);
    table->places = memcpy(places, table->places, count * sizeof *places);
}

// Gives the flag's place among the senses, and adds it to them if the kind does not read it.
static int find_flag(port_table *senses, const char *mask, int choice, reader *in) {
    const size_t size = strlen(mask) + 16;
    char *name = stampede_reader_take(in, size, 1);
    if (!name)
        return 0;
    snprintf(name, size, "%s_%d", mask, choice);
    const int found = find_port(senses->ports, senses->row_count, name);
    if (found >= 0)
        return found;
    senses->ports[senses->row_count] = (stampede_port){name, 0.0f, 1.0f, NULL, 0, NULL};
    senses->places[senses->row_count] = senses->row_count;
    senses->extra_count++;
    return senses->row_count++;
}

static void read_masks(stampede_controller *self, reader *in) {
    const stampede_port *actions = self->actions.ports;
    int flag_count = 0;
    for (int i = 0; i < self->actions.count; i++)
        flag_count += actions[i].mask ? actions[i].point_count : 0;
    if (flag_count > MOST_PORTS)
        stampede_reader_refuse(in, "actions/" MASK_DATASET "*", "make more than 1024 flags");
    if (flag_count == 0 || in->status != STAMPEDE_OK)
        return;
    widen(&self->senses, flag_count, in);
    self->flags = stampede_reader_take(in, (size_t)self->actions.count, sizeof *self->flags);
    for (int i = 0; in->status == STAMPEDE_OK && i < self->actions.count; i++) {
        if (!actions[i].mask)
            continue;
        self->flags[i] = stampede_reader_take(in, (size_t)actions[i].point_count, sizeof(int));
        for (int choice = 0; self->flags[i] && choice < actions[i].point_count; choice++)
            self->flags[i][choice] = find_flag(&self->senses, actions[i].mask, choice, in);
    }
    if (self->senses.row_count > MOST_PORTS)
        stampede_reader_refuse(in, "actions/" MASK_DATASET "*", "make more than 1024 senses");
}

static void read_resting(port_table *actions, reader *in) {
    port_table resting = {NULL, 0, 0, NULL, NULL, 0};
    if (!stampede_reader_has(in, "resting/names"))
        return;
    read_ports(in, "resting", "choices", &resting);
    if (in->status == STAMPEDE_OK)
        widen(actions, resting.count, in);
    for (int i = 0; in->status == STAMPEDE_OK && i < resting.count; i++) {
        if (find_port(actions->ports, actions->count, resting.ports[i].name) >= 0)
            stampede_reader_refuse(in, "resting/names", "has an action that the controller sets");
        actions->ports[actions->count + i] = resting.ports[i];
        actions->places[actions->count + i] = -1;
        actions->extra_count++;
    }
}

static void read_kind(stampede_controller *self, reader *in) {
    const char *name = stampede_reader_text(in, "kind");
    for (const runtime_kind *const *kind = stampede_kinds; name && *kind; kind++)
        self->kind = strcmp((*kind)->name, name) == 0 ? *kind : self->kind;
    if (name && !self->kind)
        stampede_reader_fail(in, STAMPEDE_BAD_INPUT,
                             "the controller kind '%.60s' is unknown. Use a newer runtime.", name);
}

static void read_interval(stampede_controller *self, reader *in) {
    self->decision_ticks = stampede_reader_integer(in, "decision_ticks", 1, 1000000);
    const double *seconds =
        stampede_reader_array(in, &(named_array){"tick_seconds", ARRAY_FLOAT64, 0, {1, 1}, NULL});
    if (seconds && *seconds >= 0.0 && *seconds <= 1e30)
        self->tick_seconds = (float)*seconds;
    else
        stampede_reader_refuse(in, "tick_seconds", "is out of range");
}

void stampede_model_fill(stampede_controller *self, reader *in) {
    read_kind(self, in);
    read_interval(self, in);
    read_ports(in, "senses", "edges", &self->senses);
    read_ports(in, "actions", "choices", &self->actions);
    read_masks(self, in);
    read_resting(&self->actions, in);
    if (self->kind && in->status == STAMPEDE_OK)
        self->kind->load(self, in);
    if (in->status == STAMPEDE_OK && stampede_reader_has(in, LIMITS_DATASET))
        stampede_human_load(self, in);
}

stampede_controller *stampede_model_read(reader *in, stampede_allocator allocator) {
    runtime_pool first = {allocator, NULL};
    in->pool = &first;
    stampede_controller *self = stampede_reader_take(in, 1, sizeof *self);
    in->pool = self ? &self->pool : NULL;
    if (!self)
        return NULL;
    self->pool = first;
    stampede_model_fill(self, in);
    if (in->status == STAMPEDE_OK)
        return self;
    stampede_unload(self);
    in->pool = NULL;
    return NULL;
}

void stampede_unload(stampede_controller *controller) {
    if (controller)
        stampede_pool_release(controller->pool);
}

void stampede_model_order(port_table *table, const char *const *names, const char *what,
                          reader *in) {
    const bool are_actions = strcmp(what, "action") == 0;
    const int known = table->count + table->extra_count;
    int count = 0;
    while (names[count])
        count++;
    stampede_port *row = stampede_reader_take(in, (size_t)count, sizeof *row);
    for (int place = 0; row && in->status == STAMPEDE_OK && place < count; place++) {
        const int port = find_port(table->ports, known, names[place]);
        if (find_port(row, place, names[place]) >= 0)
            stampede_reader_fail(in, STAMPEDE_BAD_INPUT,
                                 "the game lists the %s '%.100s' twice. Keep one.", what,
                                 names[place]);
        if (port >= 0) {
            row[place] = table->ports[port];
            continue;
        }
        if (are_actions)
            stampede_reader_fail(
                in, STAMPEDE_BAD_INPUT,
                "the controller does not set the action '%.100s'. Mend the game's list, or "
                "load a controller that was made for this task.",
                names[place]);
        char *name = stampede_reader_take(in, strlen(names[place]) + 1, 1);
        row[place].name = name ? memcpy(name, names[place], strlen(names[place]) + 1) : "";
    }
    for (int port = 0; row && in->status == STAMPEDE_OK && port < known; port++) {
        table->places[port] = find_port(row, count, table->ports[port].name);
        if (table->places[port] < 0 && !(are_actions && port >= table->count))
            stampede_reader_fail(
                in, STAMPEDE_BAD_INPUT,
                "the controller has the %s '%.100s', which the game does not list. Add "
                "it to the list, or load a controller that was made for this task.",
                what, table->ports[port].name);
    }
    table->row = row;
    table->row_count = count;
}

int stampede_sense_count(const stampede_controller *controller) {
    return controller->senses.row_count;
}

int stampede_action_count(const stampede_controller *controller) {
    return controller->actions.row_count;
}

int stampede_memory_count(const stampede_controller *controller) {
    return controller->memory_count;
}

static const stampede_port *port_at(const port_table *table, int place) {
    return place >= 0 && place < table->row_count ? &table->row[place] : NULL;
}

const stampede_port *stampede_sense_at(const stampede_controller *controller, int place) {
    return port_at(&controller->senses, place);
}

const stampede_port *stampede_action_at(const stampede_controller *controller, int place) {
    return port_at(&controller->actions, place);
}

int stampede_find_sense(const stampede_controller *controller, const char *name) {
    return find_port(controller->senses.row, controller->senses.row_count, name);
}

int stampede_find_action(const stampede_controller *controller, const char *name) {
    return find_port(controller->actions.row, controller->actions.row_count, name);
}

const char *stampede_kind(const stampede_controller *controller) {
    return controller->kind->name;
}

uint32_t stampede_checksum(const stampede_controller *controller) {
    return controller->checksum;
}

int stampede_decision_ticks(const stampede_controller *controller) {
    return controller->decision_ticks;
}

float stampede_tick_seconds(const stampede_controller *controller) {
    return controller->tick_seconds;
}

#include "host/check/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_column(trace_table *table, const char *name) {
    format_into(table->names[table->columns++], sizeof table->names[0], "%s", name);
}

// Gives table->columns if the plot has none.
static int plot_column(const trace_table *table, int first, const stampede_shape *plot) {
    while (first < table->columns && strcmp(table->names[first], plot->text) != 0)
        first++;
    return first;
}

static void fill_row(trace_table *table, const replay *played, int frame, int seat) {
    const replay_seat shown = replay_seat_at(played, frame, seat);
    float *row = table->cells + (size_t)table->rows++ * (size_t)table->columns;
    int column = 0;
    row[column++] = (float)replay_tick_of(played, frame);
    row[column++] = (float)seat;
    for (int i = 0; i < played->senses; i++)
        row[column++] = shown.senses[i];
    for (int i = 0; i < played->actions; i++)
        row[column++] = shown.actions[i];
    row[column++] = shown.reward;
    for (int i = column; i < table->columns; i++)
        row[i] = NAN;
    for (int i = played->frame_starts[frame]; i < played->frame_starts[frame + 1]; i++) {
        const stampede_shape *shape = &played->shapes[i];
        if (shape->kind == STAMPEDE_SHAPE_PLOT && shape->owner == seat &&
            plot_column(table, column, shape) < table->columns)
            row[plot_column(table, column, shape)] = shape->size;
    }
}

stampede_status trace_fill(trace_table *table, const replay *played, const task_ports *ports,
                           int episode, stampede_error *error) {
    table->episode = episode;
    table->columns = table->rows = 0;
    add_column(table, "tick");
    add_column(table, "seat");
    for (int i = 0; i < ports->senses.count; i++)
        add_column(table, ports->senses.items[i].name);
    for (int i = 0; i < ports->actions.count; i++)
        add_column(table, ports->actions.items[i].name);
    add_column(table, "reward");
    const int first_plot = table->columns;
    for (int i = played->frame_starts[0]; i < played->frame_starts[played->frame_count]; i++) {
        const stampede_shape *shape = &played->shapes[i];
        if (shape->kind == STAMPEDE_SHAPE_PLOT && table->columns < first_plot + MAX_TRACE_PLOTS &&
            plot_column(table, first_plot, shape) == table->columns)
            add_column(table, shape->text);
    }
    const size_t cells = (size_t)played->frame_count * (size_t)(played->seats * table->columns);
    free(table->cells);
    table->cells = calloc(cells < MAX_TRACE_CELLS ? cells : MAX_TRACE_CELLS, sizeof(float));
    if (!table->cells)
        return NO_MEMORY(error);
    for (int frame = 0; frame + 1 < played->frame_count; frame++) {
        for (int seat = 0; seat < played->seats; seat++) {
            if (replay_seat_at(played, frame, seat).status != STAMPEDE_ENDED &&
                table->rows < MAX_TRACE_CELLS / table->columns)
                fill_row(table, played, frame, seat);
        }
    }
    return STAMPEDE_OK;
}

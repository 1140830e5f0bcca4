#include "host/learners/elites/holders.h"

#include <math.h>
#include <string.h>

// Of a cell's width. The best of a cell often lies at its edge, where a running mean would
// otherwise cross to and fro, and empty the cell each time.
#define LEEWAY 0.1

stampede_status holders_create(holders *self, arena *pool, stampede_error *error) {
    cell_grid *grid = &self->grid;
    const size_t rows = grid->count + 1;
    grid->genes = arena_take(pool, rows, grid->gene_count * sizeof *grid->genes);
    grid->returns = arena_take(pool, rows, sizeof *grid->returns);
    grid->success_rates = arena_take(pool, rows, sizeof *grid->success_rates);
    grid->metrics = arena_take(pool, rows, (size_t)grid->axis_count * sizeof *grid->metrics);
    grid->episodes = arena_take(pool, rows, sizeof *grid->episodes);
    grid->iterations = arena_take(pool, rows, sizeof *grid->iterations);
    self->held = arena_take(pool, rows, sizeof *self->held);
    if (!grid->genes || !grid->returns || !grid->success_rates || !grid->metrics ||
        !grid->episodes || !grid->iterations || !self->held)
        return NO_MEMORY(error);
    for (size_t cell = 0; cell < rows; cell++)
        holders_set_record(self, cell, &(record){0, NAN, NAN, {NAN, NAN, NAN}});
    return STAMPEDE_OK;
}

void holders_survey(holders *self) {
    size_t filled = 0;
    double total = 0.0;
    for (size_t cell = 0; cell < self->grid.count; cell++) {
        if (holders_has(self, cell)) {
            self->held[filled++] = (uint32_t)cell;
            total += self->grid.returns[cell];
        }
    }
    self->held_count = self->filled = filled;
    self->total_return = total;
    if (filled == 0 && holders_has(self, self->grid.count))
        self->held[self->held_count++] = (uint32_t)self->grid.count;
}

// In cells from the low end, and within the end cells' middles.
static double position_on(const cell_axis *axis, float metric) {
    const double cells = (double)axis->cells;
    const double position = ((double)metric - axis->low) * cells / ((double)axis->high - axis->low);
    return position < 0.5 ? 0.5 : position > cells - 0.5 ? cells - 0.5 : position;
}

size_t holders_cell_for(const holders *self, const record *played) {
    size_t cell = 0;
    for (int i = 0; i < self->grid.axis_count; i++) {
        const cell_axis *axis = &self->grid.axes[i];
        if (isnan(played->metrics[i]))
            return self->grid.count;
        cell = cell * (size_t)axis->cells + (size_t)position_on(axis, played->metrics[i]);
    }
    return cell;
}

bool holders_must_leave(const holders *self, size_t cell, const record *played) {
    const size_t bench = self->grid.count, home = holders_cell_for(self, played);
    if (!isfinite(played->mean_return))
        return true;
    if (cell == bench || home == bench)
        return cell != home;
    for (int axis = 0; axis < self->grid.axis_count; axis++) {
        const double middle = (double)cell_place(&self->grid, cell, axis) + 0.5;
        if (fabs(position_on(&self->grid.axes[axis], played->metrics[axis]) - middle) >
            0.5 + LEEWAY)
            return true;
    }
    return false;
}

record holders_record(const holders *self, size_t cell) {
    const cell_grid *grid = &self->grid;
    const size_t axes = (size_t)grid->axis_count;
    record kept = {grid->episodes[cell], grid->returns[cell], grid->success_rates[cell]};
    memcpy(kept.metrics, grid->metrics + cell * axes, axes * sizeof *kept.metrics);
    return kept;
}

static float blended(float earlier, float later, double share) {
    if (isnan(earlier) || isnan(later))
        return isnan(earlier) ? later : earlier;
    return (float)((1.0 - share) * earlier + share * later);
}

record records_joined(const record *earlier, const record *later) {
    if (earlier->episodes == 0)
        return *later;
    const int64_t episodes = earlier->episodes + later->episodes;
    const double share = (double)later->episodes / (double)episodes;
    record both = {episodes, blended(earlier->mean_return, later->mean_return, share),
                   blended(earlier->success_rate, later->success_rate, share)};
    for (int axis = 0; axis < MAX_AXES; axis++)
        both.metrics[axis] = blended(earlier->metrics[axis], later->metrics[axis], share);
    return both;
}

void holders_set_record(holders *self, size_t cell, const record *played) {
    cell_grid *grid = &self->grid;
    const size_t axes = (size_t)grid->axis_count;
    grid->episodes[cell] = played->episodes;
    grid->returns[cell] = played->mean_return;
    grid->success_rates[cell] = played->success_rate;
    memcpy(grid->metrics + cell * axes, played->metrics, axes * sizeof *played->metrics);
}

void holders_put(holders *self, size_t cell, const float *genes, const record *played,
                 int64_t iteration) {
    memcpy(holders_genes(self, cell), genes, self->grid.gene_count * sizeof *genes);
    holders_set_record(self, cell, played);
    self->grid.iterations[cell] = iteration;
}

void holders_vacate(holders *self, size_t cell) {
    memset(holders_genes(self, cell), 0, self->grid.gene_count * sizeof(float));
    holders_set_record(self, cell, &(record){0, NAN, NAN, {NAN, NAN, NAN}});
    self->grid.iterations[cell] = 0;
}

static void exchange(holders *self, size_t a, size_t b) {
    float *first = holders_genes(self, a), *second = holders_genes(self, b);
    for (size_t gene = 0; gene < self->grid.gene_count; gene++) {
        const float moved = first[gene];
        first[gene] = second[gene];
        second[gene] = moved;
    }
    const record of_a = holders_record(self, a), of_b = holders_record(self, b);
    holders_set_record(self, a, &of_b);
    holders_set_record(self, b, &of_a);
    const int64_t iteration = self->grid.iterations[a];
    self->grid.iterations[a] = self->grid.iterations[b];
    self->grid.iterations[b] = iteration;
}

static bool is_leaving(const holders *self, size_t cell) {
    const record kept = holders_record(self, cell);
    return kept.episodes > 0 && holders_must_leave(self, cell, &kept);
}

// The holder that it meets may be leaving too, and then goes on from here.
void holders_settle(holders *self, size_t cell) {
    while (is_leaving(self, cell)) {
        const record kept = holders_record(self, cell);
        const size_t home = holders_cell_for(self, &kept);
        const bool is_sound = isfinite(kept.mean_return);
        const bool goes_on = is_sound && is_leaving(self, home);
        if (goes_on ||
            (is_sound && (!holders_has(self, home) || kept.mean_return > self->grid.returns[home])))
            exchange(self, cell, home);
        if (!goes_on)
            holders_vacate(self, cell);
    }
}

size_t holders_best(const holders *self, size_t most, uint32_t *cells) {
    const float *returns = self->grid.returns;
    size_t count = 0;
    for (const uint32_t *cell = self->held; cell < self->held + self->held_count; cell++) {
        size_t place = count;
        count += count < most ? 1 : 0;
        for (; place > 0 && returns[*cell] > returns[cells[place - 1]]; place--) {
            if (place < most)
                cells[place] = cells[place - 1];
        }
        if (place < most)
            cells[place] = *cell;
    }
    return count;
}

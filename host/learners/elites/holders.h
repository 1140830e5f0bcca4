// Who holds each cell of the grid, and on what record.
#ifndef HOST_LEARNERS_ELITES_HOLDERS_H
#define HOST_LEARNERS_ELITES_HOLDERS_H

#include "host/controllers/cells.h"

// An individual's means over some episodes.
typedef struct {
    int64_t episodes;
    float mean_return; // minus infinity if any return was not finite
    float success_rate;
    float metrics[MAX_AXES]; // NaN if no episode set it
} record;

// The grid's last row, number grid.count, counts as a cell here. It is called the bench, and lets a
// search climb toward individuals that set the metrics.
typedef struct {
    cell_grid grid;
    // As of the last survey: the cells that are held, in order. The bench is listed only if it is
    // the only one.
    uint32_t *held;
    size_t held_count;
    size_t filled; // the same, without the bench
    double total_return;
} holders;

// The grid's axes and counts must be set.
stampede_status holders_create(holders *self, arena *pool, stampede_error *error);
void holders_survey(holders *self);

// A metric beyond its range counts for the cell at that end.
size_t holders_cell_for(const holders *self, const record *played);
// Whether a holder with this record has to leave its cell.
bool holders_must_leave(const holders *self, size_t cell, const record *played);

static inline bool holders_has(const holders *self, size_t cell) {
    return self->grid.episodes[cell] > 0;
}
static inline float *holders_genes(const holders *self, size_t cell) {
    return self->grid.genes + cell * self->grid.gene_count;
}
record holders_record(const holders *self, size_t cell);
// The record of both sets of episodes.
record records_joined(const record *earlier, const record *later);

void holders_set_record(holders *self, size_t cell, const record *played);
void holders_put(holders *self, size_t cell, const float *genes, const record *played,
                 int64_t iteration);
void holders_vacate(holders *self, size_t cell);
// If the holder has to leave, it goes to the cell of its record, where the higher return stays.
void holders_settle(holders *self, size_t cell);

// Lists the held cells with the highest returns, best first, and says how many.
size_t holders_best(const holders *self, size_t most, uint32_t *cells);

#endif

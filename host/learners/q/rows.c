#include "host/learners/q/rows.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/base/exact_math.h"

stampede_status q_rows_resize(q_rows *self, size_t rows, stampede_error *error) {
    const size_t cells = rows * self->choices + 1;
    int64_t *states = realloc(self->states, (rows + 1) * sizeof *states);
    self->states = states ? states : self->states;
    float *values = realloc(self->values, cells * sizeof *values);
    self->values = values ? values : self->values;
    int64_t *visits = realloc(self->visits, cells * sizeof *visits);
    self->visits = visits ? visits : self->visits;
    if (!states || !values || !visits)
        return NO_MEMORY(error);
    self->rows = rows;
    return STAMPEDE_OK;
}

void q_rows_destroy(q_rows *self) {
    free(self->states);
    free(self->values);
    free(self->visits);
    *self = (q_rows){0};
}

size_t q_rows_tally_bytes(const q_rows *self, size_t slots) {
    return sizeof(tally_header) + slots * sizeof(uint32_t) +
           (self->rows + slots) * self->choices * sizeof(cell_tally);
}

// The C library's pow may round differently on another machine.
static double whole_power(double base, uint32_t exponent) {
    double power = 1.0;
    for (; exponent > 0 && base > 1e-30; exponent /= 2) {
        power *= exponent % 2 ? base : 1.0;
        base *= base;
    }
    return exponent > 0 ? 0.0 : power;
}

typedef struct {
    q_rows *table;
    double keep; // of a value, after one update with the least step
    double squares, changes;
} updater;

static void update_row(updater *self, size_t row, const cell_tally *tally) {
    q_rows *table = self->table;
    for (size_t cell = row * table->choices; cell < (row + 1) * table->choices; cell++, tally++) {
        if (tally->count == 0)
            continue;
        const double old = table->visits[cell] > 0 ? table->values[cell] : 0.0;
        table->visits[cell] += tally->count;
        const int64_t units = (int64_t)((uint64_t)tally->error_high << 32 | tally->error_low);
        const double step = fmax(tally->count / (double)table->visits[cell],
                                 1.0 - whole_power(self->keep, tally->count));
        const double change = step * (double)units * TALLY_UNIT / tally->count;
        table->values[cell] = (float)(old + change);
        self->squares += change * change;
        self->changes += 1.0;
    }
}

static int rising(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void move_row(q_rows *self, size_t from, size_t to) {
    self->states[to] = self->states[from];
    for (size_t choice = 0; choice < self->choices; choice++) {
        self->values[to * self->choices + choice] = self->values[from * self->choices + choice];
        self->visits[to * self->choices + choice] = self->visits[from * self->choices + choice];
    }
}

static void clear_row(q_rows *self, size_t row, int64_t state) {
    self->states[row] = state;
    for (size_t cell = row * self->choices; cell < (row + 1) * self->choices; cell++) {
        self->values[cell] = STAMPEDE_NAN;
        self->visits[cell] = 0;
    }
}

stampede_status q_rows_update(q_rows *self, const tally_header *tallied, float min_step,
                              double *change_rms, stampede_error *error) {
    const uint32_t *newcomers = (const uint32_t *)(tallied + 1);
    const cell_tally *tallies = (const cell_tally *)(newcomers + tallied->slots);
    for (size_t cell = 0; tallied->large && cell < (self->rows + tallied->slots) * self->choices;
         cell++) {
        if (tallies[cell].count > LARGEST_COUNT)
            return BAD_INPUT(error,
                             "one value has too many large updates in an iteration to add up. "
                             "Lower learner.reward_scale, or learner.episodes.");
    }
    uint64_t *arrivals = malloc(tallied->slots * sizeof *arrivals); // a state, then its slot
    if (!arrivals)
        return NO_MEMORY(error);
    size_t waiting = 0;
    for (uint32_t slot = 0; slot < tallied->slots; slot++) {
        if (newcomers[slot] != 0)
            arrivals[waiting++] = (uint64_t)(newcomers[slot] - 1) << 32 | slot;
    }
    qsort(arrivals, waiting, sizeof *arrivals, rising);

    // The two rising lists are merged in place, from their ends.
    const size_t old_rows = self->rows;
    const stampede_status status = q_rows_resize(self, old_rows + waiting, error);
    updater update = {self, .keep = 1.0 - min_step};
    for (size_t old = old_rows; status == STAMPEDE_OK && old + waiting > 0;) {
        const size_t row = old + waiting - 1;
        const int64_t arrival = waiting > 0 ? (int64_t)(arrivals[waiting - 1] >> 32) : -1;
        size_t tallied_row;
        if (old > 0 && self->states[old - 1] > arrival) {
            tallied_row = --old;
            move_row(self, old, row);
        } else {
            tallied_row = old_rows + (uint32_t)arrivals[--waiting];
            clear_row(self, row, arrival);
        }
        update_row(&update, row, tallies + tallied_row * self->choices);
    }
    free(arrivals);
    *change_rms = sqrt(update.squares / fmax(update.changes, 1.0));
    return status;
}

// A cell's number is its state * choices + choice for a newcomer, whose slot is its worker's own
// affair; else its place in the table. A table has fewer than 2^31 cells.
typedef struct {
    uint32_t cell;
    cell_tally tally;
} packed_tally;

#define NEWCOMER 0x80000000U
// In place of a cell, for a worker's header. The tally then holds its `homeless` and its `large`.
#define HEADER 0xffffffffU

void tallies_pack(const q_rows *table, const tally_header *tallied, text *packed) {
    const uint32_t *newcomers = (const uint32_t *)(tallied + 1);
    const cell_tally *tallies = (const cell_tally *)(newcomers + tallied->slots);
    const size_t known = table->rows * table->choices;
    text_add_bytes(packed, &(packed_tally){HEADER, {tallied->homeless, tallied->large}},
                   sizeof(packed_tally));
    for (size_t cell = 0; !tallied->homeless && cell < known + tallied->slots * table->choices;
         cell++) {
        if (tallies[cell].count == 0)
            continue;
        packed_tally entry = {(uint32_t)cell, tallies[cell]};
        if (cell >= known) {
            const size_t state = newcomers[(cell - known) / table->choices] - 1;
            entry.cell = NEWCOMER | (uint32_t)(state * table->choices + cell % table->choices);
        }
        text_add_bytes(packed, &entry, sizeof entry);
    }
}

static int by_number(const void *a, const void *b) {
    const uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return left < right ? -1 : left > right;
}

// As tally_header.newcomers has it.
static uint32_t newcomer_of(const q_rows *table, uint32_t cell) {
    return (cell & ~NEWCOMER) / (uint32_t)table->choices + 1;
}

// Lists each newcomer once, in rising order, and gives their number.
static size_t list_newcomers(const q_rows *table, const packed_tally *entries, size_t count,
                             uint32_t *newcomers) {
    size_t listed = 0, kept = 0;
    for (const packed_tally *entry = entries; entry < entries + count; entry++) {
        if (entry->cell == HEADER || !(entry->cell & NEWCOMER))
            continue;
        // A row's cells come together, which leaves less to sort.
        newcomers[listed] = newcomer_of(table, entry->cell);
        listed += listed == 0 || newcomers[listed] != newcomers[listed - 1];
    }
    qsort(newcomers, listed, sizeof *newcomers, by_number);
    for (size_t i = 0; i < listed; i++) {
        if (kept == 0 || newcomers[kept - 1] != newcomers[i])
            newcomers[kept++] = newcomers[i];
    }
    return kept;
}

static void add_tally(cell_tally *sum, cell_tally added) {
    sum->count += added.count;
    sum->error_low += added.error_low;
    sum->error_high += added.error_high + (sum->error_low < added.error_low ? 1U : 0U);
}

static void add_entries(const q_rows *table, const packed_tally *entries, size_t count,
                        size_t newcomer_count, tally_header *sum) {
    uint32_t *newcomers = (uint32_t *)(sum + 1);
    cell_tally *tallies = (cell_tally *)(newcomers + sum->slots);
    for (const packed_tally *entry = entries; entry < entries + count; entry++) {
        size_t cell = entry->cell;
        if (cell == HEADER) {
            sum->homeless |= entry->tally.count;
            sum->large |= entry->tally.error_low;
            continue;
        }
        if (cell & NEWCOMER) {
            const uint32_t *slot = bsearch(&(uint32_t){newcomer_of(table, entry->cell)}, newcomers,
                                           newcomer_count, sizeof *newcomers, by_number);
            cell = (table->rows + (size_t)(slot - newcomers)) * table->choices +
                   (entry->cell & ~NEWCOMER) % table->choices;
        }
        add_tally(&tallies[cell], entry->tally);
    }
}

stampede_status tallies_sum(const q_rows *table, const text *packed, tally_header **sum,
                            stampede_error *error) {
    TRY(text_status(packed, error));
    const packed_tally *entries = (const packed_tally *)packed->chars;
    const size_t count = packed->length / sizeof *entries;
    uint32_t *newcomers = calloc(count + 1, sizeof *newcomers);
    if (!newcomers)
        return NO_MEMORY(error);
    const size_t newcomer_count = list_newcomers(table, entries, count, newcomers);
    tally_header *made = calloc(1, q_rows_tally_bytes(table, newcomer_count + 1));
    if (made) {
        made->slots = (uint32_t)newcomer_count + 1; // never none
        memcpy(made + 1, newcomers, newcomer_count * sizeof *newcomers);
        add_entries(table, entries, count, newcomer_count, made);
        free(*sum);
        *sum = made;
    }
    free(newcomers);
    return made ? STAMPEDE_OK : NO_MEMORY(error);
}

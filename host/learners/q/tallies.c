#include "host/learners/q/tallies.h"

#include <stdlib.h>
#include <string.h>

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

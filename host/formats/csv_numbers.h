// Numbers as spreadsheets write them: 0.5, 0,5, 1e3, 12,345.6 or 12 345,6.
#ifndef HOST_FORMATS_CSV_NUMBERS_H
#define HOST_FORMATS_CSV_NUMBERS_H

#include "host/base/text.h"

// What a file tells of its decimal mark, which 1,500 and 1.500 leave open.
typedef struct {
    bool semicolons; // between its cells
    bool points, commas, any_point;
} csv_marks;

// Call this for every cell, before any is read.
void csv_note_marks(csv_marks *marks, const char *cell);
// Reads a finite number, and refuses one that could be two. The message does not say where.
stampede_status csv_parse_number(const csv_marks *marks, const char *string, double *value,
                                 stampede_error *error);
// The same where no digits are grouped, so a point or a comma is the decimal mark.
bool csv_parse_ungrouped(const char *string, double *value);

#endif

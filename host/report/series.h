// Packs a row of numbers for the page, usually into a character each. page/numbers.js unpacks it.
//
// A series is [step, "tokens"]. Each number is rounded to a whole count of steps. The first token
// is the first count, and each later one is the change in the slope. A token is a signed number in
// digits of 5 bits, lowest first; or "." for no value; or "*" and a number, which repeats the token
// before it that many times.
#ifndef HOST_REPORT_SERIES_H
#define HOST_REPORT_SERIES_H

#include "host/base/json.h"

// Keeps about four digits of the numbers' own spread.
#define FITTING_STEP 0.0

// NaN and infinities become gaps. Gives null when memory runs out.
json_t *series_json(const double *values, int count, double step);

#endif

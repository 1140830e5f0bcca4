// Looks inside a rule base on the host, with the arithmetic that its controller has.
#ifndef HOST_CONTROLLERS_FUZZY_PROBE_H
#define HOST_CONTROLLERS_FUZZY_PROBE_H

#include "host/controllers/fuzzy/program.h"

// It lives in the pool that it was made in.
typedef struct {
    fuzzy_table table;
    int input_count, result_count;
    float *registers, *results;
} fuzzy_probe;

// Takes the input variables in their order, and gives how strongly each rule fires, block by block.
stampede_status fuzzy_probe_rules(arena *pool, const rule_base *base, fuzzy_probe *probe,
                                  stampede_error *error);
// Takes a value, and gives its membership of the term, in which any variable counts as 0.
stampede_status fuzzy_probe_term(arena *pool, const rule_base *base, const fuzzy_term *term,
                                 fuzzy_probe *probe, stampede_error *error);

// The results last until the next call.
const float *fuzzy_probe_run(const fuzzy_probe *probe, const float *inputs);

#endif

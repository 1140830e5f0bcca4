// What the parts of rule_base_convert share.
#ifndef HOST_RULES_CONVERT_H
#define HOST_RULES_CONVERT_H

#include "host/rules/syntax.h"

// `base` keeps its own language and dialect until the end.
typedef struct {
    arena *pool;
    rule_base *base;
    bool to_fcl;
    fuzzy_dialect to;
    text *warnings;
    stampede_error *error;
} converter;

// The message for something at `line` that the target has no way to say.
stampede_status convert_refuse(const converter *self, int line, const char *format, ...)
    PRINTF_LIKE(3, 4);
void convert_warn(const converter *self, int line, const char *format, ...) PRINTF_LIKE(3, 4);
// Adds a part to the term's formula, and gives its index in *index.
stampede_status convert_add_part(const converter *self, fuzzy_term *term, formula_part part,
                                 int *index);
// The first term with the same value as `term`.
int convert_first_alike(const fuzzy_variable *output, int term);

stampede_status convert_to_fuzzylite(const converter *self);
// Also to the IEC's form.
stampede_status convert_to_jfuzzylogic(const converter *self);

#endif

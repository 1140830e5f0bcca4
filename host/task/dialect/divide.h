// For devices whose division is not correctly rounded.
#ifndef HOST_TASK_DIALECT_DIVIDE_H
#define HOST_TASK_DIALECT_DIVIDE_H

#include "host/base/text.h"

// Writes a whole OpenCL source again, on the same lines. Each / and /= whose quotient is a float or
// a vector of floats, and no constant, goes through stampede_divide(a, b). The file
// kernels/base/divide.h is left alone. In a macro, each operand must lie in the same body.
stampede_status source_soften_division(const char *source, text *out, stampede_error *error);

#endif

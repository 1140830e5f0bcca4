// Gauss and Newton's equations for a step of a least-squares fit. The athlete's calibration and
// `stampede fit` share them. They use only + - * /, in a fixed order.
#ifndef HOST_TASK_CALIBRATION_LEAST_SQUARES_H
#define HOST_TASK_CALIBRATION_LEAST_SQUARES_H

enum {
    MAX_UNKNOWNS = 24
};

// Starts as {count}. Column `count` is the right-hand side.
typedef struct {
    int count;
    double of[MAX_UNKNOWNS][MAX_UNKNOWNS + 1];
} normal_equations;

// Adds a residual, and its slope against each unknown.
void equations_add(normal_equations *self, const double *slopes, double residual, double weight);
// Gives the step that makes the residuals least, with `damping` added to the diagonal. The matrix
// must then be positive definite, so it needs no pivoting.
void equations_solve(const normal_equations *self, const double *damping, double *step);

#endif

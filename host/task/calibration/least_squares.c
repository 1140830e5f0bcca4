#include "host/task/calibration/least_squares.h"

void equations_add(normal_equations *self, const double *slopes, double residual, double weight) {
    for (int i = 0; i < self->count; i++) {
        const double weighted = weight * slopes[i];
        for (int j = 0; j < self->count; j++)
            self->of[i][j] += weighted * slopes[j];
        self->of[i][self->count] -= weighted * residual;
    }
}

void equations_solve(const normal_equations *self, const double *damping, double *step) {
    normal_equations work = *self;
    const int count = self->count;
    for (int i = 0; i < count; i++)
        work.of[i][i] += damping[i];
    for (int i = 0; i < count; i++) {
        for (int row = 0; row < count; row++) {
            const double factor = row == i ? 0 : work.of[row][i] / work.of[i][i];
            for (int j = i; j <= count; j++)
                work.of[row][j] -= factor * work.of[i][j];
        }
    }
    for (int i = 0; i < count; i++)
        step[i] = work.of[i][count] / work.of[i][i];
}

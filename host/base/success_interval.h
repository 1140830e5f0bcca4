// The 95% interval of a success rate.
#ifndef HOST_BASE_SUCCESS_INTERVAL_H
#define HOST_BASE_SUCCESS_INTERVAL_H

#include <math.h>

// Standard deviations that hold 95% of a normal distribution.
#define Z_95 1.959963984540054

// Wilson's. Seats in one episode are not independent, so it counts episodes.
static inline void success_interval(double rate, double episodes, double interval[2]) {
    const double prior = Z_95 * Z_95 / episodes;
    const double reach = Z_95 * sqrt(rate * (1.0 - rate) / episodes + prior / (4.0 * episodes));
    interval[0] = fmax((rate + prior / 2.0 - reach) / (1.0 + prior), 0.0);
    interval[1] = fmin((rate + prior / 2.0 + reach) / (1.0 + prior), 1.0);
}

#endif

#include "host/trial/senses.h"

#include <math.h>

#define SLIVER 0.02 // of the range

void sense_tally_add(sense_tally *sum, sense_tally more) {
    if (more.count == 0)
        return;
    sum->least = sum->count == 0 ? more.least : fminf(sum->least, more.least);
    sum->most = sum->count == 0 ? more.most : fmaxf(sum->most, more.most);
    sum->count += more.count;
    sum->outside += more.outside;
}

float sense_slack(const port *sense) {
    return 1e-5f * (sense->high - sense->low);
}

bool sense_leaves_range(const port *sense, const sense_tally *seen, double share, char *out,
                        size_t size) {
    if ((double)seen->outside <= share * (double)seen->count)
        return false;
    format_into(out, size,
                "the sense '%s' went from %.4g to %.4g, and was outside its range, %g to %g, "
                "%.3g%% of the time. A network sees only the range. Widen it, or clamp the sense "
                "to show that this is meant.",
                sense->name, (double)seen->least, (double)seen->most, (double)sense->low,
                (double)sense->high, 100.0 * (double)seen->outside / (double)seen->count);
    return true;
}

// One that never changed tells nothing of its scale, and bins have edges of their own.
bool sense_uses_sliver(const port *sense, const sense_tally *seen, char *out, size_t size) {
    const double used = ((double)seen->most - seen->least) / ((double)sense->high - sense->low);
    const double rounding = 1e-5 * fmaxf(fabsf(seen->least), fabsf(seen->most));
    if (!((double)seen->most - seen->least > rounding && used < SLIVER) || sense->point_count > 0)
        return false;
    format_into(out, size,
                "the sense '%s' went from %.4g to %.4g, which is only %.2g%% of its range, %g to "
                "%g. A network scales a sense by its range, so it can hardly see this one change. "
                "Narrow the range.",
                sense->name, (double)seen->least, (double)seen->most, 100.0 * used,
                (double)sense->low, (double)sense->high);
    return true;
}

#include "host/engine/tuner.h"

#include <math.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/engine/remembered.h"

enum {
    TURNS = 3 // after one in which the driver may still compile
};

// `wanted` is a list such as "seat,tile-64x8x8", of whole names or of families.
static bool is_named(const char *name, const char *wanted) {
    while (wanted && *wanted) {
        const size_t length = strcspn(wanted, ",");
        if (length > 0 && strncmp(name, wanted, length) == 0 && strchr("-", name[length]))
            return true;
        wanted += length + (wanted[length] == ',');
    }
    return false;
}

static stampede_status time_form(const tuning *forms, int form, double limit, double *seconds,
                                 stampede_error *error) {
    double turn_seconds;
    TRY(forms->time(forms->context, form, 0.0, &turn_seconds, error));
    *seconds = INFINITY;
    for (int turn = 0; turn < TURNS; turn++) {
        TRY(forms->time(forms->context, form, limit, &turn_seconds, error));
        *seconds = fmin(*seconds, turn_seconds);
        // Noise does not explain a long turn that is far behind.
        if (*seconds > 2.0 * limit && *seconds > 0.01)
            break;
    }
    return STAMPEDE_OK;
}

static stampede_status race(engine *device, const tuning *forms, const int *entrants, int count,
                            int *winner, stampede_error *error) {
    double best = INFINITY;
    for (int i = 0; i < count; i++) {
        double seconds = INFINITY;
        const stampede_status status =
            time_form(forms, entrants[i], device->report_form ? INFINITY : best, &seconds, error);
        const bool is_last_hope = i + 1 == count && isinf(best);
        if (status != STAMPEDE_OK && (status != STAMPEDE_BAD_INPUT || is_last_hope))
            return status;
        if (device->report_form)
            device->report_form(device->report_context, forms->subject, forms->names[entrants[i]],
                                seconds);
        if (seconds < best) {
            best = seconds;
            *winner = entrants[i];
        }
    }
    return STAMPEDE_OK;
}

static int list_entrants(const engine *device, const tuning *forms, int entrants[MAX_FORMS]) {
    int count = 0;
    for (int form = 0; form < forms->count; form++) {
        if (is_named(forms->names[form], device->compute.form))
            entrants[count++] = form;
    }
    for (const bool all = count == 0; all && count < forms->count; count++)
        entrants[count] = count;
    return count;
}

bool tuner_will_time(const engine *device, const tuning *forms) {
    int entrants[MAX_FORMS];
    return list_entrants(device, forms, entrants) > 1 &&
           (device->on->facts.type != DEVICE_CPU || device->report_form);
}

stampede_status tuner_choose(engine *device, const tuning *forms, int *winner,
                             stampede_error *error) {
    int entrants[MAX_FORMS] = {0};
    const int count = list_entrants(device, forms, entrants);
    *winner = entrants[0];
    if (!tuner_will_time(device, forms))
        return STAMPEDE_OK;

    uint64_t key = digest_add(forms->key, forms->subject, strlen(forms->subject));
    for (int i = 0; i < count; i++)
        key = digest_add(key, forms->names[entrants[i]], strlen(forms->names[entrants[i]]));
    // Queues that share a device take turns, so that none is timed while another tunes, and the
    // later ones find the answer.
    os_mutex_lock(device->tuning_turn);
    const int64_t known = device->report_form ? -1 : remembered_read(device->on, "form", key);
    stampede_status status = STAMPEDE_OK;
    if (known >= 0 && known < forms->count)
        *winner = (int)known;
    else if ((status = race(device, forms, entrants, count, winner, error)) == STAMPEDE_OK)
        remembered_write(device->on, "form", key, *winner);
    os_mutex_unlock(device->tuning_turn);
    return status;
}

// Chooses among the forms of a kernel. All give the same bits, so they are timed on the user's own
// device, and the winner is remembered in the cache.
#ifndef HOST_ENGINE_TUNER_H
#define HOST_ENGINE_TUNER_H

#include "host/engine/engine.h"

enum {
    MAX_FORMS = 24,
    FORM_NAME_SIZE = 32,
};

typedef struct {
    const char *subject; // such as "rollout"
    uint64_t key;        // a digest of all that the speeds rest on, but for the device
    // A family, and then perhaps its sizes: "tile-64x8x8". The first is the best guess.
    char names[MAX_FORMS][FORM_NAME_SIZE];
    int count;
    // Does the same sample of work in one form, and changes no result. It may give up once it has
    // taken longer than `limit`. STAMPEDE_BAD_INPUT means that the form does not fit the device.
    stampede_status (*time)(void *context, int form, double limit, double *seconds,
                            stampede_error *error);
    void *context;
} tuning;

// Whether tuner_choose may call `time`.
bool tuner_will_time(const engine *device, const tuning *forms);
// Only the forms that --form names take part, if it names any of these. On a CPU, where compiling
// them all would cost more than it could gain, the first that takes part wins untimed unless the
// engine has a `report_form`.
stampede_status tuner_choose(engine *device, const tuning *forms, int *winner,
                             stampede_error *error);

#endif

// A controller's human limits: their keys, their dataset, and their source in a kernel. The
// arithmetic and the layout of the settings are in kernels/controllers/human.h.
#ifndef HOST_CONTROLLERS_HUMAN_H
#define HOST_CONTROLLERS_HUMAN_H

#include "host/controllers/controller.h"

#define HUMAN_HEADER "kernels/controllers/human.h"

extern const config_key human_keys[];

// The settings of a controller with these actions.
int human_setting_count(const controller *self);
// Fills the controller's settings or, if it has none, ones that limit nothing.
void human_copy(const controller *self, float *settings);
// Gives the controller a copy of the settings, or none if they limit nothing. Messages do not say
// where.
stampede_status human_give(controller *self, const float *settings, stampede_error *error);

// Reads the keys, once the kind has made its ports. With `only_overrides`, a key counts only if an
// option set it, and the controller's other limits stay.
stampede_status human_take(controller *self, config_file *config, bool only_overrides,
                           stampede_error *error);
void human_save(const controller *self, archive *store, const char *group);
stampede_status human_load(controller *self, const archive *store, const char *group,
                           stampede_error *error);

// One limit that a controller has, as the key that would give it.
typedef struct {
    const char *key;
    const char *action; // null, or whose reach it is
    float value;
} human_limit;

// Gives false past the last. *place starts as 0.
bool human_next(const controller *self, int *place, human_limit *limit);
// As "reaction_s 0.25, reach 0.5 of pitch", or "none".
void human_describe(const controller *self, text *out);

// These write the statements that come before and after the kind's own, if it has limits. They
// change `in[]`, `out[]` and `memory[]`, as the hook `emit` has them.
void human_emit_senses(const controller *self, text *out);
void human_emit_actions(const controller *self, text *out);

#endif

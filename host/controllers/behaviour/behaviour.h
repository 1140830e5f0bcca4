// What commands can ask of a `behaviour` beyond what every kind offers.
#ifndef HOST_CONTROLLERS_BEHAVIOUR_BEHAVIOUR_H
#define HOST_CONTROLLERS_BEHAVIOUR_BEHAVIOUR_H

#include "host/controllers/controller.h"

extern const controller_kind behaviour_kind;

// A controller from a file has its numbers compiled in. This makes it read them, as one in training
// does.
stampede_status behaviour_make_trainable(controller *self, stampede_error *error);

// The states are counted from 0, and each has a path such as "duty/patrol". Gives null past the
// last.
const char *behaviour_state_path(const controller *self, int index);

// One of the files that a behaviour is made of. The first is its own YAML.
typedef struct {
    const char *path;       // as the file that names it first has it
    const controller *part; // null for YAML
} behaviour_piece;

int behaviour_piece_count(const controller *self);
behaviour_piece behaviour_piece_at(const controller *self, int index);
// Writes a piece that is YAML as it was written, but with the tuned values, and naming each other
// piece by `paths`.
void behaviour_write_piece(const controller *self, int index, const char *const *paths, text *out);

#endif

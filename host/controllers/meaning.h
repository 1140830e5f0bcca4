// Hashes of what a controller's datasets mean. They pass over the comments and the layout of the
// text forms in them, which alter no result.
#ifndef HOST_CONTROLLERS_MEANING_H
#define HOST_CONTROLLERS_MEANING_H

#include "host/controllers/kinds.h"

// Of an array that controller_save has added.
uint64_t dataset_meaning(const named_array *array);
uint64_t controller_meaning(const controller *control, const float *genes);

#endif

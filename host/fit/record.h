// `stampede record`: writes a recording of a controller's episodes, which are those of `eval`.
#ifndef HOST_FIT_RECORD_H
#define HOST_FIT_RECORD_H

#include <stampede/train.h>
#include <stdbool.h>

// A file that exists is refused, unless it is a recording and `overwrites` is set.
stampede_status record_controller(const stampede_eval_options *options, const char *path,
                                  bool overwrites, uint64_t *rows, stampede_error *error);

#endif

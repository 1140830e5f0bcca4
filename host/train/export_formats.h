// The formats that `stampede export` generates, and never reads back.
#ifndef HOST_TRAIN_EXPORT_FORMATS_H
#define HOST_TRAIN_EXPORT_FORMATS_H

#include "host/train/subject.h"

typedef struct {
    const char *mark; // a file's first bytes, by which an earlier export is known
    // Adds the rest. `path` is where it will go.
    stampede_status (*write)(const subject *source, const char *path, text *out,
                             stampede_error *error);
} export_format;

extern const export_format header_format, world_format, onnx_format;

#endif

// The formats that `stampede export` generates.
#ifndef HOST_EXPORT_FORMATS_H
#define HOST_EXPORT_FORMATS_H

#include "host/export/export.h"
#include "host/train/subject.h"

typedef struct {
    // A file's first bytes, by which an earlier export is known. Null for text that users may go on
    // to edit, which ends with a stamp.
    const char *mark;
    // Adds the rest. `path` is where it will go.
    stampede_status (*write)(const subject *source, const char *path, text *out,
                             stampede_error *error);
} export_format;

extern const export_format header_format, world_format, onnx_format, dot_format, tree_format;

// behaviour.c: writes options->output, and beside it the files that it uses.
stampede_status export_behaviour(const controller *brain, const export_options *options,
                                 stampede_error *error);
// export.c: exporting again is routine, so an earlier export is replaced. Nothing else is. It takes
// an .h5 file, or text with a stamp.
stampede_status export_may_replace(const char *path, stampede_error *error);

#endif

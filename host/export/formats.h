// The formats that `stampede export` writes. A new one is a file, and a row in export.c.
#ifndef HOST_EXPORT_FORMATS_H
#define HOST_EXPORT_FORMATS_H

#include "host/export/export.h"
#include "host/train/subject.h"

typedef struct {
    const controller_kind *kind; // the only one that it can hold, or null for any
    const char *holds;           // what other kinds lack
    // A file's first bytes, by which an earlier export is known. Null for text that users may go on
    // to edit, which ends with a stamp.
    const char *mark;
    // Adds the rest, for a format that is one file with no options. `path` is where it will go.
    stampede_status (*write)(const subject *source, const char *path, text *out,
                             stampede_error *error);
    // Or else writes options->output, and any files beside it.
    stampede_status (*write_files)(subject *source, const export_options *options,
                                   stampede_error *error);
    bool has_dialects; // so --dialect is the output's
} export_format;

extern const export_format header_format, csharp_format, world_format, onnx_format, dot_format,
    tree_format, fll_format, fcl_format, behaviour_format;

// replacing.c: exporting again is routine, so an earlier export is replaced. Nothing else is. It
// takes an .h5 file, or text with a stamp.
stampede_status export_may_replace(const char *path, stampede_error *error);

#endif

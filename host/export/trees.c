// Strategy trees as text that reads back.
#include "host/controllers/tree/tree.h"
#include "host/export/formats.h"

static stampede_status write_tree(const subject *source, const char *path, text *out,
                                  stampede_error *error) {
    (void)path;
    const controller *control = &source->controller;
    if (control->decision_ticks > 1)
        text_add(out, "decision_ticks %d\n\n", (int)control->decision_ticks);
    tree_write(control, control->genes, out);
    text_add(out, "\n");
    return text_status(out, error);
}

const export_format tree_format = {&tree_kind, "trees", .write = write_tree};

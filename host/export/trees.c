// Strategy trees as text that reads back.
#include "host/controllers/tree/tree.h"
#include "host/export/formats.h"

static stampede_status write_tree(const subject *source, const char *path, text *out,
                                  stampede_error *error) {
    const controller *brain = &source->brain;
    if (brain->kind != &tree_kind)
        return BAD_INPUT(error, "%s: this controller is of the kind %s, and has no trees. Use .h5.",
                         path, brain->kind->name);
    if (brain->decision_ticks > 1)
        text_add(out,
                 "# It was trained with controller.decision_ticks %d, which this file lacks.\n",
                 (int)brain->decision_ticks);
    tree_write(brain, brain->genes, out);
    text_add(out, "\n");
    return STAMPEDE_OK;
}

const export_format tree_format = {NULL, write_tree};

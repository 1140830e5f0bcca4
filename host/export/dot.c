// Any controller's diagram as a Graphviz file.
#include <string.h>

#include "host/export/formats.h"

// In a quoted label, Graphviz gives a meaning to backslashes and to entities such as "&lt;".
static void add_label(const char *label, text *out) {
    text_add(out, "label=\"");
    for (; *label; label++) {
        if (*label == '&')
            text_add(out, "&amp;");
        else if (*label == '\n')
            text_add(out, "\\n");
        else if ((unsigned char)*label >= ' ')
            text_add(out, "%s%c", strchr("\"\\", *label) ? "\\" : "", *label);
    }
    text_add(out, "\"");
}

static void add_edge(int from, int to, const char *style, const char *label, text *out) {
    text_add(out, "  n%d -> n%d", from, to);
    if (label || style[0]) {
        text_add(out, " [%s", style);
        add_label(label ? label : "", out);
        text_add(out, "]");
    }
    text_add(out, ";\n");
}

static void add_diagram(const diagram *drawn, text *out) {
    static const char *const looks[] = {
        [NODE_GROUP] = "shape=tab, fillcolor=\"#e3e7ed\"",
        [NODE_OPERATOR] = "shape=box, fillcolor=\"#ede0fb\"",
        [NODE_INPUT] = "shape=ellipse, fillcolor=\"#dbe7fd\"",
        [NODE_CONSTANT] = "shape=plaintext, style=solid",
        [NODE_STATE] = "shape=box, style=\"filled,rounded\", fillcolor=\"#fde8d3\"",
    };
    text_add(out, "digraph controller {\n  ordering=out;\n"
                  "  node [fontname=\"sans-serif\", style=filled];\n"
                  "  edge [fontname=\"sans-serif\", fontsize=11];\n");
    for (int i = 0; i < drawn->node_count; i++) {
        const diagram_node *node = &drawn->nodes[i];
        text_add(out, "  n%d [%s, ", i, looks[node->role]);
        add_label(node->label, out);
        text_add(out, "];\n");
        if (node->parent != NO_NODE)
            add_edge(node->parent, i, "", node->edge, out);
    }
    for (int i = 0; i < drawn->link_count; i++)
        add_edge(drawn->links[i].from, drawn->links[i].to, "style=dashed, constraint=false, ",
                 drawn->links[i].label, out);
    text_add(out, "}\n");
}

static stampede_status write_dot(const subject *source, const char *path, text *out,
                                 stampede_error *error) {
    const controller *control = &source->controller;
    if (!control->kind->draw)
        return BAD_INPUT(error,
                         "%s: this controller is of the kind %s, and has no diagram. Use .h5.",
                         path, control->kind->name);
    diagram drawn = {0};
    const stampede_status status = control->kind->draw(control, control->genes, &drawn, error);
    if (status == STAMPEDE_OK)
        add_diagram(&drawn, out);
    arena_destroy(&drawn.pool);
    return status;
}

const export_format dot_format = {
    .mark = "// A diagram from `stampede export`, which replaces this file: do not edit it.\n",
    write_dot};

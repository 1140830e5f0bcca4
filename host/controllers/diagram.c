#include "host/controllers/diagram.h"

static stampede_status keep_label(diagram *self, const char **label, stampede_error *error) {
    if (*label && !(*label = arena_format(&self->pool, "%s", *label)))
        return NO_MEMORY(error);
    return STAMPEDE_OK;
}

stampede_status diagram_add_node(diagram *self, diagram_node node, stampede_error *error) {
    TRY(keep_label(self, &node.label, error));
    TRY(keep_label(self, &node.edge, error));
    ARENA_ADD(&self->pool, self->nodes, self->node_count, error, node);
    return STAMPEDE_OK;
}

stampede_status diagram_add_link(diagram *self, diagram_link link, stampede_error *error) {
    TRY(keep_label(self, &link.label, error));
    ARENA_ADD(&self->pool, self->links, self->link_count, error, link);
    return STAMPEDE_OK;
}

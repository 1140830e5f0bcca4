// A controller as a labelled tree, with further links where it is a graph, for whatever draws it.
#ifndef HOST_CONTROLLERS_DIAGRAM_H
#define HOST_CONTROLLERS_DIAGRAM_H

#include "host/base/arena.h"

enum {
    NO_NODE = -1
};

// What a node is, which decides how it looks.
typedef enum {
    NODE_GROUP,    // a root or a container: an action's name, a sequence, a state machine
    NODE_OPERATOR, // works on its children
    NODE_INPUT,    // a sense or a condition
    NODE_CONSTANT,
    NODE_STATE, // something that the character does
} node_role;

typedef struct {
    int parent; // an earlier node, or NO_NODE for a root. Children are in the order of adding.
    node_role role;
    const char *label;
    const char *edge; // null, or the label of the line from its parent
} diagram_node;

// A line outside the tree, such as a transition between states.
typedef struct {
    int from, to;
    const char *label; // or null
} diagram_link;

// Starts as {0}; arena_destroy on the pool frees it. Labels are plain text, not yet escaped.
typedef struct {
    arena pool;
    diagram_node *nodes;
    int node_count;
    diagram_link *links;
    int link_count;
} diagram;

// Both copy the labels. The new node's number is node_count before the call.
stampede_status diagram_add_node(diagram *self, diagram_node node, stampede_error *error);
stampede_status diagram_add_link(diagram *self, diagram_link link, stampede_error *error);

#endif

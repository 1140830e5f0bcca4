#include "host/controllers/program/builder.h"

void *builder_take(machine_builder *out, size_t count, size_t size) {
    void *taken = arena_take(&out->pool, count, size);
    out->no_memory |= !taken;
    return taken;
}

static int add_node(machine_builder *out, build_node node) {
    if (out->node_count == MAX_MACHINE_VALUES)
        out->passed_limit = "1,048,576 operations";
    if (out->passed_limit)
        return ZERO;
    build_node *grown = arena_grow(&out->pool, out->nodes, out->node_count, sizeof *grown);
    out->no_memory |= !grown;
    if (!grown)
        return ZERO;
    out->nodes = grown;
    grown[out->node_count] = node;
    return out->node_count++;
}

static void add_step(machine_builder *out, build_stage stage, build_step step) {
    step_list *list = &out->steps[stage];
    build_step *grown = arena_grow(&out->pool, list->items, list->count, sizeof *grown);
    out->no_memory |= !grown;
    if (grown) {
        list->items = grown;
        grown[list->count++] = step;
    }
}

static bool same_node(const build_node *a, const build_node *b) {
    return a->operation == b->operation && a->stage == b->stage &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0 &&
           stampede_float_bits(a->constant) == stampede_float_bits(b->constant);
}

static int *slot_of(const machine_builder *out, const build_node *node) {
    uint64_t hash = stampede_float_bits(node->constant) + (uint64_t)node->operation;
    for (int i = 0; i < 3; i++)
        hash = (hash ^ (hash >> 29) ^ (uint64_t)node->operands[i]) * 0x9e3779b97f4a7c15U;
    for (size_t slot = (size_t)(hash >> 32);; slot++) {
        int *found = &out->index[slot & (out->index_size - 1)];
        if (*found == 0 || same_node(&out->nodes[*found - 1], node))
            return found;
    }
}

static bool make_room(machine_builder *out) {
    if ((size_t)out->node_count * 2 < out->index_size)
        return true;
    const int *old = out->index;
    const size_t old_size = out->index_size;
    out->index_size = old_size > 0 ? 4 * old_size : 1024;
    out->index = builder_take(out, out->index_size, sizeof *out->index);
    for (size_t i = 0; out->index && i < old_size; i++) {
        if (old[i] > 0)
            *slot_of(out, &out->nodes[old[i] - 1]) = old[i];
    }
    return out->index != NULL;
}

static int find_or_add(machine_builder *out, build_node node) {
    if (!builder_work(out) || !make_room(out))
        return ZERO;
    int *slot = slot_of(out, &node);
    if (*slot > 0)
        return *slot - 1;
    const int value = add_node(out, node);
    *slot = value + 1;
    if (node.operation != NODE_GIVEN)
        add_step(out, node.stage,
                 (build_step){node.operation,
                              value,
                              {node.operands[0], node.operands[1], node.operands[2]}});
    return value;
}

static int add_given(machine_builder *out, build_stage stage) {
    return add_node(out, (build_node){NODE_GIVEN, .stage = stage});
}

void builder_start(machine_builder *out, int input_count, int gene_count) {
    *out = (machine_builder){.input_count = input_count, .gene_count = gene_count};
    build_constant(out, 0.0f);
    for (int i = 0; i < input_count + gene_count; i++)
        add_given(out, i < input_count ? FOR_DECISION : FOR_INDIVIDUAL);
}

int build_input(int index) {
    return 1 + index;
}

int build_gene(const machine_builder *out, int index) {
    return 1 + out->input_count + index;
}

int build_constant(machine_builder *out, float constant) {
    return find_or_add(out, (build_node){NODE_GIVEN, .constant = constant});
}

float build_known(const machine_builder *out, int value) {
    return !builder_failed(out) && out->nodes[value].stage == WHILE_BUILDING
               ? out->nodes[value].constant
               : NAN;
}

static bool is_comparison(const machine_builder *out, int value) {
    const int operation = out->nodes[value].operation;
    return operation == MACHINE_ABOVE || operation == MACHINE_AT_LEAST;
}

// Whether it is the truth of two comparisons together.
static bool is_both(const machine_builder *out, const build_node *test) {
    return test->operation == MACHINE_CHOOSE && test->operands[2] == ZERO &&
           is_comparison(out, test->operands[0]) && is_comparison(out, test->operands[1]);
}

int build_operation(machine_builder *out, int operation, int a, int b, int c) {
    if (!builder_work(out))
        return ZERO;
    build_node node = {operation, {a, b, c}};
    for (int i = 0; i < 3; i++) {
        const build_stage stage = out->nodes[node.operands[i]].stage;
        node.stage = stage > node.stage ? stage : node.stage;
    }
    if (node.stage == WHILE_BUILDING)
        return NUMBER(machine_execute(operation, out->nodes[a].constant, out->nodes[b].constant,
                                      out->nodes[c].constant));
    // Only what leaves the bits alone may be simplified: a controller must act the same whether its
    // genes are known now or not.
    if (operation == MACHINE_CHOOSE && (b == c || out->nodes[a].stage == WHILE_BUILDING))
        return out->nodes[a].constant > 0.0f ? b : c;
    if (operation == MACHINE_MULTIPLY && build_known(out, b) == 1.0f)
        return a;
    // Compilers would store the truth of both as a float, only to compare it again.
    const build_node test = out->nodes[a];
    if (operation == MACHINE_CHOOSE && c == ZERO && is_both(out, &test))
        return OP3(CHOOSE, test.operands[0], OP3(CHOOSE, test.operands[1], b, ZERO), ZERO);
    return find_or_add(out, node);
}

int sweep_start(machine_builder *out, int operation, int rounds, int *weight) {
    *weight = add_given(out, IN_SWEEP);
    out->sweep = (build_step){operation, add_given(out, IN_SWEEP), {rounds, 0, *weight}};
    return out->sweep.to;
}

static int copy_to_new(machine_builder *out, int value, build_stage stage) {
    const int copy = add_given(out, stage);
    add_step(out, FOR_DECISION, (build_step){MACHINE_COPY, copy, {value}});
    return copy;
}

int sweep_carry(machine_builder *out, int initial) {
    return copy_to_new(out, initial, IN_SWEEP);
}

void sweep_end(machine_builder *out, int *carried, const int *next, int count) {
    step_list *body = &out->steps[IN_SWEEP];
    for (int i = 0; i < count; i++)
        add_step(out, IN_SWEEP, (build_step){MACHINE_COPY, carried[i], {next[i]}});
    out->sweep.operands[1] = body->count;
    if (body->count > UINT16_MAX)
        out->passed_limit = "65,535 operations at one point of an output";
    add_step(out, FOR_DECISION, out->sweep);
    for (int i = 0; i < body->count; i++)
        add_step(out, FOR_DECISION, body->items[i]);
    *body = (step_list){0};
    for (int i = 0; i < count; i++)
        carried[i] = copy_to_new(out, carried[i], FOR_DECISION);
}

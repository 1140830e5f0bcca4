#include "host/learners/policy/glue.h"

#include "host/engine/player_source.h"

enum {
    USUAL_COLUMNS = 256
};

static int64_t count_over(int64_t count, int64_t size) {
    return (count + size - 1) / size;
}

ppo_plan ppo_plan_of(const ppo_rules *rules, const controller *trainee, int learner_seats) {
    const mlp_shape shape = mlp_shape_of(trainee);
    ppo_plan plan = {*rules, trainee, .own_outputs = shape.widths[shape.layer_count]};
    if (rules->worlds == 0)
        plan.rules.worlds = count_over(USUAL_COLUMNS, learner_seats);
    plan.columns = plan.rules.worlds * learner_seats;
    plan.inputs = (size_t)shape.widths[0];
    plan.row_floats = ROW_INPUTS + plan.inputs + (size_t)trainee->actions.count;
    int ranges = 0;
    for (int i = 0; i < trainee->actions.count; i++)
        ranges += trainee->actions.items[i].point_count == 0;
    plan.policy_floats = (size_t)trainee->gene_count + (size_t)ranges;
    plan.genes = (size_t)trainee->gene_count +
                 (size_t)(shape.widths[shape.layer_count - 1] + 1) * (size_t)ranges;

    const int64_t depth = mlp_words(trainee) > 0 ? rules->horizon : 1;
    plan.pieces = rules->horizon / depth * plan.columns;
    const int64_t wanted = count_over(rules->batch, depth);
    // Lanes take PADDING samples at a time.
    const int64_t sequences =
        PADDING * count_over(wanted < plan.pieces ? wanted : plan.pieces, PADDING);
    plan.descent = (descent_rules){sequences * depth, OPTIMISER_ADAM, 0.9f, .more_outputs = ranges,
                                   (int)depth};
    plan.updates = rules->epochs * count_over(plan.pieces, sequences);
    plan.gate_closing = 0.1f;
    return plan;
}

void glue_for_heads(const controller *trainee, text *out) {
    const port_list *actions = &trainee->actions;
    const mlp_shape shape = mlp_shape_of(trainee);
    text_add(out, "typedef struct { int first, choices, deviation; } action_head;\n"
                  "STAMPEDE_TABLE action_head action_heads[] = {");
    for (int i = 0, deviation = shape.widths[shape.layer_count]; i < actions->count; i++) {
        const int choices = actions->items[i].point_count;
        text_add(out, "{%d, %d, %d}, ", mlp_first_output(actions, i), choices,
                 choices == 0 ? deviation++ : 0);
    }
    text_add(out, "};\n#define HEADS %d\n", actions->count);
    mlp_emit_flags(trainee, out);
}

static void write_shared(const ppo_plan *plan, text *out) {
    const controller *trainee = plan->trainee;
    const port_list *actions = &trainee->actions;
    text_add(out,
             "#define HORIZON %d\n#define COLUMNS %d\n#define POLICY_FLOATS %zu\n"
             "#define OWN_OUTPUTS %d\n#define WORDS %d\n#define FIRST_WORD %d\n",
             (int)plan->rules.horizon, (int)plan->columns, plan->policy_floats, plan->own_outputs,
             mlp_words(trainee), mlp_first_output(actions, actions->count));
    glue_for_heads(trainee, out);
}

static void write_actions(const controller *trainee, const task_ports *task, text *out) {
    text_add(out, "STAMPEDE_FUNCTION void draws_put(const lane_row *draws, lane_row *actions) {\n");
    for (int i = 0; i < trainee->actions.count; i++) {
        const port *action = &trainee->actions.items[i];
        const int place = port_find(&task->actions, action->name);
        text_add(out, "    actions[%d].all = ", place);
        if (action->point_count == 0)
            text_add(out, "action_scaled(draws[%d].all, %s, %s);\n", i,
                     show_literal(action->low).chars, show_literal(action->high).chars);
        else
            text_add(out, "lane_all(%s);\n", show_literal(action->points[0]).chars);
        for (int k = 1; k < action->point_count; k++)
            text_add(out,
                     "    actions[%d].all = draws[%d].all == lane_all(%d.0f) ? lane_all(%s) : "
                     "actions[%d].all;\n",
                     place, i, k, show_literal(action->points[k]).chars, place);
    }
    player_emit_resting(trainee, task, ".all", out);
    text_add(out, "}\n");
}

void glue_for_collecting(const ppo_plan *plan, const task_ports *task, text *out) {
    const controller *trainee = plan->trainee;
    const mlp_shape shape = mlp_shape_of(trainee);
    write_shared(plan, out);
    text_add(out,
             "#define WORLDS %d\n#define INPUTS %d\n#define OUTPUTS %d\n"
             "STAMPEDE_FUNCTION void policy_look(STAMPEDE_GLOBAL const float *values, const "
             "lane_row *senses, const lane_row *memory, lane_row *inputs, lane_row *outputs) {\n"
             "    const bool per_lane = false;\n",
             (int)plan->rules.worlds, shape.widths[0],
             plan->own_outputs + plan->descent.more_outputs);
    player_emit_senses(trainee, task, out);
    mlp_emit_layers(trainee, false, out);
    text_add(out,
             "    for (int i = 0; i < INPUTS; i++) inputs[i].all = units_0[i];\n"
             "    for (int i = 0; i < OWN_OUTPUTS; i++) outputs[i].all = units_%d[i];\n"
             "    for (int i = OWN_OUTPUTS; i < OUTPUTS; i++)\n"
             "        outputs[i].all = lane_all(values[VALUES + i - OWN_OUTPUTS]);\n}\n",
             shape.layer_count);
    write_actions(trainee, task, out);
}

void glue_for_learning(const ppo_plan *plan, text *out) {
    int bits = 1;
    while ((int64_t)1 << bits < plan->pieces)
        bits++;
    write_shared(plan, out);
    text_add(out, "#define PIECE_BITS %d\n#define LAMBDA %s\n#define CLIP %s\n", bits,
             show_literal(plan->rules.lambda).chars, show_literal(plan->rules.clip).chars);
    if (plan->rules.style > 0.0f)
        text_add(out, "#define STYLE %s\n", show_literal(plan->rules.style).chars);
    text_add(out, "#define GATE_CLOSING %s\n", show_literal(plan->gate_closing).chars);
}

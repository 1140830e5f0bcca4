#include "host/engine/player_source.h"

#include "host/controllers/human.h"

enum {
    TABLE_BYTES = 48 << 10 // of the 64 KiB that a program is sure to have; the rest is the task's
};

int player_table_room(const controller *const *players, int count) {
    int tables = 0;
    for (int i = 0; i < count; i++)
        tables += (players[i]->kind->emit_tables != NULL) + players[i]->part_count;
    return TABLE_BYTES / (tables > 1 ? tables : 1);
}

void player_emit_senses(const controller *control, const task_ports *task, text *out) {
    text_add(out, "    lane_float in[%d];\n",
             control->senses.count + masks_flag_count(&control->actions));
    for (int i = 0; i < control->senses.count; i++)
        text_add(out, "    in[%d] = senses[%d].all;\n", i,
                 port_find(&task->senses, control->senses.items[i].name));
    masks_emit_flags(&control->actions, &task->senses,
                     (flag_copy){"in", control->senses.count, "senses", ".all"}, out);
}

void player_emit_resting(const controller *control, const task_ports *task, const char *suffix,
                         text *out) {
    for (int i = 0; i < task->actions.count; i++) {
        if (port_find(&control->actions, task->actions.items[i].name) < 0)
            text_add(out, "    actions[%d]%s = %s;\n", i, suffix,
                     show_literal(port_at_rest(&task->actions.items[i])).chars);
    }
}

void player_emit_limits(const controller *control, const task_ports *task, text *out) {
    text_add(out,
             "STAMPEDE_FUNCTION void trainee_perceive(lane_row *senses, lane_row *memory) {\n");
    player_emit_senses(control, task, out);
    human_emit_senses(control, out);
    for (int i = 0; i < control->senses.count; i++)
        text_add(out, "    senses[%d].all = in[%d];\n",
                 port_find(&task->senses, control->senses.items[i].name), i);
    text_add(out,
             "}\nSTAMPEDE_FUNCTION void trainee_move(const lane_row *senses, lane_row *memory, "
             "lane_row *actions) {\n    lane_float out[%d];\n",
             control->actions.count);
    player_emit_senses(control, task, out);
    for (int i = 0; i < control->actions.count; i++)
        text_add(out, "    out[%d] = actions[%d].all;\n", i,
                 port_find(&task->actions, control->actions.items[i].name));
    human_emit_actions(control, out);
    for (int i = 0; i < control->actions.count; i++)
        text_add(out, "    actions[%d].all = out[%d];\n",
                 port_find(&task->actions, control->actions.items[i].name), i);
    text_add(out, "}\n");
}

static stampede_status add_headers(source_text *source, const controller *control,
                                   stampede_error *error) {
    TRY(source_add_built_in(source, control->kind->header, error));
    for (int i = 0; i < control->part_count; i++)
        TRY(add_headers(source, &control->parts[i], error));
    return control->limits ? source_add_built_in(source, HUMAN_HEADER, error) : STAMPEDE_OK;
}

stampede_status player_source(source_text *source, const kernel_player *player,
                              const task_ports *task, stampede_error *error) {
    const controller *control = player->controller;
    text *out = &source->joined;
    TRY(add_headers(source, control, error));
    source_mark_generated(source);
    if (control->kind->emit_tables)
        control->kind->emit_tables(control, player->number, out);
    text_add(out,
             "STAMPEDE_FUNCTION void player_%d(STAMPEDE_VALUES const float *values,%s\n"
             "                                const lane_row *senses, lane_row *memory,\n"
             "                                lane_row *actions%s) {\n"
             "    const bool per_lane = %d;\n"
             "    lane_float out[%d];\n",
             player->number, player->tiled ? " const tile_room *tiles," : "",
             player->shown > 0 ? ", lane_float *outputs" : "", player->per_lane,
             control->actions.count);
    player_emit_senses(control, task, out);
    controller_emit(control, player->known, player->tiled, player->shown, out);
    for (int i = 0; i < control->actions.count; i++) {
        const int action = port_find(&task->actions, control->actions.items[i].name);
        char variable[32];
        format_into(variable, sizeof variable, "out[%d]", i);
        // It may have been made for other limits or no mask, and a task only sees legal actions.
        const port *offered = &task->actions.items[action];
        if (!ports_allow_the_same(&control->actions.items[i], offered))
            port_emit_nearest(offered, variable, out);
        if (offered->mask && !control->actions.items[i].mask)
            mask_emit_nearest(offered, variable, "senses",
                              port_find(&task->senses, mask_flag_name(offered, 0).chars), ".all",
                              out);
        text_add(out, "    actions[%d].all = %s;\n", action, variable);
    }
    player_emit_resting(control, task, ".all", out);
    text_add(out, "}\n");
    return text_status(out, error);
}

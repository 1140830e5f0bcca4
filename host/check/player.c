// Who takes the learner's seats in a check: a controller from a file, or else the tester.
#include "kernels/check/tester.h"

#include "host/check/parts.h"
#include "host/controllers/kinds.h"

static void emit(const controller *self, const float *known, text *out) {
    (void)known;
    text_add(out, "    const lane_float episode = lane_value(values, per_lane, 0);\n"
                  "    lane_float stir = in[0];\n");
    for (int i = 1; i < self->senses.count; i++)
        text_add(out, "    stir += in[%d];\n", i);
    text_add(out, "    tester_advance(episode, stir, memory);\n");
    for (int i = 0; i < self->actions.count; i++) {
        const port *action = &self->actions.items[i];
        char variable[32];
        format_into(variable, sizeof variable, "out[%d]", i);
        text_add(out, "    %s = tester_action(episode, memory, %d, %s, %s);\n", variable, i,
                 show_literal(action->low).chars, show_literal(action->high).chars);
        port_emit_nearest(action, variable, out);
    }
}

// It is never trained or saved, so it is in no table of kinds.
static const controller_kind tester_kind = {
    .name = "tester", .detail_size = 1, .header = "kernels/check/tester.h", .emit = emit};

stampede_status player_open(checker *self, stampede_error *error) {
    const task_ports *task = &self->plan.world.task.ports;
    controller *player = &self->player;
    if (self->options.controller) {
        archive store = {0};
        const stampede_status status =
            controller_open(player, self->options.controller, task, &store, error);
        archive_destroy(&store);
        return status == STAMPEDE_OK ? controller_check_fit(player, task, error) : status;
    }
    TRY(controller_start(player, &tester_kind, self->options.config, error));
    TRY(controller_choose_senses(player, &(name_list){0}, &task->senses, error));
    TRY(controller_take_actions(player, &task->actions, error));
    player->decision_ticks = self->plan.trainee.decision_ticks;
    player->memory_count = TESTER_MEMORY;
    return controller_make_genes(player, 1, error);
}

const float *player_genes(checker *self, int episode) {
    if (self->player.kind == &tester_kind)
        self->player.genes[0] = (float)(episode % (1 << 24));
    return self->player.genes;
}

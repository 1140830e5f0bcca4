// Writes a behaviour into a kernel: a function for each controller that it uses, one for its
// program, and the three steps of kernels/controllers/behaviour.h. host/runtime/behaviour.c takes
// the same steps.
#include "host/controllers/behaviour/model.h"

#define ARGUMENTS                                                                                  \
    "(STAMPEDE_VALUES const float *values, bool per_lane, lane_float *in, "                        \
    "lane_row *memory, lane_float *out) {\n"

void behaviour_emit_tables(const controller *self, int number, text *out) {
    const behaviour *own = self->detail;
    text_add(out, "#undef BEHAVIOUR_OWN\n#define BEHAVIOUR_OWN(name) behaviour_%d_##name\n",
             number);
    for (int i = 0; i < self->part_count; i++) {
        const controller *part = &self->parts[i];
        // Past the numbers of the players.
        if (part->kind->emit_tables)
            part->kind->emit_tables(part, 100 + number * MAX_BEHAVIOUR_FILES + i, out);
        text_add(out, "STAMPEDE_FUNCTION void BEHAVIOUR_OWN(part_%d)" ARGUMENTS, i);
        controller_emit(part, own->places[i].values, false, 0, out);
        text_add(out, "}\n");
    }
    machine_emit_tables(&own->program, number, out);
    text_add(out, "STAMPEDE_FUNCTION void BEHAVIOUR_OWN(program)" ARGUMENTS);
    machine_emit(&own->program, false, out);
    text_add(out, "}\n");
}

static void emit_call(const controller *self, int index, const char *memory, const char *actions,
                      text *out) {
    const controller *part = &self->parts[index];
    text_add(out, "    lane_float seen[%d];\n",
             part->senses.count + masks_flag_count(&part->actions));
    masks_emit_flags(&part->actions, &self->senses,
                     (flag_copy){"seen", part->senses.count, "in", ""}, out);
    for (int i = 0; i < part->senses.count; i++)
        text_add(out, "    seen[%d] = in[%d];\n", i,
                 port_find(&self->senses, part->senses.items[i].name));
    text_add(out,
             "    BEHAVIOUR_OWN(part_%d)(values + %d * (per_lane ? LANES : 1), per_lane, seen, %s, "
             "%s);\n",
             index, ((const behaviour *)self->detail)->places[index].value, memory, actions);
}

static void emit_inputs(const controller *self, text *out) {
    const behaviour *own = self->detail;
    const int senses = self->senses.count;
    for (int i = 0; i < senses; i++)
        text_add(out, "    given[%d] = in[%d];\n", i, i);
    if (own->draw_count > 0)
        text_add(out, "    memory[0].all = dice_stir(memory[0].all, in, %d);\n", senses);
    for (int i = 0; i < own->draw_count; i++)
        text_add(out, "    given[%d] = dice_draw(memory[0].all, %d);\n", senses + i, i);
    for (int i = 0; i < self->part_count; i++) {
        char memory[32];
        char actions[32];
        if (!own->places[i].is_rules)
            continue;
        format_into(memory, sizeof memory, "memory + %d", own->places[i].memory);
        format_into(actions, sizeof actions, "given + %d", own->places[i].signal);
        text_add(out, "    {\n");
        emit_call(self, i, memory, actions, out);
        text_add(out, "    }\n");
    }
}

// It runs in every lane if it is due in any, and only those lanes keep what it leaves.
static void emit_part(const controller *self, int index, text *out) {
    const controller *part = &self->parts[index];
    const part_place *place = &((const behaviour *)self->detail)->places[index];
    const int words = controller_memory(part);
    const bool holds = place->period > 1;
    text_add(out,
             "    {\n    const lane_float due = signals[%d];\n    if (behaviour_any(due)) {\n"
             "    lane_row kept[%d];\n    lane_float acts[%d];\n",
             place->signal + BEHAVIOUR_DUE, words + 1, part->actions.count);
    if (words > 0)
        text_add(out,
                 "    for (int word = 0; word < %d; word++)\n        kept[word].all = "
                 "machine_CHOOSE(signals[%d], lane_all(0.0f), memory[%d + word].all);\n",
                 words, place->signal + BEHAVIOUR_FRESH, place->memory);
    emit_call(self, index, "kept", "acts", out);
    if (words > 0)
        text_add(out,
                 "    for (int word = 0; word < %d; word++)\n        memory[%d + word].all = "
                 "machine_CHOOSE(due, kept[word].all, memory[%d + word].all);\n",
                 words, place->memory, place->memory);
    for (int i = 0, word = place->memory + words; holds && i < part->actions.count; i++, word++)
        text_add(out, "    memory[%d].all = machine_CHOOSE(due, acts[%d], memory[%d].all);\n", word,
                 i, word);
    text_add(out, "%s", holds ? "    }\n" : "");
    for (int i = 0; i < part->actions.count; i++) {
        const int action = port_find(&self->actions, part->actions.items[i].name);
        text_add(out, "    out[%d] = behaviour_mix(out[%d], signals[%d], ", action, action,
                 place->signal + BEHAVIOUR_SHARES + i);
        text_add(out, holds ? "memory[%d].all);\n" : "acts[%d]);\n",
                 holds ? place->memory + words + i : i);
    }
    text_add(out, "%s    }\n", holds ? "" : "    }\n");
}

void behaviour_emit(const controller *self, const float *known, text *out) {
    (void)known; // numbers that never change are compiled in already
    const behaviour *own = self->detail;
    text_add(out, "    lane_float given[%d], signals[%d];\n", own->program.sense_count,
             own->program.action_count);
    emit_inputs(self, out);
    text_add(out, "    BEHAVIOUR_OWN(program)(values, per_lane, given, memory + %d, signals);\n",
             BEHAVIOUR_STATE);
    for (int i = 0; i < self->actions.count; i++)
        text_add(out, "    out[%d] = signals[%d];\n", i, i);
    for (int i = 0; i < self->part_count; i++) {
        if (!own->places[i].is_rules)
            emit_part(self, i, out);
    }
}

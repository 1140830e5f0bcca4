#include "host/controllers/mlp/mlp.h"
#include "kernels/controllers/ports.h"

static const char *const form_names[] = {"scaled", "binned", "one_hot"};

static stampede_status choose_form(const controller *self, mlp_inputs *inputs,
                                   const name_list *names, input_form form,
                                   const port_list *offered, stampede_error *error) {
    int places[MAX_PORTS], count;
    TRY(ports_select(offered, "sense", names, places, &count, error));
    for (int i = 0; i < count; i++) {
        const char *name = offered->items[places[i]].name;
        const int sense = port_find(&self->senses, name);
        if (sense < 0)
            return BAD_INPUT(error, "the network does not read '%s'. Add it to controller.senses.",
                             name);
        if (self->senses.items[sense].point_count == 0)
            return BAD_INPUT(
                error, "'%s' has no bins. Remove it, or declare it with STAMPEDE_BINNED_SENSE.",
                name);
        if (inputs->forms[sense] != INPUT_SCALED)
            return BAD_INPUT(error, "'%s' is already listed as %s. Keep one.", name,
                             form_names[inputs->forms[sense]]);
        inputs->forms[sense] = form;
    }
    return STAMPEDE_OK;
}

stampede_status mlp_inputs_create(controller *self, mlp_inputs *inputs, const config_file *config,
                                  const port_list *offered, stampede_error *error) {
    TRY(error_at(controller_choose_senses(self, &inputs->senses, offered, error), error,
                 config_where(config, "controller", "senses")));
    TRY(masks_add_flags(&self->pool, &self->actions, &self->senses, error));
    TRY(error_at(choose_form(self, inputs, &inputs->binned, INPUT_BINNED, offered, error), error,
                 config_where(config, "controller", "binned")));
    return error_at(choose_form(self, inputs, &inputs->one_hot, INPUT_ONE_HOT, offered, error),
                    error, config_where(config, "controller", "one_hot"));
}

void mlp_inputs_save(const controller *self, const mlp_inputs *inputs, archive *store,
                     const char *group) {
    text forms = {0};
    for (int i = 0; i < self->senses.count; i++)
        text_add(&forms, "%s%s", i > 0 ? "\n" : "", form_names[inputs->forms[i]]);
    archive_add_built_text(store, group, "inputs", &forms);
}

stampede_status mlp_inputs_load(controller *self, mlp_inputs *inputs, const archive *store,
                                const char *group, stampede_error *error) {
    char *forms;
    TRY(archive_get_text(store, group, "inputs", &self->pool, &forms, error));
    for (int i = 0; i < self->senses.count; i++) {
        const char *name = next_line(&forms);
        const int allowed = self->senses.items[i].point_count > 0 ? COUNT_OF(form_names) : 1;
        int form = 0;
        while (name && form < allowed && !same_name(name, form_names[form]))
            form++;
        if (!name || form == allowed)
            return archive_refuse(
                store, group, "inputs",
                "needs a line for each sense: scaled or, if it has bins, binned or one_hot", error);
        inputs->forms[i] = (input_form)form;
    }
    return STAMPEDE_OK;
}

int mlp_first_input(const controller *self, const mlp_inputs *inputs, int place) {
    int count = place;
    for (int i = 0; i < place; i++)
        count += inputs->forms[i] == INPUT_ONE_HOT ? self->senses.items[i].point_count : 0;
    return count;
}

void mlp_inputs_emit(const controller *self, const mlp_inputs *inputs, text *out) {
    for (int i = 0, unit = 0; i < self->senses.count; i++, unit++) {
        const port *sense = &self->senses.items[i];
        const input_form form = inputs->forms[i];
        if (form == INPUT_SCALED) {
            text_add(out, "    units_0[%d] = sense_scaled(in[%d], %s, %s);\n", unit, i,
                     show_literal(sense->low).chars, show_literal(sense->high).chars);
            continue;
        }
        text_add(out, "    units_0[%d] = lane_all(%s);\n", unit,
                 form == INPUT_BINNED ? "0.0f" : "1.0f");
        for (int edge = 0; edge < sense->point_count; edge++) {
            const number_text at = show_literal(sense->points[edge]);
            if (form == INPUT_BINNED) {
                text_add(out, "    units_0[%d] += sense_reaches(in[%d], %s);\n", unit, i, at.chars);
                continue;
            }
            // A bin is the one if its lower edge is reached and its upper edge is not.
            unit++;
            text_add(
                out,
                "    units_0[%d] = sense_reaches(in[%d], %s);\n    units_0[%d] -= units_0[%d];\n",
                unit, i, at.chars, unit - 1, unit);
        }
        if (form == INPUT_BINNED)
            text_add(out, "    units_0[%d] = sense_scaled(units_0[%d], 0.0f, %d.0f);\n", unit, unit,
                     sense->point_count);
    }
}

void mlp_inputs_fill(const controller *self, const input_form *forms, const float *senses,
                     float *units) {
    for (int i = 0; i < self->senses.count; i++) {
        const port *sense = &self->senses.items[i];
        float bin = 0.0f;
        for (int edge = 0; edge < sense->point_count; edge++)
            bin += sense_reaches(senses[i], sense->points[edge]);
        if (forms[i] == INPUT_SCALED)
            *units++ = sense_scaled(senses[i], sense->low, sense->high);
        else if (forms[i] == INPUT_BINNED)
            *units++ = sense_scaled(bin, 0.0f, (float)sense->point_count);
        for (int k = 0; forms[i] == INPUT_ONE_HOT && k <= sense->point_count; k++)
            *units++ = (float)k == bin ? 1.0f : 0.0f;
    }
}

void mlp_inputs_describe(const controller *self, const mlp_inputs *inputs, text *out) {
    for (int i = 0; i < self->senses.count; i++) {
        if (inputs->forms[i] != INPUT_SCALED)
            text_add(out, "%s is %s\n", self->senses.items[i].name, form_names[inputs->forms[i]]);
    }
}

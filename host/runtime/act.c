// Acting: a kind's outputs become legal actions, as in a kernel.
#include "host/runtime/model.h"

#ifdef STAMPEDE_FMAF_IS_REPLACED_
__attribute__((used)) float stampede_model_fmaf(float a, float b, float c) {
    return stampede_fma_by_doubles_(a, b, c);
}
#endif

STAMPEDE_FUNCTION float nearest_legal(const stampede_port *action, float wanted) {
    if (action->point_count == 0)
        return lane_clamp(wanted, action->low, action->high);
    float nearest = action->points[0];
    for (int i = 1; i < action->point_count; i++)
        nearest = action_nearest(nearest, wanted, action->points[i - 1], action->points[i]);
    return nearest;
}

STAMPEDE_FUNCTION float best_scored(const stampede_port *action, const float *scores) {
    if (action->point_count == 0)
        return action_scaled(scores[0], action->low, action->high);
    float chosen = action->points[0];
    float best = scores[0];
    for (int i = 1; i < action->point_count; i++)
        action_offer(&chosen, &best, action->points[i], scores[i]);
    return chosen;
}

// `senses` is one row. With no `scores`, the best is the nearest to `wanted`.
STAMPEDE_FUNCTION float best_allowed(const stampede_controller *self, int place,
                                     const float *senses, const float *scores, float wanted) {
    const stampede_port *action = &self->actions.ports[place];
    action_search search = action_search_start(wanted);
    for (int i = 0; i < action->point_count; i++)
        action_search_offer(&search, action->points[i],
                            scores ? scores[i] : action_nearness(wanted, action->points[i]),
                            sense_of(self, senses, 0, self->flags[place][i]));
    return search.choice;
}

STAMPEDE_FUNCTION float action_of(const stampede_controller *self, int place, const float *senses,
                                  const float *outputs) {
    const stampede_port *action = &self->actions.ports[place];
    if (self->kind->scores)
        return flags_of(self, place) ? best_allowed(self, place, senses, outputs, action->points[0])
                                     : best_scored(action, outputs);
    const float wanted = nearest_legal(action, outputs[0]);
    return flags_of(self, place) ? best_allowed(self, place, senses, NULL, wanted) : wanted;
}

static STAMPEDE_APART void act(const stampede_controller *self, size_t rows, const float *senses,
                               float *memory, float *outputs, float *actions) {
    self->decide(self, rows, senses, memory, outputs);
    const bool scores = self->kind->scores;
    const port_table *table = &self->actions;
    for (size_t row = 0; row < rows;
         row++, actions += table->row_count, senses += self->senses.row_count) {
        for (int i = 0; i < table->count; i++) {
            actions[table->places[i]] = action_of(self, i, senses, outputs);
            outputs += scores && table->ports[i].point_count > 0 ? table->ports[i].point_count : 1;
        }
        for (int i = table->count; i < table->count + table->extra_count; i++) {
            if (table->places[i] >= 0)
                actions[table->places[i]] = nearest_legal(&table->ports[i], 0.0f);
        }
    }
}

void stampede_model_act(const stampede_controller *self, size_t rows, const float *senses,
                        float *memory, float *outputs, float *actions) {
    const stampede_float_mode mode = stampede_pause_flushing();
    (self->limits ? stampede_human_act : act)(self, rows, senses, memory, outputs, actions);
    stampede_resume_flushing(mode);
}

void stampede_act_batch(const stampede_controller *controller, size_t count, const float *senses,
                        float *memory, float *actions) {
    float outputs[MOST_OUTPUTS];
    const size_t room = MOST_OUTPUTS / (size_t)controller->output_count;
    const size_t most = room < MOST_ROWS ? room : MOST_ROWS;
    for (size_t row = 0; row < count; row += most)
        stampede_model_act(controller, count - row < most ? count - row : most,
                           senses + row * (size_t)controller->senses.row_count,
                           memory ? memory + row * (size_t)controller->memory_count : NULL, outputs,
                           actions + row * (size_t)controller->actions.row_count);
}

void stampede_act(const stampede_controller *controller, const float *senses, float *memory,
                  float *actions) {
    stampede_act_batch(controller, 1, senses, memory, actions);
}

// The clock is the time until the next decision, which falls on the nearest frame. What is over or
// under is carried, but a long frame leaves no backlog.
STAMPEDE_HEEDS_NAN bool stampede_decision_due(const stampede_controller *controller, double *clock,
                                              double frame_seconds) {
    const bool timed = controller->tick_seconds > 0.0f;
    const double interval = (timed ? controller->tick_seconds : 1.0) * controller->decision_ticks;
    const double frame = !timed ? 1.0 : frame_seconds > 0.0 ? frame_seconds : 0.0;
    const bool due = !(*clock > 0.5 * frame && *clock <= 2.0 * interval);
    const double carried = *clock >= -interval && *clock <= interval ? *clock : 0.0;
    const double left = (due ? carried + interval : *clock) - frame;
    *clock = left > -0.5 * interval ? left : 0.0;
    return due;
}

// Human limits in the runtime: the steps of kernels/controllers/human.h, round a kind that sees
// only blurred senses and its own memory.
#include "host/runtime/model.h"

#include "kernels/controllers/human.h"

enum {
    ROOM = 2 * MOST_PORTS // floats on the stack, for the rows that the kind is given
};

struct human_limits {
    const float *settings;
    int *places;   // of the senses in those rows, which is the file's order
    bool *is_flag; // of each sense
    int kind_words;
};

void stampede_human_load(stampede_controller *self, reader *in) {
    const int actions = self->actions.count, senses = self->senses.row_count;
    const float *settings = stampede_reader_array(
        in, &(named_array){
                LIMITS_DATASET, ARRAY_FLOAT32, 1, {(uint64_t)(HUMAN_REACH + actions), 1}, NULL});
    struct human_limits *own = stampede_reader_take(in, 1, sizeof *own);
    int *places = stampede_reader_take(in, (size_t)senses, sizeof *places);
    bool *is_flag = stampede_reader_take(in, (size_t)senses, sizeof *is_flag);
    if (in->status != STAMPEDE_OK)
        return;
    if (!human_is_sound(settings, actions) ||
        human_words(settings, actions) > MOST_MEMORY - self->memory_count) {
        stampede_reader_refuse(in, LIMITS_DATASET, LIMITS_FAULT);
        return;
    }
    for (int i = 0; i < senses; i++)
        places[i] = i;
    for (int i = 0; i < actions; i++) {
        for (int k = 0; flags_of(self, i) && k < self->actions.ports[i].point_count; k++)
            is_flag[self->flags[i][k]] = true;
    }
    *own = (struct human_limits){settings, places, is_flag, self->memory_count};
    self->limits = own;
    self->memory_count += human_words(settings, actions);
}

STAMPEDE_FUNCTION void perceive(const stampede_controller *self, const float *senses,
                                lane_row *mind, float *seen) {
    const struct human_limits *own = self->limits;
    const float noise = own->settings[HUMAN_SENSE_NOISE];
    for (int i = 0; i < self->senses.count + self->senses.extra_count; i++)
        seen[i] = sense_of(self, senses, 0, i);
    human_roll(mind, seen, self->senses.count, own->settings[HUMAN_DRIFT]);
    for (int i = 0; noise > 0.0f && i < self->senses.count; i++) {
        const stampede_port *sense = &self->senses.ports[i];
        if (!own->is_flag[i])
            seen[i] =
                human_sense(mind, i, sense_of(self, senses, 0, i), sense->low, sense->high, noise);
    }
}

// With no `state`, each decision is a first one, which needs no queue.
STAMPEDE_FUNCTION void move(const stampede_controller *self, const float *seen, lane_row *mind,
                            lane_row *state, float *actions) {
    const float *settings = self->limits->settings;
    const int room = state ? (int)settings[HUMAN_DELAY] : 0;
    for (int i = 0; i < self->actions.count; i++) {
        lane_row unkept[HUMAN_QUEUE] = {{0.0f}};
        lane_row *words = state ? state + (size_t)i * (size_t)(HUMAN_QUEUE + room) : unkept;
        const stampede_port *port = &self->actions.ports[i];
        float *action = &actions[self->actions.places[i]];
        const float late = human_delay(mind, words, room, settings[HUMAN_DELAY], *action);
        if (port->point_count == 0) {
            *action = human_range(mind, words, settings, settings[HUMAN_REACH + i],
                                  self->senses.count + i, late, port->low, port->high);
            continue;
        }
        const float goal = human_hold(mind, words, settings[HUMAN_HOLD], late);
        const int *flags = flags_of(self, i);
        for (int k = 0; k < port->point_count; k++)
            *action = human_offer(*action, goal, port->points[k], flags ? seen[flags[k]] : 0.0f);
    }
    human_end(mind);
}

// `plain` is the controller without its limits. For one character, its memory is not copied.
STAMPEDE_FUNCTION void act_together(const stampede_controller *self,
                                    const stampede_controller *plain, size_t rows,
                                    const float *senses, float *memory, float *outputs,
                                    float *actions) {
    const size_t words = (size_t)self->memory_count, kind_words = (size_t)plain->memory_count;
    const size_t columns = (size_t)plain->senses.row_count;
    float seen[ROOM];
    float *gathered = memory && rows > 1 ? seen + rows * columns : NULL;
    lane_row unkept[BLOCK_ROWS][HUMAN_MIND_WORDS] = {{{0.0f}}};
    lane_row *minds[BLOCK_ROWS];
    for (size_t row = 0; row < rows; row++) {
        minds[row] =
            memory ? (lane_row *)memory + (row + 1) * words - HUMAN_MIND_WORDS : unkept[row];
        perceive(self, senses + row * (size_t)self->senses.row_count, minds[row],
                 seen + row * columns);
        if (gathered)
            memcpy(gathered + row * kind_words, memory + row * words, kind_words * sizeof *memory);
    }
    stampede_model_act(plain, rows, seen, gathered ? gathered : memory, outputs, actions);
    for (size_t row = 0; row < rows; row++) {
        if (gathered)
            memcpy(memory + row * words, gathered + row * kind_words, kind_words * sizeof *memory);
        move(self, seen + row * columns, minds[row],
             memory ? (lane_row *)memory + row * words + kind_words : NULL,
             actions + row * (size_t)self->actions.row_count);
    }
}

STAMPEDE_HEEDS_NAN void stampede_human_act(const stampede_controller *self, size_t rows,
                                           const float *senses, float *memory, float *outputs,
                                           float *actions) {
    stampede_controller plain = *self;
    plain.limits = NULL;
    plain.memory_count = self->limits->kind_words;
    plain.senses.places = self->limits->places;
    plain.senses.row_count = self->senses.count + self->senses.extra_count;
    const size_t most =
        plain.senses.row_count + plain.memory_count <= ROOM / BLOCK_ROWS ? BLOCK_ROWS : 1;
    for (size_t row = 0; row < rows; row += most)
        act_together(self, &plain, rows - row < most ? rows - row : most,
                     senses + row * (size_t)self->senses.row_count,
                     memory ? memory + row * (size_t)self->memory_count : NULL,
                     outputs + row * (size_t)self->output_count,
                     actions + row * (size_t)self->actions.row_count);
}

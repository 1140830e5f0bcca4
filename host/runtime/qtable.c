// The runtime's `qtable`. A game needs only each state's best choice, so that is found at load,
// unless it depends on masks.
#include "host/runtime/model.h"

#include "kernels/controllers/qtable.h"

enum {
    MOST_CHOICES = 256
};

typedef struct {
    float *states; // the start of a kernel's table: the count of rows, and their states
    uint8_t *best; // each row's choice
    float *values; // [row][choice], with masks alone
    int choices, fallback;
} table;

static int read_fallback(const stampede_controller *self, reader *in) {
    const float *values = stampede_reader_array(
        in, &(named_array){"fallback", ARRAY_FLOAT32, 1, {(uint64_t)self->actions.count}, NULL});
    int choice = 0;
    for (int i = 0; values && i < self->actions.count; i++) {
        const stampede_port *action = &self->actions.ports[i];
        int digit = 0;
        while (digit < action->point_count && action->points[digit] != values[i])
            digit++;
        if (digit == action->point_count)
            stampede_reader_refuse(in, "fallback", "needs a choice of each action");
        choice = choice * action->point_count + digit;
    }
    return choice;
}

STAMPEDE_HEEDS_NAN static void read_rows(table *own, double state_count, bool has_masks,
                                         reader *in) {
    const int choices = own->choices;
    named_array shape = {"states", ARRAY_INT64, 1, {ANY_LENGTH}, NULL};
    const char *states = stampede_reader_view(in, &shape);
    const size_t rows = (size_t)shape.shape[0];
    const size_t row_bytes = (size_t)choices * sizeof(float);
    const char *values = stampede_reader_view(
        in, &(named_array){"values", ARRAY_FLOAT32, 2, {rows, (uint64_t)choices}, NULL});
    own->states = stampede_reader_take(in, 1 + rows, sizeof *own->states);
    own->best = stampede_reader_take(in, rows, sizeof *own->best);
    own->values = has_masks ? stampede_reader_take(in, rows, row_bytes) : NULL;
    if (own->values && in->status == STAMPEDE_OK && rows > 0)
        memcpy(own->values, values, rows * row_bytes);
    int64_t state = -1;
    for (size_t row = 0; own->best && in->status == STAMPEDE_OK && row < rows; row++) {
        const int64_t before = state;
        float scores[MOST_CHOICES];
        memcpy(&state, states + row * sizeof state, sizeof state);
        memcpy(scores, values + row * row_bytes, row_bytes);
        if (state <= before || (double)state >= state_count)
            stampede_reader_refuse(
                in, "states",
                "needs rising numbers, from 0 to below the product of the senses' bins");
        own->states[0] = stampede_bits_float((uint32_t)row + 1U);
        own->states[1 + row] = stampede_bits_float((uint32_t)state);
        own->best[row] = (uint8_t)qtable_best_of(scores, choices, own->fallback);
    }
}

// `senses` are one character's.
STAMPEDE_HEEDS_NAN static int best_allowed(const stampede_controller *self, const float *senses,
                                           uint32_t row) {
    const table *own = self->detail;
    bool forbidden[MOST_CHOICES] = {false};
    for (int i = 0, stride = own->choices; i < self->actions.count; i++) {
        const int digits = self->actions.ports[i].point_count;
        stride /= digits;
        for (int digit = 0; flags_of(self, i) && digit < digits; digit++)
            qtable_forbid(forbidden, own->choices, stride, digits, digit,
                          sense_of(self, senses, 0, self->flags[i][digit]));
    }
    return qtable_best_allowed(own->values + row * (size_t)own->choices, forbidden, own->choices,
                               own->fallback);
}

// NOLINTNEXTLINE(readability-non-const-parameter): a decide_block may write its memory.
STAMPEDE_FUNCTION void decide(const stampede_controller *self, size_t rows, const float *senses,
                              float *memory, float *outputs) {
    (void)memory;
    const table *own = self->detail;
    for (size_t row = 0; row < rows; row++, outputs += self->output_count) {
        uint32_t state = 0U;
        uint32_t found;
        for (int i = 0; i < self->senses.count; i++) {
            const stampede_port *sense = &self->senses.ports[i];
            qtable_add_bin(&state, (float)bin_of(sense, sense_of(self, senses, row, i)),
                           sense->point_count + 1);
        }
        qtable_find(own->states, &state, &found);
        int choice = found == QTABLE_NO_ROW ? own->fallback
                     : self->flags
                         ? best_allowed(self, senses + row * (size_t)self->senses.row_count, found)
                         : own->best[found];
        for (int i = self->actions.count - 1; i >= 0; i--) {
            const stampede_port *action = &self->actions.ports[i];
            outputs[i] = action->points[choice % action->point_count];
            choice /= action->point_count;
        }
    }
}
DEFINE_DECIDE(decide)

static void load(stampede_controller *self, reader *in) {
    double states = 1.0;
    double choices = 1.0;
    for (int i = 0; i < self->senses.count; i++)
        states *= self->senses.ports[i].point_count + 1;
    for (int i = 0; i < self->actions.count; i++)
        choices *= self->actions.ports[i].point_count;
    if (states > INT32_MAX || !(choices >= 1.0 && choices <= MOST_CHOICES))
        stampede_reader_refuse(in, "values",
                               "needs under 2^31 states, and 1 to 256 combinations of choices");
    table *own = self->detail = stampede_reader_take(in, 1, sizeof *own);
    if (!own)
        return;
    own->fallback = read_fallback(self, in);
    own->choices = (int)choices;
    read_rows(own, states, self->flags != NULL, in);
    self->output_count = self->actions.count;
    self->decide = BEST_DECIDE(decide);
}

const runtime_kind stampede_qtable_kind = {"qtable", load, false};

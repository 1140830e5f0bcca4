#include "host/learners/imitation/examples.h"

#include <math.h>

#include "host/base/digest.h"
#include "host/controllers/mlp/mlp.h"
#include "host/learners/policy/scales.h"
#include "host/task/recorded.h"

enum {
    MOST_JUDGED = 1 << 16 // of the held-out rows
};

typedef struct {
    example_set *out;
    const example_rules *rules;
    const controller *trainee;
    recording play;
    bool is_learnt[MAX_SEATS];
    int sense_places[MAX_PORTS], action_places[MAX_PORTS]; // in a recorded row
    size_t inputs;
} example_maker;

// Evenly spaced and the last among them, whatever the seed.
static bool is_held_out(const example_maker *self, int episode) {
    const double share = self->rules->held_out * (1.0 - 1e-6);
    const int from_end = self->play.episode_count - 1 - episode;
    return ceil((from_end + 1) * share) > ceil(from_end * share);
}

static void write_example(const example_maker *self, const float *row, float *example) {
    const controller *trainee = self->trainee;
    float senses[MAX_PORTS];
    for (int i = 0; i < trainee->senses.count; i++)
        senses[i] = row[self->sense_places[i]];
    mlp_inputs_fill(trainee, mlp_shape_of(trainee).forms, senses, example);
    for (int i = 0; i < trainee->actions.count; i++) {
        const port *action = &trainee->actions.items[i];
        const float value = row[self->action_places[i]];
        example[self->inputs + (size_t)i] =
            action->point_count > 0
                ? (float)nearest_choice(action, value)
                : 2.0f * ((value - action->low) / (action->high - action->low)) - 1.0f;
    }
}

// Counts the rows of one part and, unless `to` is null, writes every `stride`th.
static size_t visit_rows(const example_maker *self, bool is_judged, size_t stride, float *to) {
    size_t count = 0;
    for (int i = 0; i < self->play.episode_count; i++) {
        const recorded_episode *episode = &self->play.episodes[i];
        if (self->rules->held_out > 0.0f && is_held_out(self, i) != is_judged)
            continue;
        for (const recorded_track *track = episode->tracks;
             track < episode->tracks + episode->track_count; track++) {
            for (int age = 0; self->is_learnt[track->seat] && age < track->ticks; age++, count++) {
                if (to && count % stride == 0)
                    write_example(self, recorded_row(&self->play, episode, track, age),
                                  to + count / stride * self->out->row_floats);
            }
        }
    }
    return count;
}

// The scales are those of the rows that are learnt from. Masks' flags are left as they are.
static void standardise(const example_maker *self) {
    example_set *out = self->out;
    const size_t all = out->held_out + out->learnt;
    double sums[MAX_LAYER_WIDTH] = {0.0}, squares[MAX_LAYER_WIDTH] = {0.0};
    for (size_t row = out->held_out; row < all; row++) {
        for (size_t i = 0; i < self->inputs; i++) {
            const double input = out->rows[row * out->row_floats + i];
            sums[i] += input;
            squares[i] += input * input;
        }
    }
    for (size_t i = 0; i < self->inputs; i++) {
        const double mean = sums[i] / (double)out->learnt;
        const double variance = squares[i] / (double)out->learnt - mean * mean;
        out->scales[i] = (input_scale){(float)mean, variance > 1e-9 ? (float)variance : 1.0f};
    }
    scales_spare_flags(self->trainee, out->scales);
    for (size_t row = 0; row < all; row++) {
        float *inputs = out->rows + row * out->row_floats;
        for (size_t i = 0; i < self->inputs; i++)
            inputs[i] = (inputs[i] - out->scales[i].mean) * input_gain(out->scales[i]);
    }
}

static stampede_status make(example_maker *self, const scenario *world, const char *where,
                            stampede_error *error) {
    example_set *out = self->out;
    const task_ports *task = &world->task.ports;
    const controller *trainee = self->trainee;
    for (int seat = 0; seat < world->seats; seat++)
        self->is_learnt[seat] = self->rules->seats.count == 0 && world->players[seat] == TRAINEE;
    for (int i = 0; i < self->rules->seats.count; i++)
        self->is_learnt[self->rules->seats.values[i]] = true;
    for (int i = 0; i < trainee->senses.count; i++)
        self->sense_places[i] = port_find(&task->senses, trainee->senses.items[i].name);
    for (int i = 0; i < trainee->actions.count; i++)
        self->action_places[i] =
            task->senses.count + port_find(&task->actions, trainee->actions.items[i].name);
    TRY(recording_read(&self->play, &self->rules->recordings, task, (int)world->seats, error));

    const size_t judged = visit_rows(self, true, 1, NULL);
    out->learnt = visit_rows(self, false, 1, NULL);
    if (judged + out->learnt == 0)
        return BAD_INPUT(error,
                         "%s: the recordings have no rows for the learner's seats. List the seats "
                         "to imitate in learner.seats.",
                         where);
    if (judged == 0 || out->learnt == 0)
        return BAD_INPUT(error,
                         "%s: %d recorded episode%s too few to hold whole ones out. Record more, "
                         "or set learner.held_out to 0.",
                         where, self->play.episode_count,
                         self->play.episode_count == 1 ? " is" : "s are");
    const size_t stride = (judged + MOST_JUDGED - 1) / MOST_JUDGED;
    out->held_out = (judged + stride - 1) / stride;
    out->row_floats = self->inputs + (size_t)trainee->actions.count;
    const size_t size = (out->held_out + out->learnt) * out->row_floats * sizeof(float);
    TRY(error_at(memory_check(2.0 * (double)size + (double)self->play.pool.bytes,
                              "List fewer recordings.", error, "the examples"),
                 error, where));
    out->rows = arena_take(&out->pool, size, 1);
    if (!out->rows)
        return NO_MEMORY(error);
    visit_rows(self, true, stride, out->rows);
    visit_rows(self, false, 1, out->rows + out->held_out * out->row_floats);
    out->digest = (int64_t)(digest_add(out->held_out, out->rows, size) >> 1);
    standardise(self);
    return STAMPEDE_OK;
}

stampede_status examples_make(example_set *self, const example_rules *rules, const scenario *world,
                              const controller *trainee, const char *where, stampede_error *error) {
    example_maker maker = {self, rules, trainee, .inputs = (size_t)mlp_shape_of(trainee).widths[0]};
    const stampede_status status = make(&maker, world, where, error);
    recording_destroy(&maker.play);
    return status;
}

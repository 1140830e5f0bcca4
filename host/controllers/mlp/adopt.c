// Carries an earlier network's weights into one with other ports, more units or more memory, so
// that it starts by acting the same. What is new is listened to with weights of 0, and itself
// listens with random ones: if both were 0, no small change would show a learner its use.
#include <math.h>

#include "host/controllers/mlp/mlp.h"
#include "host/controllers/ports.h"
#include "kernels/base/random.h"
#include "kernels/controllers/mlp.h"

enum {
    FIT_POINTS = 1024
};

// How far the score of a new choice starts behind that of the one which it stands beside.
#define HANDICAP 0.1f

typedef struct {
    float *weights; // [input][output], then the bias
    int inputs, outputs;
} layer;

static float *weight_at(layer of, int input, int output) {
    return of.weights + (size_t)input * (size_t)of.outputs + (size_t)output;
}

static layer layer_of(const controller *control, int number) {
    const int *widths = mlp_shape_of(control).widths;
    float *genes = control->genes;
    for (; number > 0; number--, widths++)
        genes += (size_t)(widths[0] + 1) * (size_t)widths[1];
    return (layer){genes, widths[0], widths[1]};
}

// A sense as a network reads it.
typedef struct {
    const port *sense;
    input_form form;
    int first, count; // inputs
} reading;

static reading reading_of(const controller *control, int sense) {
    reading found = {0};
    for (int i = 0; i <= sense; i++) {
        found = (reading){&control->senses.items[i], mlp_shape_of(control).forms[i],
                          found.first + found.count, 1};
        found.count += found.form == INPUT_ONE_HOT ? found.sense->point_count : 0;
    }
    return found;
}

// The one input that is not 0 when the sense is `value`: gives its size, and sets its place.
static double input_at(reading of, double value, int *input) {
    const port *sense = of.sense;
    int bin = 0;
    while (of.form != INPUT_SCALED && bin < sense->point_count && value >= sense->points[bin])
        bin++;
    *input = of.first + (of.form == INPUT_ONE_HOT ? bin : 0);
    if (of.form == INPUT_SCALED)
        return 2.0 *
                   fmin(fmax((value - sense->low) / ((double)sense->high - sense->low), 0.0), 1.0) -
               1.0;
    return of.form == INPUT_BINNED ? 2.0 * bin / sense->point_count - 1.0 : 1.0;
}

// Adds `share` of what an input gave each unit.
static void add_row(layer from, int input, double share, layer to, int row) {
    for (int unit = 0; unit < from.outputs; unit++)
        *weight_at(to, row, unit) += (float)(share * *weight_at(from, input, unit));
}

static void carry_into_bins(layer from, reading before, layer to, reading now) {
    const port *sense = now.sense;
    for (int bin = 0, input; bin < now.count; bin++) {
        const double low = bin > 0 ? sense->points[bin - 1] : fminf(sense->low, sense->points[0]);
        const double high = bin + 1 < now.count ? sense->points[bin] : fmax(sense->high, low);
        const double size = input_at(before, 0.5 * (low + high), &input);
        add_row(from, input, size, to, now.first + bin);
    }
}

// Fits each old input with a line in the new one, by least squares over the range that they share.
// For a change of range that is exact there. With no new input, the bias takes the mean.
static void carry_by_fit(layer from, reading before, layer to, const reading *now) {
    const port *range = now ? now->sense : before.sense;
    double low = fmaxf(range->low, before.sense->low),
           high = fminf(range->high, before.sense->high);
    if (low >= high) {
        low = range->low;
        high = range->high;
    }
    double old_means[MAX_POINTS + 1] = {0}, products[MAX_POINTS + 1] = {0};
    double mean = 0.0, square = 0.0;
    for (int point = 0, input; point < FIT_POINTS; point++) {
        const double value = low + (high - low) * (point + 0.5) / FIT_POINTS;
        const double fresh = now ? input_at(*now, value, &input) : 0.0;
        const double old = input_at(before, value, &input);
        mean += fresh / FIT_POINTS;
        square += fresh * fresh / FIT_POINTS;
        old_means[input - before.first] += old / FIT_POINTS;
        products[input - before.first] += old * fresh / FIT_POINTS;
    }
    const double variance = square - mean * mean;
    for (int k = 0; k < before.count; k++) {
        const double slope =
            variance > 1e-12 ? (products[k] - old_means[k] * mean) / variance : 0.0;
        if (now)
            add_row(from, before.first + k, slope, to, now->first);
        add_row(from, before.first + k, old_means[k] - slope * mean, to, to.inputs);
    }
}

// `to` reads the new controller's inputs, and has the outputs of the earlier one's first layer.
static void carry_inputs(const controller *self, const controller *earlier, layer to) {
    const layer from = layer_of(earlier, 0);
    add_row(from, from.inputs, 1.0, to, to.inputs);
    for (int word = 0; word < mlp_words(earlier); word++)
        add_row(from, from.inputs - mlp_words(earlier) + word, 1.0, to,
                to.inputs - mlp_words(self) + word);
    for (int i = 0; i < earlier->senses.count; i++) {
        const reading before = reading_of(earlier, i);
        const int place = port_find(&self->senses, before.sense->name);
        if (place < 0) {
            carry_by_fit(from, before, to, NULL);
            continue;
        }
        const reading now = reading_of(self, place);
        const bool same =
            now.form == before.form &&
            (now.form == INPUT_SCALED
                 ? now.sense->low == before.sense->low && now.sense->high == before.sense->high
                 : ports_allow_the_same(now.sense, before.sense));
        for (int k = 0; same && k < now.count; k++)
            add_row(from, before.first + k, 1.0, to, now.first + k);
        if (!same && now.form == INPUT_ONE_HOT)
            carry_into_bins(from, before, to, now);
        else if (!same)
            carry_by_fit(from, before, to, &now);
    }
}

// Makes an output `scale` times an old one, plus `shift`.
static void carry_unit(layer from, int old, double scale, double shift, layer to, int unit) {
    for (int input = 0; input < from.inputs; input++)
        *weight_at(to, input, unit) = (float)(scale * *weight_at(from, input, old));
    *weight_at(to, to.inputs, unit) = (float)(scale * *weight_at(from, from.inputs, old) + shift);
}

static void draw_unit(layer to, int number, int unit) {
    for (int input = 0; input <= to.inputs; input++) {
        uint32_t words[4] = {(uint32_t)input, (uint32_t)unit, (uint32_t)number, 0U};
        stampede_philox(0U, 0U, words);
        *weight_at(to, input, unit) =
            stampede_words_normal(words[0], words[1]) / sqrtf((float)to.inputs);
    }
}

// The output that gives `value` to an action that is a range.
static double output_for(const port *action, double value) {
    return 2.0 * (value - action->low) / ((double)action->high - action->low) - 1.0;
}

// A new action starts at its legal value nearest to 0.
static void rest_action(const port *action, layer to, int first) {
    if (action->point_count > 0)
        *weight_at(to, to.inputs, first + nearest_choice(action, 0.0f)) = HANDICAP;
    else
        *weight_at(to, to.inputs, first) = (float)fmin(fmax(output_for(action, 0.0), -1.0), 1.0);
}

static void carry_action(layer from, const port *before, int old, layer to, const port *action,
                         int first) {
    if (action->point_count == 0) {
        const double low = output_for(action, before->low), high = output_for(action, before->high);
        carry_unit(from, old, 0.5 * (high - low), 0.5 * (high + low), to, first);
    }
    for (int k = 0; k < action->point_count; k++) {
        if (before->point_count == 0) {
            // The score is highest for the choice that is nearest to the old output.
            const double at = output_for(before, action->points[k]);
            carry_unit(from, old, 2.0 * at, -at * at, to, first + k);
            continue;
        }
        const int nearest = nearest_choice(before, action->points[k]);
        const bool heir = nearest_choice(action, before->points[nearest]) == k;
        carry_unit(from, old + nearest, 1.0, heir ? 0.0 : -HANDICAP, to, first + k);
    }
}

static void carry_outputs(const controller *self, const controller *earlier, layer from, layer to,
                          text *notes) {
    for (int i = 0; i < self->actions.count; i++) {
        const port *action = &self->actions.items[i];
        const int place = port_find(&earlier->actions, action->name);
        const port *before = place < 0 ? NULL : &earlier->actions.items[place];
        const bool lost = before && before->point_count > 0 && action->point_count == 0;
        if (lost)
            text_add(notes, "  '%s' was a choice and is now a range, so it starts afresh\n",
                     action->name);
        if (!before || lost)
            rest_action(action, to, mlp_first_output(&self->actions, i));
        else
            carry_action(from, before, mlp_first_output(&earlier->actions, place), to, action,
                         mlp_first_output(&self->actions, i));
    }
    const int words = mlp_words(self), old_words = mlp_words(earlier);
    for (int part = 2; part > 0; part--) { // the values, then the gates
        for (int word = 0; word < words; word++) {
            const int unit = to.outputs - part * words + word;
            if (word < old_words)
                carry_unit(from, from.outputs - part * old_words + word, 1.0, 0.0, to, unit);
            else
                draw_unit(to, MAX_HIDDEN_LAYERS, unit);
        }
    }
}

// Fills the units that carry over. With no `from`, the layer passes so many units on.
static void carry_hidden(const layer *from, int units, layer to, int number) {
    for (int unit = 0; unit < to.outputs; unit++) {
        if (unit >= units)
            draw_unit(to, number, unit);
        else if (from)
            carry_unit(*from, unit, 1.0, 0.0, to, unit);
        else
            *weight_at(to, unit, unit) = 1.0f;
    }
}

static void write_hidden(mlp_shape shape, text *out) {
    text_add(out, "[");
    for (int number = 1; number < shape.layer_count; number++)
        text_add(out, "%s%d", number > 1 ? ", " : "", shape.widths[number]);
    text_add(out, "]");
}

// A further hidden layer can pass ReLU's units on unchanged, and no others.
static bool has_room(mlp_shape now, mlp_shape before) {
    const int last = before.layer_count - 1;
    bool fits = now.layer_count == before.layer_count ||
                (now.layer_count > before.layer_count && last > 0 && now.activation == MLP_RELU);
    for (int number = 1; fits && number < now.layer_count; number++)
        fits = now.widths[number] >= before.widths[number < last ? number : last];
    return fits;
}

static stampede_status check_room(const controller *self, const controller *earlier, text *notes,
                                  stampede_error *error) {
    const mlp_shape now = mlp_shape_of(self), before = mlp_shape_of(earlier);
    if (before.layer_count > 1 && now.activation != before.activation)
        return BAD_INPUT(
            error, "its weights suit only its own activation. Set controller.activation to %s.",
            mlp_activations[before.activation]);
    if (mlp_words(self) < mlp_words(earlier))
        return BAD_INPUT(error, "its memory does not fit. Set controller.memory to at least %d.",
                         mlp_words(earlier));
    if (mlp_words(self) > mlp_words(earlier))
        text_add(notes, "  its memory grows from %d to %d\n", mlp_words(earlier), mlp_words(self));
    text widths[2] = {{0}};
    write_hidden(before, &widths[0]);
    write_hidden(now, &widths[1]);
    const bool fits = has_room(now, before);
    if (!fits)
        error_write(error,
                    "its hidden layers do not fit into %s. Set controller.hidden to %s, or to "
                    "wider layers.",
                    text_string(&widths[1]), text_string(&widths[0]));
    else if (!same_name(text_string(&widths[0]), text_string(&widths[1])))
        text_add(notes, "  its hidden layers grow from %s to %s\n", text_string(&widths[0]),
                 text_string(&widths[1]));
    text_destroy(&widths[0]);
    text_destroy(&widths[1]);
    return fits ? STAMPEDE_OK : STAMPEDE_BAD_INPUT;
}

stampede_status mlp_adopt(controller *self, const controller *earlier, text *notes,
                          stampede_error *error) {
    TRY(check_room(self, earlier, notes, error));
    const int last = mlp_shape_of(self).layer_count - 1;
    const int old_last = mlp_shape_of(earlier).layer_count - 1;
    layer from = {NULL, layer_of(self, 0).inputs, layer_of(earlier, 0).outputs};
    from.weights =
        arena_take(&self->pool, (size_t)from.inputs + 1, (size_t)from.outputs * sizeof(float));
    if (!from.weights)
        return NO_MEMORY(error);
    carry_inputs(self, earlier, from);
    for (int number = 0; number < last; number++) {
        const bool added = number >= old_last;
        carry_hidden(added ? NULL : &from, added ? from.inputs : from.outputs,
                     layer_of(self, number), number);
        from = added ? from : layer_of(earlier, number + 1);
    }
    carry_outputs(self, earlier, from, layer_of(self, last), notes);
    for (int gene = 0; gene < self->gene_count; gene++)
        self->genes[gene] = stampede_clamp(self->genes[gene], -LARGEST_WEIGHT, LARGEST_WEIGHT);
    return STAMPEDE_OK;
}

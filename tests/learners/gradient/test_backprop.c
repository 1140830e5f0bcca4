// The training kernels against float64: gradients by finite differences, and each optimiser's
// steps.
#include "tests/support.h"

#include "host/learners/gradient/backprop.h"

enum {
    BATCH = 21, // not a whole number of tiles
    INPUTS = 3,
    OUTPUTS = 5,
    MOST_GENES = 512,
    MOST_UNITS = 32,
};

#define RATE 0.01f

typedef struct {
    experiment plan;
    mlp_shape shape;
    int genes;
    float examples[BATCH][INPUTS + OUTPUTS];
    float first[MOST_GENES];
    float parts[NETWORK_PARTS][MOST_GENES];
} problem;

static problem *make_problem(const char *hidden, const char *activation) {
    problem *self = calloc(1, sizeof *self);
    assert_ok(experiment_read(&self->plan, RUNNER_CONFIG,
                              LIST("controller.senses=[gap_m, adp_j, lane]", hidden, activation),
                              &last_error));
    self->shape = mlp_shape_of(&self->plan.trainee);
    self->genes = self->plan.trainee.gene_count;
    assert_true(self->genes <= MOST_GENES);
    for (int gene = 0; gene < self->genes; gene++)
        self->first[gene] = (float)test_uniform(-0.7, 0.7);
    for (int i = 0; i < BATCH * (INPUTS + OUTPUTS); i++)
        self->examples[i % BATCH][i / BATCH] = (float)test_uniform(-1, 1);
    return self;
}

static void destroy_problem(problem *self) {
    experiment_destroy(&self->plan);
    free(self);
}

static double activate(int activation, double sum) {
    return activation == 0 ? fmax(sum, 0) : activation == 1 ? tanh(sum) : 1 / (1 + exp(-sum));
}

// Half the squared error, averaged over the batch, using only the first `hidden` units of a layer.
static double loss(const problem *self, const double *all_weights, int hidden) {
    const mlp_shape shape = self->shape;
    double total = 0;
    for (int row = 0; row < BATCH; row++) {
        double units[2][MOST_UNITS] = {{0}};
        for (int i = 0; i < INPUTS; i++)
            units[0][i] = self->examples[row][i];
        const double *weights = all_weights;
        for (int layer = 0; layer < shape.layer_count; layer++) {
            const ptrdiff_t inputs = shape.widths[layer];
            const ptrdiff_t outputs = shape.widths[layer + 1];
            for (int output = 0; output < outputs; output++) {
                double sum = weights[inputs * outputs + output];
                for (int input = 0; input < inputs; input++)
                    sum += units[layer % 2][input] * weights[input * outputs + output];
                if (layer + 1 < shape.layer_count)
                    sum = output < hidden ? activate(shape.activation, sum) : 0;
                units[1 - layer % 2][output] = sum;
            }
            weights += (inputs + 1) * outputs;
        }
        for (int i = 0; i < OUTPUTS; i++)
            total +=
                0.5 * pow(units[shape.layer_count % 2][i] - self->examples[row][INPUTS + i], 2);
    }
    return total / BATCH;
}

static double slope(const problem *self, double *weights, int gene, int hidden) {
    const double middle = weights[gene];
    weights[gene] = middle + 1e-7;
    const double above = loss(self, weights, hidden);
    weights[gene] = middle - 1e-7;
    const double below = loss(self, weights, hidden);
    weights[gene] = middle;
    return (above - below) / 2e-7;
}

// Trains from self->first, and leaves the result in self->parts.
static void fit(problem *self, int lanes, descent_rules rules, int hidden, uint32_t updates) {
    engine device = {0};
    backprop trainer = {0};
    growing_buffer examples = {0};
    network_status status = {RATE, .hidden = hidden};
    float *const parts[] = {self->parts[0], self->parts[1], self->parts[2], self->parts[3]};
    memset(self->parts, 0, sizeof self->parts);
    memcpy(self->parts[PART_WEIGHTS], self->first, sizeof self->first);
    open_engine(&device, compute_with(lanes));
    assert_ok(
        buffer_send(device.on, &examples, self->examples, sizeof self->examples, &last_error));
    rules.narrows = hidden < MOST_UNITS;
    const lesson_plan lesson = {"", "kernels/learners/fit.cl", examples.buffer};
    assert_ok(
        backprop_create(&trainer, &device, &self->plan.trainee, 1, &rules, &lesson, &last_error));
    assert_ok(backprop_send(&trainer, parts, &status, &last_error));
    assert_ok(
        backprop_update(&trainer, (descent_arguments){.updates = updates}, NULL, &last_error));
    assert_ok(backprop_fetch(&trainer, &status, &last_error));
    backprop_take(&trainer, parts);
    buffer_release(device.on, &examples);
    backprop_destroy(&trainer);
    engine_close(&device);
}

static void gradients_match_finite_differences(void **state) {
    (void)state;
    static const struct {
        const char *hidden, *activation;
        int in_use, lanes;
    } cases[] = {
        {"controller.hidden=[]", "controller.activation=relu", MOST_UNITS, 0},
        {"controller.hidden=[19, 9]", "controller.activation=relu", MOST_UNITS, 16},
        {"controller.hidden=[7, 17, 4]", "controller.activation=tanh", MOST_UNITS, 4},
        {"controller.hidden=[12, 10]", "controller.activation=sigmoid", 3, 1},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        problem *self = make_problem(cases[i].hidden, cases[i].activation);
        const descent_rules rules = {BATCH, OPTIMISER_SGD, .momentum = 0.0f};
        double weights[MOST_GENES] = {0};
        for (int gene = 0; gene < self->genes; gene++)
            weights[gene] = self->first[gene];
        // With no momentum, the mean gradient is the last one.
        fit(self, cases[i].lanes, rules, cases[i].in_use, 1);
        for (int gene = 0; gene < self->genes; gene++)
            assert_near(self->parts[PART_MOMENTUM][gene],
                        slope(self, weights, gene, cases[i].in_use), 2e-6);
        float on_device[NETWORK_PARTS][MOST_GENES];
        memcpy(on_device, self->parts, sizeof on_device);
        fit(self, TWIN, rules, cases[i].in_use, 1);
        assert_memory_equal(on_device, self->parts, sizeof on_device);
        destroy_problem(self);
    }
}

static double reference_step(int optimiser, int update, double gradient, double *mean,
                             double *scale) {
    if (optimiser == OPTIMISER_RPROP) {
        *scale = update == 1 ? RATE : *scale;
        if (gradient * *mean > 0)
            *scale = fmin(*scale * 1.2, 10 * RATE);
        if (gradient * *mean < 0) {
            *scale = fmax(*scale * 0.5, RATE / 100);
            gradient = 0;
        }
        *mean = gradient;
        return *scale * ((gradient > 0) - (gradient < 0));
    }
    *mean = 0.8 * *mean + 0.2 * gradient;
    *scale = 0.999 * *scale + 0.001 * gradient * gradient;
    if (optimiser == OPTIMISER_SGD)
        return RATE * *mean;
    return RATE * *mean / (1 - pow(0.8, update)) / (sqrt(*scale / (1 - pow(0.999, update))) + 1e-8);
}

static void each_optimiser_takes_its_published_steps(void **state) {
    (void)state;
    enum {
        UPDATES = 25
    };
    problem *self = make_problem("controller.hidden=[4]", "controller.activation=tanh");
    for (int optimiser = 0; optimiser_names[optimiser]; optimiser++) {
        double weights[MOST_GENES] = {0}, gradients[MOST_GENES] = {0};
        double means[MOST_GENES] = {0}, scales[MOST_GENES] = {0};
        for (int gene = 0; gene < self->genes; gene++)
            weights[gene] = self->first[gene];
        for (int update = 1; update <= UPDATES; update++) {
            for (int gene = 0; gene < self->genes; gene++)
                gradients[gene] = slope(self, weights, gene, MOST_UNITS);
            for (int gene = 0; gene < self->genes; gene++)
                weights[gene] -=
                    reference_step(optimiser, update, gradients[gene], &means[gene], &scales[gene]);
        }
        fit(self, lanes_or_twin(0), (descent_rules){BATCH, optimiser, 0.8f}, MOST_UNITS, UPDATES);
        for (int gene = 0; gene < self->genes; gene++)
            assert_near(self->parts[PART_WEIGHTS][gene], weights[gene], 2e-5);
    }
    destroy_problem(self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(each_optimiser_takes_its_published_steps),
    };
    return RUN_TESTS(tests);
}

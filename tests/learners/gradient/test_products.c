// Each operation of kernels/learners/products.cl as a plain loop, whose bits every form must give.
#include "tests/support.h"

#include "host/learners/gradient/backprop.h"
#include "host/learners/gradient/forms.h"

enum {
    INPUTS = 3,
    OUTPUTS = 5,
    LAYERS = 3,
    BATCH = 533, // two chunks and a part, which is no whole number of any tile
    CHUNK = 256,
    WIDEST = 139,
    NETWORKS = 2,
    UPDATES = 2,
};

#define RATE 0.125f

typedef float matrix[BATCH][WIDEST];

// A layer of which only so many units are in use.
typedef struct {
    float *weights, *biases; // [input][row], [output]
    ptrdiff_t row;
    int inputs, outputs;
} layer;

static void forward(layer own, matrix in, bool rectify, matrix out) {
    for (int sample = 0; sample < BATCH; sample++) {
        for (int output = 0; output < own.outputs; output++) {
            float sum = own.biases[output];
            for (int input = 0; input < own.inputs; input++)
                sum = fmaf(in[sample][input], own.weights[input * own.row + output], sum);
            out[sample][output] = !rectify || sum > 0.0f ? sum : 0.0f;
        }
    }
}

static void pass_back(layer own, matrix out_errors, matrix in, matrix in_errors) {
    for (int sample = 0; sample < BATCH; sample++) {
        for (int input = 0; input < own.inputs; input++) {
            float sum = 0.0f;
            for (int output = 0; output < own.outputs; output++)
                sum = fmaf(out_errors[sample][output], own.weights[input * own.row + output], sum);
            in_errors[sample][input] = in[sample][input] > 0.0f ? sum : 0.0f;
        }
    }
}

// A negative input stands for the bias.
static float gradient(matrix in, int input, matrix errors, int output) {
    float total = 0.0f;
    for (int first = 0; first < BATCH; first += CHUNK) {
        float sum = 0.0f;
        for (int sample = first; sample < first + CHUNK && sample < BATCH; sample++)
            sum = fmaf(input < 0 ? 1.0f : in[sample][input], errors[sample][output], sum);
        total += sum;
    }
    return total;
}

static void descend(layer own, matrix in, matrix errors) {
    for (int input = -1; input < own.inputs; input++) {
        float *row = input < 0 ? own.biases : own.weights + input * own.row;
        for (int output = 0; output < own.outputs; output++)
            row[output] -= RATE * (gradient(in, input, errors, output) * (1.0f / BATCH));
    }
}

static float examples[BATCH][INPUTS + OUTPUTS];

static void update(mlp_shape shape, int hidden, float *genes) {
    static matrix units[LAYERS + 1], errors[LAYERS + 1];
    layer layers[LAYERS];
    for (int sample = 0; sample < BATCH; sample++)
        memcpy(units[0][sample], examples[sample], INPUTS * sizeof(float));
    for (int i = 0; i < LAYERS; i++) {
        const int row = shape.widths[i + 1];
        layers[i] = (layer){genes, genes + (ptrdiff_t)shape.widths[i] * row, row,
                            i == 0 ? INPUTS : layers[i - 1].outputs,
                            i + 1 == LAYERS || row < hidden ? row : hidden};
        genes = layers[i].biases + row;
        forward(layers[i], units[i], i + 1 < LAYERS, units[i + 1]);
    }
    for (int sample = 0; sample < BATCH; sample++) {
        for (int output = 0; output < OUTPUTS; output++)
            errors[LAYERS][sample][output] =
                units[LAYERS][sample][output] - examples[sample][INPUTS + output];
    }
    for (int i = LAYERS - 1; i >= 0; i--) {
        pass_back(layers[i], errors[i + 1], units[i], errors[i]);
        descend(layers[i], units[i], errors[i + 1]);
    }
}

typedef struct {
    experiment plan;
    size_t genes; // of all the networks
    float *first, *wanted, *parts[NETWORK_PARTS];
    network_status statuses[NETWORKS];
} problem;

static void make_problem(problem *self) {
    assert_ok(experiment_read(&self->plan, RUNNER_CONFIG,
                              LIST("controller.senses=[gap_m, adp_j, lane]",
                                   "controller.hidden=[70, 139]", "controller.activation=relu"),
                              &last_error));
    controller *trainee = &self->plan.trainee;
    self->genes = NETWORKS * (size_t)trainee->gene_count;
    self->first = arena_take(&trainee->pool, self->genes, sizeof(float));
    self->wanted = arena_take(&trainee->pool, self->genes, sizeof(float));
    for (int part = 0; part < NETWORK_PARTS; part++)
        self->parts[part] = arena_take(&trainee->pool, self->genes, sizeof(float));
    for (size_t gene = 0; gene < self->genes; gene++)
        self->first[gene] = self->wanted[gene] = (float)test_uniform(-0.2, 0.2);
    for (int i = 0; i < BATCH * (INPUTS + OUTPUTS); i++)
        examples[i % BATCH][i / BATCH] = (float)test_uniform(-1, 1);
    for (size_t network = 0; network < NETWORKS; network++) {
        self->statuses[network] = (network_status){RATE, .hidden = network == 0 ? WIDEST : 37};
        for (int done = 0; done < UPDATES; done++)
            update(mlp_shape_of(trainee), self->statuses[network].hidden,
                   self->wanted + network * (size_t)trainee->gene_count);
    }
}

static void check_form(problem *self, engine *device, const char *form) {
    backprop trainer = {0};
    growing_buffer sent = {0};
    device->compute.form = form;
    assert_ok(buffer_send(device->on, &sent, examples, sizeof examples, &last_error));
    const descent_rules rules = {BATCH, OPTIMISER_SGD, .narrows = true};
    const lesson_plan lesson = {"", "kernels/learners/fit.cl", sent.buffer};
    assert_ok(backprop_create(&trainer, device, &self->plan.trainee, NETWORKS, &rules, &lesson,
                              &last_error));
    assert_string_equal(trainer.form->name, form);
    assert_ok(backprop_send(&trainer, (float *[NETWORK_PARTS]){self->first}, self->statuses,
                            &last_error));
    assert_ok(
        backprop_update(&trainer, (descent_arguments){.updates = UPDATES}, NULL, &last_error));
    assert_ok(backprop_fetch(&trainer, self->statuses, &last_error));
    backprop_take(&trainer, self->parts);
    assert_memory_equal(self->parts[PART_WEIGHTS], self->wanted, self->genes * sizeof(float));
    buffer_release(device->on, &sent);
    backprop_destroy(&trainer);
}

// With no name, checks all that these lanes have.
static void check_forms(int lanes, const char *name) {
    problem self = {0};
    make_problem(&self);
    engine device = {0};
    stampede_compute compute = compute_with(lanes);
    compute.form = "crew,spread,staged";
    compute.launch_ticks = lanes == TWIN; // cuts every step into many launches
    open_engine(&device, compute);
    network_layout layout;
    layout_plan(&layout, mlp_shape_of(&self.plan.trainee), BATCH);
    const descent_form *forms[MAX_FORMS];
    const int count = name ? 1 : descent_forms(&device, &layout, NETWORKS, forms);
    assert_true(name || count >= 3);
    for (int i = 0; i < count; i++)
        check_form(&self, &device, name ? name : forms[i]->name);
    engine_close(&device);
    experiment_destroy(&self.plan);
}

static void the_twin_gives_the_plain_loops_bits(void **state) {
    (void)state;
    check_forms(TWIN, NULL);
}

static void lanes_give_the_plain_loops_bits(void **state) {
    (void)state;
    check_forms(16, "spread-64");
    if (lanes_or_twin(0) != TWIN) {
        check_forms(8, "crew");
        check_forms(2, "spread-16");
    }
}

static void work_groups_give_the_plain_loops_bits(void **state) {
    (void)state;
    check_forms(1, lanes_or_twin(0) == TWIN ? "staged-64x128x8" : NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_twin_gives_the_plain_loops_bits),
        cmocka_unit_test(lanes_give_the_plain_loops_bits),
        cmocka_unit_test(work_groups_give_the_plain_loops_bits),
    };
    return RUN_TESTS(tests);
}

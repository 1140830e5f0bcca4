// The cases that train a network on one batch, by gradient descent on its squared error. For the
// small networks each side uses one core of a CPU, and the baseline is the FANN library's batch
// training, or the twin where FANN is not installed. It is loaded only here, so nothing else needs
// it. The large network has the whole device, and the twin as its baseline.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/cases/cases.h"
#include "bench/cases/reference.h"
#include "host/base/digest.h"
#include "host/base/os.h"
#include "host/controllers/mlp/mlp.h"
#include "host/learners/gradient/backprop.h"

enum {
    BATCH = 256,
    INPUTS = 6,
    OUTPUTS = 5,
    MOST_LAYERS = 4,
    UPDATES = 64,       // in one run
    LARGE_BATCH = 4096, // on a CPU; a GPU has MAX_BATCH
};

#define LEARNING_RATE 0.01f

// From FANN 2.2's interface.
enum {
    FANN_TRAIN_BATCH = 1,
    FANN_ERRORFUNC_LINEAR = 0,
    FANN_LINEAR = 0,
    FANN_SIGMOID_SYMMETRIC = 5, // tanh
};

typedef struct {
    unsigned from, to;
    float weight;
} fann_connection;

typedef struct {
    void *(*create_standard_array)(unsigned layers, const unsigned *widths);
    void (*destroy)(void *net);
    void (*set_training_algorithm)(void *net, int algorithm);
    void (*set_train_error_function)(void *net, int function);
    void (*set_activation_function_hidden)(void *net, int function);
    void (*set_activation_function_output)(void *net, int function);
    void (*set_activation_steepness_hidden)(void *net, float steepness);
    void (*set_activation_steepness_output)(void *net, float steepness);
    void (*set_learning_rate)(void *net, float rate);
    void (*get_connection_array)(void *net, fann_connection *connections);
    void (*set_weight_array)(void *net, fann_connection *connections, unsigned count);
    void *(*create_train_from_callback)(unsigned rows, unsigned inputs, unsigned outputs,
                                        void (*fill)(unsigned, unsigned, unsigned, float *,
                                                     float *));
    void (*destroy_train)(void *data);
    float (*train_epoch)(void *net, void *data);
} fann_functions;

typedef struct {
    reference_race race;
    unsigned batch;
    uint32_t updates[SIDES]; // in a timed run; the baseline's also in the run that is compared
    backprop trainers[SIDES];
    growing_buffer examples[SIDES];
    float *parts[NETWORK_PARTS];
    network_status *statuses;
    void *library, *net, *data;
    fann_functions fann;
    fann_connection *connections;
} training;

static void release(void *detail) {
    training *self = detail;
    if (self->data)
        self->fann.destroy_train(self->data);
    if (self->net)
        self->fann.destroy(self->net);
    if (self->library)
        os_library_close(self->library);
    for (int side = 0; side < SIDES; side++) {
        if (self->trainers[side].device)
            buffer_release(self->trainers[side].device->on, &self->examples[side]);
        backprop_destroy(&self->trainers[side]);
    }
    reference_destroy(&self->race);
}

static void fill_example(unsigned row, unsigned inputs, unsigned outputs, float *in, float *out) {
    for (unsigned i = 0; i < inputs + outputs; i++)
        *(i < inputs ? in + i : out + i - inputs) =
            2.0f * uniform_at(row * (inputs + outputs) + i) - 1.0f;
}

static bool load_fann(training *self) {
    self->library = os_library_open("libfloatfann.so.2");
    bool found = self->library != NULL;
#define LOAD(name)                                                                                 \
    (found = found && (*(void **)&self->fann.name = os_library_find(self->library, "fann"          \
                                                                                   "_" #name)))
    LOAD(create_standard_array);
    LOAD(destroy);
    LOAD(set_training_algorithm);
    LOAD(set_train_error_function);
    LOAD(set_activation_function_hidden);
    LOAD(set_activation_function_output);
    LOAD(set_activation_steepness_hidden);
    LOAD(set_activation_steepness_output);
    LOAD(set_learning_rate);
    LOAD(get_connection_array);
    LOAD(set_weight_array);
    LOAD(create_train_from_callback);
    LOAD(destroy_train);
    LOAD(train_epoch);
#undef LOAD
    return found;
}

// FANN lists a layer's connections unit by unit, with the bias last. Gives that one's gene.
static size_t gene_of(mlp_shape shape, size_t connection) {
    for (size_t layer = 0, start = 0;; layer++) {
        const size_t inputs = (size_t)shape.widths[layer] + 1;
        const size_t outputs = (size_t)shape.widths[layer + 1];
        if (connection - start < inputs * outputs)
            return start + (connection - start) % inputs * outputs + (connection - start) / inputs;
        start += inputs * outputs;
    }
}

static stampede_status start_fann(training *self, stampede_error *error) {
    const fann_functions *fann = &self->fann;
    controller *trainee = &self->race.plan.trainee;
    const mlp_shape shape = mlp_shape_of(trainee);
    unsigned widths[MOST_LAYERS];
    for (int layer = 0; layer <= shape.layer_count; layer++)
        widths[layer] = (unsigned)shape.widths[layer];
    self->net = fann->create_standard_array((unsigned)shape.layer_count + 1, widths);
    self->data = fann->create_train_from_callback(BATCH, INPUTS, OUTPUTS, fill_example);
    self->connections =
        arena_take(&trainee->pool, (size_t)trainee->gene_count, sizeof *self->connections);
    if (!self->net || !self->data || !self->connections)
        return NO_MEMORY(error);
    fann->set_training_algorithm(self->net, FANN_TRAIN_BATCH);
    fann->set_train_error_function(self->net, FANN_ERRORFUNC_LINEAR);
    fann->set_activation_function_hidden(self->net, FANN_SIGMOID_SYMMETRIC);
    fann->set_activation_function_output(self->net, FANN_LINEAR);
    fann->set_activation_steepness_hidden(self->net, 1.0f);
    fann->set_activation_steepness_output(self->net, 1.0f);
    fann->set_learning_rate(self->net, LEARNING_RATE);
    fann->get_connection_array(self->net, self->connections);
    for (size_t i = 0; i < (size_t)trainee->gene_count; i++)
        self->connections[i].weight = trainee->genes[gene_of(shape, i)];
    fann->set_weight_array(self->net, self->connections, (unsigned)trainee->gene_count);
    return STAMPEDE_OK;
}

// FANN rounds in its own way, so it need only have moved the weights as the device has, within 1%.
static bool fann_agrees(training *self) {
    const controller *trainee = &self->race.plan.trainee;
    self->fann.get_connection_array(self->net, self->connections);
    double moved = 0.0;
    double apart = 0.0;
    for (size_t i = 0; i < (size_t)trainee->gene_count; i++) {
        const size_t gene = gene_of(mlp_shape_of(trainee), i);
        moved += fabsf(self->connections[i].weight - trainee->genes[gene]);
        apart += fabsf(self->connections[i].weight - self->parts[PART_WEIGHTS][gene]);
    }
    return apart < 0.01 * moved;
}

static stampede_status run(workload *work, int side, double *units, uint64_t *digest,
                           stampede_error *error) {
    training *self = work->detail;
    backprop *trainer = &self->trainers[side];
    bool agrees = true;
    if (side == BASELINE && self->net) {
        for (int update = 0; update < UPDATES; update++)
            self->fann.train_epoch(self->net, self->data);
        *units = UPDATES * BATCH;
        agrees = !digest || fann_agrees(self);
    } else {
        const descent_arguments arguments = {.updates = self->updates[digest ? BASELINE : side]};
        TRY(backprop_update(trainer, arguments, NULL, error));
        TRY(backprop_fetch(trainer, self->statuses, error));
        if (digest)
            backprop_take(trainer, self->parts);
        *units = (double)trainer->networks * arguments.updates * self->batch;
    }
    if (digest)
        *digest = digest_add(agrees, self->parts[PART_WEIGHTS],
                             self->trainers[DEVICE].genes * sizeof(float));
    return STAMPEDE_OK;
}

static stampede_status start_side(training *self, engine *device, int side, size_t networks,
                                  stampede_error *error) {
    const descent_rules rules = {self->batch, OPTIMISER_SGD, .momentum = 0.0f};
    controller *trainee = &self->race.plan.trainee;
    float(*examples)[INPUTS + OUTPUTS] = arena_take(&trainee->pool, self->batch, sizeof *examples);
    if (!examples)
        return NO_MEMORY(error);
    for (unsigned row = 0; row < self->batch; row++)
        fill_example(row, INPUTS, OUTPUTS, examples[row], examples[row] + INPUTS);
    self->trainers[side].device = device;
    TRY(buffer_send(device->on, &self->examples[side], examples, self->batch * sizeof *examples,
                    error));
    const lesson_plan lesson = {"", "kernels/learners/fit.cl", self->examples[side].buffer};
    TRY(backprop_create(&self->trainers[side], device, trainee, networks, &rules, &lesson, error));
    return backprop_send(&self->trainers[side], self->parts, self->statuses, error);
}

static stampede_status prepare(workload *work, const char *hidden, bool large,
                               stampede_error *error) {
    training *self = workload_start(work, sizeof *self, release);
    const char *const settings[] = {
        hidden, large ? "controller.activation=relu" : "controller.activation=tanh", NULL};
    TRY(self ? reference_read(&self->race, settings, error) : NO_MEMORY(error));
    controller *trainee = &self->race.plan.trainee;
    const size_t genes = (size_t)trainee->gene_count;
    // A small network cannot keep a GPU busy, so there a population trains.
    const device_facts *facts = &work->engines[DEVICE].on->facts;
    const bool on_cpu = facts->type == DEVICE_CPU;
    const size_t networks = on_cpu || large ? 1 : 4 * (size_t)facts->compute_units;
    self->batch = !large ? BATCH : on_cpu ? LARGE_BATCH : MAX_BATCH;
    self->updates[BASELINE] = large ? 1 : UPDATES;
    self->updates[DEVICE] = large && on_cpu ? 4 : UPDATES;
    float *floats = arena_take(&trainee->pool, NETWORK_PARTS * networks, genes * sizeof(float));
    self->statuses = arena_take(&trainee->pool, networks, sizeof *self->statuses);
    if (!floats || !self->statuses)
        return NO_MEMORY(error);
    for (size_t part = 0; part < NETWORK_PARTS; part++)
        self->parts[part] = floats + part * networks * genes;
    for (size_t gene = 0; gene < genes; gene++)
        trainee->genes[gene] = (2.0f * uniform_at(~gene) - 1.0f) * trainee->gene_specs[gene].spread;
    for (size_t network = 0; network < networks; network++) {
        memcpy(self->parts[PART_WEIGHTS] + network * genes, trainee->genes, genes * sizeof(float));
        self->statuses[network] = (network_status){LEARNING_RATE, .hidden = MAX_LAYER_WIDTH};
    }
    work->run = run;
    // Forward, to the weights' gradients, and back to all but the inputs.
    const double back = weight_count(trainee) - INPUTS * mlp_shape_of(trainee).widths[1];
    work->cost.multiply_adds =
        (2 * weight_count(trainee) + back) * (on_cpu && !large ? facts->compute_units : 1);
    TRY(start_side(self, &work->engines[DEVICE], DEVICE, networks, error));
    if (large || !load_fann(self))
        return start_side(self, &work->engines[BASELINE], BASELINE, 1, error);
    work->baseline = "FANN";
    return start_fann(self, error);
}

stampede_status prepare_mlp_backprop(workload *work, stampede_error *error) {
    return prepare(work, "controller.hidden=16", false, error);
}

stampede_status prepare_mlp_backprop_wide(workload *work, stampede_error *error) {
    return prepare(work, "controller.hidden=[64, 64]", false, error);
}

stampede_status prepare_mlp_backprop_large(workload *work, stampede_error *error) {
    return prepare(work, "controller.hidden=[256, 256]", true, error);
}

// The network's kernel against a float64 forward pass.
#include "tests/support.h"

#include "host/controllers/kinds.h"
#include "host/store/store.h"

enum {
    ROWS = 333,
    SENSES = 3,
    ACTIONS = 2,
    OUTPUTS = 4,
    WIDEST = 70
};

static const float choices[] = {-1, 0.5f, 7};
static const float edges[] = {6, 6.5f, 8};
static port senses[SENSES] = {
    {"tiny", 0, 0.07f}, {"huge", -1000, 1000}, {"offset", 5, 9, edges, 3}};
static port actions[ACTIONS] = {{"steer", -30, 10}, {"gear", -1, 7, choices, 3}};
static const task_ports ports = {{senses, SENSES}, {actions, ACTIONS}};

typedef struct {
    const char *yaml;
    int widths[6]; // ended by 0
    char activation;
    char last_form; // of the last sense: binned, one-hot, or 0
    int memory;
} network;

static void reference_forward(const network *net, const float *genes, const float *row,
                              double *memory, double *units) {
    for (int i = 0; i < SENSES; i++) {
        const double share =
            ((double)row[i] - senses[i].low) / ((double)senses[i].high - senses[i].low);
        units[i] = isnan(share) ? -1 : 2 * fmin(fmax(share, 0), 1) - 1;
    }
    const int bin = row[2] >= 8 ? 3 : row[2] >= 6.5 ? 2 : row[2] >= 6 ? 1 : 0;
    units[2] = net->last_form == 'b' ? bin / 1.5 - 1 : units[2];
    for (int i = 0; net->last_form == 'o' && i < 4; i++)
        units[2 + i] = i == bin;
    for (int i = 0; i < net->memory; i++)
        units[net->widths[0] - net->memory + i] = memory[i];
    for (const int *width = net->widths; width[1]; width++) {
        double sums[WIDEST] = {0};
        for (int input = 0; input <= width[0]; input++) {
            for (int output = 0; output < width[1]; output++)
                sums[output] += *genes++ * (input < width[0] ? units[input] : 1.0);
        }
        for (int i = 0; i < width[1]; i++)
            units[i] = !width[2]                ? sums[i]
                       : net->activation == 'r' ? fmax(sums[i], 0)
                       : net->activation == 't' ? tanh(sums[i])
                                                : 1 / (1 + exp(-sums[i]));
    }
    for (int i = 0; i < net->memory; i++) {
        const double value = fmin(fmax(8 * units[OUTPUTS + i], -1), 1);
        const double gate = fmin(fmax(4 * units[OUTPUTS + net->memory + i] - 1, 0), 1);
        memory[i] = gate * value + (1 - gate) * memory[i];
    }
}

static void make_network(controller *control, const char *yaml, double weight) {
    config_file config = {0};
    assert_ok(config_parse(&config, "test", yaml, &last_error));
    assert_ok(controller_create(control, &config, &ports, &last_error));
    config_destroy(&config);
    for (int i = 0; i < control->gene_count; i++)
        control->genes[i] = (float)test_uniform(-weight, weight) * control->gene_specs[i].spread;
}

static void make_rows(float rows[ROWS][SENSES]) {
    for (int row = 0; row < ROWS; row++) {
        for (int i = 0; i < SENSES; i++)
            rows[row][i] =
                senses[i].low + (senses[i].high - senses[i].low) * (float)test_uniform(-0.1, 1.1);
    }
    rows[0][0] = NAN;
    rows[1][1] = INFINITY;
    rows[2][2] = NAN;
    rows[3][2] = edges[1];
}

static void every_shape_matches_the_reference_and_the_twin(void **state) {
    (void)state;
    static const network networks[] = {
        {"controller: {hidden: []}", {3, OUTPUTS}, 'r'},
        {"controller: {hidden: 16}", {3, 16, OUTPUTS}, 'r'},
        {"controller: {hidden: [13, 1, 9], activation: tanh}", {3, 13, 1, 9, OUTPUTS}, 't'},
        {"controller: {hidden: [70, 64], activation: sigmoid}", {3, 70, 64, OUTPUTS}, 's'},
        {"controller: {hidden: 7, binned: offset}", {3, 7, OUTPUTS}, 'r', 'b'},
        {"controller: {hidden: 7, one_hot: offset}", {6, 7, OUTPUTS}, 'r', 'o'},
        {"controller: {hidden: 9, one_hot: offset, memory: 5}", {11, 9, OUTPUTS + 10}, 'r', 'o', 5},
    };
    float rows[ROWS][SENSES];
    make_rows(rows);
    for (const network *net = networks; net < networks + COUNT_OF(networks); net++) {
        controller control = {0};
        make_network(&control, net->yaml, 1.5);
        float got[ROWS][ACTIONS];
        float twin[ROWS][ACTIONS];
        infer_rows(&control, 16, rows[0], ROWS, got[0]);
        infer_rows(&control, TWIN, rows[0], ROWS, twin[0]);
        assert_memory_equal(got, twin, sizeof got);
        int unclamped = 0, writes = 0;
        double memory[WIDEST] = {0};
        for (int row = 0; row < ROWS; row++) {
            double units[WIDEST];
            const double held = memory[0] + memory[1] + memory[2];
            reference_forward(net, control.genes, rows[row], memory, units);
            writes += held != memory[0] + memory[1] + memory[2];
            unclamped += fabs(units[0]) < 1;
            assert_near(got[row][0], -10 + 20 * fmin(fmax(units[0], -1), 1), 1e-4);
            const int chosen = got[row][1] == choices[0] ? 0 : got[row][1] == choices[1] ? 1 : 2;
            assert_near(got[row][1], choices[chosen], 0);
            assert_near(units[1 + chosen], fmax(units[1], fmax(units[2], units[3])), 1e-5);
        }
        assert_true(unclamped > ROWS / 4);
        assert_true(net->memory == 0 || writes > ROWS / 10);
        controller_destroy(&control);
    }
}

static void a_tie_goes_to_the_first_choice(void **state) {
    (void)state;
    controller control = {0};
    make_network(&control, "controller: {hidden: 16}", 0);
    float got[ACTIONS];
    infer_rows(&control, 16, (float[SENSES]){0}, 1, got);
    assert_near(got[1], choices[0], 0);
    controller_destroy(&control);
}

static void a_stored_network_acts_exactly_as_it_did(void **state) {
    (void)state;
    controller control = {0};
    controller loaded = {0};
    archive out = {0};
    archive in = {0};
    make_network(&control,
                 "controller: {hidden: [5, 3], activation: tanh, decision_ticks: 4, one_hot: "
                 "offset, memory: 2}",
                 1.5);
    controller_save(&control, control.genes, &out, "controller");
    assert_ok(store_write(&out, "net.h5", &last_error));
    assert_ok(controller_open(&loaded, "net.h5", NULL, &in, &last_error));
    assert_int_equal(loaded.decision_ticks, 4);
    float rows[ROWS][SENSES];
    float before[ROWS][ACTIONS];
    float after[ROWS][ACTIONS];
    make_rows(rows);
    infer_rows(&control, TWIN, rows[0], ROWS, before[0]);
    infer_rows(&loaded, 1, rows[0], ROWS, after[0]);
    assert_memory_equal(before, after, sizeof before);
    archive_destroy(&out);
    archive_destroy(&in);
    controller_destroy(&control);
    controller_destroy(&loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_matches_the_reference_and_the_twin),
        cmocka_unit_test(a_tie_goes_to_the_first_choice),
        cmocka_unit_test(a_stored_network_acts_exactly_as_it_did),
    };
    return RUN_TESTS(tests);
}

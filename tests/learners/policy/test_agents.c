// PPO's kernels against float64: what a segment holds, its advantages, and the gradients of both
// losses by finite differences, also through time.
#include "tests/support.h"

#include "host/learners/policy/agents.h"

enum {
    WORLDS = 8,
    COLUMNS = 2 * WORLDS,
    HORIZON = 13,
    ACTIONS = 3,
    FIRST_WORD = 6,
    MOST_GENES = 512,
    MOST_UNITS = 16,
    LAST_TICK = 11, // of tests/tasks/errand.c
};

#define DISCOUNT 0.9f
#define LAMBDA 0.8f
#define CLIP 0.05f
#define ENTROPY 0.3f
#define RETURN_MEAN 0.5f
#define RETURN_DEVIATION 2.0f

// One iteration of one segment, with one update in each epoch.
typedef struct {
    experiment plan;
    mlp_shape shape;
    ppo_plan sizes;
    int words;
    float first[AGENT_NETWORKS][MOST_GENES];
    float weights[AGENT_NETWORKS][MOST_GENES], momentum[AGENT_NETWORKS][MOST_GENES];
    float rows[HORIZON + 1][COLUMNS][ROW_INPUTS + MOST_UNITS];
    agent_status status;
    const input_scale *scales; // or null to leave the inputs as they are
    input_scale measured[MOST_UNITS];
    int clipped; // decisions, in the last policy_loss
} problem;

static problem *make_problem(const char *const *settings) {
    problem *self = calloc(1, sizeof *self);
    assert_ok(experiment_read(&self->plan, PROJECT_ROOT "/tests/tasks/errand.yaml", settings,
                              &last_error));
    self->shape = mlp_shape_of(&self->plan.trainee);
    self->words = self->plan.trainee.memory_count;
    const ppo_rules rules = {WORLDS, HORIZON, 1, 1, MAX_BATCH, LAMBDA, CLIP};
    self->sizes = ppo_plan_of(&rules, &self->plan.trainee, 2);
    self->sizes.gate_closing = 0.0f; // which is no part of the loss
    assert_true(self->sizes.genes <= MOST_GENES);
    // Memory's outputs stay within their clamps, and the log deviation is a bias alone.
    const int outputs = self->sizes.own_outputs + 1;
    const int last = (self->shape.widths[self->shape.layer_count - 1] + 1) * outputs;
    for (int i = 0; i < AGENT_NETWORKS * (int)self->sizes.genes; i++) {
        const int gene = i / AGENT_NETWORKS, from_end = (int)self->sizes.genes - 1 - gene;
        const int output = outputs - 1 - from_end % outputs;
        const bool is_bias = from_end < outputs;
        double weight = test_uniform(-0.6, 0.6);
        if (from_end < last && output == outputs - 1)
            weight = is_bias ? -0.7 : 0.0;
        else if (from_end < last && output >= FIRST_WORD)
            weight = 0.03 * weight + (is_bias && output >= FIRST_WORD + self->words ? 0.35 : 0.0);
        self->first[i % AGENT_NETWORKS][gene] = (float)weight;
    }
    return self;
}

static void destroy_problem(problem *self) {
    experiment_destroy(&self->plan);
    free(self);
}

static void learn(problem *self, int lanes, int epochs) {
    engine device = {0};
    agents team = {0};
    ppo_plan sizes = self->sizes;
    const size_t genes = sizes.genes;
    sizes.updates = epochs;
    open_engine(&device, compute_with(lanes));
    assert_ok(agents_create(&team, &device, &self->plan.world, &sizes, 1, "test", &last_error));
    team.now.statuses[0] =
        (agent_status){0, DISCOUNT, ENTROPY, 0.0f, RETURN_MEAN, RETURN_DEVIATION};
    for (size_t i = 0; i < AGENT_NETWORKS; i++) {
        team.networks[i] = (network_status){0.005f, MAX_LAYER_WIDTH};
        memcpy(team.now.parts[PART_WEIGHTS] + i * genes, self->first[i], genes * sizeof(float));
    }
    if (self->scales)
        memcpy(team.now.scales, self->scales, sizes.inputs * sizeof *self->scales);
    assert_ok(agents_learn(&team, &(learner_step){.seed = 5}, 1, &last_error));
    memcpy(self->measured, team.next.scales, sizes.inputs * sizeof *self->measured);
    for (size_t i = 0; i < AGENT_NETWORKS; i++) {
        memcpy(self->weights[i], team.next.parts[PART_WEIGHTS] + i * genes, genes * sizeof(float));
        memcpy(self->momentum[i], team.next.parts[PART_MOMENTUM] + i * genes,
               genes * sizeof(float));
    }
    self->status = team.next.statuses[0];
    const size_t row_bytes = sizes.row_floats * sizeof(float);
    for (size_t row = 0; row < (size_t)(HORIZON + 1) * COLUMNS; row++)
        assert_ok(buffer_fetch(device.on, team.each[0].buffers[BUFFER_SEGMENTS].buffer,
                               row * row_bytes, row_bytes, self->rows[row / COLUMNS][row % COLUMNS],
                               &last_error));
    agents_destroy(&team);
    engine_close(&device);
}

static void widen(const float *from, double *to, int count) {
    for (int i = 0; i < count; i++)
        to[i] = from[i];
}

// Turns the inputs into the outputs.
static void forward(const problem *self, const double *weights, double units[MOST_UNITS]) {
    for (int layer = 0; layer < self->shape.layer_count; layer++) {
        const bool last = layer + 1 == self->shape.layer_count;
        const ptrdiff_t inputs = self->shape.widths[layer];
        const ptrdiff_t outputs = self->shape.widths[layer + 1] + last;
        double next[MOST_UNITS] = {0};
        for (int output = 0; output < outputs; output++) {
            double sum = weights[inputs * outputs + output];
            for (int input = 0; input < inputs; input++)
                sum += units[input] * weights[input * outputs + output];
            next[output] = last ? sum : tanh(sum);
        }
        memcpy(units, next, sizeof next);
        weights += (inputs + 1) * outputs;
    }
}

static double network_value(const problem *self, const double *weights, const float *row) {
    double units[MOST_UNITS] = {0};
    widen(row + ROW_INPUTS, units, self->shape.widths[0]);
    forward(self, weights, units);
    return units[0];
}

// Adds to the log of the draws' chance, and to the entropy.
static void weigh_choice(const double *logits, int count, float drawn, double sums[2]) {
    double total = 0;
    for (int k = 0; k < count; k++)
        total += exp(logits[k]);
    sums[0] += logits[(int)drawn] - log(total);
    for (int k = 0; k < count; k++)
        sums[1] -= exp(logits[k]) / total * (logits[k] - log(total));
}

static double policy_loss(problem *self, const double *weights) {
    const int senses = self->shape.widths[0] - self->words;
    double loss = 0;
    self->clipped = 0;
    for (int column = 0; column < COLUMNS; column++) {
        double memory[MOST_UNITS] = {0};
        for (int step = 0; step < HORIZON; step++) {
            const float *row = self->rows[step][column];
            const float *draws = row + ROW_INPUTS + self->shape.widths[0];
            double units[MOST_UNITS] = {0}, sums[2] = {0};
            widen(row + ROW_INPUTS, units, senses);
            if (units[0] == -1.0) // an episode's first tick
                memset(memory, 0, sizeof memory);
            if (row[ROW_KIND] != KIND_DECISION)
                continue;
            memcpy(units + senses, memory, (size_t)self->words * sizeof *memory);
            forward(self, weights, units);
            for (int word = 0; word < self->words; word++) {
                const double share = 4 * units[FIRST_WORD + self->words + word] - 1;
                const double value = 8 * units[FIRST_WORD + word];
                assert_true(share > 0 && share < 1 && fabs(value) < 1);
                memory[word] += share * (value - memory[word]);
            }
            const double log_deviation = units[self->sizes.own_outputs];
            weigh_choice(units, 3, draws[0], sums);
            weigh_choice(units + 4, 2, draws[2], sums);
            sums[0] -= 0.5 * pow((draws[1] - units[3]) / exp(log_deviation), 2) + log_deviation;
            sums[1] += log_deviation;
            const double ratio = exp(sums[0] - row[ROW_LOG_CHANCE]);
            const double advantage =
                ((double)row[ROW_RETURN] - row[ROW_VALUE] - self->status.advantage_mean) *
                self->status.advantage_factor;
            const double held = fmin(fmax(ratio, 1 - CLIP), 1 + CLIP) * advantage;
            self->clipped += held < ratio * advantage;
            loss -= fmin(ratio * advantage, held) + ENTROPY * sums[1];
        }
    }
    return loss / (HORIZON * COLUMNS);
}

static double value_loss(problem *self, const double *weights) {
    double loss = 0;
    for (int i = 0; i < HORIZON * COLUMNS; i++) {
        const float *row = self->rows[i / COLUMNS][i % COLUMNS];
        const double target =
            ((double)row[ROW_RETURN] - self->status.return_mean) / self->status.return_deviation;
        if (row[ROW_KIND] == KIND_DECISION)
            loss += 0.5 * pow(network_value(self, weights, row) - target, 2);
    }
    return loss / (HORIZON * COLUMNS);
}

// Adam's mean gradient keeps 0.9 of what it was `before`.
static void check_gradient(problem *self, int network, const float *at, const float *before) {
    double (*loss)(problem *, const double *) =
        network == NETWORK_POLICY ? policy_loss : value_loss;
    double weights[MOST_GENES] = {0};
    widen(at, weights, (int)self->sizes.genes);
    for (size_t gene = 0; gene < self->sizes.genes; gene++) {
        weights[gene] = at[gene] + 1e-7;
        const double above = loss(self, weights);
        weights[gene] = at[gene] - 1e-7;
        const double below = loss(self, weights);
        weights[gene] = at[gene];
        assert_near((self->momentum[network][gene] - 0.9 * before[gene]) / 0.1,
                    (above - below) / 2e-7, 1e-5);
    }
}

// What tests/tasks/errand.c pays for a tick with the row's senses and draws.
static double pay_for(const problem *self, const float *row) {
    const float *senses = row + ROW_INPUTS, *draws = senses + self->shape.widths[0];
    const double push = 2.0 * fmin(fmax(draws[1], -1), 1);
    return ((draws[0] - 1) * senses[1] * senses[2] > 0) - fabs(push - senses[1]) - 0.5 * draws[2];
}

static void check_rows(const problem *self) {
    int kinds[KIND_DECISION + 1] = {0}, time_outs = 0;
    for (int i = 0; i < HORIZON * COLUMNS; i++) {
        const float *row = self->rows[i / COLUMNS][i % COLUMNS];
        const float *next = self->rows[i / COLUMNS + 1][i % COLUMNS];
        const long tick = lround(8.0 * (row[ROW_INPUTS] + 1.0));
        kinds[(int)row[ROW_KIND]]++;
        if (row[ROW_KIND] == KIND_WAITING)
            assert_near(row[ROW_REWARD], 0.25, 0);
        if (row[ROW_KIND] != KIND_DECISION)
            continue;
        assert_near(row[ROW_INPUTS + 2], i % 2 == 0 ? 1 : -1, 0);
        assert_near(row[ROW_REWARD], pay_for(self, row), 1e-6);
        if (row[ROW_GOES_ON] == 0.0f || next[ROW_KIND] == KIND_WAITING)
            continue;
        assert_near(next[ROW_INPUTS], row[ROW_INPUTS] + 0.125, 0);
        assert_near(next[ROW_INPUTS + 1], row[ROW_INPUTS + 1], 0);
        if (tick + 1 == LAST_TICK) {
            assert_near(next[ROW_KIND], KIND_LOOK, 0);
            time_outs++;
        }
    }
    assert_true(time_outs > 0 && kinds[KIND_ENDED] > 0 && kinds[KIND_WAITING] > 0);
}

// As a sum of temporal differences, forward in time.
static double advantage_at(const problem *self, int step, int column) {
    double sum = 0, weight = 1;
    for (;; step++) {
        const float *row = self->rows[step][column];
        if (row[ROW_KIND] == KIND_LOOK)
            return sum;
        if (row[ROW_KIND] == KIND_DECISION)
            sum -= weight * row[ROW_VALUE];
        sum += weight * row[ROW_REWARD];
        if (row[ROW_GOES_ON] == 0.0f)
            return sum;
        weight *= DISCOUNT;
        const float *next = self->rows[step + 1][column];
        if (next[ROW_KIND] != KIND_WAITING) {
            sum += weight * next[ROW_VALUE];
            weight *= LAMBDA;
        }
    }
}

static void check_advantages(const problem *self) {
    double weights[MOST_GENES] = {0}, count = 0, sum = 0, squares = 0;
    widen(self->first[NETWORK_VALUE], weights, MOST_GENES);
    for (int i = 0; i < (HORIZON + 1) * COLUMNS; i++) {
        const float *row = self->rows[i / COLUMNS][i % COLUMNS];
        assert_near(row[ROW_VALUE],
                    RETURN_MEAN + RETURN_DEVIATION * network_value(self, weights, row), 1e-5);
        if (row[ROW_KIND] != KIND_DECISION)
            continue;
        const double advantage = advantage_at(self, i / COLUMNS, i % COLUMNS);
        assert_near(row[ROW_RETURN], row[ROW_VALUE] + advantage, 1e-5);
        count++;
        sum += advantage;
        squares += advantage * advantage;
    }
    assert_near(self->status.advantage_mean, sum / count, 1e-5);
    assert_near(self->status.advantage_factor, 1 / sqrt(squares / count - pow(sum / count, 2)),
                1e-5);
}

static void check_learning(const char *const *settings, int lanes) {
    problem *self = make_problem(settings);
    float weights[AGENT_NETWORKS][MOST_GENES], momentum[AGENT_NETWORKS][MOST_GENES] = {{0}};
    learn(self, lanes, 1);
    check_rows(self);
    check_advantages(self);
    for (int network = 0; network < AGENT_NETWORKS; network++)
        check_gradient(self, network, self->first[network], momentum[network]);
    assert_int_equal(self->clipped, 0);
    // The second epoch meets a policy that has moved, so that the clip takes hold.
    memcpy(weights, self->weights, sizeof weights);
    memcpy(momentum, self->momentum, sizeof momentum);
    learn(self, lanes, 2);
    for (int network = 0; network < AGENT_NETWORKS; network++)
        check_gradient(self, network, weights[network], momentum[network]);
    assert_in_range(self->clipped, 5, HORIZON * COLUMNS / 2);
    destroy_problem(self);
}

static void gradients_match_finite_differences(void **state) {
    (void)state;
    check_learning(LIST("controller.hidden=[9, 5]"), TWIN);
}

static void gradients_go_back_through_time(void **state) {
    (void)state;
    check_learning(LIST("controller.hidden=7", "controller.memory=2"), TWIN);
}

// The networks do the same, and only the first layer's gradient changes, by the chain rule.
static void standardised_inputs_change_no_function(void **state) {
    (void)state;
    problem *self = make_problem(LIST("controller.hidden=7", "controller.memory=2"));
    learn(self, TWIN, 1);
    problem *plain = memcpy(malloc(sizeof *plain), self, sizeof *plain);
    const int inputs = self->shape.widths[0], units = self->shape.widths[1];
    input_scale scales[MOST_UNITS] = {{0}};
    for (int input = 0; input < inputs; input++)
        scales[input] = (input_scale){0.3f - 0.2f * (float)input, 0.1f + 0.3f * (float)input};
    self->scales = scales;
    learn(self, TWIN, 1);
    double count = 0, sum = 0, squares = 0;
    for (int i = 0; i < HORIZON * COLUMNS; i++) {
        const float *row = self->rows[i / COLUMNS][i % COLUMNS];
        const float *wanted = plain->rows[i / COLUMNS][i % COLUMNS];
        if (wanted[ROW_KIND] != KIND_DECISION)
            continue;
        assert_near(row[ROW_VALUE], wanted[ROW_VALUE], 1e-4);
        assert_near(row[ROW_LOG_CHANCE], wanted[ROW_LOG_CHANCE], 1e-4);
        count++;
        sum += wanted[ROW_INPUTS];
        squares += pow(wanted[ROW_INPUTS], 2);
    }
    assert_near(self->measured[0].mean, sum / count, 0.02);
    assert_near(self->measured[0].variance, squares / count - pow(sum / count, 2), 0.02);
    for (int i = 0; i < AGENT_NETWORKS * (int)self->sizes.genes; i++) {
        const int gene = i / AGENT_NETWORKS, input = gene / units;
        const float *slopes = plain->momentum[i % AGENT_NETWORKS];
        double wanted = slopes[gene];
        if (input < inputs)
            wanted = (wanted - scales[input].mean * slopes[inputs * units + gene % units]) *
                     input_gain(scales[input]);
        assert_near(self->momentum[i % AGENT_NETWORKS][gene], wanted, 1e-5);
    }
    free(plain);
    destroy_problem(self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(gradients_go_back_through_time),
        cmocka_unit_test(standardised_inputs_change_no_function),
    };
    return RUN_TESTS(tests);
}

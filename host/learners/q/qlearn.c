// The `qlearn` learner: Q(lambda) on one table. The table is frozen for an iteration, whose
// episodes all read it on the device and tally their updates there; the tallies are then applied at
// once. Each worker tallies its own episodes, and since tallies are integers their sum is exact.
#include <stdlib.h>
#include <string.h>

#include "host/controllers/qtable/qtable.h"
#include "host/engine/player_source.h"
#include "host/learners/q/explorer.h"
#include "host/learners/q/rows.h"
#include "kernels/controllers/qtable.h"

enum {
    // The decisions that are tallied together. Lambda has long since faded over so many.
    TRACE_STEPS = 256,
    LEAST_SLOTS = 1024,
    // What a value from an earlier table counts as, so that a few updates do not replace it.
    CARRIED_VISITS = 100,
};

typedef struct {
    exploration rules;
    float lambda, min_step;
    bool hold, count_visits;

    q_rows table;
    explorer games;
    engine *device;
    growing_buffer explored[STAMPEDE_MAX_DEVICES];
    size_t slots; // for newcomers; it changes no result
    float *genes;
    tally_header *tallies;
} qlearn;

static const config_key keys[] = {
    EXPLORATION_KEYS(qlearn, "4096", "0.3", "0.02", "80"),
    {"count_visits", KEY_SWITCH, .offset = offsetof(qlearn, count_visits), "false",
     .help = "Explores by visit counts: untried choices first, then those whose Boltzmann "
             "probability exceeds their share of the visits."},
    {"hold", KEY_SWITCH, .offset = offsetof(qlearn, hold), "true",
     .help = "Keeps a choice until the binned state changes, as the finished table will."},
    {"lambda", KEY_REAL, .offset = offsetof(qlearn, lambda), "0.7", 0, 1,
     .help = "The lambda of the lambda-return: 0 trusts the next state's value alone, and 1 the "
             "rewards that followed."},
    {"min_step", KEY_REAL, .offset = offsetof(qlearn, min_step), "0.003", 0, 1,
     .help = "The lowest learning rate. Above it, a value's rate is 1 / its visits."},
    {0},
};

static stampede_status create(learner *self, const config_file *config, stampede_error *error) {
    (void)config;
    (void)error;
    qlearn *own = self->detail;
    own->table.choices = qtable_choices(self->trainee);
    own->slots = LEAST_SLOTS;
    return STAMPEDE_OK;
}

static stampede_status take_table(learner *self, stampede_error *error) {
    q_rows *table = &((qlearn *)self->detail)->table;
    const float *genes = self->trainee->genes;
    TRY(q_rows_resize(table, qtable_rows(genes), error));
    for (size_t row = 0; row < table->rows; row++)
        table->states[row] = stampede_float_bits(genes[1 + row]);
    for (size_t cell = 0; cell < table->rows * table->choices; cell++) {
        table->values[cell] = qtable_values(genes, 0, (int)table->choices)[cell];
        table->visits[cell] = isnan(table->values[cell]) ? 0 : CARRIED_VISITS;
    }
    return STAMPEDE_OK;
}

static stampede_status start(learner *self, engine *device, const scenario *world,
                             stampede_error *error) {
    qlearn *own = self->detail;
    own->device = device;
    for (int i = 0; i < device->device_count; i++) {
        const device_facts *facts = &engine_device(device, i)->on->facts;
        TRY(error_at(
            qtable_check_size(self->trainee, (double)facts->memory_bytes, facts->name, error),
            error, self->where));
    }
    if (self->trainee->genes_are_set)
        TRY(take_table(self, error));
    TRY(explorer_plan(&own->games, &own->rules, world, error));
    const int64_t longest = explorer_longest_episode(world, self->trainee);
    const size_t steps = (size_t)(longest < TRACE_STEPS ? longest : TRACE_STEPS);
    text glue = {0};
    text_add(&glue,
             "#define CHOICES %zu\n#define TRACE_STEPS %zuU\n#define LAMBDA %s\n#define HOLD %d\n"
             "#define COUNT_VISITS %d\n"
             "STAMPEDE_FUNCTION void table_look(STAMPEDE_GLOBAL const float *values, const "
             "lane_row *senses, uint32_t *all_states, uint32_t *all_rows) {\n",
             own->table.choices, steps, show_literal(own->lambda).chars, own->hold,
             own->count_visits);
    player_emit_senses(self->trainee, &world->task.ports, &glue);
    qtable_emit_rows(self->trainee, &glue);
    text_add(&glue, "    STAMPEDE_FOR(lane, LANES) all_states[lane] = states[lane], all_rows[lane] "
                    "= rows[lane];\n}\nSTAMPEDE_FUNCTION void table_forbid(const lane_row *flags, "
                    "int lane, bool *forbidden) {\n");
    qtable_emit_forbidden(self->trainee, &glue);
    text_add(&glue, "}\n");
    const explorer_source kernel = {glue.chars, "kernels/learners/qlearn.cl",
                                    steps * sizeof(trace_step) / sizeof(uint32_t)};
    stampede_status status = text_status(&glue, error);
    if (status == STAMPEDE_OK)
        status = explorer_build(&own->games, device, self->trainee, &kernel, error);
    text_destroy(&glue);
    return status;
}

static void stop(learner *self) {
    qlearn *own = self->detail;
    explorer_destroy(&own->games);
    for (int i = 0; own->device && i < own->device->device_count; i++)
        buffer_release(engine_device(own->device, i)->on, &own->explored[i]);
    q_rows_destroy(&own->table);
    free(own->genes);
    free(own->tallies);
}

static size_t nominee_length(const learner *self) {
    return qtable_length(self->trainee, ((const qlearn *)self->detail)->table.rows);
}

static size_t nominate(learner *self, size_t most, float *genes) {
    (void)most;
    const q_rows *table = &((const qlearn *)self->detail)->table;
    qtable_pack(self->trainee, &(qtable_content){table->rows, table->states, table->values}, genes);
    return 1;
}

static stampede_status clear_tallies(qlearn *own, stampede_error *error) {
    const size_t tally_bytes = q_rows_tally_bytes(&own->table, own->slots);
    const size_t visits = own->count_visits ? own->table.rows * own->table.choices : 0;
    const size_t size = tally_bytes + visits * sizeof(float);
    for (int i = 0; i < own->device->device_count; i++) {
        const device_facts *facts = &engine_device(own->device, i)->on->facts;
        if (size > facts->buffer_bytes)
            return BAD_INPUT(
                error,
                "the table has outgrown the %.3g GB that %s allows in one buffer. Train again "
                "with fewer controller.bins, or on another device.",
                (double)facts->buffer_bytes / 1e9, facts->name);
    }
    char *bytes = realloc(own->tallies, size);
    if (!bytes)
        return NO_MEMORY(error);
    own->tallies = memset(bytes, 0, tally_bytes);
    own->tallies->slots = (uint32_t)own->slots;
    for (size_t cell = 0; cell < visits; cell++)
        ((float *)(bytes + tally_bytes))[cell] = (float)own->table.visits[cell];
    for (int i = 0; i < own->device->device_count; i++)
        TRY(buffer_send(engine_device(own->device, i)->on, &own->explored[i], bytes, size, error));
    return STAMPEDE_OK;
}

static stampede_status read_tallies(qlearn *own, int device, stampede_error *error) {
    backend *on = engine_device(own->device, device)->on;
    return buffer_fetch(on, own->explored[device].buffer, 0,
                        q_rows_tally_bytes(&own->table, own->slots), own->tallies, error);
}

// Leaves the sum of all workers' tallies in own->tallies.
static stampede_status collect_tallies(qlearn *own, stampede_error *error) {
    if (own->device->worker_count == 1)
        return read_tallies(own, 0, error);
    text packed = {0};
    stampede_status status = STAMPEDE_OK;
    for (int i = 0; status == STAMPEDE_OK && i < own->device->device_count; i++) {
        status = read_tallies(own, i, error);
        if (status == STAMPEDE_OK)
            tallies_pack(&own->table, own->tallies, &packed);
    }
    if (status == STAMPEDE_OK && own->device->ranks)
        status = ranks_join_bytes(own->device->ranks, &packed, error);
    if (status == STAMPEDE_OK)
        status = tallies_sum(&own->table, &packed, &own->tallies, error);
    text_destroy(&packed);
    return status;
}

// Room for so many new states at most half full, but not for more than there are.
static size_t slots_for(const learner *self, size_t newcomers) {
    const double unvisited =
        qtable_states(self->trainee) - (double)((const qlearn *)self->detail)->table.rows;
    return (size_t)fmax(2.0 * fmin((double)newcomers, unvisited), LEAST_SLOTS);
}

// If the new states outnumber their slots, the same episodes are played again with more.
static stampede_status play(learner *self, const learner_step *step, learner_report *report,
                            stampede_error *error) {
    qlearn *own = self->detail;
    for (;;) {
        TRY(clear_tallies(own, error));
        const rollout_request request = {
            own->genes, 1, .temperature = exploration_temperature(&own->rules, step->iteration),
            .explored = own->explored};
        rollout_score scores[GAME_KINDS];
        TRY(explorer_play(&own->games, step, request, scores, report, error));
        TRY(collect_tallies(own, error));
        if (own->tallies->homeless == 0)
            return STAMPEDE_OK;
        const size_t more = slots_for(self, 2 * own->slots);
        own->slots = more > own->slots ? more : own->slots + own->slots / 4;
    }
}

static stampede_status iterate(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error) {
    qlearn *own = self->detail;
    float *genes = realloc(own->genes, nominee_length(self) * sizeof *genes);
    if (!genes)
        return NO_MEMORY(error);
    nominate(self, 1, own->genes = genes);
    TRY(play(self, step, report, error));
    if (report->faulty_individuals > 0)
        return STAMPEDE_OK;
    const size_t old_rows = own->table.rows;
    TRY(error_at(
        q_rows_update(&own->table, own->tallies, own->min_step, &report->update_rms, error), error,
        self->where));
    own->slots = slots_for(self, own->slots / 4 + 2 * (own->table.rows - old_rows));
    return STAMPEDE_OK;
}

static void expose(const learner *self, archive *store, const char *group) {
    const q_rows *table = &((const qlearn *)self->detail)->table;
    archive_add_vector(store, group, "states", ARRAY_INT64, table->states, table->rows);
    archive_add_matrix(store, group, "values", ARRAY_FLOAT32, table->values, table->rows,
                       table->choices);
    archive_add_matrix(store, group, "visits", ARRAY_INT64, table->visits, table->rows,
                       table->choices);
}

static stampede_status resize(learner *self, const archive *store, const char *group,
                              stampede_error *error) {
    named_array states = {"states", ARRAY_INT64, 1, {ANY_LENGTH}, NULL};
    TRY(archive_get(store, group, &states, error));
    return q_rows_resize(&((qlearn *)self->detail)->table, states.shape[0], error);
}

static bool accept_state(learner *self) {
    const q_rows *table = &((const qlearn *)self->detail)->table;
    for (size_t cell = 0; cell < table->rows * table->choices; cell++) {
        const int64_t visits = table->visits[cell];
        if (visits < 0 || visits > INT64_MAX / 2 ||
            (visits > 0 ? !isfinite(table->values[cell]) : !isnan(table->values[cell])))
            return false;
    }
    return !qtable_fault(self->trainee,
                         &(qtable_content){table->rows, table->states, table->values});
}

const learner_kind qlearn_kind = {
    .name = "qlearn",
    .summary = "Q-learning on a `qtable`. Each episode updates its states from last to first.",
    .keys = keys,
    .detail_size = sizeof(qlearn),
    .create = create,
    .iterate = iterate,
    .nominate = nominate,
    .expose = expose,
    .accept = accept_state,
    .trains = &qtable_kind,
    .start = start,
    .stop = stop,
    .resize = resize,
    .nominee_length = nominee_length,
};

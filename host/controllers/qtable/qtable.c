// The `qtable` controller: the best choice that was tried in the binned state.
#include "host/controllers/qtable/qtable.h"

#include <math.h>
#include <string.h>

#include "host/controllers/ports.h"
#include "kernels/controllers/qtable.h"

enum {
    DEFAULT_BINS = 8,
    MAX_CHOICES = 256,
    // On the device, a state's number and for each choice a value, its visits and its tally.
    STATE_BYTES = 4,
    CELL_BYTES = 20,
};

// A table within this has fewer than 2^31 genes.
#define LARGEST_TABLE_BYTES 16.0e9

typedef struct {
    name_list senses; // the config's keys
    integer_list bins;
    real_list fallback;
    int fallback_choice;
} qtable;

static const config_key keys[] = {
    {"senses", KEY_NAMES, .offset = offsetof(qtable, senses),
     .help = "The senses that it reads. If none are listed, those that have bins; or all, if none "
             "has."},
    {"bins", KEY_INTEGERS, .offset = offsetof(qtable, bins), "0", 0, MAX_POINTS + 1,
     .help = "The number of bins for each sense, or one number for all. 0 gives the task's own "
             "bins, or else 8 equal ones. A number below the task's merges its bins, and one above "
             "gives equal bins."},
    {"fallback", KEY_REALS, .offset = offsetof(qtable, fallback), .low = -1e30, 1e30,
     .help = "Each action's value in a state that was never visited. The default is the choice "
             "nearest to 0."},
    {0},
};

size_t qtable_choices(const controller *self) {
    return (size_t)choices_count(&self->actions);
}

size_t qtable_length(const controller *self, size_t rows) {
    return 1 + rows * (1 + qtable_choices(self));
}

static size_t length(const controller *self, const float *genes) {
    return qtable_length(self, qtable_rows(genes));
}

double qtable_states(const controller *self) {
    double count = 1.0;
    for (int i = 0; i < self->senses.count; i++)
        count *= self->senses.items[i].point_count + 1;
    return count;
}

// Takes bins from whichever sense has most, until there are at most `most` states.
static void suggest_bins(const controller *self, double most, text *out) {
    int bins[MAX_PORTS] = {0};
    const int count = self->senses.count;
    for (int i = 0; i < count; i++)
        bins[i] = self->senses.items[i].point_count + 1;
    if (pow(2.0, count) > most) {
        text_add(out,
                 "Even 2 bins for each of its %d senses are too many: list fewer in "
                 "controller.senses, or use an mlp.",
                 count);
        return;
    }
    for (;;) {
        double excess = -log(most);
        int finest = 0;
        for (int i = 0; i < count; i++) {
            excess += log(bins[i]);
            finest = bins[i] > bins[finest] ? i : finest;
        }
        if (excess < 0.0 || bins[finest] <= 2)
            break;
        bins[finest]--;
    }
    text_add(out, "Coarsen");
    for (int i = 0, shown = 0; i < count; i++) {
        const port *sense = &self->senses.items[i];
        if (bins[i] <= sense->point_count)
            text_add(out, "%s %s (%d bins)", shown++ ? "," : "", sense->name,
                     sense->point_count + 1);
    }
    for (int i = 0; i < count; i++)
        text_add(out, "%s%d", i > 0 ? ", " : ": controller.bins of [", bins[i]);
    text_add(out, "] would fit.");
}

stampede_status qtable_check_size(const controller *self, double room, const char *owner,
                                  stampede_error *error) {
    const double row_bytes = STATE_BYTES + CELL_BYTES * (double)qtable_choices(self);
    const double states = qtable_states(self);
    if (states * row_bytes <= room)
        return STAMPEDE_OK;
    text remedy = {0};
    suggest_bins(self, room / row_bytes, &remedy);
    error_write(
        error,
        "the table is too large: %s states x %zu choices need %.4g GB once all are "
        "visited, and %s holds %.3g GB. %s",
        (states < 1e18 ? show_count((uint64_t)states) : show_float((float)fmin(states, 1e38)))
            .chars,
        qtable_choices(self), states * row_bytes / 1e9, owner, room / 1e9, text_string(&remedy));
    text_destroy(&remedy);
    return STAMPEDE_BAD_INPUT;
}

static stampede_status check_ports(const controller *self, stampede_error *error) {
    TRY(choices_check(&self->actions, "a qtable", MAX_CHOICES, error));
    return qtable_check_size(self, LARGEST_TABLE_BYTES, "the largest table", error);
}

static stampede_status choose_senses(controller *self, const port_list *offered,
                                     stampede_error *error) {
    const name_list *wanted = &((const qtable *)self->detail)->senses;
    for (int i = 0; wanted->count == 0 && i < offered->count; i++) {
        if (offered->items[i].point_count > 0)
            TRY(port_add(&self->pool, &self->senses, &offered->items[i], error));
    }
    // A mask would multiply the states, and is heeded without being read.
    const bool has_bins = self->senses.count > 0;
    const port *skipped = NULL;
    int skipped_count = 0;
    for (int i = 0; wanted->count == 0 && i < offered->count; i++) {
        const port *sense = &offered->items[i];
        if (sense->point_count > 0 || sense->is_flag)
            continue;
        if (!has_bins)
            TRY(port_add(&self->pool, &self->senses, sense, error));
        else if (skipped_count++ == 0)
            skipped = sense;
    }
    if (self->senses.count == 0)
        return controller_choose_senses(self, wanted, offered, error);
    if (skipped)
        self->notice =
            arena_format(&self->pool,
                         "note: the table does not read the %d senses that have no bins, "
                         "such as '%s'. To choose, list controller.senses.",
                         skipped_count, skipped->name);
    return STAMPEDE_OK;
}

static stampede_status set_bins(arena *pool, port *sense, int bins, stampede_error *error) {
    const int own = sense->point_count + 1;
    bins = bins > 0 ? bins : own > 1 ? own : sense->is_flag ? 2 : DEFAULT_BINS;
    float *edges = arena_take(pool, (size_t)bins, sizeof *edges);
    if (!edges)
        return NO_MEMORY(error);
    for (int edge = 1; edge < bins; edge++)
        edges[edge - 1] =
            bins <= own ? sense->points[edge * own / bins - 1]
                        : (float)(sense->low + ((double)sense->high - sense->low) * edge / bins);
    sense->points = edges;
    sense->point_count = bins - 1;
    if (port_fault(sense))
        return BAD_INPUT(error, "the range of '%s' is too narrow for %d bins. Give it fewer.",
                         sense->name, bins);
    return STAMPEDE_OK;
}

static stampede_status choose_bins(controller *self, stampede_error *error) {
    const integer_list *bins = &((const qtable *)self->detail)->bins;
    if (bins->count > 1 && bins->count != self->senses.count)
        return BAD_INPUT(error,
                         "'controller.bins' has %d numbers, and the table reads %d senses. Give "
                         "one for each, or one for all.",
                         bins->count, self->senses.count);
    for (int i = 0; i < self->senses.count; i++)
        TRY(set_bins(&self->pool, &self->senses.items[i],
                     bins->count == 0 ? 0 : (int)bins->values[bins->count > 1 ? i : 0], error));
    return STAMPEDE_OK;
}

// Messages do not say where.
static stampede_status choose_fallback(controller *self, const float *values, int count,
                                       stampede_error *error) {
    qtable *own = self->detail;
    if (count != 0 && count != self->actions.count)
        return BAD_INPUT(error, "the fallback has %d values, for %d actions. Give one for each.",
                         count, self->actions.count);
    for (int i = 0; i < self->actions.count; i++) {
        const port *action = &self->actions.items[i];
        const float wanted = count > 0 ? values[i] : 0.0f;
        const int nearest = nearest_choice(action, wanted);
        if (count > 0 && action->points[nearest] != wanted)
            return BAD_INPUT(error, "the fallback %s is not a choice of '%s'. The nearest is %s.",
                             show_float(wanted).chars, action->name,
                             show_float(action->points[nearest]).chars);
        own->fallback_choice = own->fallback_choice * action->point_count + nearest;
    }
    return STAMPEDE_OK;
}

static stampede_status create(controller *self, const config_file *config, const task_ports *task,
                              stampede_error *error) {
    const qtable *own = self->detail;
    TRY(error_at(choose_senses(self, &task->senses, error), error,
                 config_where(config, "controller", "senses")));
    TRY(error_at(choose_bins(self, error), error, config_where(config, "controller", "bins")));
    TRY(controller_take_actions(self, &task->actions, error));
    TRY(error_at(check_ports(self, error), error,
                 config_where(config, "controller",
                              config_find(config, "controller", "bins") ? "bins" : "kind")));
    return error_at(choose_fallback(self, own->fallback.values, own->fallback.count, error), error,
                    config_where(config, "controller", "fallback"));
}

void qtable_pack(const controller *self, const qtable_content *content, float *genes) {
    genes[0] = stampede_bits_float((uint32_t)content->rows);
    for (size_t row = 0; row < content->rows; row++)
        genes[1 + row] = stampede_bits_float((uint32_t)content->states[row]);
    if (content->rows > 0)
        memcpy(genes + 1 + content->rows, content->values,
               content->rows * qtable_choices(self) * sizeof *genes);
}

static float fallback_value(const controller *self, int action) {
    int choice = ((const qtable *)self->detail)->fallback_choice;
    for (int later = action + 1; later < self->actions.count; later++)
        choice /= self->actions.items[later].point_count;
    return self->actions.items[action].points[choice % self->actions.items[action].point_count];
}

static void save(const controller *self, const float *genes, archive *store, const char *group) {
    const size_t rows = qtable_rows(genes);
    const size_t choices = qtable_choices(self);
    int64_t *states = arena_take(&store->pool, rows, sizeof *states);
    float *fallback = arena_take(&store->pool, (size_t)self->actions.count, sizeof *fallback);
    for (size_t row = 0; states && row < rows; row++)
        states[row] = stampede_float_bits(genes[1 + row]);
    for (int i = 0; fallback && i < self->actions.count; i++)
        fallback[i] = fallback_value(self, i);
    archive_add_vector(store, group, "states", ARRAY_INT64, states, rows);
    archive_add_matrix(store, group, "values", ARRAY_FLOAT32, qtable_values(genes, 0, (int)choices),
                       rows, choices);
    archive_add_vector(store, group, "fallback", ARRAY_FLOAT32, fallback,
                       (size_t)self->actions.count);
}

const char *qtable_fault(const controller *self, const qtable_content *content) {
    const int64_t states = (int64_t)qtable_states(self);
    for (size_t row = 0; row < content->rows; row++) {
        if (content->states[row] <= (row > 0 ? content->states[row - 1] : -1) ||
            content->states[row] >= states)
            return "needs rising numbers, from 0 to below the product of the senses' bins";
    }
    return NULL;
}

static stampede_status load(controller *self, const archive *store, const char *group,
                            stampede_error *error) {
    TRY(error_at(check_ports(self, error), error, store->name));
    named_array states = {"states", ARRAY_INT64, 1, {ANY_LENGTH}, NULL};
    TRY(archive_get(store, group, &states, error));
    named_array values = {
        "values", ARRAY_FLOAT32, 2, {states.shape[0], qtable_choices(self)}, NULL};
    named_array fallback = {"fallback", ARRAY_FLOAT32, 1, {(uint64_t)self->actions.count}, NULL};
    TRY(archive_get(store, group, &values, error));
    TRY(archive_get(store, group, &fallback, error));
    TRY(error_at(choose_fallback(self, fallback.data, self->actions.count, error), error,
                 store->name));
    const qtable_content content = {states.shape[0], states.data, values.data};
    const char *fault = qtable_fault(self, &content);
    if (fault)
        return archive_refuse(store, group, "states", fault, error);
    self->gene_count = self->value_count = (int)qtable_length(self, content.rows);
    self->genes = arena_take(&self->pool, (size_t)self->gene_count, sizeof *self->genes);
    if (!self->genes)
        return NO_MEMORY(error);
    qtable_pack(self, &content, self->genes);
    return STAMPEDE_OK;
}

// Random senses would seldom meet the table's rows, so every other row is one of its states.
static void probe(const controller *self, size_t rows, float *senses) {
    const size_t visited = qtable_rows(self->genes);
    for (size_t row = 0; visited > 0 && row < rows; row += 2) {
        int state = (int)stampede_float_bits(self->genes[1 + row * visited / rows]);
        for (int i = self->senses.count - 1; i >= 0; i--) {
            const port *sense = &self->senses.items[i];
            const int bin = state % (sense->point_count + 1);
            senses[row * (size_t)self->senses.count + (size_t)i] =
                bin > 0 ? sense->points[bin - 1] : sense->low;
            state /= sense->point_count + 1;
        }
    }
}

void qtable_emit_rows(const controller *self, text *out) {
    text_add(out, "    uint32_t states[LANES] = {0U}, rows[LANES];\n    lane_float bin;\n");
    for (int i = 0; i < self->senses.count; i++) {
        const port *sense = &self->senses.items[i];
        text_add(out, "    bin = lane_all(0.0f);\n");
        for (int edge = 0; edge < sense->point_count; edge++)
            text_add(out, "    bin += sense_reaches(in[%d], %s);\n", i,
                     show_literal(sense->points[edge]).chars);
        text_add(out, "    qtable_add_bin(states, bin, %d);\n", sense->point_count + 1);
    }
    text_add(out, "    qtable_find(values, states, rows);\n");
}

void qtable_emit_forbidden(const controller *self, text *out) {
    const size_t choices = qtable_choices(self);
    text_add(out, "    for (int each = 0; each < %zu; each++)\n        forbidden[each] = false;\n",
             choices);
    size_t stride = choices;
    for (int i = 0; i < self->actions.count; i++) {
        const int digits = self->actions.items[i].point_count;
        stride /= (size_t)digits;
        if (self->actions.items[i].mask)
            text_add(
                out,
                "    for (int digit = 0; digit < %d; digit++)\n        qtable_forbid(forbidden, "
                "%zu, %zu, %d, digit, flags[%d + digit].of[lane]);\n",
                digits, choices, stride, digits, masks_first_flag(&self->actions, i));
    }
}

static void emit(const controller *self, const float *known, text *out) {
    (void)known;
    const size_t choices = qtable_choices(self);
    const int fallback = ((const qtable *)self->detail)->fallback_choice;
    const int flags = masks_flag_count(&self->actions);
    qtable_emit_rows(self, out);
    if (flags > 0)
        text_add(
            out,
            "    bool forbidden[%zu];\n    lane_row flags[%d];\n"
            "    for (int flag = 0; flag < %d; flag++)\n        flags[flag].all = in[%d + flag];\n",
            choices, flags, flags, self->senses.count);
    text_add(out, "    lane_row chosen[%d];\n    for (int lane = 0; lane < LANES; lane++) {\n",
             self->actions.count);
    if (flags > 0) {
        qtable_emit_forbidden(self, out);
        text_add(out,
                 "    int choice = rows[lane] == QTABLE_NO_ROW ? %d : qtable_best_allowed("
                 "qtable_values(values, rows[lane], %zu), forbidden, %zu, %d);\n",
                 fallback, choices, choices, fallback);
    } else {
        text_add(out, "    int choice = qtable_best(values, rows[lane], %zu, %d);\n", choices,
                 fallback);
    }
    choices_emit_values(&self->actions, "chosen", ".of[lane]", out);
    text_add(out, "    }\n");
    for (int i = 0; i < self->actions.count; i++)
        text_add(out, "    out[%d] = chosen[%d].all;\n", i, i);
}

static void describe(const controller *self, text *out) {
    text_add(out, "%s of %s states were visited; in the others,",
             show_count(qtable_rows(self->genes)).chars,
             show_count((uint64_t)qtable_states(self)).chars);
    for (int i = 0; i < self->actions.count; i++)
        text_add(out, "%s %s is %s", i > 0 ? " and" : "", self->actions.items[i].name,
                 show_float(fallback_value(self, i)).chars);
    text_add(out, "\n");
}

const controller_kind qtable_kind = {
    .name = "qtable",
    .summary = "A table of the states that were visited, for actions that are choices. `qlearn` "
               "trains it.",
    .keys = keys,
    .detail_size = sizeof(qtable),
    .header = "kernels/controllers/qtable.h",
    .create = create,
    .save = save,
    .load = load,
    .emit = emit,
    .describe = describe,
    .probe = probe,
    .length = length,
    .adopt = qtable_adopt,
};

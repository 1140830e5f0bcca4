// The `elites` learner: MAP-Elites. It cuts the ranges of a few metrics into cells, and keeps the
// best individual that it has found for each. An iteration breeds children from those holders, and
// lets them contest the cells.
#include <math.h>
#include <string.h>

#include "host/base/suggest.h"
#include "host/learners/elites/contest.h"
#include "host/learners/elites/line.h"

enum {
    MAX_POPULATION = 10000000,
    MAX_CONTEST_EPISODES = 1 << 16,
    MAX_REMATCHES = 8,
    MAX_NOMINEES = 1024,
    FIRST_REMARK = 16, // the iteration from which a grid that does not fill is remarked on
};

typedef struct {
    name_list metrics;
    real_list lows, highs;
    integer_list cells;
    float qd_offset;
    contest rules;
    line_breeder breeder;
    uint32_t nominees[MAX_NOMINEES];
} elites;

static const config_key keys[] = {
    {"metrics", KEY_NAMES, .offset = offsetof(elites, metrics),
     .help = "One to three of the task's metrics, which are the axes of the grid."},
    {"low", KEY_REALS, .offset = offsetof(elites, lows), "0", -1e30, 1e30,
     .help = "Where each axis starts. Here and in the next two keys, one value serves every axis."},
    {"high", KEY_REALS, .offset = offsetof(elites, highs), .low = -1e30, 1e30,
     .help = "Where each axis ends. A metric beyond an end counts for the cell at that end."},
    {"cells", KEY_INTEGERS, .offset = offsetof(elites, cells), "8", 1, MAX_CELLS,
     .help = "Cells along each axis."},
    {"population", KEY_INTEGER, .offset = offsetof(elites, rules.population), "512", 1,
     MAX_POPULATION, .help = "Children in an iteration."},
    {"episodes", KEY_INTEGER, .offset = offsetof(elites, rules.episodes), "16", 1,
     MAX_CONTEST_EPISODES,
     .help = "Episodes that each child plays, or one while the task has shown no chance."},
    {"rematches", KEY_INTEGERS, .offset = offsetof(elites, rules.rematches), .low = 1,
     MAX_CONTEST_EPISODES,
     .help = "The episodes of each [rematch](../kinds/elites.md#luck) in which a child must beat "
             "a cell's holder. By default there are two, of 2 and 8 times `episodes`."},
    {"mutation_size", KEY_REAL, .offset = offsetof(elites, breeder.mutation_size), "0.3", 0, 1e6,
     .help = "The standard deviation of the noise on every gene, in the gene's "
             "[unit](../kinds/evolution.md#es-and-cma)."},
    {"line_size", KEY_REAL, .offset = offsetof(elites, breeder.line_size), "0.3", 0, 100,
     .help = "The standard deviation of a child's step along the line between its parents, as a "
             "share of their distance."},
    {"qd_offset", KEY_REAL, .offset = offsetof(elites, qd_offset), "0", -1e30, 1e30,
     .help = "Is taken from each holder's return in `qd_score`. Set it to the lowest return, so "
             "that filling a cell never lowers the score."},
    {0},
};

static stampede_status find_metric(const learner *self, int axis, const char *where, int *place,
                                   stampede_error *error) {
    const elites *own = self->detail;
    suggestion hint = {.wanted = own->metrics.values[axis]};
    for (int earlier = 0; earlier < axis; earlier++) {
        if (same_name(own->metrics.values[earlier], hint.wanted))
            return BAD_INPUT(error, "%s: 'learner.metrics' has '%.80s' twice. Remove one.", where,
                             hint.wanted);
    }
    for (*place = 0; *place < self->metrics.count; ++*place) {
        if (same_name(self->metrics.values[*place], hint.wanted))
            return STAMPEDE_OK;
        suggestion_offer(&hint, self->metrics.values[*place]);
    }
    return BAD_INPUT(error, "%s: the task has no metric '%.80s'. %s", where, hint.wanted,
                     suggestion_remedy(&hint));
}

static stampede_status find_metrics(learner *self, const config_file *config,
                                    stampede_error *error) {
    elites *own = self->detail;
    const char *where = config_where(config, "learner", "metrics");
    if (self->metrics.count == 0)
        return BAD_INPUT(error,
                         "%s: the learner elites tells styles apart by the task's metrics, and "
                         "this task has none. Declare one with STAMPEDE_METRIC, and set it in "
                         "stampede_judge.",
                         self->where);
    if (own->metrics.count < 1 || own->metrics.count > MAX_AXES) {
        suggestion hint = {.wanted = ""};
        for (int i = 0; i < self->metrics.count; i++)
            suggestion_offer(&hint, self->metrics.values[i]);
        return BAD_INPUT(error,
                         "%s: the learner elites needs one to three metrics in 'learner.metrics', "
                         "and has %d. Choose from: %s.",
                         own->metrics.count > 0 ? where : self->where, own->metrics.count,
                         hint.known);
    }
    for (int axis = 0; axis < own->metrics.count; axis++)
        TRY(find_metric(self, axis, where, &own->rules.judge.metrics[axis], error));
    return STAMPEDE_OK;
}

static stampede_status check_length(const elites *own, const config_file *config, const char *key,
                                    int count, stampede_error *error) {
    if (count == 0)
        return BAD_INPUT(error,
                         "%s: the grid's axes need 'learner.%s'. Give a value for each metric; "
                         "'stampede eval' shows those of any controller.",
                         config_where(config, "learner", "metrics"), key);
    if (count != 1 && count != own->metrics.count)
        return BAD_INPUT(error,
                         "%s: 'learner.%s' has %d values, and 'learner.metrics' has %d. Give one "
                         "for each metric, or one for all.",
                         config_where(config, "learner", key), key, count, own->metrics.count);
    return STAMPEDE_OK;
}

static stampede_status lay_out_grid(learner *self, const config_file *config,
                                    stampede_error *error) {
    elites *own = self->detail;
    TRY(find_metrics(self, config, error));
    TRY(check_length(own, config, "low", own->lows.count, error));
    TRY(check_length(own, config, "high", own->highs.count, error));
    TRY(check_length(own, config, "cells", own->cells.count, error));
    cell_grid *grid = &own->rules.cells.grid;
    *grid = (cell_grid){.axis_count = own->metrics.count, 1, (size_t)self->trainee->gene_count};
    uint64_t count = 1;
    for (int i = 0; i < grid->axis_count; i++) {
        const cell_axis axis = {self->metrics.values[own->rules.judge.metrics[i]],
                                own->cells.values[i % own->cells.count],
                                own->lows.values[i % own->lows.count],
                                own->highs.values[i % own->highs.count]};
        if (axis.low >= axis.high)
            return BAD_INPUT(error,
                             "%s: the axis '%s' goes from %s to %s. Make 'learner.high' more than "
                             "'learner.low'.",
                             config_where(config, "learner", "high"), axis.metric,
                             show_float(axis.low).chars, show_float(axis.high).chars);
        grid->axes[i] = axis;
        count *= (uint64_t)axis.cells;
    }
    if (count > MAX_CELLS)
        return BAD_INPUT(error,
                         "%s: the grid would have %s cells; the limit is %s. Make 'learner.cells' "
                         "smaller.",
                         config_where(config, "learner", "cells"), show_count(count).chars,
                         show_count(MAX_CELLS).chars);
    grid->count = (size_t)count;
    return STAMPEDE_OK;
}

static stampede_status plan_rematches(learner *self, const config_file *config,
                                      stampede_error *error) {
    contest *rules = &((elites *)self->detail)->rules;
    if (rules->rematches.count > MAX_REMATCHES)
        return BAD_INPUT(
            error, "%s: 'learner.rematches' has %d values; the limit is %d. Give fewer.",
            config_where(config, "learner", "rematches"), rules->rematches.count, MAX_REMATCHES);
    if (rules->rematches.count > 0)
        return STAMPEDE_OK;
    int64_t *episodes = arena_take(&self->pool, 2, sizeof *episodes);
    if (!episodes)
        return NO_MEMORY(error);
    episodes[0] = 2 * rules->episodes;
    episodes[1] = 8 * rules->episodes;
    rules->rematches = (integer_list){episodes, 2};
    return STAMPEDE_OK;
}

static stampede_status create(learner *self, const config_file *config, stampede_error *error) {
    elites *own = self->detail;
    TRY(lay_out_grid(self, config, error));
    TRY(plan_rematches(self, config, error));
    const cell_grid *grid = &own->rules.cells.grid;
    const size_t population = (size_t)own->rules.population;
    // The grid, and two more copies while a checkpoint is written.
    const double bytes =
        3.0 * (double)(grid->count + 1) * (double)grid->gene_count * sizeof(float) +
        contest_bytes(0, grid->count);
    TRY(error_at(memory_check(bytes, "Use fewer cells, or a smaller controller.", error,
                              "a grid of %s cells with %s genes each",
                              show_count(grid->count).chars, show_count(grid->gene_count).chars),
                 error, config_where(config, "learner", "cells")));
    TRY(learner_check_memory(self, config, population, 2, bytes + contest_bytes(population, 0),
                             error));
    TRY(line_create(&own->breeder, &self->pool, self->trainee, error));
    return contest_create(&own->rules, &self->pool, error);
}

static stampede_status start(learner *self, engine *device, const scenario *world,
                             stampede_error *error) {
    (void)device;
    (void)error;
    ((elites *)self->detail)->rules.judge.seats = world->learner_seat_count;
    return STAMPEDE_OK;
}

// Says why the grid does not fill, where its keys or the task are the likely cause.
static void remark_on_grid(const holders *cells, learner_report *report) {
    const cell_grid *grid = &cells->grid;
    const size_t axes = (size_t)grid->axis_count;
    for (size_t i = 0; i < axes; i++) {
        const cell_axis *axis = &grid->axes[i];
        float least = INFINITY, most = -INFINITY;
        for (size_t k = 0; k < cells->held_count; k++) {
            least = fminf(least, grid->metrics[cells->held[k] * axes + i]);
            most = fmaxf(most, grid->metrics[cells->held[k] * axes + i]);
        }
        if (least > most)
            format_into(report->news, sizeof report->news,
                        "warning: the grid is empty, since no episode has given '%s' a finite "
                        "value. Until one does, only the return is raised.",
                        axis->metric);
        else if (most < axis->low || least > axis->high)
            format_into(report->news, sizeof report->news,
                        "warning: every holder's '%s' is outside the grid, from %.4g to %.4g. Look "
                        "at learner.low and learner.high.",
                        axis->metric, (double)least, (double)most);
    }
}

static stampede_status iterate(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error) {
    elites *own = self->detail;
    const holders *cells = &own->rules.cells;
    const bool had_chance = own->rules.has_chance;
    line_breed(&own->breeder, self->trainee, cells, step, (size_t)own->rules.population,
               own->rules.genes);
    TRY(contest_hold(&own->rules, step, report, error));
    report->figures[0] = (double)cells->filled / (double)cells->grid.count;
    report->figures[1] = cells->total_return - (double)cells->filled * own->qd_offset;
    const uint32_t done = step->iteration + 1;
    if (done >= FIRST_REMARK && (done & (done - 1)) == 0)
        remark_on_grid(cells, report);
    if (done == 1 && !own->rules.has_chance)
        format_into(report->news, sizeof report->news,
                    "the task has shown no chance, so each child plays one episode");
    if (done > 1 && own->rules.has_chance && !had_chance)
        format_into(report->news, sizeof report->news,
                    "the task has shown chance in iteration %u, so every holder was judged afresh, "
                    "and children now play rematches",
                    done);
    return STAMPEDE_OK;
}

static size_t nominate(learner *self, size_t most, float *genes) {
    elites *own = self->detail;
    const holders *cells = &own->rules.cells;
    const size_t length = cells->grid.gene_count;
    const size_t count =
        holders_best(cells, most < MAX_NOMINEES ? most : MAX_NOMINEES, own->nominees);
    for (size_t i = 0; i < count; i++)
        memcpy(genes + i * length, holders_genes(cells, own->nominees[i]), length * sizeof *genes);
    return count;
}

static void expose(const learner *self, archive *store, const char *group) {
    const contest *rules = &((const elites *)self->detail)->rules;
    cells_expose(&rules->cells.grid, store, group);
    archive_add_vector(store, group, "has_chance", ARRAY_INT64, &rules->has_chance, 1);
    archive_add_vector(store, group, "stages_passed", ARRAY_INT64, &rules->stages_passed, 1);
}

static void explain(const learner *self, archive *store) {
    cells_explain(&((const elites *)self->detail)->rules.cells.grid, self->trainee, store);
}

static bool accept_state(learner *self) {
    holders *cells = &((elites *)self->detail)->rules.cells;
    for (size_t cell = 0; cell <= cells->grid.count; cell++) {
        const int64_t episodes = cells->grid.episodes[cell];
        if (episodes < 0 || episodes > INT64_MAX / 2 ||
            (episodes > 0 &&
             (!isfinite(cells->grid.returns[cell]) ||
              !controller_genes_are_legal(self->trainee, holders_genes(cells, cell)))))
            return false;
    }
    holders_survey(cells);
    return cells->held_count > 0;
}

const learner_kind elites_kind = {
    .name = "elites",
    .summary = "MAP-Elites: the best individual of each style, in a grid over the task's metrics; "
               "see [elites.md](../kinds/elites.md).",
    .keys = keys,
    .detail_size = sizeof(elites),
    .create = create,
    .iterate = iterate,
    .nominate = nominate,
    .expose = expose,
    .accept = accept_state,
    // An iteration of a deterministic task has fewer episodes than one validation.
    .defaults = (const config_default[]){{"validation.share", {"0.1"}}, {0}},
    .columns = {"coverage", "qd_score"},
    .start = start,
    .explain = explain,
};

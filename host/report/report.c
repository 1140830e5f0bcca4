#include "host/report/report.h"

#include <stdlib.h>
#include <time.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/config/paths.h"
#include "host/report/baseline.h"
#include "host/report/champion.h"
#include "host/report/page.h"
#include "host/report/scores.h"
#include "host/report/styles.h"
#include "host/report/sweeps.h"
#include "host/report/training.h"
#include "host/train/notice.h"

enum {
    MOST_NAME_PARTS = 16
};

// One run, from when it is opened until it is on the page. It must not move.
typedef struct {
    const char *path, *name;
    subject judged;
    baseline beside;
    standings league;
    style_sheet styles;
    uint64_t world_digest, baseline_digest; // the second covers the world too
    score_sheet baseline_sheet;
    json_t *out;
} report_run;

typedef struct {
    const report_options *options;
    arena pool;
    engine device;
    report_run *runs;
    int run_count;
    bool has_league;
    bool baseline_fits;    // some run's task
    stampede_error misfit; // why it does not fit another's
    stampede_error *error;
} reporter;

// The last `count` parts of a path, or as many as it has.
static const char *last_parts(arena *pool, const char *path, int count) {
    const char *whole = config_path_from_root(pool, path);
    if (!whole)
        return "";
    const char *start = whole + strlen(whole);
    while (start > whole && (start[-1] != '/' || --count > 0))
        start--;
    return start;
}

// Either may name a cell, which is no file.
static bool is_same_run(arena *pool, const char *a, const char *b) {
    const char *first = path_without_cell(pool, a), *second = path_without_cell(pool, b);
    return path_same_file(first, second) && strcmp(a + strlen(first), b + strlen(second)) == 0;
}

// A page gets passed on, so it has only as much of a run's path as tells it from the others.
static const char *name_run(reporter *self, int index) {
    const report_options *options = self->options;
    const char *path = options->runs[index];
    int count = 1;
    for (int i = 0; i < options->run_count; i++) {
        const char *other = options->runs[i];
        while (!is_same_run(&self->pool, other, path) && count < MOST_NAME_PARTS &&
               strcmp(last_parts(&self->pool, other, count),
                      last_parts(&self->pool, path, count)) == 0)
            count++;
    }
    return last_parts(&self->pool, path, count);
}

// A baseline that the user names serves the runs whose task it fits.
static stampede_status find_baseline(reporter *self, report_run *run) {
    const char *path = self->options->baseline;
    if (!path)
        return baseline_choose(&run->beside, run->path, &run->judged, self->error);
    if (baseline_open(&run->beside, path, &run->judged, &self->misfit) == STAMPEDE_OK) {
        self->baseline_fits = true;
        run->beside.name = last_parts(&self->pool, path, 1);
        return STAMPEDE_OK;
    }
    baseline_destroy(&run->beside);
    return baseline_choose(&run->beside, run->path, &run->judged, self->error);
}

// Says what the run was judged in, so that the page can tell which runs compare.
static stampede_status describe_world(reporter *self, report_run *run, archive *store) {
    const scenario *world = &run->judged.plan.world;
    const controller *beside = run->beside.controller;
    char *settings;
    scenario_save(world, store);
    run->world_digest = archive_digest(store);
    controller_save(beside, beside->genes, store, "baseline");
    run->baseline_digest = archive_digest(store);
    TRY(archive_get_text(store, "scenario", "config", &self->pool, &settings, self->error));
    return json_put(run->out, "world",
                    json_pack("{so ss ss so si si sf}", "task", json_text(world->task.name),
                              "task_digest", show_digest(world->task.digest).chars, "digest",
                              show_digest(run->world_digest).chars, "settings", json_text(settings),
                              "seats", (int)world->seats, "learner_seats",
                              world->learner_seat_count, "tick_seconds",
                              (double)world->task.ports.tick_seconds),
                    self->error);
}

static stampede_status describe_origin(reporter *self, report_run *run) {
    const archive *file = &run->judged.file;
    bool same_task = true;
    if (archive_find(file, "scenario", "task"))
        TRY(scenario_is_stored_task(&run->judged.plan.world, file, &same_task, self->error));
    TRY(json_put(run->out, "task_changed", json_boolean(!same_task), self->error));
    TRY(json_put(run->out, "controller", json_string(run->judged.controller.kind->name),
                 self->error));
    if (!archive_find(file, "champion", "learner"))
        return STAMPEDE_OK;
    char *name;
    int64_t iteration;
    TRY(archive_get_text(file, "champion", "learner", &self->pool, &name, self->error));
    TRY(archive_get_integer(file, "champion", "iteration", 0, MAX_ITERATIONS, &iteration,
                            self->error));
    TRY(json_put(run->out, "learner", json_text(name), self->error));
    return json_put(run->out, "champion_iteration", json_integer(iteration), self->error);
}

// A run that has been passed on may have only its champion.
static stampede_status open_league(reporter *self, report_run *run) {
    const char *checkpoint = path_join(&self->pool, run->path, "checkpoint.h5");
    if (!checkpoint || !path_exists(checkpoint) ||
        !archive_find(&run->judged.file, "champion", "role"))
        return STAMPEDE_OK;
    stampede_error unread;
    if (standings_open(&run->league, run->path, self->options->pairings, &unread) == STAMPEDE_OK) {
        self->has_league = true;
        return standings_describe(&run->league, run->out, self->error);
    }
    run->league.pairing_count = 0;
    if (self->options->pairings)
        return BAD_INPUT(self->error, "%s", unread.message);
    notice(&self->options->listener, "warning: the league is left out. %s", unread.message);
    return STAMPEDE_OK;
}

// best.h5 is read once, and before the curves, so a run that is training cannot outdate them.
static stampede_status open_run(reporter *self, report_run *run) {
    const report_options *options = self->options;
    TRY(json_put(run->out, "name", json_text(run->name), self->error));
    run->judged.dialect = options->dialect;
    TRY(subject_open(&run->judged, run->path, options->config, options->settings, self->error));
    if (path_is_folder(run->path))
        TRY(training_describe(run->path, run->out, self->error));
    TRY(describe_origin(self, run));
    TRY(open_league(self, run));
    TRY(styles_open(&run->styles, run->path, &run->judged.file, &options->listener, run->out,
                    self->error));
    TRY(find_baseline(self, run));
    archive store = {0};
    const stampede_status status = describe_world(self, run, &store);
    archive_destroy(&store);
    return status;
}

static bool is_listed(reporter *self, const char *path) {
    for (int i = 0; i < self->run_count; i++) {
        if (is_same_run(&self->pool, self->runs[i].path, path))
            return true;
    }
    return false;
}

// All that can be wrong with the files shows here, before anything is compiled.
static stampede_status open_runs(reporter *self, json_t *runs) {
    const report_options *options = self->options;
    for (int i = 0; i < options->run_count; i++) {
        const char *path = options->runs[i];
        const char *best = path_join(&self->pool, path, "best.h5");
        const bool waits = best && path_is_folder(path) && !path_exists(best);
        // A pattern such as runs/* may take in an earlier report that this one replaces.
        const bool skips = waits || path_same_file(path, options->output);
        if (skips && self->run_count == 0 && i + 1 == options->run_count)
            return BAD_INPUT(
                self->error,
                "%s: this %s. Name run folders, such as runs/*. A "
                "run that is training has a best.h5 after its first iteration.",
                path, waits ? "folder holds no best.h5" : "is the report, and there is no run");
        if (waits)
            notice(&options->listener, "note: %s holds no best.h5 yet, and is left out", path);
        if (skips || is_listed(self, path))
            continue;
        report_run *run = &self->runs[self->run_count++];
        run->path = path;
        run->name = name_run(self, i);
        run->out = json_object();
        TRY(json_add(runs, run->out, self->error));
        TRY(open_run(self, run));
    }
    if (options->pairings && !self->has_league)
        return BAD_INPUT(self->error,
                         "--pairing %s: no run here is a league's. Name the folder of one.",
                         options->pairings[0]);
    if (options->baseline && !self->baseline_fits)
        return BAD_INPUT(self->error, "--baseline: %.1900s", self->misfit.message);
    return STAMPEDE_OK;
}

static stampede_status judge(reporter *self, const report_run *run, const controller *control,
                             score_sheet *sheet) {
    return scores_play(&self->pool, &self->device, &run->judged.plan.world, control,
                       self->options->seed, self->options->episodes, sheet, self->error);
}

static stampede_status describe_run(reporter *self, report_run *run) {
    const report_options *options = self->options;
    const scenario *world = &run->judged.plan.world;
    notice(&options->listener, "playing %s, beside %s", run->name, run->beside.name);
    score_sheet sheet;
    TRY(judge(self, run, &run->judged.controller, &sheet));
    const report_run *earlier = self->runs;
    while (earlier->baseline_digest != run->baseline_digest)
        earlier++;
    run->baseline_sheet = earlier->baseline_sheet;
    if (earlier == run)
        TRY(judge(self, run, run->beside.controller, &run->baseline_sheet));
    TRY(json_put(run->out, "score", scores_json(&sheet, world), self->error));
    TRY(json_put(run->out, "gain", scores_compare(&sheet, &run->baseline_sheet), self->error));
    TRY(json_put(run->out, "baseline",
                 json_pack("{so ss ss so}", "name", json_text(run->beside.name), "controller",
                           run->beside.controller->kind->name, "digest",
                           show_digest(run->baseline_digest).chars, "score",
                           scores_json(&run->baseline_sheet, world)),
                 self->error));
    json_t *failures = json_incref(options->failures);
    if (!failures)
        TRY(scores_failures(&self->device, world, &run->judged.controller, options->seed, &sheet,
                            &failures, self->error));
    TRY(json_put(run->out, "failures", failures, self->error));
    champion_request request = {&self->device, &run->judged,   run->beside.controller,
                                options->seed, sheet.episodes, .sharers = self->run_count,
                                &run->league};
    request.replayed = options->replayed;
    request.replayed_count = options->replayed_count;
    request.failures = failures;
    request.shows_all_failures = options->failures != NULL;
    TRY(scores_pick(&self->pool, &sheet, request.picked, self->error));
    request.styles = &run->styles;
    return champion_describe(&request, run->out, self->error);
}

static stampede_status make_report(reporter *self, json_t *data, size_t *bytes) {
    const report_options *options = self->options;
    if (options->run_count > MAX_REPORT_RUNS)
        return BAD_INPUT(self->error,
                         "a report holds at most %d runs, and these are %d. Name fewer.",
                         MAX_REPORT_RUNS, options->run_count);
    TRY(page_check_path(options->output, "-o", self->error));
    self->runs = arena_take(&self->pool, (size_t)options->run_count, sizeof *self->runs);
    if (!self->runs || !data)
        return NO_MEMORY(self->error);
    TRY(open_runs(self, json_object_get(data, "runs")));
    TRY(engine_open(&self->device, &options->compute, self->error));
    notice_engine(&options->listener, &self->device);
    for (int i = 0; i < self->run_count; i++)
        TRY(describe_run(self, &self->runs[i]));
    if (options->follows)
        TRY(json_put(data, "followed_at", json_integer(time(NULL)), self->error));
    return page_write(options->output, data, bytes, self->error);
}

stampede_status report_write(const report_options *options, json_t **data, size_t *bytes,
                             stampede_error *error) {
    report_options expanded = *options;
    reporter self = {.options = &expanded, .error = error};
    *data = json_pack("{sI sI s[] s[]}", "episodes", (json_int_t)options->episodes, "seed",
                      (json_int_t)options->seed, "runs", "sweeps");
    stampede_status status =
        sweeps_expand(&self.pool, &expanded, json_object_get(*data, "sweeps"), error);
    if (status == STAMPEDE_OK)
        status = make_report(&self, *data, bytes);
    for (int i = 0; i < self.run_count; i++) {
        baseline_destroy(&self.runs[i].beside);
        standings_close(&self.runs[i].league);
        styles_close(&self.runs[i].styles);
        subject_close(&self.runs[i].judged);
    }
    engine_close(&self.device);
    arena_destroy(&self.pool);
    return status;
}

#include "host/train/sweep/sweep.h"

#include <errno.h>
#include <math.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/base/name_index.h"
#include "host/train/notice.h"
#include "host/train/sweep/crew.h"
#include "host/train/sweep/plan.h"
#include "host/train/sweep/table.h"
#include "host/train/trainer.h"

// What ranks tell each other of a run.
typedef struct {
    bool has_begun;
    stampede_status status;
    stampede_train_result result;
    stampede_error error;
} run_outcome;

typedef struct sweep sweep;

typedef struct {
    sweep *owner;
    const char *name;
    stampede_train_options options;
    double share_done;
    run_outcome outcome;
} sweep_run;

struct sweep {
    const sweep_options *options;
    arena pool;
    stampede_listener listener; // empty, but on the first rank
    rank_group ranks;
    sweep_plan plan;
    json_t *entries; // of the runs
    sweep_run *runs;
    int run_count;
    const char *list_path;
    os_lock folder_lock;
    double run_bytes; // the most that one needs
    engine devices;
    sweep_crew crew;

    os_mutex mutex; // for the rest, the pool and the listener, while the crew works
    name_index told;
    sweep_progress progress;
};

// The run that is this rank's `number`.
static int own_place(const sweep *self, int number) {
    return self->ranks.link.rank + number * self->ranks.link.count;
}

// Of those with `count` in all, how many are this rank's.
static int own_count(const sweep *self, int count) {
    return (count - self->ranks.link.rank + self->ranks.link.count - 1) / self->ranks.link.count;
}

static bool is_stopped(const sweep *self) {
    return self->options->train.stop && *self->options->train.stop;
}

static bool starts_with(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}

// Only notes and warnings are passed on. Runs give much the same ones, so one that differs from an
// earlier one only in its figures is dropped.
static void hear_notice(const char *message, void *context) {
    const sweep_run *run = context;
    sweep *self = run->owner;
    if (!starts_with(message, "note:") && !starts_with(message, "warning:"))
        return;
    os_mutex_lock(&self->mutex);
    char *words = arena_take(&self->pool, strlen(message) + 1, 1);
    for (size_t from = 0, to = 0; words && message[from]; from++) {
        if (message[from] == ' ')
            from += strspn(message + from + 1, "0123456789.,-+");
        else
            words[to++] = message[from];
    }
    stampede_error ignored;
    if (words && name_index_find(&self->told, 0, words) < 0) {
        name_index_add(&self->pool, &self->told, 0, words, 0, &ignored);
        notice(&self->listener, "%s: %s", run->name, message);
    }
    os_mutex_unlock(&self->mutex);
}

static void advance(sweep_run *run, double share_done, double champion_return, bool has_ended) {
    sweep *self = run->owner;
    os_mutex_lock(&self->mutex);
    self->progress.ended += has_ended;
    self->progress.share_done += (share_done - run->share_done) / self->progress.runs;
    self->progress.best_return = fmax(self->progress.best_return, champion_return);
    run->share_done = share_done;
    if (self->ranks.link.rank == 0 && self->options->progress)
        self->options->progress(&self->progress, self->listener.context);
    os_mutex_unlock(&self->mutex);
}

static void hear_progress(const stampede_progress *now, void *context) {
    advance(context, (double)now->iterations / (double)now->total_iterations, now->champion_return,
            false);
}

// A varied value reaches a run as --set does, so a message about it is put right here.
static stampede_status blame_option(const sweep *self, stampede_status status,
                                    stampede_error *error) {
    for (int i = 0; status != STAMPEDE_OK && i < self->plan.key_count; i++) {
        char start[512];
        format_into(start, sizeof start, "--set %s=", self->plan.keys[i].key);
        if (starts_with(error->message, start)) {
            const stampede_error said = *error;
            error_write(error, "--vary%s", said.message + strlen("--set"));
        }
    }
    return status;
}

static stampede_status find_first_seed(sweep *self, int64_t *seed, stampede_error *error) {
    const char **settings = sweep_plan_settings(&self->plan, 0, -1);
    experiment *first = arena_take(&self->pool, 1, sizeof *first);
    if (!settings || !first)
        return NO_MEMORY(error);
    const stampede_status status =
        experiment_read(first, self->options->train.config, settings, error);
    *seed = first->seed;
    experiment_destroy(first);
    return blame_option(self, status, error);
}

static stampede_status list_runs(sweep *self, stampede_error *error) {
    const sweep_options *options = self->options;
    sweep_plan *plan = &self->plan;
    TRY(sweep_plan_read(plan, options->train.settings, options->varied, options->seeds, error));
    int64_t first_seed;
    TRY(find_first_seed(self, &first_seed, error));
    self->run_count = plan->setting_count * plan->seed_count;
    self->runs = arena_take(&self->pool, (size_t)self->run_count, sizeof *self->runs);
    if (!self->runs)
        return NO_MEMORY(error);
    for (int i = 0; i < self->run_count; i++) {
        const int setting = i / plan->seed_count, turn = i % plan->seed_count;
        const int64_t seed = plan->seeds ? plan->seeds[turn] : first_seed + turn;
        json_t *entry = sweep_plan_entry(plan, setting, seed);
        TRY(json_add(self->entries, entry, error));
        sweep_run *run = &self->runs[i];
        *run = (sweep_run){self, json_string_value(json_object_get(entry, "name")), options->train};
        run->options.settings = sweep_plan_settings(plan, setting, seed);
        run->options.out = path_join(&self->pool, options->train.out, run->name);
        run->options.listener = (stampede_listener){hear_notice, hear_progress, run};
        run->options.ranks = (stampede_ranks){0};
        if (options->train.start != STAMPEDE_START_OVERWRITE)
            run->options.start = STAMPEDE_START_RESUME;
        if (!run->options.settings || !run->options.out)
            return NO_MEMORY(error);
    }
    return STAMPEDE_OK;
}

static stampede_status check_none_is_dropped(const sweep *self, const json_t *earlier,
                                             stampede_error *error) {
    for (size_t i = 0; i < json_array_size(earlier); i++) {
        const json_t *entry = json_array_get(earlier, i);
        const char *name = json_string_value(json_object_get(entry, "name"));
        int place = 0;
        while (place < self->run_count && strcmp(self->runs[place].name, name) != 0)
            place++;
        if (place == self->run_count)
            return BAD_INPUT(
                error,
                "%s: this folder holds a sweep with the run %s, which these options "
                "leave out. To go on, give the same --vary and --seeds (or more values "
                "and seeds); otherwise pass --overwrite, or another --out.",
                self->options->train.out, name);
    }
    return STAMPEDE_OK;
}

static stampede_status check_folder(sweep *self, stampede_error *error) {
    const char *folder = self->options->train.out;
    self->list_path = path_join(&self->pool, folder, SWEEP_LIST);
    const char *checkpoint = path_join(&self->pool, folder, "checkpoint.h5");
    if (!self->list_path || !checkpoint)
        return NO_MEMORY(error);
    if (path_exists(folder) && !path_is_folder(folder))
        return BAD_INPUT(error, "%s: this is not a folder. Choose another with --out.", folder);
    if (path_exists(checkpoint))
        return BAD_INPUT(error, "%s: this folder holds a single run. Choose another with --out.",
                         folder);
    if (!path_exists(self->list_path))
        return STAMPEDE_OK;
    json_t *earlier;
    TRY(sweep_list_read(self->list_path, &earlier, error));
    const stampede_status status = self->options->train.start == STAMPEDE_START_OVERWRITE
                                       ? STAMPEDE_OK
                                       : check_none_is_dropped(self, earlier, error);
    json_decref(earlier);
    return status;
}

// Holds the folder if it exists.
static stampede_status hold_folder(sweep *self, stampede_error *error) {
    const char *folder = self->options->train.out;
    if (self->ranks.link.rank > 0 || self->folder_lock.is_held ||
        os_lock_folder(&self->folder_lock, folder) || errno != EBUSY)
        return STAMPEDE_OK;
    return BAD_INPUT(error,
                     "%s: another trainer is using this folder. Stop it, or choose another with "
                     "--out.",
                     folder);
}

static stampede_status measure_run(const trainer *run, void *context, stampede_error *error) {
    sweep *self = context;
    // A checkpoint is built in memory.
    self->run_bytes = fmax(self->run_bytes, 2.0 * (double)run->plan.method.pool.bytes);
    const config_setting *added = setting_find(&run->plan.config, "learner.experience_added");
    if (self->run_count > 1 && config_find(&run->plan.config, "learner", "experience") && added &&
        strcmp(added->value, "0") != 0)
        return BAD_INPUT(error,
                         "%s: a run that ends would change the experience file under the others. "
                         "Add --set learner.experience_added=0, so that they only read it.",
                         config_where(&run->plan.config, "learner", "experience"));
    return STAMPEDE_OK;
}

// Seeds make no difference to this, but for the largest, and those with files of their own.
static stampede_status check_runs(sweep *self, stampede_error *error) {
    const int seeds = self->plan.seed_count;
    for (int number = 0, checked = -1; number < self->progress.runs; number++) {
        const int place = own_place(self, number);
        const sweep_run *run = &self->runs[place];
        if (is_stopped(self))
            return error_write(error, "stopped before any run began."), STAMPEDE_INTERRUPTED;
        if (place / seeds == checked && !self->plan.seeds && place != seeds - 1 &&
            !path_exists(run->options.out))
            continue;
        checked = place / seeds;
        const stampede_status status =
            trainer_rehearse(&run->options, NULL, measure_run, self, error);
        TRY(blame_option(self, status, error));
    }
    return STAMPEDE_OK;
}

// Tries a setting's task, and compiles its kernels, which the device keeps for its runs.
static void compile_setting(void *context, int number, engine *device) {
    sweep *self = context;
    const int place = own_place(self, number);
    sweep_run *run = &self->runs[place];
    const int seeds = self->plan.seed_count;
    if (!is_stopped(self) && (number == 0 || own_place(self, number - 1) / seeds != place / seeds))
        run->outcome.status =
            trainer_rehearse(&run->options, device, NULL, NULL, &run->outcome.error);
}

// All that can be wrong with the input shows here, before anything is written.
static stampede_status prepare(sweep *self, stampede_error *error) {
    TRY(list_runs(self, error));
    self->progress = (sweep_progress){own_count(self, self->run_count), .best_return = NAN};
    TRY(check_folder(self, error));
    TRY(hold_folder(self, error));
    TRY(check_runs(self, error));
    TRY(engine_open(&self->devices, &self->options->train.compute, error));
    notice_engine(&self->listener, &self->devices);
    self->crew =
        crew_plan(&self->devices, self->progress.runs, self->options->at_once, self->run_bytes);
    crew_work(&self->crew, self->progress.runs, compile_setting, self);
    uint64_t digest = 0;
    for (int i = 0; i < self->run_count; i++) {
        sweep_run *run = &self->runs[i];
        run->options.compute.threads = self->crew.threads;
        for (const char *const *setting = run->options.settings; *setting; setting++)
            digest = digest_add(digest, *setting, strlen(*setting));
        if (run->outcome.status != STAMPEDE_OK) {
            *error = run->outcome.error;
            return error_at(run->outcome.status, error, run->name);
        }
    }
    TRY(ranks_meet(&self->ranks, digest, error));
    if (self->ranks.words[0].value != digest)
        return BAD_INPUT(error, "it has other runs than rank 0. Give all ranks the same options.");
    return STAMPEDE_OK;
}

static stampede_status claim_folder(sweep *self, stampede_error *error) {
    if (self->ranks.link.rank > 0)
        return STAMPEDE_OK;
    TRY(folder_make(self->options->train.out, error));
    TRY(hold_folder(self, error));
    return sweep_list_write(self->list_path, self->entries, error);
}

static bool has_failed(const run_outcome *outcome) {
    return outcome->status != STAMPEDE_OK && outcome->status != STAMPEDE_INTERRUPTED;
}

static void train_run(void *context, int number, engine *device) {
    sweep *self = context;
    sweep_run *run = &self->runs[own_place(self, number)];
    run_outcome *outcome = &run->outcome;
    if (is_stopped(self))
        return;
    outcome->has_begun = true;
    outcome->status = train_beside(&run->options, device, &outcome->result, &outcome->error);
    if (has_failed(outcome)) {
        os_mutex_lock(&self->mutex);
        notice(&self->listener, "%s failed: %s", run->name, outcome->error.message);
        os_mutex_unlock(&self->mutex);
    }
    if (outcome->status != STAMPEDE_INTERRUPTED)
        advance(run, 1.0, has_failed(outcome) ? NAN : outcome->result.progress.champion_return,
                true);
}

static stampede_status exchange_outcomes(sweep *self, stampede_error *error) {
    const int ranks = self->ranks.link.count;
    text all = {0};
    for (int i = self->ranks.link.rank; i < self->run_count; i += ranks)
        text_add_bytes(&all, &self->runs[i].outcome, sizeof(run_outcome));
    const stampede_status status = ranks_join_bytes(&self->ranks, &all, error);
    const char *next = all.chars;
    for (int rank = 0; status == STAMPEDE_OK && rank < ranks; rank++) {
        for (int i = rank; i < self->run_count; i += ranks, next += sizeof(run_outcome))
            memcpy(&self->runs[i].outcome, next, sizeof(run_outcome));
    }
    text_destroy(&all);
    return status;
}

static stampede_status describe_run(const sweep *self, const sweep_run *run, json_t *entry,
                                    stampede_error *error) {
    const run_outcome *outcome = &run->outcome;
    const stampede_progress *end = &outcome->result.progress;
    const bool failed = has_failed(outcome);
    const bool has_result = outcome->has_begun && !failed && end->iterations > 0;
    const char *state = failed                           ? "failed"
                        : !outcome->has_begun            ? "waiting"
                        : outcome->status == STAMPEDE_OK ? "finished"
                                                         : "stopped";
    json_t *facts =
        json_pack("{so ss ss? so? so? so?}", "out", json_text(run->options.out), "state", state,
                  "digest", has_result ? show_digest(outcome->result.digest).chars : NULL,
                  "iterations", has_result ? json_integer(end->iterations) : NULL, "steps",
                  has_result ? json_integer((json_int_t)end->steps) : NULL, "error",
                  failed ? json_text(outcome->error.message) : NULL);
    const bool added = json_object_update(entry, facts) == 0;
    json_decref(facts);
    if (!added)
        return NO_MEMORY(error);
    if (has_result)
        return sweep_entry_score(entry, end->champion_return, end->champion_success_rate, error);
    // What a folder holds may be of the run that was to be replaced.
    return self->options->train.start == STAMPEDE_START_OVERWRITE
               ? sweep_entry_score(entry, NAN, NAN, error)
               : sweep_entry_score_saved(entry, run->options.out, error);
}

static stampede_status conclude(sweep *self, json_t **table, stampede_error *error) {
    TRY(exchange_outcomes(self, error));
    const sweep_run *first_failed = NULL;
    int failed = 0, finished = 0;
    for (int i = 0; i < self->run_count; i++) {
        const sweep_run *run = &self->runs[i];
        TRY(describe_run(self, run, json_array_get(self->entries, (size_t)i), error));
        finished += run->outcome.has_begun && run->outcome.status == STAMPEDE_OK;
        if (has_failed(&run->outcome) && failed++ == 0)
            first_failed = run;
    }
    TRY(sweep_table(self->entries, table, error));
    if (first_failed) {
        error_write(error, "%d of %d runs failed, and the others are saved. The first was %s: %s",
                    failed, self->run_count, first_failed->name,
                    first_failed->outcome.error.message);
        return first_failed->outcome.status;
    }
    if (finished == self->run_count)
        return STAMPEDE_OK;
    error_write(error,
                "stopped with %d of %d runs finished, and saved in %s. To go on, give the same "
                "command%s.",
                finished, self->run_count, self->options->train.out,
                self->options->train.start == STAMPEDE_START_OVERWRITE ? " without --overwrite"
                                                                       : "");
    return STAMPEDE_INTERRUPTED;
}

static stampede_status run_sweep(sweep *self, json_t **table, stampede_error *error) {
    TRY(ranks_open(&self->ranks, &self->options->train.ranks, error));
    if (self->ranks.link.rank == 0)
        self->listener = self->options->train.listener;
    TRY(ranks_settle(&self->ranks, prepare(self, error), error));
    TRY(ranks_settle(&self->ranks, claim_folder(self, error), error));
    int at_once = 0;
    for (int i = 0; i < self->devices.device_count; i++)
        at_once += self->crew.counts[i];
    if (self->ranks.link.count > 1)
        notice(&self->listener, "%d ranks share %d runs, and the progress is that of rank 0",
               self->ranks.link.count, self->run_count);
    notice(&self->listener, "training %d run%s, %d at once", self->progress.runs,
           self->progress.runs == 1 ? "" : "s", at_once);
    crew_work(&self->crew, self->progress.runs, train_run, self);
    return ranks_settle(&self->ranks, conclude(self, table, error), error);
}

stampede_status sweep_train(const sweep_options *options, json_t **table, stampede_error *error) {
    sweep self = {options, .entries = json_array()};
    *table = NULL;
    const stampede_status status = run_sweep(&self, table, error);
    engine_close(&self.devices);
    os_unlock(&self.folder_lock);
    json_decref(self.entries);
    arena_destroy(&self.plan.pool);
    arena_destroy(&self.pool);
    ranks_close(&self.ranks);
    return status;
}

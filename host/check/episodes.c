// Plays episodes with the task's checked build, which is the plain-C twin with kernels/check/ round
// the task.
#include <math.h>
#include <string.h>

#include "host/base/embedded.h"
#include "host/base/os.h"
#include "host/check/parts.h"
#include "host/check/trace.h"
#include "host/check/watch.h"
#include "host/device/twin.h"
#include "host/task/dialect/write.h"

enum {
    USUAL_EPISODES = 100,
    ENOUGH_CALLS = 2000000, // of the task; after so many, no further episode is started
    MOST_TICKS = 100000,    // of one episode
};

// The twin, with a `build` of its own.
typedef struct {
    backend base;
    backend_functions functions;
    watcher watch;
    bool lacks_compiler;
} checked_backend;

static void add_file(text *out, const char *path) {
    text_add(out, "\n#line 1 \"%s\"\n%s", path, embedded_find(path));
}

static void surround_task(const checker *check, const char *source, text *out) {
    text untouched = {0};
    task_write_untouched(check->code, &untouched);
    const char *task = text_string(&untouched);
    const char *start = strstr(source, task);
    text_add_bytes(out, source, (size_t)(start - source));
    add_file(out, "kernels/check/hooks.h");
    add_file(out, "kernels/check/before.h");
    text_add(out, "%s", task);
    for (int i = 0; i < STAMPEDE_WATCH_FUNCTIONS; i++) {
        const task_function *found = code_find(check->code, watched_names[i]);
        text_add(out, "#define STAMPEDE_HAS_%d %d\n", i, found != NULL);
    }
    add_file(out, "kernels/check/after.h");
    text_add(out, "%s", start + strlen(task));
    text_destroy(&untouched);
}

static bool compiler_is_clang(void) {
    compiler_job job = {0};
    stampede_error ignored;
    compiler_run(&job, twin_compiler(), "#ifndef __clang__\n#error\n#endif\n",
                 (const char *const *const[]){(const char *const[]){"-E", NULL}, NULL}, &ignored);
    const bool is_clang = job.succeeded;
    compiler_finish(&job);
    return is_clang;
}

// Without bounds-strict, gcc lets an index leave a struct's last array. No library of the
// sanitizer's is linked, since kernels/check/before.h has the handlers.
static stampede_status build_checked(backend *base, const char *source, backend_program **program,
                                     stampede_error *error) {
    checked_backend *self = (checked_backend *)base;
    checker *check = self->watch.check;
    const bool clang = compiler_is_clang();
    const char *const flags[] = {
        "-O1",
        "-fsanitize=integer-divide-by-zero,float-divide-by-zero,float-cast-overflow",
        "-fsanitize=shift-exponent,signed-integer-overflow,object-size,null",
        clang ? "-fsanitize=array-bounds" : "-fsanitize=bounds-strict",
        clang ? "-Wno-keyword-macro" : "-ftrack-macro-expansion=0",
        clang ? "-Wsometimes-uninitialized" : "-Wmaybe-uninitialized",
        "-Wno-duplicate-decl-specifier",
        "-Wparentheses",
        "-Wsequence-point",
        "-Wno-dangling-else",
        "-Wno-builtin-declaration-mismatch",
        "-Wno-unknown-warning-option",
        "-Werror=vla",
        "-nodefaultlibs",
        NULL};
    text checked = {0};
    compiler_job job = {0};
    surround_task(check, source, &checked);
    stampede_status status = text_status(&checked, error);
    if (status == STAMPEDE_OK)
        status = twin_build(text_string(&checked), flags, &job, program, error);
    self->lacks_compiler = job.start_errno != 0;
    if (status != STAMPEDE_FAILED)
        check_read_log(check, job.succeeded && status ? error->message : text_string(&job.log),
                       status != STAMPEDE_OK);
    compiler_finish(&job);
    text_destroy(&checked);
    TRY(status);
    stampede_watch_hooks *hooks = os_library_find(*program, "stampede_watch");
    watch_connect(&self->watch, hooks);
    check->report->state_bytes = hooks->state_bytes;
    check->report->prop_bytes = hooks->prop_bytes;
    return STAMPEDE_OK;
}

static bool wants_more(const checker *check, const watcher *watch) {
    const int played = check->report->episodes;
    if (watch->hung || watch->cut_short)
        return false;
    if (check->options.episodes > 0)
        return played < check->options.episodes;
    return played < FEWEST_EPISODES ||
           (played < USUAL_EPISODES && check->progress.calls < ENOUGH_CALLS);
}

static stampede_status play_all(checker *check, replayer *player, watcher *watch,
                                stampede_error *error) {
    check_report *report = check->report;
    float least_return = INFINITY, most_return = -INFINITY;
    double successes = 0.0;
    for (; wants_more(check, watch); report->episodes++) {
        const int episode = check->options.first_episode + report->episodes;
        const replay_request request = {player_genes(check, episode), check->options.seed,
                                        STAMPEDE_STREAM_EVALUATION, 0, (uint32_t)episode};
        const int errors = report->errors;
        replay played = {0};
        watch_begin(watch, episode);
        stampede_status status = replayer_play(player, &request, &played, error);
        if (status == STAMPEDE_OK) {
            report->ticks += (uint64_t)played.ticks;
            check->digests[report->episodes] = played.record[RECORD_DIGEST];
            least_return = fminf(least_return, stampede_bits_float(played.record[RECORD_RETURN]));
            most_return = fmaxf(most_return, stampede_bits_float(played.record[RECORD_RETURN]));
            successes +=
                (double)played.record[RECORD_SUCCESSES] / check->plan.world.learner_seat_count;
            if (check->options.traces && errors == 0 && (report->episodes == 0 || watch->broken))
                status = trace_fill(&report->trace, &played, &check->plan.world.task.ports, episode,
                                    error);
        }
        replay_destroy(&played);
        TRY(status);
    }
    check_senses(check, watch->first_outside);
    // A league's seats are all played here, and their rewards may well cancel.
    const scenario *world = &check->plan.world;
    if (least_return == most_return && !world->awaits_league && report->errors == 0 &&
        report->episodes >= USUAL_EPISODES && !check->options.controller)
        report_add(
            report, FOUND_REWARD, place_of_function(check->code, "stampede_step"), NULL,
            "whatever was played, the return was %g, so a learner has nothing to go by. Add a "
            "small reward for progress%s.",
            (double)least_return,
            world->learner_seat_count > 1 ? " or, if the seats' rewards cancel, 'league: true'"
                                          : "");
    char score[128] = "";
    if (report->errors == 0)
        format_into(score, sizeof score, "; success %.2f, returns from %.4g to %.4g",
                    successes / report->episodes, (double)least_return, (double)most_return);
    report_part(report, PART_EPISODES, true, "%d with %s, %s ticks in all%s%s", report->episodes,
                check->options.controller ? "the controller" : "random actions",
                show_count(report->ticks).chars, score,
                watch->cut_short ? "; the last was too long, and was cut short" : "");
    check->comparable = watch->cut_short ? report->episodes - 1 : report->episodes;
    return STAMPEDE_OK;
}

stampede_status check_episodes(checker *self, stampede_error *error) {
    checked_backend *checked = arena_take(&self->pool, 1, sizeof *checked);
    backend *twin;
    if (!checked)
        return NO_MEMORY(error);
    TRY(twin_open(1, &twin, error));
    checked->functions = *twin->call;
    checked->functions.build = build_checked;
    checked->base = (backend){&checked->functions, twin->facts};
    checked->watch.check = self;
    checked->watch.most_ticks = self->options.episodes > 0 ? 0 : MOST_TICKS;
    twin->call->destroy(twin);
    engine device = {&checked->base, .lanes = 1};
    replayer *player = NULL;
    stampede_status status =
        replayer_create(&device, &self->plan.world, &self->player, true, &player, error);
    if (checked->lacks_compiler) {
        report_part(
            self->report, PART_EPISODES, false,
            "that needs a C compiler, and %s cannot be run. Install one (%s), or name it in CC",
            twin_compiler(), os_custom.get_compiler);
        return STAMPEDE_OK;
    }
    if (status == STAMPEDE_OK)
        status = play_all(self, player, &checked->watch, error);
    replayer_destroy(player);
    return check_take_refusal(self, status, error);
}

#include "host/check/watch.h"

#include <math.h>
#include <string.h>

#include "host/train/notice.h"
#include "kernels/controllers/ports.h"

// A call's loops may turn so often. After that they are counted apart for a while, to see which one
// is still turning.
#define MOST_TURNS 40000000U
#define TELLING_TURNS 1000000U

source_place watch_place(const watcher *self, source_place place) {
    const int function = self->check->progress.moment.function;
    if (is_task_file(place.file))
        return place;
    return self->check->progress.passed.file
               ? self->check->progress.passed
               : place_of_function(self->check->code, function < 0 ? "" : watched_names[function]);
}

void watch_fail(watcher *self, finding_kind kind, source_place place, const char *format, ...) {
    char message[sizeof self->check->report->findings->message];
    va_list arguments;
    va_start(arguments, format);
    format_list(message, sizeof message, format, arguments);
    va_end(arguments);
    const play_moment *moment = &self->check->progress.moment;
    report_add(self->check->report, kind, watch_place(self, place), moment, "%s", message);
    self->broken = true;
    self->broken_tick = moment->tick;
    if (self->in_call)
        longjmp(self->escape, 1);
}

void watch_suspect(watcher *self, source_place place, const char *what, bool gave_nan) {
    if (self->origin.place.file && (self->origin.gave_nan || !gave_nan))
        return;
    self->origin.place = place;
    self->origin.what = what;
    self->origin.gave_nan = gave_nan;
}

// A loop that does not end turns less often than those inside it, and those round it do not turn.
static void count_turn(watcher *self, source_place place) {
    if (++self->turns < MOST_TURNS)
        return;
    placed_number *loop = self->loops;
    const placed_number *end = loop + self->loop_count;
    while (loop < end && (loop->place.line != place.line || loop->place.file != place.file))
        loop++;
    if (loop < end)
        loop->number++;
    else if (self->loop_count < MAX_WATCHED_LOOPS)
        self->loops[self->loop_count++] = (placed_number){place, 1};
    if (self->turns < MOST_TURNS + TELLING_TURNS)
        return;
    const placed_number *rarest = self->loops;
    for (loop = self->loops; loop < end; loop++) {
        if (loop->number + (loop->place.line < rarest->place.line ? -1 : 2) <= rarest->number)
            rarest = loop;
    }
    self->hung = true;
    watch_fail(self, FOUND_ENDLESS_LOOP, rarest->place,
               "this loop does not end: the call was stopped after %s turns. Make sure that its "
               "condition can become false, or give it a limit.",
               show_count(MOST_TURNS).chars);
}

static void count_draw(watcher *self, source_place place, int index) {
    for (const placed_number *draw = self->draws; draw < self->draws + self->draw_count; draw++) {
        if (draw->number != index)
            continue;
        report_add(
            self->check->report, FOUND_RANDOM, place, &self->check->progress.moment,
            "line %d has already drawn with index %d in this call, so this is the same random "
            "number again. Give each draw an index of its own.",
            draw->place.line, index);
        return;
    }
    if (self->draw_count < MAX_WATCHED_DRAWS)
        self->draws[self->draw_count++] = (placed_number){place, index};
}

static void on_mark(void *context, int what, const char *file, int line, double value, int count) {
    static const char *const things[] = {[STAMPEDE_MARK_SEAT] = "seat",
                                         [STAMPEDE_MARK_PROP] = "prop",
                                         [STAMPEDE_MARK_WAYPOINT] = "waypoint"};
    watcher *self = context;
    check_progress *progress = &self->check->progress;
    const source_place place = {file, line};
    progress->passed = place;
    if (what == STAMPEDE_MARK_TURN)
        count_turn(self, place);
    else if (what == STAMPEDE_MARK_RANDOM && progress->moment.function < STAMPEDE_WATCH_DRAW)
        count_draw(self, place, (int)value);
    else if (what == STAMPEDE_MARK_SQRT && value < 0.0)
        watch_suspect(self, place, "takes the square root of a negative number", true);
    else if (what == STAMPEDE_MARK_LOG && value <= 0.0)
        watch_suspect(self, place, "takes the logarithm of a number that is not above 0",
                      value < 0.0);
    else if (what <= STAMPEDE_MARK_WAYPOINT && (value < 0.0 || value >= count))
        watch_fail(self, FOUND_INDEX, place,
                   "there is no %s %d, as there are %d, counted from 0. %s", things[what],
                   (int)value, count,
                   count > 0                    ? "Keep the index below that count."
                   : what == STAMPEDE_MARK_PROP ? "Declare some with STAMPEDE_PROPS."
                                                : "Name a level in the config.");
}

// `member` is null for the reward.
static void refuse_value(watcher *self, const char *kind, const char *name, const char *member,
                         float value) {
    const checker *check = self->check;
    const char *function = watched_names[check->progress.moment.function];
    char subject[128];
    format_into(subject, sizeof subject, member ? "the %s '%s'" : "the %s%s", kind, name);
    if (self->origin.place.file) {
        watch_fail(self, FOUND_NAN, self->origin.place,
                   "%s is %s, most likely because this line %s. Guard against that.", subject,
                   name_of_fault(value), self->origin.what);
        return;
    }
    watch_fail(
        self, FOUND_NAN, place_of_use(check->code, function, member),
        "%s is %s. Look for a number that grows without limit; --trace shows the ticks before.",
        subject, name_of_fault(value));
}

static void see_senses(watcher *self, const float *values) {
    const port_list *senses = &self->check->plan.world.task.ports.senses;
    for (int i = 0; i < senses->count && !self->broken; i++) {
        const port *sense = &senses->items[i];
        sense_tally *tally = &self->check->report->senses[i].seen;
        const float value = values[i];
        if (!isfinite(value)) {
            refuse_value(self, "sense", sense->name, sense->field, value);
            continue;
        }
        const float slack = sense_slack(sense);
        const bool outside = value < sense->low - slack || value > sense->high + slack;
        sense_tally_add(tally, (sense_tally){value, value, 1, outside});
        if (outside && tally->outside == 1)
            self->first_outside[i] = self->check->progress.moment;
    }
}

static void see_masks(watcher *self, const float *values) {
    const task_spec *task = &self->check->plan.world.task;
    for (int i = 0; i < task->mask_count && !self->broken; i++) {
        const task_mask *mask = &task->masks[i];
        bool closed = true;
        for (int flag = 0; flag < mask->flag_count; flag++)
            closed &= values[mask->first_flag + flag] > ACTION_FORBIDDEN;
        if (closed)
            watch_fail(self, FOUND_MASK, place_of(mask->declared),
                       "the mask '%s' forbade every choice of '%s'. " CLOSED_MASK_REMEDY,
                       mask->name, mask->action);
    }
}

static void see_results(watcher *self, const stampede_watch_call *call) {
    const name_list *metrics = &self->check->plan.world.task.metrics;
    const float *values = call->last;
    if (call->function == STAMPEDE_WATCH_OBSERVE) {
        see_senses(self, values);
        see_masks(self, values);
    }
    if (call->function == STAMPEDE_WATCH_STEP && !isfinite(call->result))
        refuse_value(self, "reward", "", NULL, call->result);
    for (int i = 0; call->function == STAMPEDE_WATCH_JUDGE && i < metrics->count; i++) {
        if (!isfinite(values[i]))
            refuse_value(self, "metric", metrics->values[i], metrics->values[i], values[i]);
    }
}

static void run_guarded(watcher *self, stampede_watch_call *call,
                        void (*run)(stampede_watch_call *)) {
    self->in_call = true;
    if (setjmp(self->escape) == 0)
        run(call);
    self->in_call = false;
}

static void on_call(void *context, stampede_watch_call *call, void (*run)(stampede_watch_call *)) {
    watcher *self = context;
    check_progress *progress = &self->check->progress;
    const int function = call->function;
    const bool is_prop = function == STAMPEDE_WATCH_RESET_PROP ||
                         function == STAMPEDE_WATCH_STEP_PROP ||
                         function == STAMPEDE_WATCH_DRAW_PROP;
    // A long replay is played twice, and must go wrong in the same tick both times.
    if (self->broken && self->broken_tick > call->episode->tick && !self->hung)
        self->broken = false;
    progress->calls++;
    if (!self->broken) {
        progress->moment = (play_moment){progress->moment.episode, call->episode->tick,
                                         is_prop ? NOT_IN_PLAY : call->episode->seat,
                                         is_prop ? call->episode->seat : NOT_IN_PLAY, function};
        progress->passed.file = NULL;
        self->turns = 0;
        self->loop_count = self->draw_count = 0;
        run_guarded(self, call, run);
        if (!self->broken)
            see_results(self, call);
        progress->moment.function = NOT_IN_PLAY;
    }
    const bool too_long = call->episode->tick + 1 == self->most_ticks;
    self->cut_short |= too_long;
    if (function == STAMPEDE_WATCH_STEP && (self->broken || too_long))
        stampede_end(call->episode);
}

void watch_connect(watcher *self, stampede_watch_hooks *hooks) {
    *hooks = (stampede_watch_hooks){
        self, on_call, on_mark, watch_caught, hooks->state_bytes, hooks->prop_bytes};
}

void watch_begin(watcher *self, int episode) {
    self->check->progress.moment.episode = episode;
    self->broken = false;
    self->origin.place.file = NULL;
}

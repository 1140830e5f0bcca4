#include "host/cast/cast.h"

#include <math.h>
#include <stdlib.h>

#include "host/base/file.h"
#include "host/cast/coach.h"
#include "host/cast/search.h"
#include "host/controllers/human.h"
#include "host/controllers/ship.h"
#include "host/export/formats.h"
#include "host/train/checks.h"
#include "host/train/notice.h"
#include "kernels/base/random.h"

enum {
    MOST_SPELLS = 4 // of training, for one level
};

typedef struct {
    const level_wish *wish;
    const char *path;
    audition chosen;
    showing unseen;
} level;

typedef struct {
    const cast_options *options;
    const stampede_listener *listener;
    arena pool;
    subject champion;
    cast_wishes wishes;
    engine device;
    stage boards;
    search finder;
    level levels[MOST_LEVELS];
    level *order[MOST_LEVELS]; // the hardest first
    uint32_t spells;
} casting;

static double rate_of(const showing *shown) {
    return tally_mean(&shown->success);
}

// It is made only at the end, so the nearest part of its path that exists must be a folder.
static stampede_status check_folder(arena *pool, const char *out, stampede_error *error) {
    char *path = path_join(pool, "", out);
    for (char *end; path && !path_exists(path) && (end = strrchr(path, '/'));)
        *end = '\0';
    if (path && path_exists(path) && !path_is_folder(path))
        return BAD_INPUT(error, "%s: this is not a folder. Choose another with --out.", path);
    return path ? STAMPEDE_OK : NO_MEMORY(error);
}

static stampede_status check_output(const casting *self, const char *path, stampede_error *error) {
    const scenario *world = &self->champion.plan.world;
    for (int i = -1; i < world->opponent_count; i++) {
        if (controller_uses_file(i < 0 ? &self->champion.controller : &world->opponents[i], path))
            return BAD_INPUT(error,
                             "%s: the cast is made from this file, and would replace it. Choose "
                             "another folder with --out.",
                             path);
    }
    return export_may_replace(path, error);
}

static stampede_status read_input(casting *self, stampede_error *error) {
    const cast_options *options = self->options;
    const stampede_eval_options *play = &options->play;
    subject *champion = &self->champion;
    TRY(wishes_take_levels(&self->wishes, &self->pool, options->levels, error));
    if (!options->out)
        return BAD_INPUT(error, "cast needs a folder for its levels. Name one with --out DIR.");
    TRY(check_folder(&self->pool, options->out, error));
    champion->dialect = play->dialect;
    TRY(subject_open(champion, play->controller, play->config, play->settings, error));
    const task_spec *task = &champion->plan.world.task;
    if (!(champion->controller.tick_seconds > 0.0f))
        champion->controller.tick_seconds = task->ports.tick_seconds;
    TRY(wishes_take_bounds(&self->wishes, &self->pool, options->at_most, false, &task->metrics,
                           error));
    TRY(wishes_take_bounds(&self->wishes, &self->pool, options->at_least, true, &task->metrics,
                           error));
    for (int i = 0; i < self->wishes.level_count; i++) {
        level *each = &self->levels[i];
        each->wish = &self->wishes.levels[i];
        const char *name = arena_format(&self->pool, "%s.h5", each->wish->name);
        each->path = name ? path_join(&self->pool, options->out, name) : NULL;
        TRY(each->path ? check_output(self, each->path, error) : NO_MEMORY(error));
        int place = i;
        for (; place > 0 && self->order[place - 1]->wish->rate < each->wish->rate; place--)
            self->order[place] = self->order[place - 1];
        self->order[place] = each;
    }
    return STAMPEDE_OK;
}

static bool can_train(const casting *self) {
    return self->options->iterations > 0 && coach_can_train(&self->champion.controller);
}

// Trains the actor on under its limits, and judges it there again.
static stampede_status train_on(casting *self, audition *pupil, stampede_error *error) {
    *pupil = (audition){pupil->player};
    TRY(coach_train(&self->boards, &pupil->player, self->options->iterations, self->spells++,
                    &self->pool, error));
    return search_judge(&self->finder, pupil, error);
}

// A champion that falls short of the hardest level may yet learn this world.
static stampede_status find_top(casting *self, audition *top, stampede_error *error) {
    const level_wish *hardest = self->order[0]->wish;
    *top = (audition){{self->champion.controller.genes}};
    human_copy(&self->champion.controller, top->player.limits);
    TRY(search_judge(&self->finder, top, error));
    notice(self->listener, "the champion's success rate is %.3f", rate_of(&top->shown));
    for (int spell = 0; spell < MOST_SPELLS && can_train(self) &&
                        rate_of(&top->shown) < hardest->rate - 0.5 * CAST_TOLERANCE;
         spell++) {
        audition trained = *top;
        TRY(train_on(self, &trained, error));
        notice(self->listener, "trained on for %s, it has %.3f", hardest->name,
               rate_of(&trained.shown));
        if (!(rate_of(&trained.shown) > rate_of(&top->shown)))
            break;
        *top = trained;
    }
    return STAMPEDE_OK;
}

// A character that was never slowed may break down when it is. So it learns the limits that it has
// come to, and they then grow until it has the rate again. That goes on until the level suits or,
// with `while_it_gains`, until it also stops gaining.
static stampede_status train_level(casting *self, const audition *start, bool while_it_gains,
                                   level *each, stampede_error *error) {
    search *finder = &self->finder;
    const double rate = each->wish->rate;
    manner way = search_usual_manner(finder);
    audition pupil;
    TRY(search_level(finder, start, way, rate, &pupil, error));
    notice(self->listener, "%s trains on under its limits", each->wish->name);
    way.clumsy_loss = way.is_slow ? 0.0 : way.clumsy_loss;
    for (int spell = 0; spell < MOST_SPELLS; spell++) {
        audition trained = pupil;
        TRY(train_on(self, &trained, error));
        TRY(search_level(finder, &trained, way, rate, &pupil, error));
        const bool gains = search_prefers(finder, &pupil.shown, &each->chosen.shown, rate);
        if (gains)
            each->chosen = pupil;
        if (search_suits(finder, &each->chosen.shown, rate) && !(gains && while_it_gains))
            break;
    }
    return STAMPEDE_OK;
}

// Levels with the same genes differ only in their limits, so the harder is the better in other
// worlds too. Training is for a level that would miss its wishes, or fail mostly by clumsiness
// where it could be slow.
static stampede_status find_level(casting *self, const audition *start, level *each,
                                  stampede_error *error) {
    search *finder = &self->finder;
    const double rate = each->wish->rate;
    manner way;
    TRY(search_manner(finder, start, rate, &way, error));
    TRY(search_level(finder, start, way, rate, &each->chosen, error));
    const manner usual = search_usual_manner(finder);
    const bool is_broken = usual.is_slow && !way.is_slow &&
                           rate < finder->top_rate - usual.clumsy_loss - CAST_TOLERANCE;
    const bool suits = search_suits(finder, &each->chosen.shown, rate);
    return can_train(self) && rate_of(&start->shown) > rate && (is_broken || !suits)
               ? train_level(self, start, is_broken, each, error)
               : STAMPEDE_OK;
}

static void describe_bounds(const casting *self, const showing *shown, text *out) {
    const name_list *metrics = &self->champion.plan.world.task.metrics;
    for (int i = 0; i < self->wishes.bound_count; i++) {
        const int metric = self->wishes.bounds[i].metric;
        const double mean = tally_mean(&shown->metrics[metric]);
        text_add(out, isnan(mean) ? ", %s never set" : ", %s %.3g", metrics->values[metric], mean);
    }
}

static const char *remedy_for(const casting *self, const level *each) {
    const search *finder = &self->finder;
    const double rate = each->wish->rate;
    if (search_suits(finder, &each->chosen.shown, rate))
        return "It held on the search's own episodes, and so missed by chance: raise --episodes.";
    if (rate > finder->top_rate)
        return "Ask for one of those, or train a better champion.";
    if (self->wishes.bound_count > 0)
        return "Ask for one of those, or loosen the bounds.";
    return rate < finder->lowest_rate
               ? "Ask for one of those, or choose a harder world or opponent."
               : "But the rate jumps past this one, as it does if the episodes are all alike: vary "
                 "the task's starts.";
}

// To say what can be reached within bounds, it first tries rates that nobody asked for.
static stampede_status refuse_level(casting *self, const audition *start, const level *each,
                                    stampede_error *error) {
    search *finder = &self->finder;
    const bool is_bound = self->wishes.bound_count > 0;
    for (int tenths = 1; is_bound && tenths < 10.0 * rate_of(&start->shown); tenths += 4) {
        manner ignored;
        TRY(search_manner(finder, start, 0.1 * tenths, &ignored, error));
    }
    text why = {0};
    text_add(&why, "The nearest had a success rate of %.2f", rate_of(&each->unseen));
    describe_bounds(self, &each->unseen, &why);
    if (finder->has_rates)
        text_add(&why, ". Rates from %.2f to %.2f were reached%s. %s", finder->lowest_rate,
                 finder->highest_rate, is_bound ? " within the bounds" : "",
                 remedy_for(self, each));
    else
        text_add(&why, ". Even the champion does not keep the bounds: loosen them, or train one "
                       "that does.");
    error_write(error, "--levels: %s=%g cannot be reached. %s", each->wish->name, each->wish->rate,
                text_string(&why));
    text_destroy(&why);
    return STAMPEDE_BAD_INPUT;
}

// A level goes on from the one before if that has trained, and otherwise from the champion.
static stampede_status find_levels(casting *self, stampede_error *error) {
    audition top;
    TRY(find_top(self, &top, error));
    self->finder.top_rate = rate_of(&top.shown);
    const audition *start = &top;
    for (int i = 0; i < self->wishes.level_count; i++) {
        level *each = self->order[i];
        TRY(find_level(self, start, each, error));
        start = each->chosen.player.genes != top.player.genes ? &each->chosen : start;
        TRY(stage_play(&self->boards, &each->chosen.player, STAMPEDE_STREAM_EVALUATION,
                       self->options->play.episodes, &each->unseen, error));
        if (fabs(rate_of(&each->unseen) - each->wish->rate) > CAST_TOLERANCE ||
            search_excess(&self->wishes, &each->unseen, 0.0) > 0.0)
            return refuse_level(self, &top, each, error);
        notice(self->listener, "%s has a success rate of %.3f", each->wish->name,
               rate_of(&each->unseen));
    }
    return STAMPEDE_OK;
}

static json_t *limits_json(const controller *made) {
    json_t *limits = json_object(), *reaches = json_object();
    human_limit limit;
    for (int place = 0; human_next(made, &place, &limit);)
        json_object_set_new(limit.action ? reaches : limits,
                            limit.action ? limit.action : limit.key, json_number(limit.value));
    if (json_object_size(reaches) > 0)
        json_object_set(limits, "reach", reaches);
    json_decref(reaches);
    return limits;
}

static json_t *level_json(const casting *self, const level *each, const controller *made) {
    const name_list *names = &self->champion.plan.world.task.metrics;
    json_t *metrics = json_object();
    for (int i = 0; i < names->count; i++)
        json_object_set_new(metrics, names->values[i],
                            json_number(tally_mean(&each->unseen.metrics[i])));
    text shown = {0};
    human_describe(made, &shown);
    json_t *object = json_pack(
        "{ss so sf sf so so so so sb}", "name", each->wish->name, "file", json_text(each->path),
        "wanted", each->wish->rate, "success_rate", rate_of(&each->unseen), "mean_return",
        json_number(tally_mean(&each->unseen.reward)), "metrics", metrics, "limits",
        limits_json(made), "description", json_text(text_string(&shown)), "trained_on",
        made->genes != self->champion.controller.genes);
    text_destroy(&shown);
    return object;
}

static stampede_status write_level(casting *self, const level *each, json_t *levels,
                                   stampede_error *error) {
    controller made;
    archive file = {0};
    stampede_status status = stage_dress(&self->boards, &each->chosen.player, &made, error);
    if (status == STAMPEDE_OK) {
        controller_save(&made, made.genes, &file, "controller");
        subject_save_world(&self->champion, &file);
        status = ship_write(&file, each->path, error);
    }
    if (status == STAMPEDE_OK && json_array_append_new(levels, level_json(self, each, &made)) != 0)
        status = NO_MEMORY(error);
    archive_destroy(&file);
    arena_destroy(&made.pool);
    return status;
}

static stampede_status cast(casting *self, json_t *levels, stampede_error *error) {
    const stampede_eval_options *play = &self->options->play;
    const subject *champion = &self->champion;
    TRY(read_input(self, error));
    TRY(engine_open(&self->device, &play->compute, error));
    TRY(checks_of_seats(&self->device, &champion->plan, &champion->controller, error));
    self->boards = (stage){&self->device, &champion->plan.world, &champion->controller, play->seed};
    self->finder = (search){&self->boards, &self->wishes, play->episodes};
    TRY(stage_open(&self->boards, error));
    notice_engine(self->listener, &self->device);
    notice_controller(self->listener, &champion->controller);
    notice_seating(self->listener, &champion->plan.world);
    TRY(find_levels(self, error));
    TRY(folder_make(self->options->out, error));
    for (int i = 0; i < self->wishes.level_count; i++)
        TRY(write_level(self, &self->levels[i], levels, error));
    return STAMPEDE_OK;
}

stampede_status cast_levels(const cast_options *options, json_t **levels, stampede_error *error) {
    casting *self = calloc(1, sizeof *self);
    *levels = json_array();
    if (!self)
        return NO_MEMORY(error);
    self->options = options;
    self->listener = &options->play.listener;
    const stampede_status status = cast(self, *levels, error);
    stage_close(&self->boards);
    engine_close(&self->device);
    subject_close(&self->champion);
    arena_destroy(&self->pool);
    free(self);
    return status;
}

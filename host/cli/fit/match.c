// `stampede compare` and `stampede fit`.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/cli/commands.h"
#include "host/fit/compare.h"
#include "host/fit/fit.h"

static const char *const start_names[] = {
    [START_RESET] = "reset", [START_RESTORE] = "restore", [START_NAMES] = "names"};

// Cuts each item at its commas.
static stampede_status take_names(arena *pool, const cli_list *given, name_list *names,
                                  stampede_error *error) {
    for (int i = 0; i < given->count; i++) {
        for (const char *rest = given->items[i]; *rest; rest += *rest == ',') {
            char *name = arena_copy(pool, rest, strcspn(rest, ","));
            if (!name)
                return NO_MEMORY(error);
            rest += strlen(name);
            if (trim(name)[0])
                ARENA_ADD(pool, names->values, names->count, error, trim(name));
        }
    }
    return STAMPEDE_OK;
}

static stampede_status take_options(cli_options *options, match_options *out,
                                    stampede_error *error) {
    *out = (match_options){options->operand,
                           options->settings,
                           {options->operands, options->operand_count},
                           .tolerance = 0.02,
                           .ticks = options->ticks == NOT_GIVEN ? 0 : (int)options->ticks,
                           .seed = options_seed(options),
                           .output = options->output,
                           .compute = options->compute,
                           .listener.notice = print_notice};
    if (options->tolerance && (!parse_real(options->tolerance, &out->tolerance) ||
                               out->tolerance <= 0.0 || out->tolerance >= 1.0))
        return BAD_INPUT(error, "--tolerance %s: give a share between 0 and 1, such as 0.05.",
                         options->tolerance);
    TRY(take_names(&options->pool, &options->free_names, &out->free_names, error));
    return take_names(&options->pool, &options->senses, &out->senses, error);
}

static const char *sense_name(const recording_playback *playback, int sense) {
    return sense == NO_SENSE ? NULL : playback->plan.world.task.ports.senses.items[sense].name;
}

static void print_scope(const recording_playback *playback, const drift *found) {
    printf("%s episodes, %s rows. %s are compared, in %s stretches that start from ",
           show_count((uint64_t)playback->play.episode_count).chars,
           show_count(playback->play.row_count).chars, show_count((uint64_t)found->ticks).chars,
           show_count((uint64_t)found->stretches).chars);
    if (playback->start == START_RESET)
        printf("the task's reset%s.\n",
               playback->has_restore ? "" : ",\nsince it has no stampede_restore");
    else if (playback->start == START_RESTORE)
        printf("recorded senses.\n");
    else
        printf("recorded senses.\nThe task starts elsewhere, and has no stampede_restore,\nso each "
               "sense sets the member of the "
               "state that has its name.\n");
    if (found->lost_ticks > 0)
        printf("The task ends its episodes %s ticks too soon, in all.\n",
               show_count((uint64_t)found->lost_ticks).chars);
    if (found->vague_ticks > 0)
        printf("The parameters' ranges leave %s ticks too uncertain to compare.\n",
               show_count((uint64_t)found->vague_ticks).chars);
}

static stampede_status refuse(const recording_playback *playback, const drift *found,
                              const char *verdict, const char *remedy, stampede_error *error) {
    text cause = {0};
    drift_explain(found, playback, remedy, &cause);
    error_write(error, "%s %s", verdict, text_string(&cause));
    text_destroy(&cause);
    fflush(stdout);
    return STAMPEDE_BAD_INPUT;
}

// ---- compare

static double mean_error(const drift *found, int sense, int band) {
    return found->senses[sense].errors[band] / (double)found->ticks_at[band];
}

static double off_share(const drift *found, int sense) {
    return (double)found->senses[sense].off_ticks / fmax((double)found->ticks, 1.0);
}

static json_t *sense_json(const drift *found, int sense) {
    json_t *errors = json_object();
    for (int band = 0; band < AGE_BANDS && found->ticks_at[band] > 0; band++)
        json_object_set_new(errors, show_double(band_end(band)).chars,
                            json_number(mean_error(found, sense, band)));
    const drift_place *first = &found->senses[sense].first;
    const recorded_episode *episode = first->within.episode;
    return json_pack("{sb so so so so}", "drifts", drift_is_off(found, sense), "off_share",
                     json_number(off_share(found, sense)), "noise",
                     json_number(found->senses[sense].noise), "mean_error", errors, "first",
                     episode
                         ? json_pack("{so si si si si si}", "file", json_text(episode->path),
                                     "line", drift_place_line(first), "episode", episode->number,
                                     "tick", first->track->first_tick + first->track_age, "seat",
                                     first->track->seat, "after_ticks", first->age)
                         : json_null());
}

static json_t *drift_json(const recording_playback *playback, const drift *found) {
    json_t *senses = json_object();
    for (int sense = 0; sense < playback->sense_count; sense++) {
        if (playback->judged[sense])
            json_object_set_new(senses, sense_name(playback, sense), sense_json(found, sense));
    }
    return json_pack("{sb ss? ss si sI sI so}", "matches", drift_matches(found, playback),
                     "first_sense", sense_name(playback, drift_first_sense(found, playback)),
                     "start", start_names[playback->start], "episodes",
                     playback->play.episode_count, "rows", (json_int_t)playback->play.row_count,
                     "compared_rows", (json_int_t)found->ticks, "senses", senses);
}

static void print_drift(const recording_playback *playback, const drift *found) {
    enum {
        LAST_BAND = 7 // every other one is shown
    };
    print_scope(playback, found);
    printf("\n%-24s", "mean error after ticks");
    for (int band = 1; band <= LAST_BAND && found->ticks_at[band] > 0; band += 2)
        printf(" %9d", band_end(band));
    printf(" %9s %6s  first off\n", "noise", "off");
    for (int sense = 0; sense < playback->sense_count; sense++) {
        if (!playback->judged[sense])
            continue;
        printf("%-24s", sense_name(playback, sense));
        for (int band = 1; band <= LAST_BAND && found->ticks_at[band] > 0; band += 2)
            printf(" %9.3g", mean_error(found, sense, band));
        printf(" %9.2g %5.1f%%", found->senses[sense].noise, 100.0 * off_share(found, sense));
        const drift_place *first = &found->senses[sense].first;
        if (first->within.episode)
            printf("  after %d, at %s:%d", first->age, first->within.episode->path,
                   drift_place_line(first));
        printf("\n");
    }
    printf("\n");
    if (playback->options->output)
        printf("wrote %s\n", playback->options->output);
    if (drift_matches(found, playback))
        printf("the task matches the recording\n");
}

static stampede_status compare(comparison *self, const match_options *wanted, bool as_json,
                               stampede_error *error) {
    TRY(compare_recordings(self, wanted, error));
    if (as_json)
        TRY(print_json(drift_json(&self->playback, &self->found), error));
    else
        print_drift(&self->playback, &self->found);
    if (drift_matches(&self->found, &self->playback))
        return STAMPEDE_OK;
    return refuse(&self->playback, &self->found, "the task does not match the recording.",
                  "Find its constants with 'stampede fit', or mend its equations. -o FILE.svg "
                  "plots the drift.",
                  error);
}

stampede_status command_compare(cli_options *options, stampede_error *error) {
    match_options wanted;
    TRY(take_options(options, &wanted, error));
    comparison *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    const stampede_status status = compare(self, &wanted, options->json, error);
    playback_close(&self->playback);
    free(self);
    return status;
}

// ---- fit

static json_t *float_json(double value) {
    return json_number(scan_real(show_float((float)value).chars, &(const char *){NULL}));
}

static json_t *fit_json(const parameter_fit *self) {
    const recording_playback *playback = &self->playback;
    json_t *values = json_object(), *ranges = json_object(), *unsettled = json_array();
    for (int i = 0; i < playback->free_count; i++) {
        const char *name = playback->knobs[i]->key.name;
        json_object_set_new(values, name, float_json(self->found.best.values[i]));
        json_object_set_new(
            ranges, name,
            json_pack("[oo]", float_json(self->found.lows[i]), float_json(self->found.highs[i])));
        if (!estimate_is_settled(&self->found, i))
            json_array_append_new(unsettled, json_string(name));
    }
    const char *file = self->fits ? playback->options->output : NULL;
    return json_pack(
        "{sb so so so sI so so}", "fits", self->fits, "parameters", values, "ranges", ranges,
        "unsettled", unsettled, "candidates", (json_int_t)self->found.candidates, "file",
        file ? json_text(file) : json_null(), "comparison", drift_json(playback, &self->left));
}

static void print_fit(const parameter_fit *self) {
    const recording_playback *playback = &self->playback;
    print_scope(playback, &self->left);
    printf("%s candidates were tried.\n\n%-24s %12s %12s  range\n",
           show_count((uint64_t)self->found.candidates).chars, "parameter", "was",
           self->fits ? "fitted" : "nearest");
    for (int i = 0; i < playback->free_count; i++) {
        text cause = {0};
        if (!estimate_is_settled(&self->found, i))
            fit_explain_unsettled(self, i, &cause);
        printf("%-24s %12.6g %12.6g  %s to %s%s%s\n", playback->knobs[i]->key.name,
               playback->given[i], self->found.best.values[i],
               show_float((float)self->found.lows[i]).chars,
               show_float((float)self->found.highs[i]).chars,
               cause.length > 0 ? "  not settled: " : "", text_string(&cause));
        text_destroy(&cause);
    }
    printf("\n");
    if (self->fits)
        printf("with these, the task matches the recording\n");
    if (self->fits && playback->options->output)
        printf("wrote %s\n", playback->options->output);
}

static stampede_status fit(parameter_fit *self, const match_options *wanted, bool as_json,
                           stampede_error *error) {
    TRY(fit_recordings(self, wanted, error));
    if (as_json)
        TRY(print_json(fit_json(self), error));
    else
        print_fit(self);
    if (self->fits)
        return STAMPEDE_OK;
    return refuse(&self->playback, &self->left, "no values fit.",
                  "An equation of the task is wrong, or a constant that is not free. Mend or free "
                  "it; or accept the difference, with --tolerance or --senses.",
                  error);
}

stampede_status command_fit(cli_options *options, stampede_error *error) {
    match_options wanted;
    TRY(take_options(options, &wanted, error));
    if (wanted.free_names.count == 0)
        return BAD_INPUT(error, "fit needs parameters to find. Name them with --free NAME,NAME.");
    parameter_fit *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    const stampede_status status = fit(self, &wanted, options->json, error);
    playback_close(&self->playback);
    free(self);
    return status;
}

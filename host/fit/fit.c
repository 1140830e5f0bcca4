#include "host/fit/fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/train/notice.h"

// The verdict allows only the doubt that noise explains: a wrong equation widens the ranges too,
// and must not be excused by them.
static stampede_status judge(parameter_fit *self, bool is_whole, stampede_error *error) {
    recording_playback *playback = &self->playback;
    doubted_values doubted = {0};
    memcpy(doubted.values, self->found.best.values, sizeof doubted.values);
    for (int i = 0; i < playback->free_count; i++) {
        const slope_finding *own = &self->found.findings[i];
        const double doubt = own->is_flat || own->is_tangled ? 0.0 : own->noise_doubt;
        doubted.lows[i] = (float)fmax(doubted.values[i] - doubt, playback->knobs[i]->key.low);
        doubted.highs[i] = (float)fmin(doubted.values[i] + doubt, playback->knobs[i]->key.high);
    }
    TRY(drift_measure(playback, &doubted, is_whole, &self->left, error));
    self->fits = drift_matches(&self->left, playback);
    return STAMPEDE_OK;
}

static stampede_status attempt(parameter_fit *self, bool draws, stampede_error *error) {
    recording_playback *playback = &self->playback;
    float start[MAX_KNOBS];
    for (int i = 0; i < playback->knob_count; i++)
        start[i] = draws && i >= playback->free_count ? KNOB_DRAWN : playback->given[i];
    TRY(search_parameters(playback, start, &self->found, error));
    return judge(self, true, error);
}

// Otherwise it goes back to what an earlier attempt found.
static void keep_if_it_fits(parameter_fit *self, const fit_estimate *found, const drift *left) {
    if (self->fits)
        return;
    self->found = *found;
    self->left = *left;
}

// Where the task's world is not the game's, a character's own movement may still be, and be enough.
static stampede_status try_fewer_senses(parameter_fit *self, const drift *whole,
                                        stampede_error *error) {
    recording_playback *playback = &self->playback;
    bool judged[MAX_PORTS], any = false;
    memcpy(judged, playback->judged, sizeof judged);
    text dropped = {0};
    for (int sense = 0; sense < playback->sense_count; sense++) {
        any |= playback->judged[sense] &= !drift_is_off(whole, sense);
        if (playback->judged[sense] != judged[sense])
            text_add(&dropped, "%s%s", dropped.length > 0 ? ", " : "",
                     playback->plan.world.task.ports.senses.items[sense].name);
    }
    const stampede_status status = any ? attempt(self, false, error) : STAMPEDE_OK;
    self->left.lost_ticks = 0; // another world ends its episodes elsewhere
    self->fits = any && status == STAMPEDE_OK && drift_matches(&self->left, playback);
    for (int i = 0; i < playback->free_count; i++)
        self->fits &= estimate_is_settled(&self->found, i);
    if (self->fits)
        notice(&playback->options->listener,
               "warning: the task does not start as the recording does, so these senses are left "
               "out, and nothing vouches for them: %.600s. To use them, make stampede_restore set "
               "the state from the senses (docs/guide/recordings.md).",
               text_string(&dropped));
    else
        memcpy(playback->judged, judged, sizeof judged);
    text_destroy(&dropped);
    return status;
}

// The config's ranges are doubts about one true value, unless `stampede record` drew from them.
static stampede_status try_start(parameter_fit *self, start_kind start, stampede_error *error) {
    recording_playback *playback = &self->playback;
    TRY(playback_start_from(playback, start, error));
    TRY(attempt(self, false, error));
    if (self->fits || playback->knob_count == playback->free_count)
        return STAMPEDE_OK;
    const fit_estimate found = self->found;
    const drift left = self->left;
    TRY(attempt(self, true, error));
    keep_if_it_fits(self, &found, &left);
    return STAMPEDE_OK;
}

// The task's own reset comes first, where it starts as the recording does: it has no noise.
static stampede_status find_values(parameter_fit *self, stampede_error *error) {
    recording_playback *playback = &self->playback;
    doubted_values given = {0};
    memcpy(given.values, playback->given, sizeof given.values);
    TRY(drift_measure(playback, &given, false, &self->left, error));
    if (!playback->has_restore || drift_first_unset(&self->left, playback) == NO_SENSE)
        TRY(try_start(self, START_RESET, error));
    const bool saw_most = (double)self->left.ticks > 0.9 * (double)playback->play.row_count;
    if (playback->has_restore && !(self->fits && saw_most))
        TRY(try_start(self, START_RESTORE, error));
    else if (!self->fits && playback->same_names.length > 0 &&
             drift_first_unset(&self->left, playback) != NO_SENSE)
        TRY(try_start(self, START_NAMES, error));
    if (self->fits || drift_first_unset(&self->left, playback) == NO_SENSE)
        return STAMPEDE_OK;
    const fit_estimate found = self->found;
    const drift left = self->left;
    TRY(try_fewer_senses(self, &left, error));
    keep_if_it_fits(self, &found, &left);
    return STAMPEDE_OK;
}

// To a decimal place that is at most a tenth of the width.
static void round_range(fit_estimate *found, int knob) {
    const config_key *key = &found->best.playback->knobs[knob]->key;
    double *low = &found->lows[knob], *high = &found->highs[knob];
    if (found->findings[knob].is_tangled)
        *low = *high = found->best.values[knob];
    if (key->type != KEY_REAL || *low == *high)
        return;
    double times = 1.0;
    while ((*high - *low) * times < 10.0)
        times *= 10.0;
    *low = (float)fmax(floor(*low * times) / times, key->low);
    *high = (float)fmin(ceil(*high * times) / times, key->high);
}

void fit_explain_unsettled(const parameter_fit *self, int knob, text *out) {
    const recording_playback *playback = &self->playback;
    const slope_finding *findings = self->found.findings;
    const size_t before = out->length;
    for (int other = 0; other < playback->free_count; other++) {
        if ((findings[knob].partners >> other | findings[other].partners >> knob) & 1U)
            text_add(out, "%s%s", out->length == before ? "it counts only together with " : " and ",
                     playback->knobs[other]->key.name);
    }
    if (out->length > before)
        text_add(out, "%s", findings[knob].is_tangled ? ", so it is held at this value" : "");
    else
        text_add(out, findings[knob].is_flat
                          ? "no sense in the recording depends on it, in this range"
                          : "the recording shows too little of what it does");
}

// ---- The config

typedef struct {
    arena pool;
    experiment plan;
    text out;
} config_writer;

// Sets the free parameters, and pins the other numbers, whose defaults may rest on those.
static stampede_status list_settings(const parameter_fit *self, bool with_ranges, arena *pool,
                                     const char ***listed, stampede_error *error) {
    const recording_playback *playback = &self->playback;
    const task_spec *task = &playback->plan.world.task;
    const char **settings = NULL;
    int count = 0;
    for (const char *const *given = playback->options->settings; given && *given; given++)
        ARENA_ADD(pool, settings, count, error, *given);
    for (const task_parameter *each = task->parameters;
         each < task->parameters + task->parameter_count; each++) {
        int knob = 0;
        while (knob < playback->free_count && playback->knobs[knob] != each)
            knob++;
        const bool is_free = knob < playback->free_count;
        if (!is_free && (each->key.type != KEY_REAL || each->range[0] != each->range[1]))
            continue;
        const number_text low = show_float((float)(is_free ? self->found.lows[knob] : 0.0));
        const number_text high = show_float((float)(is_free ? self->found.highs[knob] : 0.0));
        const char *setting =
            with_ranges && strcmp(low.chars, high.chars) != 0
                ? arena_format(pool, "parameters.%s=[%s, %s]", each->key.name, low.chars,
                               high.chars)
                : arena_format(
                      pool, "parameters.%s=%s", each->key.name,
                      show_float(is_free ? self->found.best.values[knob] : each->value.real).chars);
        if (!setting)
            return NO_MEMORY(error);
        ARENA_ADD(pool, settings, count, error, setting);
    }
    ARENA_ADD(pool, settings, count, error, NULL);
    *listed = settings;
    return STAMPEDE_OK;
}

// Keeps what was written or set, so that the other keys' defaults stay free.
static void drop_defaults(config_file *config) {
    int kept = 0;
    for (int i = 0; i < config->setting_count; i++) {
        const char *key = config->settings[i].key;
        char section[64];
        format_into(section, sizeof section, "%.*s", (int)strcspn(key, "."), key);
        if (config_find(config, "", key) ||
            (path_ends_with(key, ".kind") && config_find(config, "", section)))
            config->settings[kept++] = config->settings[i];
    }
    config->setting_count = kept;
    config->notes = NULL;
}

static stampede_status write_config(const parameter_fit *self, config_writer *writer,
                                    stampede_error *error) {
    const match_options *options = self->playback.options;
    const char **settings;
    TRY(list_settings(self, true, &writer->pool, &settings, error));
    if (experiment_read(&writer->plan, options->config, settings, error) != STAMPEDE_OK) {
        notice(&options->listener, "warning: the config gets values and no ranges. %s",
               error->message);
        experiment_destroy(&writer->plan);
        memset(&writer->plan, 0, sizeof writer->plan);
        TRY(list_settings(self, false, &writer->pool, &settings, error));
        TRY(experiment_read(&writer->plan, options->config, settings, error));
    }
    const char *folder = path_folder(&writer->pool, options->output);
    if (!folder)
        return NO_MEMORY(error);
    drop_defaults(&writer->plan.config);
    text *out = &writer->out;
    config_write_settings(&writer->plan.config, folder[0] ? folder : ".", out);
    text_add(out, "\n# Fitted to %s recorded ticks:\n",
             show_count(self->playback.play.row_count).chars);
    for (int i = 0; i < self->playback.free_count; i++) {
        text_add(out, "#   %s %.6g", self->playback.knobs[i]->key.name, self->found.best.values[i]);
        if (!estimate_is_settled(&self->found, i)) {
            text_add(out, ", not settled: ");
            fit_explain_unsettled(self, i, out);
        }
        text_add(out, "\n");
    }
    text_add(out, "# %s\n", stamp_for(out).chars);
    return file_replace_text(options->output, out, error);
}

static stampede_status check_output(const char *path, stampede_error *error) {
    arena pool = {0};
    const char *folder = path_folder(&pool, path);
    const bool has_folder = !folder || !folder[0] || path_is_folder(folder);
    arena_destroy(&pool);
    if (!has_folder)
        return BAD_INPUT(error, "%s: its folder is not there. Make it, or choose another.", path);
    return stamp_allows_replacing(path, error);
}

stampede_status fit_recordings(parameter_fit *self, const match_options *options,
                               stampede_error *error) {
    if (options->output)
        TRY(check_output(options->output, error));
    TRY(playback_open(&self->playback, options, error));
    TRY(find_values(self, error));
    for (int i = 0; i < self->playback.free_count; i++)
        round_range(&self->found, i);
    if (!self->fits || !options->output)
        return STAMPEDE_OK;
    config_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return NO_MEMORY(error);
    const stampede_status status = write_config(self, writer, error);
    text_destroy(&writer->out);
    experiment_destroy(&writer->plan);
    arena_destroy(&writer->pool);
    free(writer);
    return status;
}

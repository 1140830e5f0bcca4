#include "host/controllers/human.h"

#include <math.h>
#include <string.h>

#include "host/runtime/model.h"
#include "kernels/controllers/human.h"

// From one draw of the noise to the next.
#define DRIFT_SECONDS 0.4
#define NO_RANGE 1e29f
#define DRIFT_DECISIONS 8 // if the task does not say how long a tick is

// The first five keys are in the order of the settings.
typedef struct {
    float values[HUMAN_DRIFT], reach;
    name_list reach_of;
} human_config;

const config_key human_keys[] = {
    {"reaction_s", KEY_REAL, .offset = offsetof(human_config, values[HUMAN_DELAY]), "0", 0, 60,
     .help = "Each action takes effect this long after the senses that it answers."},
    {"hold_s", KEY_REAL, .offset = offsetof(human_config, values[HUMAN_HOLD]), "0", 0, 60,
     .help = "The least time between two changes of an action."},
    {"sense_noise", KEY_REAL, .offset = offsetof(human_config, values[HUMAN_SENSE_NOISE]), "0", 0,
     1, .help = "The deviation of the noise on each sense, as a share of its range."},
    {"action_noise", KEY_REAL, .offset = offsetof(human_config, values[HUMAN_ACTION_NOISE]), "0", 0,
     1, .help = "The same, on each continuous action."},
    {"travel_s", KEY_REAL, .offset = offsetof(human_config, values[HUMAN_STRIDE]), "0", 0, 600,
     .help = "The least time in which a continuous action crosses its whole range."},
    {"reach", KEY_REAL, .offset = offsetof(human_config, reach), "1", 0, 1,
     .help = "The share of its range that a continuous action uses, from the value nearest to 0."},
    {"reach_of", KEY_NAMES, .offset = offsetof(human_config, reach_of),
     .help = "The actions that `reach` limits; all continuous ones if none are listed."},
    {0},
};

int human_setting_count(const controller *self) {
    return HUMAN_REACH + self->actions.count;
}

static float unlimited(int place) {
    return place >= HUMAN_REACH ? 1.0f : place == HUMAN_STRIDE ? HUMAN_FREE_STRIDE : 0.0f;
}

void human_copy(const controller *self, float *settings) {
    for (int i = 0; i < human_setting_count(self); i++)
        settings[i] = self->limits ? self->limits[i] : unlimited(i);
    const double interval = controller_interval(self);
    if (!self->limits)
        settings[HUMAN_DRIFT] =
            (float)(interval > 0.0 ? fmin(interval / DRIFT_SECONDS, 1.0) : 1.0 / DRIFT_DECISIONS);
}

static bool has_ranges(const controller *self) {
    bool found = false;
    for (int i = 0; i < self->actions.count; i++)
        found = found || self->actions.items[i].point_count == 0;
    return found;
}

// Whether this setting does anything.
static bool limits(const controller *self, const float *settings, int place) {
    if (place >= HUMAN_REACH)
        return settings[place] < 1.0f && self->actions.items[place - HUMAN_REACH].point_count == 0;
    if (place == HUMAN_HOLD || place == HUMAN_DRIFT)
        return place == HUMAN_HOLD && settings[place] > 1.0f;
    if (place == HUMAN_STRIDE)
        return settings[place] < 1.0f && has_ranges(self);
    return settings[place] > 0.0f && (place != HUMAN_ACTION_NOISE || has_ranges(self));
}

static stampede_status keep(controller *self, const float *settings, stampede_error *error) {
    const int words = human_words(settings, self->actions.count);
    if (words > MOST_MEMORY - self->memory_count)
        return BAD_INPUT(error,
                         "with %d decisions to react, a character would need more than %d words "
                         "of memory. Shorten reaction_s, or raise decision_ticks.",
                         (int)settings[HUMAN_DELAY], MOST_MEMORY);
    const size_t count = (size_t)human_setting_count(self);
    float *copy = arena_take(&self->pool, count, sizeof *copy);
    if (!copy)
        return NO_MEMORY(error);
    self->limits = memcpy(copy, settings, count * sizeof *copy);
    self->limit_words = words;
    return STAMPEDE_OK;
}

// A written controller that was exported with no task has no true ranges.
static stampede_status check_ranges(const port_list *ports, stampede_error *error) {
    for (const port *each = ports->items; each < ports->items + ports->count; each++) {
        if (each->high - each->low >= NO_RANGE)
            return BAD_INPUT(error,
                             "'%s' has no range in this controller, and noise, travel and reach "
                             "are shares of one. Start from its text, with the task's --config.",
                             each->name);
    }
    return STAMPEDE_OK;
}

stampede_status human_give(controller *self, const float *settings, stampede_error *error) {
    self->limits = NULL;
    self->limit_words = 0;
    bool has_any = false, scales_actions = false;
    for (int i = 0; i < human_setting_count(self); i++) {
        has_any |= limits(self, settings, i);
        scales_actions |= limits(self, settings, i) && i >= HUMAN_ACTION_NOISE;
    }
    if (settings[HUMAN_SENSE_NOISE] > 0.0f)
        TRY(check_ranges(&self->senses, error));
    if (scales_actions)
        TRY(check_ranges(&self->actions, error));
    return has_any ? keep(self, settings, error) : STAMPEDE_OK;
}

// A time is rounded up to whole decisions, unless it is within a hundredth of one.
static stampede_status take_setting(const controller *self, int place, float value, float *settings,
                                    stampede_error *error) {
    const double interval = controller_interval(self);
    const bool is_time = place <= HUMAN_HOLD || place == HUMAN_STRIDE;
    if (value > 0.0f && is_time && !(interval > 0.0))
        return BAD_INPUT(error,
                         "%s is in seconds, and the task does not say how long a tick is. Add "
                         "STAMPEDE_TICK_SECONDS(...) to it.",
                         human_keys[place].name);
    if (value > 0.0f && (place == HUMAN_STRIDE || place == HUMAN_ACTION_NOISE) && !has_ranges(self))
        return BAD_INPUT(error,
                         "%s limits continuous actions, and this controller has only choices. "
                         "Remove it; hold_s and sense_noise suit choices.",
                         human_keys[place].name);
    if (value == 0.0f || !is_time)
        settings[place] = value == 0.0f ? unlimited(place) : value;
    else if (place == HUMAN_STRIDE)
        settings[place] = (float)fmin(interval / value, HUMAN_FREE_STRIDE);
    else
        settings[place] =
            (float)fmin(fmax(ceil(value / interval - 0.01), 1.0), HUMAN_MOST_DECISIONS);
    return STAMPEDE_OK;
}

static stampede_status take_reach(const controller *self, const human_config *given, bool has_reach,
                                  float *reaches, stampede_error *error) {
    int places[MAX_PORTS], count;
    TRY(ports_select(&self->actions, "action", &given->reach_of, places, &count, error));
    if (count > 0 && !has_reach)
        return BAD_INPUT(error, "reach_of lists actions, but reach is not set. Set that too.");
    if (given->reach < 1.0f && !has_ranges(self))
        return BAD_INPUT(error, "reach limits continuous actions, and this controller has only "
                                "choices. Remove it.");
    for (int i = 0; i < (count > 0 ? count : self->actions.count); i++) {
        const int place = count > 0 ? places[i] : i;
        if (self->actions.items[place].point_count == 0)
            reaches[place] = given->reach;
        else if (count > 0)
            return BAD_INPUT(error,
                             "'%s' is a choice, which has no reach. List continuous actions.",
                             self->actions.items[place].name);
    }
    return STAMPEDE_OK;
}

static bool counts(const config_file *config, const char *key, bool only_overrides) {
    const config_entry *entry = config_find(config, "controller", key);
    return !only_overrides || (entry && entry->overrides);
}

stampede_status human_take(controller *self, config_file *config, bool only_overrides,
                           stampede_error *error) {
    human_config given;
    float settings[HUMAN_REACH + MAX_PORTS];
    TRY(config_take_all(config, "controller", human_keys, &given, error));
    human_copy(self, settings);
    for (int i = 0; i < HUMAN_DRIFT; i++) {
        if (counts(config, human_keys[i].name, only_overrides))
            TRY(error_at(take_setting(self, i, given.values[i], settings, error), error,
                         config_where(config, "controller", human_keys[i].name)));
    }
    if (counts(config, "reach", only_overrides) || counts(config, "reach_of", only_overrides))
        TRY(error_at(
            take_reach(self, &given, config_find(config, "controller", "reach") != NULL,
                       settings + HUMAN_REACH, error),
            error,
            config_where(config, "controller", given.reach_of.count > 0 ? "reach_of" : "reach")));
    return error_at(human_give(self, settings, error), error, self->name);
}

void human_save(const controller *self, archive *store, const char *group) {
    if (self->limits)
        archive_add_vector(store, group, LIMITS_DATASET, ARRAY_FLOAT32, self->limits,
                           (size_t)human_setting_count(self));
}

stampede_status human_load(controller *self, const archive *store, const char *group,
                           stampede_error *error) {
    if (!archive_find(store, group, LIMITS_DATASET))
        return STAMPEDE_OK;
    named_array stored = {
        LIMITS_DATASET, ARRAY_FLOAT32, 1, {(uint64_t)human_setting_count(self)}, NULL};
    TRY(archive_get(store, group, &stored, error));
    float settings[HUMAN_REACH + MAX_PORTS];
    memcpy(settings, stored.data, array_bytes(&stored));
    if (!human_is_sound(settings, self->actions.count))
        return archive_refuse(store, group, LIMITS_DATASET, LIMITS_FAULT, error);
    return error_at(keep(self, settings, error), error, store->name);
}

bool human_next(const controller *self, int *place, human_limit *limit) {
    while (self->limits && *place < human_setting_count(self)) {
        const int at = (*place)++;
        if (!limits(self, self->limits, at))
            continue;
        static const char *const untimed[HUMAN_DRIFT] = {[HUMAN_DELAY] = "reaction_decisions",
                                                         [HUMAN_HOLD] = "hold_decisions",
                                                         [HUMAN_STRIDE] = "travel_decisions"};
        const float value = at == HUMAN_STRIDE ? 1.0f / self->limits[at] : self->limits[at];
        const float interval = (float)controller_interval(self);
        if (at >= HUMAN_REACH)
            *limit = (human_limit){"reach", self->actions.items[at - HUMAN_REACH].name, value};
        else if (untimed[at] && !(interval > 0.0f))
            *limit = (human_limit){untimed[at], NULL, value};
        else
            *limit =
                (human_limit){human_keys[at].name, NULL, untimed[at] ? value * interval : value};
        return true;
    }
    return false;
}

// A delay has the digits that give the same decisions again, as a key.
void human_describe(const controller *self, text *out) {
    human_limit limit;
    int shown = 0;
    for (int place = 0; human_next(self, &place, &limit); shown++)
        text_add(out, "%s%s %.*g%s%s", shown > 0 ? ", " : "", limit.key,
                 place <= HUMAN_HOLD + 1 ? 6 : 3, limit.value, limit.action ? " of " : "",
                 limit.action ? limit.action : "");
    text_add(out, "%s", shown > 0 ? "" : "none");
}

// Opens a block that has `settings[]` and `mind`.
static void emit_opening(const controller *self, text *out) {
    text_add(out, "    {\n    const lane_float settings[] = {");
    for (int i = 0; i < human_setting_count(self); i++) {
        if (self->limits_are_values)
            text_add(out, "lane_value(values, per_lane, %d), ",
                     self->value_count - human_setting_count(self) + i);
        else
            text_add(out, "lane_all(%s), ", show_literal(self->limits[i]).chars);
    }
    text_add(out, "};\n    lane_row *mind = memory + %d;\n",
             controller_memory(self) - HUMAN_MIND_WORDS);
}

// A mask's flags say what is allowed, so they are never blurred.
static bool is_flag(const controller *self, const port *sense) {
    bool found = false;
    for (const port *action = self->actions.items;
         action < self->actions.items + self->actions.count; action++) {
        for (int choice = 0; action->mask && choice < action->point_count; choice++)
            found = found || same_name(mask_flag_name(action, choice).chars, sense->name);
    }
    return found;
}

void human_emit_senses(const controller *self, text *out) {
    if (!self->limits)
        return;
    emit_opening(self, out);
    text_add(out, "    human_roll(mind, in, %d, settings[HUMAN_DRIFT]);\n", self->senses.count);
    for (int i = 0; self->limits[HUMAN_SENSE_NOISE] > 0.0f && i < self->senses.count; i++) {
        const port *sense = &self->senses.items[i];
        if (!is_flag(self, sense))
            text_add(out,
                     "    in[%d] = human_sense(mind, %d, in[%d], %s, %s, "
                     "settings[HUMAN_SENSE_NOISE]);\n",
                     i, i, i, show_literal(sense->low).chars, show_literal(sense->high).chars);
    }
    text_add(out, "    }\n");
}

static void emit_choice(const controller *self, int place, text *out) {
    const port *action = &self->actions.items[place];
    const int first_flag = self->senses.count + masks_first_flag(&self->actions, place);
    text_add(out, "    late = human_hold(mind, words, settings[HUMAN_HOLD], late);\n");
    for (int choice = 0; choice < action->point_count; choice++) {
        text_add(out, "    out[%d] = human_offer(out[%d], late, %s, ", place, place,
                 show_literal(action->points[choice]).chars);
        text_add(out, action->mask ? "in[%d]);\n" : "lane_all(0.0f));\n", first_flag + choice);
    }
}

void human_emit_actions(const controller *self, text *out) {
    if (!self->limits)
        return;
    const int room = (int)self->limits[HUMAN_DELAY];
    emit_opening(self, out);
    text_add(out, "    lane_row *words;\n    lane_float late;\n");
    for (int i = 0; i < self->actions.count; i++) {
        const port *action = &self->actions.items[i];
        text_add(out,
                 "    words = memory + %d;\n"
                 "    late = human_delay(mind, words, %d, settings[HUMAN_DELAY], out[%d]);\n",
                 self->memory_count + i * (HUMAN_QUEUE + room), room, i);
        if (action->point_count > 0)
            emit_choice(self, i, out);
        else
            text_add(out,
                     "    out[%d] = human_range(mind, words, settings, settings[HUMAN_REACH + %d], "
                     "%d, late, %s, %s);\n",
                     i, i, self->senses.count + i, show_literal(action->low).chars,
                     show_literal(action->high).chars);
    }
    text_add(out, "    human_end(mind);\n    }\n");
}

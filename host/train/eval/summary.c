#include "host/train/eval/summary.h"

#include <math.h>
#include <string.h>

static const char *const lists[] = {"groups", "parameters"};

static double number_of(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static const char *word_of(const json_t *object, const char *key) {
    const char *word = json_string_value(json_object_get(object, key));
    return word ? word : "";
}

static bool is_place(const json_t *group) {
    return json_is_object(json_object_get(group, "place"));
}

// How many groups of its kind come before it. Parameters are all of one kind.
static int rank_of(const json_t *groups, size_t index) {
    const char *kind = word_of(json_array_get(groups, index), "kind");
    int rank = 0;
    for (size_t i = 0; i < index; i++)
        rank += strcmp(word_of(json_array_get(groups, i), "kind"), kind) == 0;
    return rank;
}

static bool is_shown(const json_t *groups, size_t index, int most) {
    return json_is_null(json_object_get(json_array_get(groups, index), "place")) ||
           rank_of(groups, index) < most;
}

static uint32_t example_of(const json_t *group, size_t index) {
    return (uint32_t)json_integer_value(json_array_get(json_object_get(group, "episodes"), index));
}

int failures_examples(const json_t *failures, int most, uint32_t episodes[MOST_SHOWN_GROUPS]) {
    int count = 0;
    for (int list = 0; list < COUNT_OF(lists); list++) {
        const json_t *groups = json_object_get(failures, lists[list]);
        for (size_t i = 0; i < json_array_size(groups); i++) {
            const uint32_t episode = example_of(json_array_get(groups, i), 0);
            int earlier = 0;
            while (earlier < count && episodes[earlier] != episode)
                earlier++;
            if (earlier == count && is_shown(groups, i, most))
                episodes[count++] = episode;
        }
    }
    return count;
}

static void add_examples(const json_t *group, text *out) {
    for (size_t i = 0; i < json_array_size(json_object_get(group, "episodes")); i++)
        text_add(out, "%s%u", i > 0 ? "," : "", example_of(group, i));
}

json_t *failures_json(const json_t *failures) {
    json_t *copy = json_deep_copy(failures);
    json_object_del(copy, "dots");
    for (int list = 0; list < COUNT_OF(lists); list++) {
        const json_t *groups = json_object_get(copy, lists[list]);
        for (size_t i = 0; i < json_array_size(groups); i++) {
            json_object_del(json_array_get(groups, i), "level_name");
            json_object_del(json_object_get(json_array_get(groups, i), "place"), "level_name");
        }
    }
    return copy;
}

// Fills the line that starts at `start` with blanks, up to a column.
static void pad(text *out, size_t start, int column) {
    const int blanks = column - (int)(out->length - start);
    text_add(out, "%*s", blanks > 2 ? blanks : 2, "");
}

// With as many decimals as the group's size deserves, and at most five digits.
static void add_place(const json_t *place, text *out) {
    const double radius = number_of(place, "radius");
    const double at[3] = {number_of(place, "x"), number_of(place, "y"), number_of(place, "z")};
    const double finest = fmax(radius, 1e-3 * fmax(fmax(fabs(at[0]), fabs(at[1])), 1e-3));
    const int decimals = (int)fmax(1.0 - floor(log10(finest)), 0.0);
    const double unit = pow(10.0, -decimals);
    for (int axis = 0; axis < (at[2] != 0.0 ? 3 : 2); axis++)
        text_add(out, "%s%.*f", axis == 0 ? " at (" : ", ", decimals,
                 round(at[axis] / unit) * unit + 0.0);
    text_add(out, ")");
    if (radius >= 0.5 * unit)
        text_add(out, " +-%.*f", decimals, radius);
    if (json_object_get(place, "level_name"))
        text_add(out, " in level %s", word_of(place, "level_name"));
}

static const char *kind_words(const json_t *group) {
    const char *kind = word_of(group, "kind");
    return strcmp(kind, "stopped") == 0 ? "stopped moving"
           : strcmp(kind, "ended") == 0 ? "ended early"
                                        : "ran out of time";
}

enum {
    EXAMPLES_COLUMN = 66
};

static void write_places(const json_t *groups, bool are_placed, text *out) {
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        double count = number_of(group, "count");
        int hidden = 0;
        for (; !is_shown(groups, i, SHOWN_GROUPS) && is_place(json_array_get(groups, i + 1)) &&
               rank_of(groups, i + 1) > 0;
             hidden++)
            count += number_of(json_array_get(groups, ++i), "count");
        const json_t *line = json_object_get(group, "line");
        const size_t start = out->length;
        text_add(out, "%11s  %s", show_count((uint64_t)count).chars, kind_words(group));
        if (hidden > 0)
            text_add(out, " at %d more places, which --json lists", hidden + 1);
        else if (is_place(group))
            add_place(json_object_get(group, "place"), out);
        else if (line)
            text_add(out, " along %s = %.4g", word_of(line, "axis"), number_of(line, "at"));
        else if (rank_of(groups, i) > 0)
            text_add(out, " elsewhere");
        else if (are_placed)
            text_add(out, ", at no one place");
        pad(out, start, EXAMPLES_COLUMN);
        add_examples(group, out);
        text_add(out, "\n");
    }
}

static void write_values(const json_t *groups, text *out) {
    for (size_t i = 0; i < json_array_size(groups) && i < SHOWN_GROUPS; i++) {
        const json_t *group = json_array_get(groups, i);
        const double low = number_of(group, "low"), high = number_of(group, "high");
        const size_t start = out->length;
        text_add(out, "%11s  %s ", show_count((uint64_t)number_of(group, "count")).chars,
                 word_of(group, "name"));
        const int digits = low == floor(low) && high == floor(high) ? 10
                           : high - low < 1e-3 * fabs(high)         ? 7
                                                                    : 4;
        if (json_object_get(group, "level_name"))
            text_add(out, "%s", word_of(group, "level_name"));
        else if (json_object_get(group, "value"))
            text_add(out, "%s", word_of(group, "value"));
        else if (low == high)
            text_add(out, "%.*g", digits, low);
        else
            text_add(out, "%.*g to %.*g", digits, low, digits, high);
        text_add(out, ": %.3g%% fail, against %.3g%%", 100.0 * number_of(group, "rate"),
                 100.0 * number_of(group, "other_rate"));
        pad(out, start, EXAMPLES_COLUMN);
        add_examples(group, out);
        text_add(out, "\n");
    }
}

static void add_heading(const char *words, text *out) {
    text_add(out, "\n%11s  %-*sepisodes\n", "failures", EXAMPLES_COLUMN - 13, words);
}

void failures_write(const json_t *failures, text *out) {
    if (number_of(failures, "count") == 0.0)
        return;
    const char *places = word_of(failures, "places");
    const bool is_skipped = strcmp(places, "skipped") == 0, has_none = strcmp(places, "none") == 0;
    add_heading(is_skipped ? "how (--places finds where, and who stops moving)"
                : has_none ? "how (for where, give the task a stampede_draw)"
                           : "how and where",
                out);
    write_places(json_object_get(failures, "groups"), !is_skipped && !has_none, out);
    if (json_array_size(json_object_get(failures, "parameters")) > 0)
        add_heading("with which parameters", out);
    write_values(json_object_get(failures, "parameters"), out);
    if (strcmp(places, "still") == 0)
        text_add(out,
                 "\nThe point that is taken for the character hardly ever moves. If it is another "
                 "thing's, see docs/guide/failures.md.\n");
    text_add(out, "\n");
}

void failures_write_replay(const json_t *failures, const char *command, text *out) {
    uint32_t episodes[MOST_SHOWN_GROUPS];
    const int count = failures_examples(failures, SHOWN_GROUPS, episodes);
    if (count > 0)
        text_add(out, "To replay one of each group of failures: %s", command);
    for (int i = 0; i < count; i++)
        text_add(out, "%u%s", episodes[i], i + 1 < count ? "," : "\n");
}

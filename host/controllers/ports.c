#include "host/controllers/ports.h"

#include <math.h>
#include <string.h>

#include "host/base/suggest.h"
#include "kernels/controllers/ports.h"

int port_find(const port_list *ports, const char *name) {
    for (int i = 0; i < ports->count; i++) {
        if (same_name(ports->items[i].name, name))
            return i;
    }
    return -1;
}

stampede_status port_refuse(const port_list *ports, const char *kind, const char *name,
                            stampede_error *error) {
    suggestion hint = {.wanted = name};
    for (int i = 0; i < ports->count; i++)
        suggestion_offer(&hint, ports->items[i].name);
    return BAD_INPUT(error, "the task has no %s '%s'. %s", kind, name, suggestion_remedy(&hint));
}

static bool same_letter(char a, char b) {
    return same_name((char[]){a, '\0'}, (char[]){b, '\0'});
}

static bool fits_pattern(const char *name, const char *pattern) {
    const char *after_star = NULL, *star_end = NULL; // of the latest *, and of what it stands for
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = name;
        } else if (same_letter(*name, *pattern)) {
            name++;
            pattern++;
        } else if (after_star) {
            pattern = after_star;
            name = ++star_end;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static bool is_element(const char *name, const char *array) {
    for (; *array && same_letter(*name, *array); array++)
        name++;
    return !*array && name[0] == '_' && name[1] && !name[1 + strspn(name + 1, "0123456789")];
}

stampede_status ports_select(const port_list *ports, const char *kind, const name_list *names,
                             int places[MAX_PORTS], int *count, stampede_error *error) {
    bool taken[MAX_PORTS] = {false}, named[MAX_PORTS] = {false};
    *count = 0;
    for (int n = 0; n < names->count; n++) {
        const char *name = names->values[n];
        const int exact = port_find(ports, name);
        if (exact >= 0 && named[exact])
            return BAD_INPUT(error, "the %s '%s' is listed twice. Keep one.", kind,
                             ports->items[exact].name);
        bool any = false;
        for (int i = 0; i < ports->count; i++) {
            const char *each = ports->items[i].name;
            if (exact >= 0 ? i != exact : !fits_pattern(each, name) && !is_element(each, name))
                continue;
            if (!taken[i])
                places[(*count)++] = i;
            any = taken[i] = true;
            named[i] |= i == exact;
        }
        if (!any && strchr(name, '*'))
            return BAD_INPUT(error,
                             "the pattern '%s' fits no %s of the task, such as '%s'. Mend it, or "
                             "remove it.",
                             name, kind, ports->items[0].name);
        if (!any)
            return port_refuse(ports, kind, name, error);
    }
    return STAMPEDE_OK;
}

stampede_status port_add(arena *pool, port_list *ports, const port *original,
                         stampede_error *error) {
    port *added;
    ARENA_APPEND(pool, ports->items, ports->count, added, error);
    float *points = arena_take(pool, (size_t)original->point_count, sizeof *points);
    *added = *original;
    added->name = arena_format(pool, "%s", original->name);
    added->field = arena_format(pool, "%s", original->field ? original->field : "");
    added->points = points;
    added->mask = original->mask ? arena_format(pool, "%s", original->mask) : NULL;
    if (!added->name || !added->field || !points || !added->mask != !original->mask)
        return NO_MEMORY(error);
    for (int i = 0; i < original->point_count; i++)
        points[i] = original->points[i];
    return STAMPEDE_OK;
}

const char *port_fault(const port *checked) {
    const float width = checked->high - checked->low;
    if (!(width >= 1e-30f && width <= 4e30f))
        return "needs a finite range, with the lower end first";
    if (checked->point_count > MAX_POINTS)
        return "lists more than 1024 values";
    for (int i = 0; i < checked->point_count; i++) {
        if (!isfinite(checked->points[i]) ||
            (i > 0 && checked->points[i] <= checked->points[i - 1]))
            return "needs its listed values in rising order";
    }
    return NULL;
}

bool ports_allow_the_same(const port *a, const port *b) {
    bool same = a->low == b->low && a->high == b->high && a->point_count == b->point_count;
    for (int i = 0; same && i < a->point_count; i++)
        same = a->points[i] == b->points[i];
    return same;
}

float port_at_rest(const port *action) {
    if (action->point_count == 0)
        return lane_clamp(0.0f, action->low, action->high);
    float nearest = action->points[0];
    for (int i = 1; i < action->point_count; i++)
        nearest = action_nearest(nearest, 0.0f, action->points[i - 1], action->points[i]);
    return nearest;
}

void port_emit_nearest(const port *action, const char *variable, text *out) {
    if (action->point_count == 0) {
        text_add(out, "    %s = lane_clamp(%s, %s, %s);\n", variable, variable,
                 show_literal(action->low).chars, show_literal(action->high).chars);
        return;
    }
    text_add(out, "    {\n        lane_float nearest = lane_all(%s);\n",
             show_literal(action->points[0]).chars);
    for (int i = 1; i < action->point_count; i++)
        text_add(out, "        nearest = action_nearest(nearest, %s, %s, %s);\n", variable,
                 show_literal(action->points[i - 1]).chars, show_literal(action->points[i]).chars);
    text_add(out, "        %s = nearest;\n    }\n", variable);
}

void port_describe(const port *described, const char *points_name, text *out) {
    text_add(out, "%s: %s to %s", described->name, show_float(described->low).chars,
             show_float(described->high).chars);
    for (int i = 0; i < described->point_count; i++)
        text_add(out, "%s%s %s", i == 0 ? "; " : ",", i == 0 ? points_name : "",
                 show_float(described->points[i]).chars);
    if (described->mask)
        text_add(out, "; masked by %s", described->mask);
}

void ports_list_names(const port_list *ports, text *out) {
    for (int i = 0; i < ports->count; i++)
        text_add(out, "%s%s", i > 0 ? "\n" : "", ports->items[i].name);
}

void ports_save(const port_list *ports, const char *points_name, archive *store,
                const char *group) {
    text names = {0};
    ports_list_names(ports, &names);
    float *ranges = arena_take(&store->pool, 2 * (size_t)ports->count, sizeof *ranges);
    for (int i = 0; ranges && i < ports->count; i++) {
        ranges[2 * (size_t)i] = ports->items[i].low;
        ranges[2 * (size_t)i + 1] = ports->items[i].high;
    }
    archive_add_built_text(store, group, "names", &names);
    archive_add_matrix(store, group, "ranges", ARRAY_FLOAT32, ranges, (size_t)ports->count, 2);
    for (int i = 0; i < ports->count; i++) {
        if (ports->items[i].point_count > 0)
            archive_add_vector(store, group, archive_group(store, "%s_%d", points_name, i),
                               ARRAY_FLOAT32, ports->items[i].points,
                               (size_t)ports->items[i].point_count);
        if (ports->items[i].mask)
            archive_add_text(store, group, archive_group(store, MASK_DATASET "%d", i),
                             ports->items[i].mask);
    }
}

static stampede_status load_mask(arena *pool, port *loaded, size_t place, const archive *store,
                                 const char *group, stampede_error *error) {
    char name[32];
    char *mask;
    format_into(name, sizeof name, MASK_DATASET "%zu", place);
    if (!archive_find(store, group, name))
        return STAMPEDE_OK;
    TRY(archive_get_text(store, group, name, pool, &mask, error));
    if (loaded->point_count == 0 || !stampede_is_mask_name(mask))
        return archive_refuse(store, group, name, MASK_FAULT, error);
    loaded->mask = mask;
    return STAMPEDE_OK;
}

stampede_status ports_load(arena *pool, port_list *ports, const char *points_name,
                           const archive *store, const char *group, stampede_error *error) {
    char *names;
    named_array ranges = {"ranges", ARRAY_FLOAT32, 2, {ANY_LENGTH, 2}, NULL};
    TRY(archive_get_text(store, group, "names", pool, &names, error));
    TRY(archive_get(store, group, &ranges, error));
    if (ranges.shape[0] < 1 || ranges.shape[0] > MAX_PORTS)
        return archive_refuse(store, group, "ranges", "has too few or too many rows", error);
    for (size_t i = 0; i < ranges.shape[0]; i++) {
        const float *range = (const float *)ranges.data + 2 * i;
        port loaded = {.name = next_line(&names), .low = range[0], .high = range[1]};
        if (!loaded.name || !loaded.name[0] || port_find(ports, loaded.name) >= 0)
            return archive_refuse(store, group, "names", "needs one new name for each range",
                                  error);
        char name[32];
        format_into(name, sizeof name, "%s_%zu", points_name, i);
        named_array points = {name, ARRAY_FLOAT32, 1, {ANY_LENGTH}, NULL};
        if (archive_find(store, group, name)) {
            TRY(archive_get(store, group, &points, error));
            loaded.points = points.data;
            loaded.point_count =
                points.shape[0] > MAX_POINTS ? MAX_POINTS + 1 : (int)points.shape[0];
        }
        if (port_fault(&loaded))
            return archive_refuse(store, group, loaded.points ? name : "ranges",
                                  port_fault(&loaded), error);
        TRY(load_mask(pool, &loaded, i, store, group, error));
        TRY(port_add(pool, ports, &loaded, error));
    }
    if (next_line(&names))
        return archive_refuse(store, group, "names", "has more names than there are ranges", error);
    return STAMPEDE_OK;
}

stampede_status choices_check(const port_list *actions, const char *user, int most,
                              stampede_error *error) {
    double count = 1.0;
    for (const port *action = actions->items; action < actions->items + actions->count; action++) {
        if (action->point_count == 0)
            return BAD_INPUT(error,
                             "%s needs actions that are choices, and '%s' is a range. Declare it "
                             "with STAMPEDE_CHOICE, leave it out of controller.actions, or train "
                             "an mlp with the learner ga.",
                             user, action->name);
        count *= action->point_count;
    }
    if (count > most)
        return BAD_INPUT(error,
                         "the actions' choices make %.0f combinations, and %s takes at most %d. "
                         "Offer fewer, or train an mlp with the learner ga.",
                         count, user, most);
    return STAMPEDE_OK;
}

int nearest_choice(const port *action, float wanted) {
    int nearest = 0;
    for (int k = 1; k < action->point_count; k++) {
        if (fabsf(action->points[k] - wanted) < fabsf(action->points[nearest] - wanted))
            nearest = k;
    }
    return nearest;
}

int choices_count(const port_list *actions) {
    int count = 1;
    for (int i = 0; i < actions->count; i++)
        count *= actions->items[i].point_count;
    return count;
}

void choices_emit_values(const port_list *actions, const char *target, const char *suffix,
                         text *out) {
    for (int i = actions->count - 1; i >= 0; i--) {
        const port *action = &actions->items[i];
        text_add(out, "    {\n        const int digit = choice %% %d;\n        float value = %s;\n",
                 action->point_count, show_literal(action->points[0]).chars);
        for (int digit = 1; digit < action->point_count; digit++)
            text_add(out, "        value = digit == %d ? %s : value;\n", digit,
                     show_literal(action->points[digit]).chars);
        text_add(out, "        %s[%d]%s = value;\n        choice /= %d;\n    }\n", target, i,
                 suffix, action->point_count);
    }
}

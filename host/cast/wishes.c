#include "host/cast/wishes.h"

#include <string.h>

#include "host/base/characters.h"
#include "host/base/suggest.h"

enum {
    LONGEST_NAME = 63
};

// One item of an option's list.
typedef struct {
    const char *option, *list; // for messages
    const char *name;
    double number;
} named_number;

typedef stampede_status item_taker(void *context, const named_number *item, stampede_error *error);

static stampede_status take_items(arena *pool, const char *option, const char *example,
                                  const char *const *lists, item_taker *take, void *context,
                                  stampede_error *error) {
    for (; lists && *lists; lists++) {
        for (const char *rest = *lists; *rest; rest += *rest == ',') {
            const size_t length = strcspn(rest, ",");
            char *name = arena_copy(pool, rest, length);
            if (!name)
                return NO_MEMORY(error);
            char *equals = strchr(name, '=');
            named_number item = {option, *lists};
            if (!equals || !parse_real(trim(equals + 1), &item.number))
                return BAD_INPUT(error,
                                 "%s %s: '%.*s' is not a name, '=' and a number with a decimal "
                                 "point. Write: %s %s",
                                 option, *lists, (int)length, rest, option, example);
            *equals = '\0';
            item.name = trim(name);
            TRY(take(context, &item, error));
            rest += length;
        }
    }
    return STAMPEDE_OK;
}

static stampede_status take_level(void *context, const named_number *item, stampede_error *error) {
    cast_wishes *self = context;
    const size_t length = strlen(item->name);
    if (length == 0 || length > LONGEST_NAME || !is_plain_name(item->name))
        return BAD_INPUT(error,
                         "--levels %s: a level is saved under its name, so it cannot be '%s'. Use "
                         "up to %d letters, digits, '_' and '-'.",
                         item->list, item->name, LONGEST_NAME);
    if (!(item->number >= 0.0 && item->number <= 1.0))
        return BAD_INPUT(error,
                         "--levels %s: %g is no success rate. Give a share from 0 to 1, such as "
                         "0.2 for 20%%.",
                         item->list, item->number);
    for (int i = 0; i < self->level_count; i++) {
        if (same_name(self->levels[i].name, item->name))
            return BAD_INPUT(error, "--levels %s: '%s' is there twice. Keep one.", item->list,
                             item->name);
    }
    if (self->level_count == MOST_LEVELS)
        return BAD_INPUT(error, "--levels: a cast has at most %d levels. List fewer.", MOST_LEVELS);
    self->levels[self->level_count++] = (level_wish){item->name, item->number};
    return STAMPEDE_OK;
}

stampede_status wishes_take_levels(cast_wishes *self, arena *pool, const char *const *lists,
                                   stampede_error *error) {
    const char *example = "easy=0.2,medium=0.5,hard=0.8";
    TRY(take_items(pool, "--levels", example, lists, take_level, self, error));
    return self->level_count > 0
               ? STAMPEDE_OK
               : BAD_INPUT(error, "cast needs each level's success rate. Write: --levels %s",
                           example);
}

typedef struct {
    cast_wishes *self;
    const name_list *metrics;
    bool are_floors;
} bound_reader;

static stampede_status take_bound(void *context, const named_number *item, stampede_error *error) {
    const bound_reader *in = context;
    cast_wishes *self = in->self;
    suggestion hint = {.wanted = item->name};
    int metric = 0;
    for (; metric < in->metrics->count && !same_name(in->metrics->values[metric], item->name);
         metric++)
        suggestion_offer(&hint, in->metrics->values[metric]);
    if (metric == in->metrics->count)
        return BAD_INPUT(error, "%s %s: the task has no metric '%s'. %s", item->option, item->list,
                         item->name,
                         metric > 0 ? suggestion_remedy(&hint)
                                    : "Declare one with STAMPEDE_METRIC, and set it in "
                                      "stampede_judge.");
    for (const metric_bound *other = self->bounds; other < self->bounds + self->bound_count;
         other++) {
        if (other->metric == metric &&
            (other->is_floor == in->are_floors ||
             (in->are_floors ? item->number > other->value : item->number < other->value)))
            return BAD_INPUT(error, "%s %s: '%s' is already bound to at %s %g. Keep one bound.",
                             item->option, item->list, item->name,
                             other->is_floor ? "least" : "most", other->value);
    }
    self->bounds[self->bound_count++] = (metric_bound){metric, in->are_floors, item->number};
    return STAMPEDE_OK;
}

stampede_status wishes_take_bounds(cast_wishes *self, arena *pool, const char *const *lists,
                                   bool are_floors, const name_list *metrics,
                                   stampede_error *error) {
    return take_items(pool, are_floors ? "--at-least" : "--at-most",
                      are_floors ? "gates=3" : "crashed=0.05", lists, take_bound,
                      &(bound_reader){self, metrics, are_floors}, error);
}

// Senses are kept under the game's names, whatever the controller, so they outlast a reload, and a
// game may give more than a controller reads.
#include "host/plugins/godot/brain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/plugins/godot/controller.h"

#define FLOATS GODOT_TYPE(PACKED_FLOAT32_ARRAY)
#define NAME GODOT_TYPE(STRING_NAME)

enum {
    MOST_CHARACTERS = 1 << 20,
    MOST_NAMES = 4096,
};

typedef struct {
    float value;
    bool given;
} sense_cell;

// A name that the game has used.
typedef struct {
    godot_name name;
    int place;         // in the controller's row, or -1
    sense_cell *cells; // of a sense, for each character
} column;

typedef struct {
    column *items;
    int count;
    int (*find)(const stampede_controller *controller, const char *name);
} column_list;

typedef struct {
    godot_instance instance;
    controller_resource *resource; // or null
    godot_value holder;            // keeps it alive
    size_t characters;
    column_list senses, actions;
    double clock;
    // These suit the controller that has this checksum. They are null until there is one.
    uint32_t checksum;
    float *sense_rows, *memory, *action_rows; // [character][...]
    size_t sense_count, memory_count, action_count;
} brain;

static const stampede_controller *loaded_of(const brain *self) {
    return self->resource ? self->resource->loaded : NULL;
}

// What an error is about: the controller's file, or else the node.
static godot_text subject_of(const brain *self) {
    if (self->resource)
        return controller_name(self->resource);
    godot_name name = {NULL};
    godot_call("Node", "get_name", 2002593661, self->instance.object, NULL, &name);
    const godot_text text = godot_name_text(&name);
    godot_destroy(NAME, &name);
    return text.chars[0] ? text : (godot_text){"StampedeBrain"};
}

static uint64_t checksum_of(const brain *self) {
    return loaded_of(self) ? stampede_checksum(loaded_of(self)) : 0;
}

// Says it once for each controller and `detail`.
#define COMPLAIN(self, detail, format, ...)                                                        \
    do {                                                                                           \
        if (godot_is_news(format, checksum_of(self) << 31 ^ (uintptr_t)(detail)))                  \
            godot_error("%s: " format, subject_of(self).chars, __VA_ARGS__);                       \
    } while (0)

static void complain_of_memory(const brain *self) {
    COMPLAIN(self, 0, "there is not enough memory for %d characters. Lower character_count.",
             (int)self->characters);
}

// ---- Fitting the arrays to the controller and the number of characters

// Gives `wanted` rows, of which those after the `old` ones are zeros. On failure, frees them.
static void *with_rows(void *rows, size_t old, size_t wanted, size_t row_bytes) {
    char *made = realloc(rows, wanted * row_bytes + 1);
    if (!made)
        free(rows);
    else if (wanted > old)
        memset(made + old * row_bytes, 0, (wanted - old) * row_bytes);
    return made;
}

static void drop_rows(brain *self) {
    free(self->sense_rows), free(self->memory), free(self->action_rows);
    self->sense_rows = self->memory = self->action_rows = NULL;
}

static bool fit_rows(brain *self, size_t old) {
    const size_t count = self->characters;
    self->sense_rows = with_rows(self->sense_rows, old, count, self->sense_count * sizeof(float));
    self->memory = with_rows(self->memory, old, count, self->memory_count * sizeof(float));
    self->action_rows =
        with_rows(self->action_rows, old, count, self->action_count * sizeof(float));
    if (self->sense_rows && self->memory && self->action_rows)
        return true;
    drop_rows(self);
    complain_of_memory(self);
    return false;
}

static void place_column(const column_list *list, column *each, const stampede_controller *in) {
    each->place = in ? list->find(in, godot_name_text(&each->name).chars) : -1;
}

// Gives the controller, with the arrays fitted to it, or null once an error has said why not.
// Memory suits only the file that made it, so another file starts afresh.
static const stampede_controller *prepare(brain *self) {
    const stampede_controller *loaded = loaded_of(self);
    if (!loaded) {
        if (!self->resource || !self->resource->refused)
            COMPLAIN(self, 0, "there is no controller. Set the brain's controller to %s.",
                     "a file from 'stampede export RUN -o NAME.h5'");
        return NULL;
    }
    if (self->memory && self->checksum == stampede_checksum(loaded))
        return loaded;
    self->checksum = stampede_checksum(loaded);
    self->clock = 0.0;
    self->sense_count = (size_t)stampede_sense_count(loaded);
    self->memory_count = (size_t)stampede_memory_count(loaded);
    self->action_count = (size_t)stampede_action_count(loaded);
    for (int i = 0; i < self->senses.count; i++)
        place_column(&self->senses, &self->senses.items[i], loaded);
    for (int i = 0; i < self->actions.count; i++)
        place_column(&self->actions, &self->actions.items[i], loaded);
    return fit_rows(self, 0) ? loaded : NULL;
}

// Gives the name's column, which is added if it is new, or null.
static column *column_of(brain *self, column_list *list, const godot_name *name) {
    for (int i = 0; i < list->count; i++) {
        if (list->items[i].name.shared == name->shared)
            return &list->items[i];
    }
    if (list->count == MOST_NAMES) {
        COMPLAIN(self, 0, "the game has used more than %d names. Use those of the task.",
                 MOST_NAMES);
        return NULL;
    }
    column *items = realloc(list->items, ((size_t)list->count + 1) * sizeof *items);
    if (!items) {
        complain_of_memory(self);
        return NULL;
    }
    list->items = items;
    column *added = &items[list->count++];
    *added = (column){{NULL}, -1, NULL};
    godot_copy(NAME, &added->name, name);
    // Its place is in the controller that the rows suit, so any other must fit them again.
    const stampede_controller *loaded = loaded_of(self);
    if (!loaded || stampede_checksum(loaded) != self->checksum)
        drop_rows(self);
    place_column(list, added, loaded);
    return added;
}

static bool has_character(const brain *self, const void *argument, size_t *character) {
    const int64_t asked = *(const int64_t *)argument;
    *character = (size_t)asked;
    if (asked >= 0 && (uint64_t)asked < self->characters)
        return true;
    COMPLAIN(self, 0,
             "there is no character %.0f, since character_count is %d and the first is 0. Raise "
             "character_count, or mend the number.",
             (double)asked, (int)self->characters);
    return false;
}

// ---- Properties

static void set_controller(void *instance, const void *const *arguments, void *result) {
    brain *self = instance;
    (void)result;
    GDExtensionObjectPtr object = arguments[0] ? *(void *const *)arguments[0] : NULL;
    controller_resource *resource = godot_instance_of(&controller_class, object);
    if (object && !resource) {
        COMPLAIN(self, 0, "a brain's controller must be a %s. Load an .h5 file.",
                 controller_class.name);
        return;
    }
    godot_value old = self->holder;
    self->holder = godot_hold(object);
    self->resource = resource;
    godot.variant_destroy(&old);
}

static void get_controller(void *instance, const void *const *arguments, void *result) {
    const brain *self = instance;
    (void)arguments;
    godot.ref_set_object(result, self->resource ? self->resource->instance.object : NULL);
}

// Characters that stay keep all that they have.
static void set_character_count(void *instance, const void *const *arguments, void *result) {
    brain *self = instance;
    (void)result;
    const int64_t wanted = *(const int64_t *)arguments[0];
    if (wanted < 0 || wanted > MOST_CHARACTERS) {
        COMPLAIN(self, 0, "character_count cannot be %.0f. Use 0 to %d.", (double)wanted,
                 MOST_CHARACTERS);
        return;
    }
    const size_t old = self->characters;
    self->characters = (size_t)wanted;
    if (self->memory)
        fit_rows(self, old);
    for (int i = 0; i < self->senses.count; i++) {
        column *sense = &self->senses.items[i];
        if (sense->cells)
            sense->cells = with_rows(sense->cells, old, self->characters, sizeof *sense->cells);
    }
}

static void get_character_count(void *self, const void *const *arguments, void *result) {
    (void)arguments;
    *(int64_t *)result = (int64_t)((const brain *)self)->characters;
}

// ---- Senses

static sense_cell *cells_of(brain *self, const godot_name *name) {
    column *sense = column_of(self, &self->senses, name);
    if (sense && !sense->cells)
        sense->cells = with_rows(NULL, 0, self->characters, sizeof *sense->cells);
    if (sense && !sense->cells)
        complain_of_memory(self);
    return sense ? sense->cells : NULL;
}

static void set_sense(void *self, const void *const *arguments, void *result) {
    (void)result;
    size_t character;
    sense_cell *cells =
        has_character(self, arguments[2], &character) ? cells_of(self, arguments[0]) : NULL;
    if (cells)
        cells[character] = (sense_cell){(float)*(const double *)arguments[1], true};
}

// A list of the wrong length is used as far as it goes, so that it draws no second error.
static void set_senses(void *instance, const void *const *arguments, void *result) {
    brain *self = instance;
    (void)result;
    const size_t count = godot_count(FLOATS, arguments[1]);
    if (count != self->characters)
        COMPLAIN(self, 0,
                 "set_senses has %.0f values of '%s', but character_count is %d. Give one for each "
                 "character.",
                 (double)count, godot_name_text(arguments[0]).chars, (int)self->characters);
    const float *values =
        count > 0 ? godot.packed_float32_array_operator_index_const(arguments[1], 0) : NULL;
    sense_cell *cells = cells_of(self, arguments[0]);
    for (size_t i = 0; cells && i < self->characters; i++)
        cells[i] = (sense_cell){i < count ? values[i] : 0.0f, true};
}

static void add_name(godot_text *list, const char *name) {
    const size_t used = strlen(list->chars);
    if (used + strlen(name) + 8 < sizeof list->chars)
        snprintf(list->chars + used, sizeof list->chars - used, "%s%s", used ? ", " : "", name);
    else if (!strstr(list->chars, "..."))
        snprintf(list->chars + used, sizeof list->chars - used, "...");
}

// A name that is misspelt shows among those that the controller does not read.
static godot_text unread_senses(const brain *self) {
    godot_text names = {""};
    for (int i = 0; i < self->senses.count; i++) {
        if (self->senses.items[i].place < 0)
            add_name(&names, godot_name_text(&self->senses.items[i].name).chars);
    }
    return names;
}

// Fills one place of every row. Gives the first character that lacks the sense, or their number.
static size_t gather(brain *self, size_t place) {
    const sense_cell *cells = NULL;
    for (int i = 0; i < self->senses.count; i++)
        cells = self->senses.items[i].place == (int)place ? self->senses.items[i].cells : cells;
    size_t lacking = self->characters;
    for (size_t i = self->characters; i-- > 0;) {
        self->sense_rows[i * self->sense_count + place] = cells ? cells[i].value : 0.0f;
        lacking = cells && cells[i].given ? lacking : i;
    }
    return lacking;
}

// ---- Deciding

static void is_due(void *instance, const void *const *arguments, void *result) {
    brain *self = instance;
    const stampede_controller *loaded = prepare(self);
    *(GDExtensionBool *)result =
        loaded && stampede_decision_due(loaded, &self->clock, *(const double *)arguments[0]);
}

static void decide(void *instance, const void *const *arguments, void *result) {
    brain *self = instance;
    (void)arguments, (void)result;
    const stampede_controller *loaded = prepare(self);
    if (!loaded)
        return;
    godot_text missing = {""};
    size_t first = self->characters;
    for (size_t place = 0; place < self->sense_count; place++) {
        const size_t lacking = gather(self, place);
        if (lacking < self->characters)
            add_name(&missing, stampede_sense_at(loaded, (int)place)->name);
        first = lacking < first ? lacking : first;
    }
    if (first < self->characters) {
        const godot_text unread = unread_senses(self);
        COMPLAIN(self, 0,
                 "senses have not been set, and count as 0: %s (first for character %d). Call "
                 "set_sense before decide.%s%s%s",
                 missing.chars, (int)first,
                 unread.chars[0] ? " The game has set these, which the controller does not read: "
                                 : "",
                 unread.chars, unread.chars[0] ? "." : "");
    }
    stampede_act_batch(loaded, self->characters, self->sense_rows, self->memory, self->action_rows);
}

// ---- Actions

static godot_text action_names(const stampede_controller *loaded) {
    godot_text names = {""};
    for (int i = 0; i < stampede_action_count(loaded); i++)
        add_name(&names, stampede_action_at(loaded, i)->name);
    return names;
}

// Gives the action in the first character's row, or null.
static const float *find_action(brain *self, const godot_name *name) {
    const stampede_controller *loaded = prepare(self);
    const column *action = loaded ? column_of(self, &self->actions, name) : NULL;
    if (action && action->place < 0)
        COMPLAIN(self, name->shared, "there is no action '%s'. Use one of these: %s.",
                 godot_name_text(name).chars, action_names(loaded).chars);
    return action && action->place >= 0 ? self->action_rows + action->place : NULL;
}

static void get_action(void *instance, const void *const *arguments, void *result) {
    brain *self = instance;
    size_t character;
    const float *action =
        has_character(self, arguments[1], &character) ? find_action(self, arguments[0]) : NULL;
    *(double *)result = action ? action[character * self->action_count] : 0.0;
}

static void get_actions(void *instance, const void *const *arguments, void *result) {
    brain *self = instance;
    const float *action = find_action(self, arguments[0]);
    if (!godot_resize(FLOATS, result, self->characters))
        return;
    float *values = godot.packed_float32_array_operator_index(result, 0);
    for (size_t i = 0; i < self->characters; i++)
        values[i] = action ? action[i * self->action_count] : 0.0f;
}

// ---- Memory

// Gives null if there is no such character, or no controller.
static float *memory_of(brain *self, const void *argument) {
    size_t character;
    return has_character(self, argument, &character) && prepare(self)
               ? self->memory + character * self->memory_count
               : NULL;
}

static void reset(void *instance, const void *const *arguments, void *result) {
    brain *self = instance;
    (void)result;
    float *memory = memory_of(self, arguments[0]);
    if (!memory)
        return;
    const size_t character = (size_t) * (const int64_t *)arguments[0];
    memset(memory, 0, self->memory_count * sizeof *memory);
    memset(self->action_rows + character * self->action_count, 0,
           self->action_count * sizeof(float));
}

static void get_state_name(void *self, const void *const *arguments, void *result) {
    const float *memory = memory_of(self, arguments[0]);
    godot_set_string(result, memory ? stampede_state_name(loaded_of(self), memory) : "");
}

static void get_memory(void *instance, const void *const *arguments, void *result) {
    brain *self = instance;
    const float *memory = memory_of(self, arguments[0]);
    if (godot_resize(FLOATS, result, memory ? self->memory_count : 0) && memory)
        memcpy(godot.packed_float32_array_operator_index(result, 0), memory,
               self->memory_count * sizeof *memory);
}

static void set_memory(void *instance, const void *const *arguments, void *result) {
    brain *self = instance;
    (void)result;
    float *memory = memory_of(self, arguments[1]);
    const size_t count = godot_count(FLOATS, arguments[0]);
    if (memory && count != self->memory_count)
        COMPLAIN(self, 0,
                 "set_memory has %.0f values, but a character's memory has %d. Give what "
                 "get_memory gave with the same controller.",
                 (double)count, (int)self->memory_count);
    else if (memory && count > 0)
        memcpy(memory, godot.packed_float32_array_operator_index_const(arguments[0], 0),
               count * sizeof *memory);
}

// ---- The class

static void start(void *instance) {
    brain *self = instance;
    self->characters = 1;
    self->senses.find = stampede_find_sense;
    self->actions.find = stampede_find_action;
}

static void drop_columns(column_list *list) {
    for (int i = 0; i < list->count; i++) {
        godot_destroy(NAME, &list->items[i].name);
        free(list->items[i].cells);
    }
    free(list->items);
}

static void finish(void *instance) {
    brain *self = instance;
    drop_rows(self);
    drop_columns(&self->senses);
    drop_columns(&self->actions);
    godot.variant_destroy(&self->holder);
}

#define CONTROLLER GODOT_TYPE(OBJECT), "controller", "StampedeController"
#define COUNT GODOT_TYPE(INT), "character_count"
#define CHARACTER GODOT_TYPE(INT), "character"
#define REAL GODOT_TYPE(FLOAT)

static const godot_method methods[] = {
    {"set_controller", set_controller, {0}, {{CONTROLLER}}},
    {"get_controller", get_controller, {CONTROLLER}},
    {"set_character_count", set_character_count, {0}, {{COUNT}}},
    {"get_character_count", get_character_count, {COUNT}},
    {"set_sense", set_sense, {0}, {{NAME, "sense"}, {REAL, "value"}, {CHARACTER}}, true},
    {"set_senses", set_senses, {0}, {{NAME, "sense"}, {FLOATS, "values"}}},
    {"is_due", is_due, {GODOT_TYPE(BOOL)}, {{REAL, "delta"}}},
    {"decide", decide},
    {"get_action", get_action, {REAL}, {{NAME, "action"}, {CHARACTER}}, true},
    {"get_actions", get_actions, {FLOATS}, {{NAME, "action"}}},
    {"reset", reset, {0}, {{CHARACTER}}, true},
    {"get_state_name", get_state_name, {GODOT_TYPE(STRING)}, {{CHARACTER}}, true},
    {"get_memory", get_memory, {FLOATS}, {{CHARACTER}}, true},
    {"set_memory", set_memory, {0}, {{FLOATS, "memory"}, {CHARACTER}}, true},
    {NULL},
};

static const godot_property properties[] = {
    {{CONTROLLER}},
    {{COUNT}, "0,1000,1,or_greater"},
    {{0}},
};

const godot_class brain_class = {"StampedeBrain", "Node",  sizeof(brain), start,
                                 finish,          methods, properties};

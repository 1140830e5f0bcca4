#include "host/plugins/godot/recorder.h"

#include <limits.h>
#include <stampede/record.h>
#include <stdlib.h>
#include <string.h>

#define FLOATS GODOT_TYPE(PACKED_FLOAT32_ARRAY)
#define STRINGS GODOT_TYPE(PACKED_STRING_ARRAY)
#define TEXT GODOT_TYPE(STRING)
#define WHOLE GODOT_TYPE(INT)

typedef struct {
    godot_instance instance;
    stampede_recorder *out; // null unless it is open
    godot_text path;
    size_t sense_count, action_count;
    bool has_failed; // a row was lost, and an error has said why
} recorder;

// Gives a null-ended list that one `free` releases, or null.
static const char **names_of(const void *array, size_t count) {
    const char **names = calloc(1, (count + 1) * sizeof *names + count * sizeof(godot_text));
    for (size_t i = 0; names && i < count; i++) {
        godot_text *copy = (godot_text *)(names + count + 1) + i;
        *copy =
            godot_string_text(godot.packed_string_array_operator_index((void *)array, (int64_t)i));
        names[i] = copy->chars;
    }
    return names;
}

// Turns user:// and res:// into paths that the C library knows.
static godot_text global_path(const void *path) {
    godot_name name = godot_name_of("ProjectSettings");
    godot_value global = {{0}};
    godot_call("ProjectSettings", "globalize_path", 3135753539, godot.global_get_singleton(&name),
               (const void *[]){path}, &global);
    const godot_text text = godot_string_text(&global);
    godot_destroy(TEXT, &global);
    godot_destroy(GODOT_TYPE(STRING_NAME), &name);
    return text;
}

static bool finish_file(recorder *self) {
    stampede_error error;
    const bool is_whole = stampede_recorder_close(self->out, &error) == STAMPEDE_OK;
    if (!is_whole && !self->has_failed)
        godot_error("%s", error.message);
    self->out = NULL;
    return is_whole && !self->has_failed;
}

static void open_file(void *instance, const void *const *arguments, void *result) {
    recorder *self = instance;
    finish_file(self);
    self->path = global_path(arguments[0]);
    self->sense_count = godot_count(STRINGS, arguments[1]);
    self->action_count = godot_count(STRINGS, arguments[2]);
    const char **senses = names_of(arguments[1], self->sense_count);
    const char **actions = names_of(arguments[2], self->action_count);
    const bool is_cut = strlen(self->path.chars) + 8 > sizeof self->path.chars;
    stampede_error error = {
        "out of memory, or the recording's path is too long. Use a shorter one."};
    self->has_failed = !senses || !actions || is_cut ||
                       stampede_recorder_open(self->path.chars, senses, actions,
                                              (float)*(const double *)arguments[3], &self->out,
                                              &error) != STAMPEDE_OK;
    if (self->has_failed)
        godot_error("%s", error.message);
    free(senses);
    free(actions);
    *(GDExtensionBool *)result = !self->has_failed;
}

// The reader refuses -1, with its line.
static int whole_of(const void *argument) {
    const int64_t value = *(const int64_t *)argument;
    return value < 0 || value > INT_MAX ? -1 : (int)value;
}

// After one error it does nothing, since a game would repeat its mistake in every frame.
static void add(void *instance, const void *const *arguments, void *result) {
    recorder *self = instance;
    (void)result;
    if (self->has_failed)
        return;
    const size_t senses = godot_count(FLOATS, arguments[2]);
    const size_t actions = godot_count(FLOATS, arguments[3]);
    stampede_error error;
    self->has_failed = true;
    if (!self->out)
        godot_error("StampedeRecorder: no file is open. Call open before add.");
    else if (senses != self->sense_count || actions != self->action_count)
        godot_error("%s: add has %.0f senses and %.0f actions, but open named %.0f and %.0f. Give "
                    "a value for each name.",
                    self->path.chars, (double)senses, (double)actions, (double)self->sense_count,
                    (double)self->action_count);
    else if (stampede_recorder_add(self->out, whole_of(arguments[0]), whole_of(arguments[1]),
                                   whole_of(arguments[4]),
                                   godot.packed_float32_array_operator_index_const(arguments[2], 0),
                                   godot.packed_float32_array_operator_index_const(arguments[3], 0),
                                   &error) != STAMPEDE_OK)
        godot_error("%s", error.message);
    else
        self->has_failed = false;
}

static void close_file(void *self, const void *const *arguments, void *result) {
    (void)arguments;
    *(GDExtensionBool *)result = finish_file(self);
}

static void finish(void *self) {
    finish_file(self);
}

static const godot_method methods[] = {
    {"open",
     open_file,
     {GODOT_TYPE(BOOL)},
     {{TEXT, "path"},
      {STRINGS, "senses"},
      {STRINGS, "actions"},
      {GODOT_TYPE(FLOAT), "tick_seconds"}}},
    {"add",
     add,
     {0},
     {{WHOLE, "episode"},
      {WHOLE, "tick"},
      {FLOATS, "senses"},
      {FLOATS, "actions"},
      {WHOLE, "seat"}},
     true},
    {"close", close_file, {GODOT_TYPE(BOOL)}},
    {NULL},
};

static const godot_property properties[] = {{{0}}};

const godot_class recorder_class = {
    "StampedeRecorder", "RefCounted", sizeof(recorder), NULL, finish, methods, properties};

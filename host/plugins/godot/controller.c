// The resource, and the loader by which Godot knows an .h5 file. A file needs no conversion, so it
// goes into an exported game as it is, and a game can load one that it was not exported with.
#include "host/plugins/godot/controller.h"

#include <string.h>

#include "host/runtime/model.h"

#define BYTES GODOT_TYPE(PACKED_BYTE_ARRAY)
#define STRINGS GODOT_TYPE(PACKED_STRING_ARRAY)

godot_text controller_name(const controller_resource *self) {
    godot_value path = {{0}};
    godot_call("Resource", "get_path", 201670096, self->instance.object, NULL, &path);
    const godot_text text = godot_string_text(&path);
    godot_destroy(GODOT_TYPE(STRING), &path);
    return text.chars[0] ? text : (godot_text){"a StampedeController"};
}

// The task's actions that `controller.actions` left out are in the row too, at rest, so that one
// script serves every controller of a task.
static stampede_controller *load_bytes(const void *bytes, size_t size, stampede_error *error) {
    stampede_controller *first = NULL, *whole = NULL;
    if (stampede_load_memory(bytes, size, NULL, &first, error) != STAMPEDE_OK ||
        first->actions.extra_count == 0)
        return first;
    const char *names[2 * MOST_PORTS + 1] = {NULL};
    for (int i = 0; i < first->actions.count + first->actions.extra_count; i++)
        names[i] = first->actions.ports[i].name;
    stampede_load_options options = stampede_default_load_options();
    options.actions = names;
    stampede_load_memory(bytes, size, &options, &whole, error);
    stampede_unload(first);
    return whole;
}

// On failure the resource keeps the controller that it has.
static void take_data(controller_resource *self, const void *data, const char *name) {
    const size_t size = godot_count(BYTES, data);
    const void *bytes = size > 0 ? godot.packed_byte_array_operator_index_const(data, 0) : NULL;
    stampede_error error;
    stampede_controller *loaded = load_bytes(bytes ? bytes : "", size, &error);
    self->refused = !loaded;
    if (!loaded) {
        godot_error("%s%s", name, error.message + strlen(IN_MEMORY));
        return;
    }
    stampede_unload(self->loaded);
    self->loaded = loaded;
    godot_copy(BYTES, &self->data, data);
}

// Godot reloads by copying the data of a new resource, which has none if its file was refused.
static void set_data(void *instance, const void *const *arguments, void *result) {
    controller_resource *self = instance;
    (void)result;
    if (godot_count(BYTES, arguments[0]) == 0)
        return;
    take_data(self, arguments[0], controller_name(self).chars);
    if (!self->refused)
        godot_call("Resource", "emit_changed", 3218959716, self->instance.object, NULL, NULL);
}

static void get_data(void *self, const void *const *arguments, void *result) {
    (void)arguments;
    godot_copy(BYTES, result, &((controller_resource *)self)->data);
}

static const stampede_controller *loaded_of(const void *self) {
    return ((const controller_resource *)self)->loaded;
}

static void is_loaded(void *self, const void *const *arguments, void *result) {
    (void)arguments;
    *(GDExtensionBool *)result = loaded_of(self) != NULL;
}

static void get_kind(void *self, const void *const *arguments, void *result) {
    (void)arguments;
    godot_set_string(result, loaded_of(self) ? stampede_kind(loaded_of(self)) : "");
}

static void get_checksum(void *self, const void *const *arguments, void *result) {
    (void)arguments;
    *(int64_t *)result = loaded_of(self) ? stampede_checksum(loaded_of(self)) : 0;
}

static void give_names(const port_table *table, void *result) {
    if (!godot_resize(STRINGS, result, table ? (size_t)table->row_count : 0) || !table)
        return;
    for (int i = 0; i < table->row_count; i++)
        godot_set_string(godot.packed_string_array_operator_index(result, i), table->row[i].name);
}

static void get_sense_names(void *self, const void *const *arguments, void *result) {
    (void)arguments;
    give_names(loaded_of(self) ? &loaded_of(self)->senses : NULL, result);
}

static void get_action_names(void *self, const void *const *arguments, void *result) {
    (void)arguments;
    give_names(loaded_of(self) ? &loaded_of(self)->actions : NULL, result);
}

static void finish(void *instance) {
    controller_resource *self = instance;
    stampede_unload(self->loaded);
    godot_destroy(BYTES, &self->data);
}

static const godot_method methods[] = {
    {"set_data", set_data, .arguments = {{BYTES, "data"}}},
    {"get_data", get_data, {BYTES}},
    {"is_loaded", is_loaded, {GODOT_TYPE(BOOL)}},
    {"get_kind", get_kind, {GODOT_TYPE(STRING)}},
    {"get_checksum", get_checksum, {GODOT_TYPE(INT)}},
    {"get_sense_names", get_sense_names, {STRINGS}},
    {"get_action_names", get_action_names, {STRINGS}},
    {NULL},
};

static const godot_property properties[] = {{{BYTES, "data"}, .hidden = true}, {{0}}};

const godot_class controller_class = {"StampedeController",
                                      "Resource",
                                      sizeof(controller_resource),
                                      NULL,
                                      finish,
                                      methods,
                                      properties};

// ---- The loader

static void give_endings(void *self, const void *const *arguments, void *result) {
    (void)self, (void)arguments;
    if (godot_resize(STRINGS, result, 1))
        godot_set_string(godot.packed_string_array_operator_index(result, 0), "h5");
}

static void handles_type(void *self, const void *const *arguments, void *result) {
    (void)self;
    const godot_text type = godot_name_text(arguments[0]);
    *(GDExtensionBool *)result =
        strcmp(type.chars, controller_class.name) == 0 || strcmp(type.chars, "Resource") == 0;
}

static void give_type(void *self, const void *const *arguments, void *result) {
    (void)self;
    const godot_text path = godot_string_text(arguments[0]);
    const char *ending = strrchr(path.chars, '.');
    godot_set_string(result,
                     ending && stampede_same_name(ending, ".h5") ? controller_class.name : "");
}

// A damaged file gives a resource with no controller, so that its scene still opens.
static void load_file(void *self, const void *const *arguments, void *result) {
    (void)self;
    GDExtensionBool exists = false;
    godot_call("FileAccess", "file_exists", 2323990056, NULL, arguments, &exists);
    controller_resource *made = exists ? godot_create(&controller_class) : NULL;
    if (!made) {
        const int64_t file_not_found = 7;
        godot.get_variant_from_type_constructor(GODOT_TYPE(INT))(result, (void *)&file_not_found);
        return;
    }
    godot.get_variant_from_type_constructor(GODOT_TYPE(OBJECT))(result, &made->instance.object);
    godot_value data = {{0}};
    godot_call("FileAccess", "get_file_as_bytes", 659035735, NULL, arguments, &data);
    take_data(made, &data, godot_string_text(arguments[0]).chars);
    godot_destroy(BYTES, &data);
}

static const godot_method loader_methods[] = {
    {"_get_recognized_extensions", give_endings},
    {"_handles_type", handles_type},
    {"_get_resource_type", give_type},
    {"_load", load_file},
    {NULL},
};

const godot_class controller_loader_class = {"StampedeControllerLoader", "ResourceFormatLoader",
                                             sizeof(godot_instance), .methods = loader_methods};

// From a class's tables to Godot's registry, and from a script's call to a C function.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/plugins/godot/godot.h"

// Of Godot's PropertyHint and PropertyUsageFlags.
enum {
    HINT_NONE = 0,
    HINT_RANGE = 1,
    HINT_RESOURCE_TYPE = 17,
    USAGE_STORAGE = 2,
    USAGE_EDITOR = 4,
};

static int argument_count(const godot_method *method) {
    int count = 0;
    while (count < GODOT_MOST_ARGUMENTS && method->arguments[count].name)
        count++;
    return count;
}

// For a call whose types the script's compiler has checked.
static void call_typed(void *method, void *self, const void *const *arguments, void *result) {
    ((const godot_method *)method)->function(self, arguments, result);
}

static bool arguments_fit(const godot_method *method, const void *const *variants, int64_t given,
                          GDExtensionCallError *error) {
    const int count = argument_count(method);
    if (given > count)
        *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, count};
    else if (given < count - method->last_is_optional)
        *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, count};
    for (int i = 0; error->error == GDEXTENSION_CALL_OK && i < given; i++) {
        const GDExtensionVariantType wanted = method->arguments[i].type;
        if (!godot.variant_can_convert_strict(godot.variant_get_type(variants[i]), wanted))
            *error =
                (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i, (int)wanted};
    }
    return error->error == GDEXTENSION_CALL_OK;
}

// `value` starts as zeros. Godot's plain readers take only a Variant of the very type.
static void read_variant(GDExtensionVariantType type, const void *variant, godot_value *value) {
    if (type == GODOT_TYPE(OBJECT) && !godot.variant_booleanize(variant))
        return; // null, or freed
    if (godot.variant_get_type(variant) == type) {
        godot.get_variant_to_type_constructor(type)(value, (void *)variant);
        return;
    }
    godot_value converted = {{0}};
    GDExtensionCallError error;
    godot.variant_construct(type, &converted, &variant, 1, &error);
    if (godot.variant_get_type(&converted) == type)
        godot.get_variant_to_type_constructor(type)(value, &converted);
    godot.variant_destroy(&converted);
}

static void call_untyped(void *row, void *self, const void *const *variants, GDExtensionInt given,
                         void *result, GDExtensionCallError *error) {
    const godot_method *method = row;
    error->error = GDEXTENSION_CALL_OK;
    if (!arguments_fit(method, variants, given, error))
        return;
    godot_value values[GODOT_MOST_ARGUMENTS] = {{{0}}}, made = {{0}};
    const void *arguments[GODOT_MOST_ARGUMENTS];
    for (int i = 0; i < GODOT_MOST_ARGUMENTS; i++) {
        if (i < given)
            read_variant(method->arguments[i].type, variants[i], &values[i]);
        arguments[i] = &values[i];
    }
    method->function(self, arguments, &made);
    for (int i = 0; i < given; i++)
        godot_destroy(method->arguments[i].type, &values[i]);
    if (method->result.type == GODOT_TYPE(NIL))
        return;
    godot.get_variant_from_type_constructor(method->result.type)(result, &made);
    godot_destroy(method->result.type, &made);
    // A function gives a resource as a counted reference, and the Variant has counted its own.
    GDExtensionObjectPtr resource;
    memcpy(&resource, &made, sizeof resource);
    GDExtensionBool was_last;
    if (method->result.type == GODOT_TYPE(OBJECT) && resource)
        godot_call("RefCounted", "unreference", 2240911060, resource, NULL, &was_last);
}

// A slot as Godot wants it, with the names that it points to.
typedef struct {
    godot_name name, class_name;
    godot_value hint;
} slot_names;

static GDExtensionPropertyInfo describe(const godot_slot *slot, const char *range,
                                        slot_names *names) {
    *names = (slot_names){godot_name_of(slot->name), godot_name_of(slot->class_name), {{0}}};
    godot_set_string(&names->hint, slot->class_name ? slot->class_name : range ? range : "");
    const uint32_t hint = slot->class_name ? HINT_RESOURCE_TYPE : range ? HINT_RANGE : HINT_NONE;
    return (GDExtensionPropertyInfo){slot->type, &names->name, &names->class_name,
                                     hint,       &names->hint, USAGE_STORAGE | USAGE_EDITOR};
}

static void forget(slot_names *names) {
    godot_destroy(GODOT_TYPE(STRING_NAME), &names->name);
    godot_destroy(GODOT_TYPE(STRING_NAME), &names->class_name);
    godot_destroy(GODOT_TYPE(STRING), &names->hint);
}

static void register_method(const godot_name *class_name, const godot_method *method) {
    const int count = argument_count(method);
    slot_names names[GODOT_MOST_ARGUMENTS + 1];
    GDExtensionPropertyInfo slots[GODOT_MOST_ARGUMENTS + 1];
    GDExtensionClassMethodArgumentMetadata plain[GODOT_MOST_ARGUMENTS] = {0};
    for (int i = 0; i <= count; i++)
        slots[i] = describe(i < count ? &method->arguments[i] : &method->result, NULL, &names[i]);
    godot_name name = godot_name_of(method->name);
    godot_value zero;
    godot.get_variant_from_type_constructor(GODOT_TYPE(INT))(&zero, &(int64_t){0});
    godot.classdb_register_extension_class_method(
        godot.library, class_name,
        &(GDExtensionClassMethodInfo){.name = &name,
                                      .method_userdata = (void *)method,
                                      .call_func = call_untyped,
                                      .ptrcall_func = call_typed,
                                      .method_flags = GDEXTENSION_METHOD_FLAGS_DEFAULT,
                                      .has_return_value = method->result.type != GODOT_TYPE(NIL),
                                      .return_value_info = &slots[count],
                                      .argument_count = (uint32_t)count,
                                      .arguments_info = slots,
                                      .arguments_metadata = plain,
                                      .default_argument_count = method->last_is_optional,
                                      .default_arguments = (void *[]){&zero}});
    godot_destroy(GODOT_TYPE(STRING_NAME), &name);
    for (int i = 0; i <= count; i++)
        forget(&names[i]);
}

static godot_name accessor(const char *verb, const godot_property *property) {
    char text[64];
    snprintf(text, sizeof text, "%s_%s", verb, property->slot.name);
    return godot_name_of(text);
}

static void register_property(const godot_name *class_name, const godot_property *property) {
    slot_names names;
    GDExtensionPropertyInfo slot = describe(&property->slot, property->range, &names);
    if (property->hidden)
        slot.usage = USAGE_STORAGE;
    godot_name setter = accessor("set", property), getter = accessor("get", property);
    godot.classdb_register_extension_class_property(godot.library, class_name, &slot, &setter,
                                                    &getter);
    godot_destroy(GODOT_TYPE(STRING_NAME), &setter);
    godot_destroy(GODOT_TYPE(STRING_NAME), &getter);
    forget(&names);
}

static godot_instance *construct(const godot_class *type, bool announce) {
    static const GDExtensionInstanceBindingCallbacks no_callbacks;
    godot_instance *self = calloc(1, type->size);
    if (!self)
        return NULL;
    godot_name name = godot_name_of(type->name), parent = godot_name_of(type->parent);
    *self = (godot_instance){type, godot.classdb_construct_object2(&parent)};
    godot.object_set_instance(self->object, &name, self);
    godot.object_set_instance_binding(self->object, godot.library, self, &no_callbacks);
    godot_destroy(GODOT_TYPE(STRING_NAME), &name);
    godot_destroy(GODOT_TYPE(STRING_NAME), &parent);
    if (type->start)
        type->start(self);
    const int64_t post_initialize = 0;
    if (announce)
        godot_call("Object", "notification", 4023243586, self->object,
                   (const void *[]){&post_initialize, &(GDExtensionBool){false}}, NULL);
    return self;
}

static GDExtensionObjectPtr create_instance(void *type, GDExtensionBool announce) {
    const godot_instance *self = construct(type, announce);
    return self ? self->object : NULL;
}

static void free_instance(void *type, void *self) {
    if (((const godot_class *)type)->finish)
        ((const godot_class *)type)->finish(self);
    free(self);
}

static GDExtensionClassCallVirtual find_override(void *type, const void *name, uint32_t hash) {
    (void)hash;
    const godot_text text = godot_name_text(name);
    for (const godot_method *method = ((const godot_class *)type)->methods; method->name;
         method++) {
        if (method->name[0] == '_' && strcmp(method->name, text.chars) == 0)
            return method->function;
    }
    return NULL;
}

void godot_register(const godot_class *type) {
    godot_name name = godot_name_of(type->name), parent = godot_name_of(type->parent);
    godot.classdb_register_extension_class4(
        godot.library, &name, &parent,
        &(GDExtensionClassCreationInfo4){.is_exposed = true,
                                         .create_instance_func = create_instance,
                                         .free_instance_func = free_instance,
                                         .get_virtual_func = find_override,
                                         .class_userdata = (void *)type});
    for (const godot_method *method = type->methods; method->name; method++) {
        if (method->name[0] != '_')
            register_method(&name, method);
    }
    for (const godot_property *each = type->properties; each && each->slot.name; each++)
        register_property(&name, each);
    godot_destroy(GODOT_TYPE(STRING_NAME), &name);
    godot_destroy(GODOT_TYPE(STRING_NAME), &parent);
}

void godot_unregister(const godot_class *type) {
    godot_name name = godot_name_of(type->name);
    godot.classdb_unregister_extension_class(godot.library, &name);
    godot_destroy(GODOT_TYPE(STRING_NAME), &name);
}

void *godot_create(const godot_class *type) {
    return construct(type, true);
}

void *godot_instance_of(const godot_class *type, GDExtensionObjectPtr object) {
    godot_instance *self =
        object ? godot.object_get_instance_binding(object, godot.library, NULL) : NULL;
    return self && self->type == type ? self : NULL;
}

// Godot's functions, values and console.
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "host/plugins/godot/godot.h"

#define SIZE_HASH 3173160232
#define RESIZE_HASH 848867239

godot_interface godot;

static GDExtensionPtrBuiltInMethod array_method(GDExtensionVariantType type, const char *method,
                                                int64_t hash) {
    godot_name name = godot_name_of(method);
    const GDExtensionPtrBuiltInMethod found =
        godot.variant_get_ptr_builtin_method(type, &name, hash);
    godot_destroy(GODOT_TYPE(STRING_NAME), &name);
    return found;
}

bool godot_connect(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library) {
    bool whole = true;
#define FIND(type, name)                                                                           \
    whole = (godot.name = (GDExtensionInterface##type)(void (*)(void))find(#name)) && whole;
    GODOT_FUNCTIONS(FIND)
    godot.library = library;
    if (whole)
        godot.float_count = array_method(GODOT_TYPE(PACKED_FLOAT32_ARRAY), "size", SIZE_HASH);
    return whole;
}

godot_text godot_string_text(const void *string) {
    godot_text text = {{0}};
    const int64_t room = sizeof text.chars - 1;
    if (godot.string_to_utf8_chars(string, text.chars, room) > room) {
        int64_t last = room - 1;
        while (last > 0 && (text.chars[last] & 0xc0) == 0x80)
            last--;
        text.chars[last] = '\0';
    }
    return text;
}

godot_text godot_name_text(const godot_name *name) {
    enum {
        FROM_NAME = 2
    };
    godot_value string;
    godot.variant_get_ptr_constructor(GODOT_TYPE(STRING), FROM_NAME)(&string,
                                                                     (const void *[]){name});
    const godot_text text = godot_string_text(&string);
    godot_destroy(GODOT_TYPE(STRING), &string);
    return text;
}

godot_name godot_name_of(const char *text) {
    godot_name name;
    godot.string_name_new_with_utf8_chars(&name, text ? text : "");
    return name;
}

void godot_set_string(void *to, const char *text) {
    godot_destroy(GODOT_TYPE(STRING), to);
    godot.string_new_with_utf8_chars(to, text);
}

void godot_copy(GDExtensionVariantType type, void *to, const void *from) {
    enum {
        FROM_SAME = 1
    };
    godot_destroy(type, to);
    godot.variant_get_ptr_constructor(type, FROM_SAME)(to, &from);
}

void godot_destroy(GDExtensionVariantType type, void *value) {
    const GDExtensionPtrDestructor destroy = godot.variant_get_ptr_destructor(type);
    if (destroy)
        destroy(value);
}

size_t godot_count(GDExtensionVariantType type, const void *array) {
    int64_t count = 0;
    const GDExtensionPtrBuiltInMethod size = type == GODOT_TYPE(PACKED_FLOAT32_ARRAY)
                                                 ? godot.float_count
                                                 : array_method(type, "size", SIZE_HASH);
    size((void *)array, NULL, &count, 0);
    return (size_t)count;
}

bool godot_resize(GDExtensionVariantType type, void *array, size_t count) {
    const int64_t wanted = (int64_t)count;
    int64_t fault = 0;
    array_method(type, "resize", RESIZE_HASH)(array, (const void *[]){&wanted}, &fault, 1);
    return fault == 0 && count > 0;
}

godot_value godot_hold(GDExtensionObjectPtr object) {
    godot_value variant;
    godot.get_variant_from_type_constructor(GODOT_TYPE(OBJECT))(&variant, &object);
    return variant;
}

void godot_call(const char *class_name, const char *method, int64_t hash,
                GDExtensionObjectPtr object, const void *const *arguments, void *result) {
    godot_name names[] = {godot_name_of(class_name), godot_name_of(method)};
    const GDExtensionMethodBindPtr bound =
        godot.classdb_get_method_bind(&names[0], &names[1], hash);
    if (bound)
        godot.object_method_bind_ptrcall(bound, object, arguments, result);
    godot_destroy(GODOT_TYPE(STRING_NAME), &names[0]);
    godot_destroy(GODOT_TYPE(STRING_NAME), &names[1]);
}

void godot_error(const char *format, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started.
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    godot.print_error(message, "Stampede", "addons/stampede", 0, true);
}

bool godot_is_news(const char *fault, uint64_t detail) {
    static _Atomic uint64_t told[256];
    const uint64_t key = (((uint64_t)(uintptr_t)fault * 0x9e3779b97f4a7c15U) ^ detail) | 1ULL << 63;
    for (size_t i = 0; i < sizeof told / sizeof *told; i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&told[i], &found, key))
            return true;
        if (found == key)
            break;
    }
    return false;
}

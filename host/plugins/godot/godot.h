// The part of Godot's C interface that the add-on uses, and classes that are described by tables.
// Godot keeps one set of classes for a process, so this state is global too.
#ifndef HOST_PLUGINS_GODOT_GODOT_H
#define HOST_PLUGINS_GODOT_GODOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <gdextension_interface.h>

#define GODOT_TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

// Room for any of Godot's values: a Variant is the largest. Zeros are an empty one of each type.
typedef struct {
    uint64_t opaque[5];
} godot_value;

// A StringName. Equal names are the same pointer.
typedef struct {
    void *shared;
} godot_name;

#define GODOT_FUNCTIONS(ROW)                                                                       \
    ROW(PrintError, print_error)                                                                   \
    ROW(VariantDestroy, variant_destroy)                                                           \
    ROW(VariantBooleanize, variant_booleanize)                                                     \
    ROW(VariantGetType, variant_get_type)                                                          \
    ROW(VariantCanConvertStrict, variant_can_convert_strict)                                       \
    ROW(VariantConstruct, variant_construct)                                                       \
    ROW(GetVariantFromTypeConstructor, get_variant_from_type_constructor)                          \
    ROW(GetVariantToTypeConstructor, get_variant_to_type_constructor)                              \
    ROW(VariantGetPtrBuiltinMethod, variant_get_ptr_builtin_method)                                \
    ROW(VariantGetPtrConstructor, variant_get_ptr_constructor)                                     \
    ROW(VariantGetPtrDestructor, variant_get_ptr_destructor)                                       \
    ROW(StringNewWithUtf8Chars, string_new_with_utf8_chars)                                        \
    ROW(StringToUtf8Chars, string_to_utf8_chars)                                                   \
    ROW(StringNameNewWithUtf8Chars, string_name_new_with_utf8_chars)                               \
    ROW(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const)                 \
    ROW(PackedFloat32ArrayOperatorIndex, packed_float32_array_operator_index)                      \
    ROW(PackedFloat32ArrayOperatorIndexConst, packed_float32_array_operator_index_const)           \
    ROW(PackedStringArrayOperatorIndex, packed_string_array_operator_index)                        \
    ROW(ObjectMethodBindPtrcall, object_method_bind_ptrcall)                                       \
    ROW(ObjectGetInstanceBinding, object_get_instance_binding)                                     \
    ROW(ObjectSetInstanceBinding, object_set_instance_binding)                                     \
    ROW(ObjectSetInstance, object_set_instance)                                                    \
    ROW(GlobalGetSingleton, global_get_singleton)                                                  \
    ROW(RefSetObject, ref_set_object)                                                              \
    ROW(ClassdbConstructObject2, classdb_construct_object2)                                        \
    ROW(ClassdbGetMethodBind, classdb_get_method_bind)                                             \
    ROW(ClassdbRegisterExtensionClass4, classdb_register_extension_class4)                         \
    ROW(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)              \
    ROW(ClassdbRegisterExtensionClassProperty, classdb_register_extension_class_property)          \
    ROW(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)

typedef struct {
#define GODOT_FIELD(type, name) GDExtensionInterface##type name;
    GODOT_FUNCTIONS(GODOT_FIELD)
    GDExtensionClassLibraryPtr library;
    GDExtensionPtrBuiltInMethod float_count;
} godot_interface;

extern godot_interface godot;

// Gives false if this Godot lacks one of the functions.
bool godot_connect(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library);

// ---- Values. A `to` holds a value already, which is replaced.

// Text from Godot, cut short if need be.
typedef struct {
    char chars[512];
} godot_text;

godot_text godot_string_text(const void *string);
godot_text godot_name_text(const godot_name *name);
godot_name godot_name_of(const char *text);
void godot_set_string(void *to, const char *text);
void godot_copy(GDExtensionVariantType type, void *to, const void *from);
void godot_destroy(GDExtensionVariantType type, void *value);
// Of a packed array.
size_t godot_count(GDExtensionVariantType type, const void *array);
// Gives whether it now has so many items, and at least one.
bool godot_resize(GDExtensionVariantType type, void *array, size_t count);
// A Variant that holds the object, and so keeps a resource alive.
godot_value godot_hold(GDExtensionObjectPtr object);

// Calls one of the engine's methods. `hash` is its signature's, from `godot --dump-extension-api`.
void godot_call(const char *class_name, const char *method, int64_t hash,
                GDExtensionObjectPtr object, const void *const *arguments, void *result);

// ---- Errors, in Godot's console.

__attribute__((format(printf, 1, 2))) void godot_error(const char *format, ...);
// A mistake in a game is made every frame, by every character. This gives true only the first time
// that it is told of a `fault`, which is a constant, with this `detail`.
bool godot_is_news(const char *fault, uint64_t detail);

// ---- Classes

// Starts every instance.
typedef struct {
    const struct godot_class *type;
    GDExtensionObjectPtr object;
} godot_instance;

// An int is an int64_t, a float a double, a bool one byte, and an object its pointer.
typedef void godot_function(void *self, const void *const *arguments, void *result);

typedef struct {
    GDExtensionVariantType type;
    const char *name; // of an argument
    const char *class_name;
} godot_slot;

enum {
    GODOT_MOST_ARGUMENTS = 5,
};

typedef struct {
    const char *name; // one that starts with '_' overrides the engine's, and needs no slots
    godot_function *function;
    godot_slot result;
    godot_slot arguments[GODOT_MOST_ARGUMENTS];
    bool last_is_optional; // an int, which is 0 if it is left out
} godot_method;

// Its methods are get_NAME and set_NAME.
typedef struct {
    godot_slot slot;
    const char *range; // "LOW,HIGH,STEP" for a number in the inspector
    bool hidden;       // from the inspector; it is saved all the same
} godot_property;

typedef struct godot_class {
    const char *name, *parent;
    size_t size;                 // of an instance, which starts as zeros
    void (*start)(void *self);   // may be null
    void (*finish)(void *self);  // likewise
    const godot_method *methods; // each list ends with a row of zeros
    const godot_property *properties;
} godot_class;

void godot_register(const godot_class *type);
void godot_unregister(const godot_class *type);
// Gives a new instance, or null.
void *godot_create(const godot_class *type);
// Gives the instance that an object is, or null if it is null or of another class.
void *godot_instance_of(const godot_class *type, GDExtensionObjectPtr object);

#endif

// Where Godot enters the add-on. A new class is a row in `classes`.
#include "host/plugins/godot/brain.h"
#include "host/plugins/godot/controller.h"
#include "host/plugins/godot/recorder.h"

static const godot_class *const classes[] = {&controller_class, &controller_loader_class,
                                             &brain_class, &recorder_class};
enum {
    CLASS_COUNT = sizeof classes / sizeof(void *)
};

static GDExtensionObjectPtr loader;
static godot_value loader_holder;

static void tell_resource_loader(const char *method, int64_t hash) {
    godot_name name = godot_name_of("ResourceLoader");
    const GDExtensionBool at_front = false;
    godot_call("ResourceLoader", method, hash, godot.global_get_singleton(&name),
               (const void *[]){&loader, &at_front}, NULL);
    godot_destroy(GODOT_TYPE(STRING_NAME), &name);
}

static void start(void *unused, GDExtensionInitializationLevel level) {
    (void)unused;
    if (level != GDEXTENSION_INITIALIZATION_SCENE)
        return;
    for (int i = 0; i < CLASS_COUNT; i++)
        godot_register(classes[i]);
    const godot_instance *made = godot_create(&controller_loader_class);
    loader = made ? made->object : NULL;
    loader_holder = godot_hold(loader);
    tell_resource_loader("add_resource_format_loader", 2896595483);
}

static void finish(void *unused, GDExtensionInitializationLevel level) {
    (void)unused;
    if (level != GDEXTENSION_INITIALIZATION_SCENE)
        return;
    tell_resource_loader("remove_resource_format_loader", 405397102);
    godot.variant_destroy(&loader_holder);
    for (int i = CLASS_COUNT; i-- > 0;)
        godot_unregister(classes[i]);
}

STAMPEDE_API GDExtensionBool stampede_godot_enter(GDExtensionInterfaceGetProcAddress find,
                                                  GDExtensionClassLibraryPtr library,
                                                  GDExtensionInitialization *steps) {
    *steps = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, start, finish};
    return godot_connect(find, library);
}

// StampedeController: a controller file as one of Godot's resources.
#ifndef HOST_PLUGINS_GODOT_CONTROLLER_H
#define HOST_PLUGINS_GODOT_CONTROLLER_H

#include <stampede/runtime.h>

#include "host/plugins/godot/godot.h"

typedef struct {
    godot_instance instance;
    godot_value data;            // the file's bytes
    stampede_controller *loaded; // null if there are none; a reload replaces it
    bool refused;                // whether an error has said why there are none
} controller_resource;

extern const godot_class controller_class, controller_loader_class;

// Its path, for messages.
godot_text controller_name(const controller_resource *self);

#endif

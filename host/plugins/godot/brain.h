// StampedeBrain: the node that decides for one character, or for many with one controller.
#ifndef HOST_PLUGINS_GODOT_BRAIN_H
#define HOST_PLUGINS_GODOT_BRAIN_H

#include "host/plugins/godot/godot.h"

extern const godot_class brain_class;

#endif

// StampedeRecorder: writes a recording of a game's play (include/stampede/record.h).
#ifndef HOST_PLUGINS_GODOT_RECORDER_H
#define HOST_PLUGINS_GODOT_RECORDER_H

#include "host/plugins/godot/godot.h"

extern const godot_class recorder_class;

#endif

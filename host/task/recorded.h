// Reads recordings (host/formats/recording.h) whose rows hold a task's senses and actions.
#ifndef HOST_TASK_RECORDED_H
#define HOST_TASK_RECORDED_H

#include "host/controllers/controller.h"
#include "host/formats/recording.h"

stampede_status recording_read(recording *self, const name_list *paths, const task_ports *task,
                               int seats, stampede_error *error);

#endif

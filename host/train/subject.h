// A controller that a command was pointed at, and the world that goes with it.
#ifndef HOST_TRAIN_SUBJECT_H
#define HOST_TRAIN_SUBJECT_H

#include "host/train/experiment.h"

// Starts as {0}.
typedef struct {
    const char *dialect; // set before subject_open, or null to detect it
    archive file;        // empty for a rule base
    controller controller;
    experiment plan;
    archive seated; // with a config that has roles: the file again, for its opponents
    // For subject_take_source.
    config_file run;
    controller stored;
} subject;

// The world is `config`'s if that is not null, else the one that the controller was trained in.
// Settings of human limits change the controller's own. Its notice says so if the task is not that
// one, or has changed.
stampede_status subject_open(subject *self, const char *path, const char *config,
                             const char *const *settings, stampede_error *error);
// Fills self->plan from the world that self->file holds. A user's task needs its run `folder`.
stampede_status subject_take_stored_world(subject *self, const char *folder,
                                          const char *const *settings, stampede_error *error);
// For a file of a controller that is made from this one. A role keeps its name, and so its seats.
void subject_save_world(const subject *self, archive *out);
// A controller file holds no comments. If `path` is a run or its champion, and the file that the
// run started from still makes that controller, this reads self->controller from there instead.
void subject_take_source(subject *self, const char *path);
void subject_close(subject *self);

#endif

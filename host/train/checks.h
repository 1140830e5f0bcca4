// Training checks a user's task before it starts, and again with the champion, whose play gets
// further. A fault stops it, as does a seating in which nothing can be learnt, and a sense whose
// range does not suit is named.
#ifndef HOST_TRAIN_CHECKS_H
#define HOST_TRAIN_CHECKS_H

#include <stampede/train.h>

#include "host/train/experiment.h"
#include "host/trial/trial.h"

// Starts as {0}.
typedef struct {
    const experiment *plan;
    const stampede_listener *listener;
    const volatile sig_atomic_t *stop;
    trial *episodes;        // null if the task is not checked
    bool named[MAX_PORTS];  // the senses that have had their warning
    stampede_error unbuilt; // why the task cannot be checked, if it has a message
} task_checks;

// Call before the run's own kernel is built: a fault then shows sooner, and a task that does not
// compile is explained by that build. What the pointers lead to must outlive `self`.
stampede_status checks_begin(task_checks *self, engine *device, const experiment *plan,
                             const scenario *world, const stampede_listener *listener,
                             const volatile sig_atomic_t *stop, stampede_error *error);
// `saved` is the champion's file.
stampede_status checks_end(task_checks *self, const float *champion, const char *saved,
                           stampede_error *error);
void checks_destroy(task_checks *self);

// Refuses a world in which a seat sets none of its controller's senses. It compiles a trial only
// where that could be so.
stampede_status checks_of_seats(engine *device, const experiment *plan, const controller *judged,
                                stampede_error *error);

#endif

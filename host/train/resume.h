// Reads the config of a run that resumes. The checkpoint fills its gaps: a key that the config does
// not set keeps the run's value, whatever this release's default, and opponents and grids whose
// files are gone are the run's own copies.
#ifndef HOST_TRAIN_RESUME_H
#define HOST_TRAIN_RESUME_H

#include "host/train/experiment.h"

// Starts as {0}, and must outlive the experiment.
typedef struct {
    archive checkpoint;
    config_file settings, world; // from it
    bool lends_files;            // so the checkpoint too must stay in memory
} earlier_run;

// As experiment_read. The config's notes say what the checkpoint has filled in.
stampede_status resume_read(earlier_run *earlier, const char *checkpoint, experiment *plan,
                            const stampede_train_options *options, stampede_error *error);
void earlier_run_destroy(earlier_run *earlier);

#endif

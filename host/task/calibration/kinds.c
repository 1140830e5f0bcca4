#include <string.h>

#include "host/task/calibration/calibration.h"

// One row for each calibration: the task, which defines TASK_calibration; the key; and its help.
#define CALIBRATIONS(ROW)                                                                          \
    ROW(athlete, "race_times",                                                                     \
        "For `athlete`: a CSV file of distances and times. The profile's parameters that the "     \
        "config does not set are fitted to it.")

#define DECLARE(task, key, words) calibration task##_calibration;
#define KEY(task, key, words) {key, KEY_PATH, KEY_FREE_ON_RESUME, .help = (words)},
#define KIND(task, key, words) {#task, task##_calibration},
CALIBRATIONS(DECLARE)
const config_key calibration_keys[] = {CALIBRATIONS(KEY){0}};
static const struct {
    const char *task;
    calibration *run;
} kinds[] = {CALIBRATIONS(KIND)};

stampede_status calibrate(config_file *config, const task_spec *task, bool *ran,
                          stampede_error *error) {
    *ran = false;
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        const config_key *key = &calibration_keys[i];
        if (!config_find(config, "", key->name))
            continue;
        if (!task->built_in || strcmp(task->name, kinds[i].task) != 0)
            return BAD_INPUT(error,
                             "%s: only the built-in %s can be fitted to '%s'. Set 'task: %s', or "
                             "remove this key.",
                             config_where(config, "", key->name), kinds[i].task, key->name,
                             kinds[i].task);
        const char *path;
        TRY(config_take(config, "", key, &path, error));
        TRY(kinds[i].run(config, task, path, error));
        *ran = true;
    }
    return STAMPEDE_OK;
}

#include "bench/sweep.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/embedded.h"
#include "host/base/file.h"
#include "host/device/opencl.h"
#include "host/train/run_folder.h"

static const char *const inputs[] = {"configs/pacesetter.fll", "configs/runner-ga.yaml"};

static stampede_status write_inputs(const char *folder, char paths[][PATH_MAX],
                                    stampede_error *error) {
    for (int i = 0; i < COUNT_OF(inputs); i++) {
        const char *content = embedded_find(inputs[i]);
        format_into(paths[i], PATH_MAX, "%s/%s", folder, path_name(inputs[i]));
        TRY(file_replace(paths[i], &(byte_span){content, strlen(content)}, 1, error));
    }
    return STAMPEDE_OK;
}

static void remove_run(const char *folder) {
    run_folder run = {0};
    stampede_error ignored;
    if (run_folder_check(&run, folder, STAMPEDE_START_OVERWRITE, &ignored) == STAMPEDE_OK &&
        run_folder_clear(&run, &ignored) == STAMPEDE_OK)
        remove(run.config);
    run_folder_close(&run);
    remove(folder);
}

stampede_status sweep_train(const stampede_compute *compute, int population, int generations,
                            stampede_train_result *result, stampede_error *error) {
    // The cache is on a disk, as a run folder would be; /tmp may be in memory.
    char cache[PATH_MAX];
    char folder[PATH_MAX];
    format_into(folder, sizeof folder, "%s/sweep-XXXXXX",
                cache_folder(cache, sizeof cache) ? cache : ".");
    if (!mkdtemp(folder))
        return FAILED(error,
                      "%s: cannot make this folder (%s). Point TMPDIR at one that you can write.",
                      folder, strerror(errno));
    char paths[COUNT_OF(inputs)][PATH_MAX] = {""};
    char sizes[2][64];
    format_into(sizes[0], sizeof sizes[0], "learner.population=%d", population);
    format_into(sizes[1], sizeof sizes[1], "iterations=%d", generations);
    stampede_train_options options = stampede_default_train_options();
    options.config = paths[1];
    options.settings = (const char *const[]){sizes[0], sizes[1], "checkpoint_every=10", NULL};
    options.out = folder;
    options.compute = *compute;
    stampede_status status = write_inputs(folder, paths, error);
    if (status == STAMPEDE_OK)
        status = stampede_train(&options, result, error);
    for (int i = 0; i < COUNT_OF(inputs); i++)
        remove(paths[i]);
    remove_run(folder);
    return status;
}

#include "bench/cases/scale.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/embedded.h"
#include "host/base/file.h"
#include "host/device/opencl.h"

#define CONFIG "runner-ga.yaml"

static stampede_status write_input(const char *folder, const char *name, stampede_error *error) {
    char path[OS_PATH_SIZE];
    format_into(path, sizeof path, "configs/%s", name);
    const char *content = embedded_find(path);
    format_into(path, sizeof path, "%s/%s", folder, name);
    return file_replace(path, &(byte_span){content, strlen(content)}, 1, error);
}

static stampede_status train_in(const char *folder, stampede_train_options options,
                                stampede_train_result *result, stampede_error *error) {
    TRY(write_input(folder, "pacesetter.fll", error));
    TRY(write_input(folder, CONFIG, error));
    char config[OS_PATH_SIZE];
    format_into(config, sizeof config, "%s/" CONFIG, folder);
    options.config = config;
    options.out = folder;
    return stampede_train(&options, result, error);
}

stampede_status scale_train(const stampede_compute *compute, int population, int generations,
                            const volatile sig_atomic_t *stop, stampede_train_result *result,
                            stampede_error *error) {
    // The cache is on a disk, as a run folder would be; /tmp may be in memory.
    char cache[OS_PATH_SIZE];
    char folder[OS_PATH_SIZE];
    format_into(folder, sizeof folder, "%s/scale-XXXXXX",
                cache_folder(cache, sizeof cache) ? cache : ".");
    if (!os_make_unique_folder(folder))
        return FAILED(error,
                      "%s: cannot make this folder (%s). Point %s at one that you can write.",
                      folder, strerror(errno), os_custom.temporary_variable);
    char sizes[2][64];
    format_into(sizes[0], sizeof sizes[0], "learner.population=%d", population);
    format_into(sizes[1], sizeof sizes[1], "iterations=%d", generations);
    stampede_train_options options = stampede_default_train_options();
    options.settings = (const char *const[]){sizes[0], sizes[1], "checkpoint_every=10", NULL};
    options.compute = *compute;
    options.stop = stop;
    const stampede_status status = train_in(folder, options, result, error);
    os_remove_folder(folder);
    if (status == STAMPEDE_INTERRUPTED)
        error_write(error, "interrupted."); // and there is no run to resume
    return status;
}

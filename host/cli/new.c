// `stampede new`: a folder with a task and a config to start from.
#include <stdio.h>

#include "host/base/embedded.h"
#include "host/base/file.h"
#include "host/cli/commands.h"

enum {
    TASK,
    CONFIG,
    FILE_COUNT,
};

static const struct {
    const char *name, *original;
} files[FILE_COUNT] = {{"chase.c", "configs/chase.c"}, {"config.yaml", "configs/chase.yaml"}};

static stampede_status write_file(const char *path, int file, stampede_error *error) {
    const char *content = embedded_find(files[file].original);
    return file_replace(path, &(byte_span){content, strlen(content)}, 1, error);
}

stampede_status command_new(cli_options *options, stampede_error *error) {
    const char *folder = options->operand;
    if (!folder[0] || (path_exists(folder) && !path_is_folder(folder)))
        return BAD_INPUT(error, "'%s' cannot be a folder. Give another name.", folder);
    const char *paths[FILE_COUNT];
    for (int file = 0; file < FILE_COUNT; file++) {
        paths[file] = path_join(&options->pool, folder, files[file].name);
        if (!paths[file])
            return NO_MEMORY(error);
        if (os_name_is_taken(paths[file]))
            return BAD_INPUT(error, "%s exists, and is left as it is. Name another folder.",
                             paths[file]);
    }
    TRY(folder_make(folder, error));
    TRY(write_file(paths[TASK], TASK, error));
    const stampede_status status = write_file(paths[CONFIG], CONFIG, error);
    if (status != STAMPEDE_OK) {
        os_remove_file(paths[TASK]); // so that the same command can be tried again
        return status;
    }
    if (options->json)
        return print_json(json_pack("{so so}", "task", json_text(paths[TASK]), "config",
                                    json_text(paths[CONFIG])),
                          error);
    printf("wrote %s and %s. Next:", paths[TASK], paths[CONFIG]);
    for (int step = 0; step < 2; step++) {
        printf("\n    stampede %s ", step == 0 ? "check" : "train");
        print_shell_word(paths[CONFIG]);
    }
    printf("\n");
    return STAMPEDE_OK;
}

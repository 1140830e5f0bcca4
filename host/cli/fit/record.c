// `stampede record`.
#include "host/fit/record.h"

#include <stdio.h>

#include "host/base/file.h"
#include "host/cli/commands.h"

stampede_status command_record(cli_options *options, stampede_error *error) {
    if (!options->output || !path_ends_with(options->output, ".csv"))
        return BAD_INPUT(error, "record writes a CSV file. Name it with -o FILE.csv.");
    const stampede_eval_options play = options_play(options, 20);
    uint64_t rows;
    TRY(record_controller(&play, options->output, options->overwrite, &rows, error));
    if (options->json)
        return print_json(json_pack("{so sI sI}", "file", json_text(options->output), "episodes",
                                    (json_int_t)play.episodes, "rows", (json_int_t)rows),
                          error);
    printf("wrote %s: %s episodes, %s rows\n", options->output, show_count(play.episodes).chars,
           show_count(rows).chars);
    return STAMPEDE_OK;
}

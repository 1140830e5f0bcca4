// `stampede export`.
#include "host/export/export.h"

#include <stdio.h>

#include "host/cli/commands.h"

stampede_status command_export(cli_options *options, stampede_error *error) {
    if (!options->output)
        return BAD_INPUT(
            error,
            "export needs a file to write. Add -o FILE.h5, or another ending that --help lists.");
    const export_options export = {
        options->operand,         options->output,       options->config,
        options->settings,        options->from_dialect, options->dialect,
        {.notice = print_notice}, options->reseal,       options->world};
    TRY(export_controller(&export, error));
    if (options->json)
        return print_json(json_pack("{so}", "file", json_text(options->output)), error);
    printf("wrote %s\n", options->output);
    return STAMPEDE_OK;
}

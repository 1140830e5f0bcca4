// `stampede mine`.
#include "host/mine/mine.h"

#include <stdio.h>

#include "host/cli/commands.h"

static stampede_status print_result(const cli_options *options, const mine_result *result,
                                    stampede_error *error) {
    if (!options->json) {
        if (options->output)
            printf("wrote %s: %d paths from %d trees\n", options->output, result->path_count,
                   result->tree_count);
        else
            printf("%s", text_string(&result->paths));
        return STAMPEDE_OK;
    }
    json_t *trees = json_array();
    for (const mined_tree *tree = result->trees; tree < result->trees + result->tree_count; tree++)
        json_array_append_new(trees,
                              json_pack("{so so si so so}", "source", json_text(tree->source),
                                        "name", json_text(tree->name), "nodes", tree->nodes,
                                        "fitness", json_number(tree->fitness), "success_rate",
                                        json_number(tree->success_rate)));
    return print_json(json_pack("{so si so}", "file",
                                options->output ? json_text(options->output) : json_null(), "paths",
                                result->path_count, "trees", trees),
                      error);
}

stampede_status command_mine(cli_options *options, stampede_error *error) {
    mine_result result = {0};
    stampede_status status = mine_paths(&(mine_options){options->operands, options->operand_count,
                                                        options->settings, options->output},
                                        &result, error);
    if (status == STAMPEDE_OK)
        status = print_result(options, &result, error);
    mine_result_destroy(&result);
    return status;
}

// The table of commands.
#include "host/cli/commands.h"

#include <string.h>

const cli_command cli_commands[] = {
    {"new", "DIR", "Write a task and its config, to start from.", FOR_NEW, command_new},
    {"check", "CONFIG", "Look for faults in a config's task.", FOR_CHECK, command_check},
    {"train", "CONFIG", "Train a controller, and leave it in a run folder.",
     FOR_TRAIN | FOR_ONE_RUN, command_train},
    {"sweep", "CONFIG", "Train many seeds and settings at once, and rank them.",
     FOR_TRAIN | FOR_SWEEP, command_sweep},
    {"eval", "CONTROLLER...",
     "Judge a controller on unseen episodes, or several against each other.", FOR_EVAL,
     command_eval},
    {"report", "DIR...", "Write a page with runs' results, learning curves and replays.",
     FOR_REPORT, command_report},
    {"cast", "CONTROLLER", "Make a controller for each difficulty level, from a champion.",
     FOR_CAST, command_cast},
    {"record", "CONTROLLER", "Write a controller's senses and actions, tick by tick.", FOR_RECORD,
     command_record},
    {"compare", "CONFIG", "Say how fast the task drifts from recordings of the game.", FOR_COMPARE,
     command_compare, "FILE.csv..."},
    {"fit", "CONFIG", "Find the parameters with which the task matches recordings.", FOR_FIT,
     command_fit, "FILE.csv..."},
    {"export", "CONTROLLER", "Write a controller as a file of its own.", FOR_EXPORT,
     command_export},
    {"infer", "CONTROLLER", "Give a controller's actions for each row of senses.", FOR_INFER,
     command_infer, "INPUTS.csv"},
    {"inspect", "FILE", "Describe a controller, a checkpoint or a run folder.", FOR_INSPECT,
     command_inspect},
    {"route", "MAP", "Find the shortest way through a level for each scenario.", FOR_ROUTE,
     command_route, "SCEN"},
    {"breed", "DIR", "Improve a game's controller from its scores, while it is played.", FOR_BREED,
     command_breed},
    {"mine", "SOURCE...", "Extract guiding paths from runs of gp, or from .tree files.", FOR_MINE,
     command_mine},
    {"devices", NULL, "List the OpenCL devices, and run the self-test on each.", FOR_DEVICES,
     command_devices},
    {"bench", NULL, "Time the kernels against the same source as plain C.", FOR_BENCH,
     command_bench},
    {0},
};

stampede_status command_find(suggestion *hint, const cli_command **found, stampede_error *error) {
    for (*found = cli_commands; (*found)->name; ++*found) {
        if (strcmp((*found)->name, hint->wanted) == 0)
            return STAMPEDE_OK;
        suggestion_offer(hint, (*found)->name);
    }
    return BAD_INPUT(error, "there is no command '%s'. %s", hint->wanted, suggestion_remedy(hint));
}

// `stampede help`: all that the program says about itself, from the tables of commands and flags.
#ifndef HOST_CLI_HELP_H
#define HOST_CLI_HELP_H

#include <stdio.h>

#include "host/cli/commands.h"

#define WHAT_A_CONTROLLER_IS                                                                       \
    "A CONTROLLER is an .h5 file, an .fll or .fcl rule base, a .yaml behaviour, a .tree file,\n"   \
    "or a run folder.\n"

// What `stampede help NAME` prints, besides a command's options.
typedef struct {
    const char *name, *summary;
    stampede_status (*print)(stampede_error *error);
} help_topic;

// It ends with a row that has no name.
extern const help_topic help_topics[];

void help_print_usage(FILE *to);
// `name` is a command, a topic, or null for the usage.
stampede_status help_print(const char *name, stampede_error *error);

stampede_status print_man_page(stampede_error *error);
stampede_status print_bash_completion(stampede_error *error);
stampede_status print_zsh_completion(stampede_error *error);
stampede_status print_fish_completion(stampede_error *error);

#endif

#include "host/cli/help.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/file.h"
#include "host/train/experiment.h"

// The way starts from the program, so an installed folder may be moved.
static bool find_from_program(const char *relative, char found[OS_PATH_SIZE]) {
    char program[OS_PATH_SIZE], path[2 * OS_PATH_SIZE];
    if (!os_own_path(program))
        return false;
    format_into(path, sizeof path, "%.*s%s", (int)(path_name(program) - program), program,
                relative);
    return os_real_path(path, found);
}

// Where they are installed, or else in the checkout that holds the build, which kernels/ marks.
static bool find_examples(char found[OS_PATH_SIZE]) {
    return find_from_program(PROGRAM_TO_DATA "/stampede/configs", found) ||
           find_from_program("../kernels/../configs", found);
}

static bool find_manual(char found[OS_PATH_SIZE]) {
    return find_from_program(PROGRAM_TO_DATA "/doc/stampede/README.md", found) ||
           find_from_program("../kernels/../README.md", found);
}

static stampede_status print_examples(stampede_error *error) {
    char folder[OS_PATH_SIZE];
    if (!find_examples(folder))
        return FAILED(error, "the example configs are not in " PROGRAM_TO_DATA "/stampede/configs, "
                             "as seen from the program. Install it again, or start from "
                             "'stampede new DIR'.");
    printf("%s\n", folder);
    return STAMPEDE_OK;
}

static stampede_status print_config_keys(stampede_error *error) {
    text page = {0};
    experiment_describe_keys(&page);
    const stampede_status status = text_status(&page, error);
    printf("%s", text_string(&page));
    text_destroy(&page);
    return status;
}

const help_topic help_topics[] = {
    {"config", "Every config key, with its range and default.", print_config_keys},
    {"examples", "The folder with the example configs.", print_examples},
    {"man", "The man page, in roff.", print_man_page},
    {"bash", "Completion for bash.", print_bash_completion},
    {"zsh", "Completion for zsh.", print_zsh_completion},
    {"fish", "Completion for fish.", print_fish_completion},
    {0},
};

void help_print_usage(FILE *to) {
    fprintf(to, "usage: stampede COMMAND [OPTIONS]\n\n");
    for (const cli_command *command = cli_commands; command->name; command++)
        fprintf(to, "  %-8s%-24s%s\n", command->name, command_operands(command).chars,
                command->summary);
    fprintf(to, "\n" WHAT_A_CONTROLLER_IS "'stampede COMMAND --help' lists a command's options, "
                "and 'stampede help config' the config keys.\n");
    char path[OS_PATH_SIZE];
    if (find_examples(path))
        fprintf(to, "\nExample configs: %s\n", path);
    if (find_manual(path))
        fprintf(to, "Manual:          %s\n", path);
}

static void print_options(const cli_command *command) {
    printf("usage: stampede %s%s [OPTIONS]\n\n%s\n\n", command->name,
           command_operands(command).chars, command->summary);
    for (const cli_flag *flag = cli_flags; flag->name; flag++) {
        char usage[64];
        format_into(usage, sizeof usage, "%s %s", flag->name,
                    flag->value_name ? flag->value_name : "");
        if (flag->commands & command->flags)
            printf("  %-21s %s\n", usage, flag->help);
    }
}

stampede_status help_print(const char *name, stampede_error *error) {
    if (!name) {
        help_print_usage(stdout);
        return STAMPEDE_OK;
    }
    suggestion hint = {.wanted = name};
    for (const help_topic *topic = help_topics; topic->name; topic++) {
        if (strcmp(topic->name, name) == 0)
            return topic->print(error);
        suggestion_offer(&hint, topic->name);
    }
    const cli_command *command;
    TRY(command_find(&hint, &command, error));
    print_options(command);
    return STAMPEDE_OK;
}

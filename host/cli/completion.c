// `stampede help bash`, `zsh` and `fish`: completion, from the tables of commands, flags and
// topics.
#include <string.h>

#include "host/cli/help.h"

typedef enum {
    OFFER_NOTHING,
    OFFER_FOLDERS,
    OFFER_FILES,
} path_offer;

static path_offer offer_for_value(const cli_flag *flag) {
    static const char *const files[] = {"FILE", "CONFIG", "CONTROLLER"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        if (strcmp(flag->value_name, files[i]) == 0)
            return OFFER_FILES;
    }
    return strcmp(flag->value_name, "DIR") == 0 ? OFFER_FOLDERS : OFFER_NOTHING;
}

// Each with a blank in front.
static void print_command_names(void) {
    for (const cli_command *command = cli_commands; command->name; command++)
        printf(" %s", command->name);
}

static void print_help_names(void) {
    print_command_names();
    for (const help_topic *topic = help_topics; topic->name; topic++)
        printf(" %s", topic->name);
}

static void print_bash_command(const cli_command *command) {
    static const char *const offers[] = {"", "compopt -o dirnames ", "compopt -o default "};
    printf("    %s,*)\n        case $before,$word in\n", command->name);
    for (const cli_flag *flag = cli_flags; flag->name; flag++) {
        if (!(flag->commands & command->flags) || !flag->value_name)
            continue;
        if (flag->choices)
            printf("        %s,*) words='%s' ;;\n", flag->name, flag->choices);
        else
            printf("        %s,*) %s;;\n", flag->name, offers[offer_for_value(flag)]);
    }
    printf("        %s) words='", command->operand ? "*,-*" : "*");
    for (const cli_flag *flag = cli_flags; flag->name; flag++) {
        if (flag->commands & command->flags)
            printf(" %s", flag->name);
    }
    printf("' ;;\n%s        esac\n        ;;\n",
           command->operand ? "        *) compopt -o default ;;\n" : "");
}

stampede_status print_bash_completion(stampede_error *error) {
    (void)error;
    printf("# Written by 'stampede help bash'.\n_stampede() {\n"
           "    local word=$2 before=$3 words=\n"
           "    # bash splits --name=value at the sign.\n"
           "    [ \"$before\" != = ] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    case ${COMP_WORDS[1]},$COMP_CWORD in\n    *,1) words='help --help --version");
    print_command_names();
    printf("' ;;\n    help,2) words='");
    print_help_names();
    printf("' ;;\n");
    for (const cli_command *command = cli_commands; command->name; command++)
        print_bash_command(command);
    printf("    esac\n    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\n"
           "complete -F _stampede stampede\n");
    return STAMPEDE_OK;
}

static void print_zsh_flag(const cli_flag *flag) {
    static const char *const offers[] = {" ", "_files -/", "_files"};
    printf(" \\\n        '%s%s%s['", flag->type >= FLAG_SETTING ? "*" : "", flag->name,
           flag->value_name && flag->name[1] == '-' ? "=" : "");
    print_shell_word(flag->help);
    if (flag->choices)
        printf("']:%s:(%s)'", flag->value_name, flag->choices);
    else if (flag->value_name)
        printf("']:%s:%s'", flag->value_name, offers[offer_for_value(flag)]);
    else
        printf("']'");
}

stampede_status print_zsh_completion(stampede_error *error) {
    (void)error;
    printf("#compdef stampede\n# Written by 'stampede help zsh'.\n"
           "if ((CURRENT == 2)); then\n    local -a known=(help");
    for (const cli_command *command = cli_commands; command->name; command++) {
        printf("\n        %s:", command->name);
        print_shell_word(command->summary);
    }
    printf(")\n    _describe command known\n    return\nfi\nshift words\n((CURRENT--))\n"
           "case $words[1] in\nhelp) _arguments '1:topic:(");
    print_help_names();
    printf(")' ;;\n");
    for (const cli_command *command = cli_commands; command->name; command++) {
        printf("%s)\n    _arguments%s", command->name, command->operand ? " '*:file:_files'" : "");
        for (const cli_flag *flag = cli_flags; flag->name; flag++) {
            if (flag->commands & command->flags)
                print_zsh_flag(flag);
        }
        printf("\n    ;;\n");
    }
    printf("esac\n");
    return STAMPEDE_OK;
}

static void print_fish_flag(const cli_command *command, const cli_flag *flag) {
    static const char *const offers[] = {"-x", "-xa '(__fish_complete_directories)'", "-rF"};
    const bool is_long = flag->name[1] == '-';
    printf("complete stampede -n '__stampede_is %s' %s %s -d ", command->name,
           is_long ? "-l" : "-s", flag->name + (is_long ? 2 : 1));
    print_shell_word(flag->help);
    if (flag->choices)
        printf(" -xa '%s'", flag->choices);
    else if (flag->value_name)
        printf(" %s", offers[offer_for_value(flag)]);
    printf("\n");
}

stampede_status print_fish_completion(stampede_error *error) {
    (void)error;
    printf("# Written by 'stampede help fish'.\n"
           "function __stampede_is\n    contains -- $argv[1] (commandline -opc)[2]\nend\n"
           "complete stampede -n __fish_use_subcommand -fa help\n"
           "complete stampede -n '__stampede_is help' -fa '");
    print_help_names();
    printf("'\n");
    for (const cli_command *command = cli_commands; command->name; command++) {
        printf("complete stampede -n __fish_use_subcommand -fa %s -d ", command->name);
        print_shell_word(command->summary);
        printf("\n");
        if (!command->operand)
            printf("complete stampede -n '__stampede_is %s' -f\n", command->name);
        for (const cli_flag *flag = cli_flags; flag->name; flag++) {
            if (flag->commands & command->flags)
                print_fish_flag(command, flag);
        }
    }
    return STAMPEDE_OK;
}

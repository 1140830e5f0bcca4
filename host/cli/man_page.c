// `stampede help man`: the man page, from the tables of commands, flags and help topics.
#include "host/cli/help.h"

// Keeps roff from reading any of the words as markup, or turning them into typographer's marks.
static void print_plain(const char *words) {
    printf("\\&");
    for (; *words; words++) {
        if (*words == '-')
            printf("\\-");
        else if (*words == '\'')
            printf("\\(aq");
        else if (*words == '\\')
            printf("\\e");
        else
            putchar(*words);
    }
}

static void print_item(const char *name, const char *value, const char *meaning) {
    printf(".TP\n\\fB");
    print_plain(name);
    if (value) {
        printf(" \\fI");
        print_plain(value);
    }
    printf("\\fR\n");
    print_plain(meaning);
    printf("\n");
}

static void print_commands(void) {
    printf(".SH COMMANDS\n");
    for (const cli_command *command = cli_commands; command->name; command++) {
        printf(".SS stampede %s\\fI%s\\fR\n", command->name, command_operands(command).chars);
        print_plain(command->summary);
        printf("\n");
        for (const cli_flag *flag = cli_flags; flag->name; flag++) {
            if (flag->commands != FOR_ALL && (flag->commands & command->flags))
                print_item(flag->name, flag->value_name, flag->help);
        }
    }
    printf(".SS stampede help \\fR[\\fICOMMAND\\fR|\\fITOPIC\\fR]\n"
           "Print the commands, one command's options, or one of these topics.\n");
    for (const help_topic *topic = help_topics; topic->name; topic++)
        print_item(topic->name, NULL, topic->summary);
    printf(".SH OPTIONS\nEvery command takes these.\n");
    for (const cli_flag *flag = cli_flags; flag->name; flag++) {
        if (flag->commands == FOR_ALL)
            print_item(flag->name, flag->value_name, flag->help);
    }
}

stampede_status print_man_page(stampede_error *error) {
    (void)error;
    printf(".TH STAMPEDE 1 \"\" \"Stampede " STAMPEDE_VERSION "\"\n.nh\n.ad l\n"
           ".SH NAME\nstampede \\- train controllers for game characters\n"
           ".SH SYNOPSIS\n\\fBstampede\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n.br\n"
           "\\fBstampede \\-\\-version\\fR\n"
           ".SH DESCRIPTION\n"
           "Stampede plays whole populations of episodes inside OpenCL kernels, on a GPU or a CPU, "
           "and leaves the best controller in a small HDF5 file, which a game loads.\n"
           "Results go to stdout, and progress to stderr.\n.PP\n"
           "A CONFIG is a YAML file that names a task, a controller and a "
           "learner.\n" WHAT_A_CONTROLLER_IS);
    print_commands();
    printf(".SH EXIT STATUS\n");
    print_item("0", NULL, "done");
    print_item("1", NULL, "the machine failed: no device, no memory, a full disk");
    print_item("2", NULL, "bad usage or input");
    print_item("3", NULL, "the success rate is below eval's --min-success");
    print_item("130", NULL, "interrupted, after saving");
    printf(".SH ENVIRONMENT\n");
    print_item("CC", NULL, "the compiler for check and --backend c (default: cc)");
    print_item("CLANG", NULL, "the clang that check asks whether a task vectorises");
    print_item("STAMPEDE_KERNEL_FILE", NULL, "a path at which to save the joined kernel source");
    print_item("XDG_CACHE_HOME", NULL,
               "holds stampede/, with self-test results, lane widths and compiled C");
    printf(".SH EXAMPLES\n.EX\n");
    print_plain("stampede train \"$(stampede help examples)/runner-ga.yaml\"\n"
                "stampede eval runs/runner-ga\n"
                "stampede export runs/runner-ga -o runner.h5\n");
    printf(".EE\n.SH SEE ALSO\n\\fBstampede \\-\\-help\\fR says where the manual is.\n");
    return STAMPEDE_OK;
}

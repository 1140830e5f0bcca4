// The `stampede` program: finds the command, runs it, and turns its status into an exit status.
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/base/suggest.h"
#include "host/cli/commands.h"
#include "host/cli/launcher.h"
#include "host/train/experiment.h"

static const cli_command commands[] = {
    {"new", "DIR", "Write a task and its config, to start from.", FOR_NEW, command_new},
    {"check", "CONFIG", "Look for faults in a config's task.", FOR_CHECK, command_check},
    {"train", "CONFIG", "Train a controller, and leave it in a run folder.", FOR_TRAIN,
     command_train},
    {"eval", "CONTROLLER", "Judge a controller on episodes that training never saw.", FOR_EVAL,
     command_eval},
    {"report", "DIR...", "Write a page with runs' results, learning curves and replays.",
     FOR_REPORT, command_report},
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
};

static void print_usage(FILE *to) {
    fprintf(to, "usage: stampede COMMAND [OPTIONS]\n\n");
    for (int i = 0; i < COUNT_OF(commands); i++)
        fprintf(to, "  %-7s%-24s%s\n", commands[i].name, command_operands(&commands[i]).chars,
                commands[i].summary);
    fprintf(to,
            "\nA CONTROLLER is an .h5 file, an .fll or .fcl rule base, a .yaml behaviour, a .tree "
            "file,\nor a run folder.\n"
            "'stampede COMMAND --help' lists a command's options, and 'stampede help config' "
            "the config keys.\n");
}

static stampede_status print_config_keys(stampede_error *error) {
    text page = {0};
    experiment_describe_keys(&page);
    const stampede_status status = text_status(&page, error);
    printf("%s", text_string(&page));
    text_destroy(&page);
    return status;
}

static stampede_status find_command(const char *name, const cli_command **found,
                                    stampede_error *error) {
    suggestion hint = {.wanted = name};
    for (*found = commands; *found < commands + COUNT_OF(commands); ++*found) {
        if (strcmp((*found)->name, name) == 0)
            return STAMPEDE_OK;
        suggestion_offer(&hint, (*found)->name);
    }
    return BAD_INPUT(error, "there is no command '%s'. %s", name, suggestion_remedy(&hint));
}

static stampede_status run(char **arguments, cli_options *options, stampede_error *error) {
    const char *name = arguments[0];
    if (strcmp(name, "--version") == 0) {
        printf("stampede %s\n", STAMPEDE_VERSION);
        return STAMPEDE_OK;
    }
    const bool help =
        strcmp(name, "help") == 0 || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0;
    if (help && !arguments[1]) {
        print_usage(stdout);
        return STAMPEDE_OK;
    }
    if (help && strcmp(arguments[1], "config") == 0)
        return print_config_keys(error);
    const cli_command *command;
    TRY(find_command(arguments[help ? 1 : 0], &command, error));
    if (!help)
        TRY(launcher_agree(&options->ranks, options_parse(options, command, arguments + 1, error),
                           error));
    if (!help && !options->help)
        return command->run(options, error);
    options_print_help(command);
    return STAMPEDE_OK;
}

// On a CPU a task runs inside this process, so its faults arrive as signals.
static void on_fault(int number) {
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&reported))
        pause(); // another thread has met it too, and is about to exit
    print_from_signal(number == SIGFPE ? "stampede: crashed on an integer division by zero."
                                       : "stampede: crashed on a bad memory access.");
    print_from_signal(
        " If the task is your own, 'stampede check' finds bad divisors and indices; otherwise "
        "please report this. Files on disk are whole.\n");
    _exit(STAMPEDE_FAILED);
}

// A sanitizer's own handler says more, and stays.
static void explain_fault(int number) {
    struct sigaction present;
    if (sigaction(number, NULL, &present) == 0 && present.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = on_fault}, NULL);
}

// A copy of stderr while the command runs, since that is muted while a kernel compiles.
static int unfinished = -1;

// A driver's compiler calls exit when it cannot write its files.
static void explain_exit(void) {
    if (unfinished >= 0)
        dprintf(
            unfinished,
            "stampede: the OpenCL driver ended the program, most likely because the "
            "disk with its cache (under ~/.cache) is full. Make room. Files on disk are whole.\n");
}

int main(int count, char **arguments) {
    if (count < 2) {
        print_usage(stderr);
        return STAMPEDE_BAD_INPUT;
    }
    signal(SIGXFSZ, SIG_IGN); // a file-size limit is then an ordinary write error
    explain_fault(SIGFPE);
    explain_fault(SIGSEGV);
    explain_fault(SIGBUS);
    cli_options options = {0};
    stampede_error error;
    // Ranks share a training run. The first speaks for all, and gives the job's exit status.
    stampede_status status =
        strcmp(arguments[1], "train") == 0 ? launcher_join(&options.ranks, &error) : STAMPEDE_OK;
    const bool speaks = options.ranks.rank == 0;
    if (!speaks && !freopen("/dev/null", "w", stdout))
        return STAMPEDE_FAILED;
    unfinished = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    atexit(explain_exit);
    if (status == STAMPEDE_OK)
        status = run(arguments + 1, &options, &error);
    unfinished = -1;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == STAMPEDE_OK)
        status =
            FAILED(&error, "cannot write the result to stdout. Make room, or send it elsewhere.");
    if (status != STAMPEDE_OK && speaks)
        fprintf(stderr, "stampede: %s\n", error.message);
    arena_destroy(&options.pool);
    launcher_leave();
    return speaks ? (int)status : 0;
}

// The `stampede` program: finds the command, runs it, and turns its status into an exit status.
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/cli/commands.h"
#include "host/cli/help.h"
#include "host/cli/launcher.h"

static stampede_status run(char **arguments, cli_options *options, stampede_error *error) {
    const char *name = arguments[0];
    if (strcmp(name, "--version") == 0) {
        printf("stampede %s\n", STAMPEDE_VERSION);
        return STAMPEDE_OK;
    }
    if (strcmp(name, "help") == 0 || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0)
        return help_print(arguments[1], error);
    const cli_command *command;
    suggestion hint = {.wanted = name};
    TRY(command_find(&hint, &command, error));
    TRY(launcher_agree(&options->ranks, options_parse(options, command, arguments + 1, error),
                       error));
    return options->help ? help_print(name, error) : command->run(options, error);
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
        help_print_usage(stderr);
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

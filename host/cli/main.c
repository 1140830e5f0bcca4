// The `stampede` program: finds the command, runs it, and turns its status into an exit status.
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/os.h"
#include "host/cli/commands.h"
#include "host/cli/help.h"
#include "host/cli/launcher.h"
#include "host/cli/stop.h"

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
    options->arguments = (const char *const *)arguments;
    return options->help ? help_print(name, error) : command->run(options, error);
}

// On a CPU a task runs inside this process, so its faults arrive as signals.
static void on_fault(int number) {
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&reported))
        os_sleep(1); // another thread has met it too, and is about to exit
    os_print_error(number == SIGFPE   ? "stampede: crashed on an integer division by zero."
                   : number == SIGILL ? "stampede: crashed on an illegal instruction."
                                      : "stampede: crashed on a bad memory access.");
    os_print_error(
        " If the task is your own, 'stampede check' finds bad divisors and indices, also in "
        "stampede_draw, which eval calls unless it has --no-places; otherwise "
        "please report this. Files on disk are whole.\n");
    _Exit(STAMPEDE_FAILED);
}

static bool unfinished;

// A driver's compiler calls exit when it cannot write its files.
static void explain_exit(void) {
    if (unfinished)
        os_print_error(
            "stampede: the OpenCL driver ended the program, most likely because the "
            "disk with its cache (under ~/.cache) is full. Make room. Files on disk are whole.\n");
}

int main(int count, char **arguments) {
    os_begin_program(arguments);
    if (count < 2) {
        help_print_usage(stderr);
        return STAMPEDE_BAD_INPUT;
    }
    os_on_fault(on_fault);
    cli_options options = {0};
    stampede_error error;
    // Ranks share a run or a sweep. The first speaks for all, and gives the job's exit status.
    const bool trains = strcmp(arguments[1], "train") == 0 || strcmp(arguments[1], "sweep") == 0;
    stampede_status status = trains ? launcher_join(&options.ranks, &error) : STAMPEDE_OK;
    const bool speaks = options.ranks.rank == 0;
    if (!speaks && !os_mute_stdout())
        return STAMPEDE_FAILED;
    stop_install(speaks);
    unfinished = true;
    atexit(explain_exit);
    if (status == STAMPEDE_OK)
        status = run(arguments + 1, &options, &error);
    unfinished = false;
    if (status != STAMPEDE_OK && status != STAMPEDE_INTERRUPTED && stop_explains_failure()) {
        status = STAMPEDE_INTERRUPTED;
        error_write(&error, STOPPED);
    }
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == STAMPEDE_OK)
        status =
            FAILED(&error, "cannot write the result to stdout. Make room, or send it elsewhere.");
    if (status != STAMPEDE_OK && speaks)
        fprintf(stderr, "stampede: %s\n", error.message);
    arena_destroy(&options.pool);
    launcher_leave();
    return speaks ? (int)status : 0;
}

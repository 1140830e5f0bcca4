// The command line, parsed. One table of flags drives parsing, help, the man page and completion.
#ifndef HOST_CLI_OPTIONS_H
#define HOST_CLI_OPTIONS_H

#include <stampede/train.h>

#include "host/base/arena.h"
#include "host/base/text.h"

// Which flags a command takes.
enum {
    FOR_TRAIN = 1, // and for sweep; FOR_ONE_RUN is for train alone
    FOR_EVAL = 2,
    FOR_EXPORT = 4,
    FOR_INSPECT = 8,
    FOR_DEVICES = 16,
    FOR_BENCH = 32,
    FOR_INFER = 64,
    FOR_ROUTE = 128,
    FOR_BREED = 256,
    FOR_ONE_RUN = 1 << 9,
    FOR_SWEEP = 1 << 10,
    FOR_REPORT = 1 << 11,
    FOR_NEW = 1 << 12,
    FOR_CHECK = 1 << 13,
    FOR_MINE = 1 << 14,
    FOR_CAST = 1 << 15,
    FOR_RECORD = 1 << 20,
    FOR_COMPARE = 1 << 21,
    FOR_FIT = 1 << 22,
    FOR_ALL = 0xffffff,
};

#define NOT_GIVEN (-1)

// The values of an option that may be repeated.
typedef struct {
    const char **items; // null-ended, or null
    int count;
} cli_list;

// Starts as {0}. A number that is not given is NOT_GIVEN.
typedef struct {
    arena pool;
    const char *const *arguments; // all after the program's name, null-ended
    const char *operand, *second;
    const char **operands; // all that a command's last operand takes, if that ends in "..."
    int operand_count;
    const char *baseline, *compare;
    const char *out, *from, *output, *config, *bench_case, *backend, *device, *form, *dialect,
        *from_dialect;
    int64_t seed, iterations, checkpoint_every, episodes;
    int64_t threads, lanes, launch_ticks, batch_mib;
    bool resume, overwrite, reseal, world, commitments, scale, once, json, help, allow_inexact;
    bool places, no_places, follow;
    const char *controller; // these four are check's
    int64_t episode;
    bool trace, strict;
    const char **settings; // null-ended
    int setting_count;
    cli_list varied, pairings;
    cli_list levels, at_most, at_least;
    const char *each, *min_success, *report; // eval's
    cli_list replayed;
    int64_t seeds, at_once;
    const char *tolerance; // these four are compare's and fit's
    cli_list free_names, senses;
    int64_t ticks;
    stampede_compute compute;
    stampede_ranks ranks;
} cli_options;

typedef struct {
    const char *name;
    const char *operand; // its name in help, or null if it takes none
    const char *summary;
    unsigned flags;
    stampede_status (*run)(cli_options *options, stampede_error *error);
    const char *second; // the name of a second operand, or null
} cli_command;

typedef enum {
    FLAG_SWITCH,
    FLAG_TEXT,
    FLAG_NUMBER,
    FLAG_SETTING, // these two may be repeated
    FLAG_LIST,
} flag_type;

typedef struct {
    const char *name, *value_name;
    unsigned commands;
    flag_type type;
    size_t offset;
    int64_t low, high;
    const char *help;
    const char *choices; // the values for a shell to offer, with blanks between, or null
} cli_flag;

// It ends with a row that has no name.
extern const cli_flag cli_flags[];

// `arguments` are those after the command's name, and end with null.
stampede_status options_parse(cli_options *options, const cli_command *command, char **arguments,
                              stampede_error *error);
stampede_status options_add_setting(cli_options *options, const char *setting,
                                    stampede_error *error);
// The seed of episodes that are eval's.
uint64_t options_seed(const cli_options *options);
// For a command that plays a controller in a world, by default for so many episodes.
stampede_eval_options options_play(const cli_options *options, uint32_t episodes);
// Its operands' names, each after a blank.
number_text command_operands(const cli_command *command);

#endif

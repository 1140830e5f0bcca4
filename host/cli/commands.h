// The commands, and what they share. Results go to stdout, and all else to stderr.
#ifndef HOST_CLI_COMMANDS_H
#define HOST_CLI_COMMANDS_H

#include "host/base/json.h"
#include "host/base/suggest.h"
#include "host/cli/options.h"

// It ends with a row that has no name.
extern const cli_command cli_commands[];

// Finds the one that `hint` wants. A refusal also suggests names that `hint` was offered before.
stampede_status command_find(suggestion *hint, const cli_command **found, stampede_error *error);

stampede_status command_new(cli_options *options, stampede_error *error);
stampede_status command_check(cli_options *options, stampede_error *error);
stampede_status command_train(cli_options *options, stampede_error *error);
stampede_status command_sweep(cli_options *options, stampede_error *error);
stampede_status command_eval(cli_options *options, stampede_error *error);
stampede_status command_cast(cli_options *options, stampede_error *error);
stampede_status command_report(cli_options *options, stampede_error *error);
stampede_status command_record(cli_options *options, stampede_error *error);
stampede_status command_compare(cli_options *options, stampede_error *error);
stampede_status command_fit(cli_options *options, stampede_error *error);
stampede_status command_export(cli_options *options, stampede_error *error);
stampede_status command_infer(cli_options *options, stampede_error *error);
stampede_status command_route(cli_options *options, stampede_error *error);
stampede_status command_mine(cli_options *options, stampede_error *error);
stampede_status command_breed(cli_options *options, stampede_error *error);
stampede_status command_inspect(cli_options *options, stampede_error *error);
stampede_status command_devices(cli_options *options, stampede_error *error);
stampede_status command_bench(cli_options *options, stampede_error *error);

// For stampede_listener.
void print_notice(const char *message, void *context);
// As one word of a shell's command, in quotes if it needs them.
void add_shell_word(text *out, const char *word);
void print_shell_word(const char *word);
// Prints the object and frees it.
stampede_status print_json(json_t *object, stampede_error *error);
json_t *json_time_split(const stampede_time_split *split);
// 1.5e8 as "150.0 M".
number_text show_rate(double rate);

#endif

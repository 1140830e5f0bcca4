#include "host/cli/options.h"

#include <inttypes.h>
#include <string.h>

#include "host/cli/commands.h"

#define FIELD(name) offsetof(cli_options, name)
#define DIALECTS "fuzzylite jfuzzylogic iec"
#define FOR_SHARING (FOR_TRAIN | FOR_EVAL | FOR_CAST)
#define FOR_MATCHING (FOR_COMPARE | FOR_FIT)
#define FOR_RECORDINGS (FOR_RECORD | FOR_MATCHING)
#define FOR_COMPUTING (FOR_SHARING | FOR_REPORT | FOR_BENCH)

const cli_flag cli_flags[] = {
    {"--out", "DIR", FOR_ONE_RUN, FLAG_TEXT, FIELD(out),
     .help = "the run folder (default: runs/ and the config's name)"},
    {"--out", "DIR", FOR_SWEEP, FLAG_TEXT, FIELD(out),
     .help = "the sweep's folder, which gets a folder for each run"},
    {"--vary", "KEY=A,B", FOR_SWEEP, FLAG_LIST, FIELD(varied),
     .help = "try each of these values of a config key, with each of any other's"},
    {"--seeds", "N", FOR_SWEEP, FLAG_NUMBER, FIELD(seeds), 1, 4096,
     "runs of each setting, from the config's seed up (default: 1)"},
    {"--at-once", "N", FOR_SWEEP, FLAG_NUMBER, FIELD(at_once), 1, 256,
     "runs that share a device (default: 32 on a GPU, else two for each core)"},
    {"--resume", NULL, FOR_SWEEP, FLAG_SWITCH, FIELD(resume),
     .help = "continue the folder's runs, as a sweep does by default"},
    {"--overwrite", NULL, FOR_SWEEP, FLAG_SWITCH, FIELD(overwrite), .help = "start the runs again"},
    {"-o", "FILE", FOR_EXPORT, FLAG_TEXT, FIELD(output),
     .help = "the file to write: .h5, .h, .cs, .onnx, .fll, .fcl, .yaml, .tree or .dot"},
    {"-o", "FILE", FOR_REPORT, FLAG_TEXT, FIELD(output),
     .help = "the page to write (default: report.html)"},
    {"--baseline", "CONTROLLER", FOR_REPORT, FLAG_TEXT, FIELD(baseline),
     .help = "to compare with (default: its start, its opponent or an untrained network)"},
    {"--pairing", "A,B", FOR_REPORT, FLAG_LIST, FIELD(pairings),
     .help = "also replay these two of a league's entrants, as the page names them"},
    {"--episode", "N[,N]", FOR_REPORT, FLAG_LIST, FIELD(replayed),
     .help = "also replay these episodes, as eval numbers them"},
    {"--follow", NULL, FOR_REPORT, FLAG_SWITCH, FIELD(follow),
     .help = "keep the page up to date until the training ends"},
    {"--episodes", "N", FOR_REPORT, FLAG_NUMBER, FIELD(episodes), 1, 1000000,
     "how many each controller plays (default: 1000)"},
    {"--config", "CONFIG", FOR_REPORT | FOR_EVAL | FOR_EXPORT, FLAG_TEXT, FIELD(config),
     .help = "use this config's world, not the one it was trained in"},
    {"--episodes", "N", FOR_EVAL, FLAG_NUMBER, FIELD(episodes), 1, 4000000000,
     "how many to play (default: 10000)"},
    {"--each", "FILE.csv", FOR_EVAL, FLAG_TEXT, FIELD(each),
     .help = "write every episode's result"},
    {"--places", NULL, FOR_EVAL, FLAG_SWITCH, FIELD(places),
     .help = "find where failures end (default: from 100,000 episodes, or with --report)"},
    {"--no-places", NULL, FOR_EVAL, FLAG_SWITCH, FIELD(no_places),
     .help = "do not, however many episodes there are"},
    {"--report", "FILE.html", FOR_EVAL, FLAG_TEXT, FIELD(report),
     .help = "write a report with these failures on the level, and their replays"},
    {"--min-success", "RATE", FOR_EVAL, FLAG_TEXT, FIELD(min_success),
     .help = "exit with status 3 if the success rate is below this, from 0 to 1"},
    {"--seed", "N", FOR_REPORT | FOR_TRAIN | FOR_EVAL | FOR_BREED, FLAG_NUMBER, FIELD(seed), 0,
     999999999999999, "the seed of all random numbers"},
    {"--iterations", "N", FOR_TRAIN, FLAG_NUMBER, FIELD(iterations), 1, 100000000,
     "the run's total, also when it resumes"},
    {"--checkpoint-every", "N", FOR_TRAIN, FLAG_NUMBER, FIELD(checkpoint_every), 0, 100000000,
     "iterations between checkpoints (0: every 10 s, or less often if they are large)"},
    {"--from", "FILE", FOR_TRAIN, FLAG_TEXT, FIELD(from),
     .help = "start from this controller or run, matching senses and actions by name"},
    {"--resume", NULL, FOR_ONE_RUN, FLAG_SWITCH, FIELD(resume),
     .help = "continue the folder's run"},
    {"--overwrite", NULL, FOR_ONE_RUN, FLAG_SWITCH, FIELD(overwrite),
     .help = "replace the folder's run"},
    {"--reseal", NULL, FOR_EXPORT, FLAG_SWITCH, FIELD(reseal),
     .help = "check a file that h5py or h5repack changed, and seal it again"},
    {"--world", NULL, FOR_EXPORT, FLAG_SWITCH, FIELD(world),
     .help = "write the .h with which a game plays the task as it was trained"},
    {"--dialect", "NAME", FOR_SHARING | FOR_REPORT | FOR_INFER | FOR_INSPECT | FOR_RECORD,
     FLAG_TEXT, FIELD(dialect), .choices = DIALECTS,
     .help = "read FCL as fuzzylite, jfuzzylogic or iec does (default: detected)"},
    {"--dialect", "NAME", FOR_EXPORT, FLAG_TEXT, FIELD(dialect), .choices = DIALECTS,
     .help = "fuzzylite, jfuzzylogic or iec: of the .fcl that is written, or else read"},
    {"--from-dialect", "NAME", FOR_EXPORT, FLAG_TEXT, FIELD(from_dialect), .choices = DIALECTS,
     .help = "of the .fcl that is read (default: detected)"},
    {"--commitments", NULL, FOR_INFER, FLAG_SWITCH, FIELD(commitments),
     .help = "also give the rules' commitment to each term of each output"},
    {"--case", "NAME", FOR_BENCH, FLAG_TEXT, FIELD(bench_case), .help = "run only this case"},
    {"--sweep", NULL, FOR_BENCH, FLAG_SWITCH, FIELD(scale),
     .help = "also train at populations of 100 to 100,000, and split each run's time"},
    {"--compare", "FILE", FOR_BENCH, FLAG_TEXT, FIELD(compare),
     .help = "give each rate against this earlier output of --json"},
    {"--set", "KEY=VALUE", FOR_REPORT | FOR_TRAIN | FOR_EVAL | FOR_EXPORT, FLAG_SETTING,
     .help = "override a config key, such as learner.population=512"},
    {"--set", "KEY=VALUE", FOR_BREED, FLAG_SETTING,
     .help = "change how it breeds, such as segments=60; see docs/guide/play.md"},
    {"--set", "KEY=VALUE", FOR_MINE, FLAG_SETTING,
     .help = "change how it mines, such as length=4; see docs/kinds/trees.md"},
    {"-o", "FILE", FOR_MINE, FLAG_TEXT, FIELD(output),
     .help = "the .paths file to write (default: print the paths)"},
    {"--once", NULL, FOR_BREED, FLAG_SWITCH, FIELD(once),
     .help = "publish a generation if one is due, and exit"},
    {"--levels", "NAME=RATE,...", FOR_CAST, FLAG_LIST, FIELD(levels),
     .help = "each level's success rate, such as easy=0.2,medium=0.5,hard=0.8"},
    {"--out", "DIR", FOR_CAST, FLAG_TEXT, FIELD(out), .help = "the folder that gets each LEVEL.h5"},
    {"--at-most", "METRIC=N", FOR_CAST, FLAG_LIST, FIELD(at_most),
     .help = "bound a metric's mean in every level, such as crashed=0.05"},
    {"--at-least", "METRIC=N", FOR_CAST, FLAG_LIST, FIELD(at_least),
     .help = "likewise, from below"},
    {"--config", "CONFIG", FOR_CAST, FLAG_TEXT, FIELD(config),
     .help = "judge in this config's world, not the one it was trained in"},
    {"--set", "KEY=VALUE", FOR_CAST, FLAG_SETTING,
     .help = "override a config key, such as opponents=rival.h5"},
    {"--episodes", "N", FOR_CAST, FLAG_NUMBER, FIELD(episodes), 4000, 100000000,
     "how many judge a level (default: 10000)"},
    {"--iterations", "N", FOR_CAST, FLAG_NUMBER, FIELD(iterations), 0, 100000,
     "each time that a network trains on; 0 for never (default: 64)"},
    {"--seed", "N", FOR_CAST, FLAG_NUMBER, FIELD(seed), 0, 999999999999999,
     "choose the episodes, as eval does"},
    {"-o", "FILE.csv", FOR_RECORD, FLAG_TEXT, FIELD(output), .help = "the recording to write"},
    {"--overwrite", NULL, FOR_RECORD, FLAG_SWITCH, FIELD(overwrite), .help = "replace that file"},
    {"--config", "CONFIG", FOR_RECORD, FLAG_TEXT, FIELD(config),
     .help = "play in this config's world"},
    {"--episodes", "N", FOR_RECORD, FLAG_NUMBER, FIELD(episodes), 1, 100000000,
     "how many to record (default: 20)"},
    {"--free", "NAME[,NAME]", FOR_FIT, FLAG_LIST, FIELD(free_names),
     .help = "the parameters to find"},
    {"-o", "CONFIG", FOR_FIT, FLAG_TEXT, FIELD(output),
     .help = "the config to write, with a range for each (default: none)"},
    {"-o", "FILE.svg", FOR_COMPARE, FLAG_TEXT, FIELD(output),
     .help = "the plot to write (default: none)"},
    {"--senses", "NAME[,NAME]", FOR_MATCHING, FLAG_LIST, FIELD(senses),
     .help = "judge only these; * stands for any characters (default: all)"},
    {"--tolerance", "SHARE", FOR_MATCHING, FLAG_TEXT, FIELD(tolerance),
     .help = "the error that is allowed, as a share of a sense's recorded span (default: 0.02)"},
    {"--ticks", "N", FOR_MATCHING, FLAG_NUMBER, FIELD(ticks), 1, 1000000000,
     "in a stretch (default: 16 from a recorded state, else a whole episode)"},
    {"--seed", "N", FOR_RECORDINGS, FLAG_NUMBER, FIELD(seed), 0, 999999999999999,
     "choose the task's episodes, as eval does; give record, compare and fit the same"},
    {"--set", "KEY=VALUE", FOR_RECORDINGS, FLAG_SETTING,
     .help = "override a config key, such as parameters.drag=0.1"},
    {"--backend", "opencl|c", FOR_REPORT | FOR_SHARING | FOR_INFER | FOR_RECORDINGS, FLAG_TEXT,
     FIELD(backend), .choices = "opencl c",
     .help = "c runs the same source as plain C, compiled by $CC or cc"},
    {"--device", "N[,N]", FOR_SHARING, FLAG_TEXT, FIELD(device),
     .help = "as 'stampede devices' numbers them; several share the work (default: the best)"},
    {"--device", "N", (FOR_COMPUTING | FOR_INFER | FOR_CHECK | FOR_RECORDINGS) & ~FOR_SHARING,
     FLAG_TEXT, FIELD(device),
     .help = "as 'stampede devices' numbers them (default: the best GPU, else a CPU)"},
    {"--threads", "N", FOR_COMPUTING | FOR_INFER | FOR_DEVICES | FOR_RECORDINGS, FLAG_NUMBER,
     FIELD(threads), 1, 1024, "CPU threads (default: one for each core)"},
    {"--lanes", "N", FOR_COMPUTING | FOR_INFER, FLAG_NUMBER, FIELD(lanes), 1, 16,
     "episodes side by side in a work-item: 1, 2, 4, 8 or 16 (default: timed)"},
    {"--form", "NAME[,NAME]", FOR_COMPUTING, FLAG_TEXT, FIELD(form),
     .help = "how kernels divide their work, as 'stampede bench' names it (default: timed)"},
    {"--allow-inexact", NULL, FOR_COMPUTING | FOR_INFER | FOR_CHECK | FOR_RECORDINGS, FLAG_SWITCH,
     FIELD(allow_inexact), .help = "use a device that fails the self-test; a run records that"},
    {"--launch-ticks", "N", FOR_COMPUTING, FLAG_NUMBER, FIELD(launch_ticks), 1, 1000000000,
     "the most ticks in one launch (default: about 50 ms of them)"},
    {"--batch-mib", "N", FOR_COMPUTING, FLAG_NUMBER, FIELD(batch_mib), 1, 1 << 20,
     "device memory for one batch (default: 1024 on a graphics card, else 64)"},
    {"--trace", NULL, FOR_CHECK, FLAG_SWITCH, FIELD(trace),
     .help = "print one episode tick by tick: the first with an error, or else the first"},
    {"--episode", "N", FOR_CHECK, FLAG_NUMBER, FIELD(episode), 0, 1000000000,
     "play only this episode, counted from 0"},
    {"--episodes", "N", FOR_CHECK, FLAG_NUMBER, FIELD(episodes), 1, 100000,
     "how many to play (default: 100, or fewer long ones)"},
    {"--controller", "FILE", FOR_CHECK, FLAG_TEXT, FIELD(controller),
     .help = "play this controller or run, and not random actions"},
    {"--seed", "N", FOR_CHECK, FLAG_NUMBER, FIELD(seed), 0, 999999999999999,
     "choose the episodes, as eval does"},
    {"--set", "KEY=VALUE", FOR_CHECK, FLAG_SETTING,
     .help = "override a config key, such as seats=4"},
    {"--backend", "opencl|c", FOR_CHECK, FLAG_TEXT, FIELD(backend), .choices = "opencl c",
     .help = "c leaves out the OpenCL device"},
    {"--strict", NULL, FOR_CHECK, FLAG_SWITCH, FIELD(strict), .help = "fail on warnings too"},
    {"--json", NULL, FOR_ALL, FLAG_SWITCH, FIELD(json),
     .help = "print the result as one JSON object"},
    {"--help", NULL, FOR_ALL, FLAG_SWITCH, FIELD(help), .help = "print the command's options"},
    {0},
};

static void *field_of(cli_options *options, const cli_flag *flag) {
    return (char *)options + flag->offset;
}

static stampede_status add_to_list(arena *pool, const char ***items, int *count, const char *item,
                                   stampede_error *error) {
    // Room is made for the null that ends the list.
    const char **grown = arena_take(pool, (size_t)*count + 2, sizeof *grown);
    if (!grown || !item)
        return NO_MEMORY(error);
    for (int i = 0; i < *count; i++)
        grown[i] = (*items)[i];
    grown[(*count)++] = item;
    *items = grown;
    return STAMPEDE_OK;
}

stampede_status options_add_setting(cli_options *options, const char *setting,
                                    stampede_error *error) {
    return add_to_list(&options->pool, &options->settings, &options->setting_count, setting, error);
}

static stampede_status take_value(cli_options *options, const cli_flag *flag, const char *value,
                                  stampede_error *error) {
    if (!value || !value[0])
        return BAD_INPUT(error, "%s needs a value. Write %s %s.", flag->name, flag->name,
                         flag->value_name);
    if (flag->type == FLAG_SETTING)
        return options_add_setting(options, value, error);
    if (flag->type == FLAG_LIST) {
        cli_list *list = field_of(options, flag);
        return add_to_list(&options->pool, &list->items, &list->count, value, error);
    }
    if (flag->type == FLAG_TEXT) {
        *(const char **)field_of(options, flag) = value;
        return STAMPEDE_OK;
    }
    int64_t *number = field_of(options, flag);
    if (!parse_integer(value, number) || *number < flag->low || *number > flag->high)
        return BAD_INPUT(error,
                         "%s %s: this is out of range. Give one whole number from %" PRId64
                         " to %" PRId64 ".",
                         flag->name, value, flag->low, flag->high);
    return STAMPEDE_OK;
}

static bool is_output(const char *name) {
    return strcmp(name, "-o") == 0 || strcmp(name, "--out") == 0;
}

// Takes the flag at *arguments, and moves on to its value if that is a separate argument.
static stampede_status take_flag(cli_options *options, const cli_command *command,
                                 char ***arguments, stampede_error *error) {
    const char *argument = strcmp(**arguments, "-h") == 0 ? "--help" : **arguments;
    const char *equals = strchr(argument, '=');
    char name[64];
    format_into(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    suggestion hint = {.wanted = name};
    for (const cli_flag *flag = cli_flags; flag->name; flag++) {
        if (!(flag->commands & command->flags))
            continue;
        suggestion_offer(&hint, flag->name);
        if (strcmp(flag->name, name) != 0 && !(is_output(flag->name) && is_output(name)))
            continue;
        if (flag->type == FLAG_SWITCH) {
            *(bool *)field_of(options, flag) = true;
            return equals ? BAD_INPUT(error, "%s takes no value. Write it alone.", name)
                          : STAMPEDE_OK;
        }
        const char *next = (*arguments)[1];
        const bool separate = !equals && next && strncmp(next, "--", 2) != 0;
        *arguments += separate ? 1 : 0;
        return take_value(options, flag, separate ? next : equals ? equals + 1 : NULL, error);
    }
    return BAD_INPUT(error, "%s has no option '%s'. %s", command->name, name,
                     suggestion_remedy(&hint));
}

static stampede_status add_operand(cli_options *options, const char **latest, const char *operand,
                                   stampede_error *error) {
    const char **added;
    ARENA_APPEND(&options->pool, options->operands, options->operand_count, added, error);
    *added = *latest = operand;
    return STAMPEDE_OK;
}

static int or_zero(int64_t number) {
    return number == NOT_GIVEN ? 0 : (int)number;
}

static stampede_status take_devices(const char *list, const cli_command *command,
                                    stampede_compute *compute, stampede_error *error) {
    const char *rest = list;
    for (int count = 0; count < STAMPEDE_MAX_DEVICES; count++) {
        const size_t length = strcspn(rest, ",");
        char word[32];
        int64_t number;
        format_into(word, sizeof word, "%.*s", (int)length, rest);
        if (length >= sizeof word || !parse_integer(trim(word), &number) || number < 0 ||
            number > 1000000)
            return BAD_INPUT(
                error, "--device %s: '%s' is not a device's number. 'stampede devices' lists them.",
                list, word);
        *(count == 0 ? &compute->device : &compute->more_devices[count - 1]) = (int)number;
        compute->more_device_count = count;
        if (!rest[length])
            return STAMPEDE_OK;
        if (!(command->flags & FOR_SHARING))
            return BAD_INPUT(error, "--device %s: %s uses one device. Give one number.", list,
                             command->name);
        rest += length + 1;
    }
    return BAD_INPUT(error, "--device %s: a process uses at most %d devices. List fewer.", list,
                     STAMPEDE_MAX_DEVICES);
}

static stampede_status fill_compute(cli_options *options, const cli_command *command,
                                    stampede_error *error) {
    const bool twin = options->backend && same_name(options->backend, "c");
    if (options->backend && !twin && !same_name(options->backend, "opencl"))
        return BAD_INPUT(error, "--backend %s: there is no such backend. Give opencl or c.",
                         options->backend);
    options->compute = (stampede_compute){
        .backend = twin ? STAMPEDE_BACKEND_C : STAMPEDE_BACKEND_OPENCL,
        .device = STAMPEDE_BEST_DEVICE,
        .threads = or_zero(options->threads),
        .lanes = or_zero(options->lanes),
        .launch_ticks = or_zero(options->launch_ticks),
        .batch_bytes = (size_t)or_zero(options->batch_mib) << 20,
        .form = options->form,
        .allow_inexact = options->allow_inexact,
    };
    return options->device ? take_devices(options->device, command, &options->compute, error)
                           : STAMPEDE_OK;
}

stampede_status options_parse(cli_options *options, const cli_command *command, char **arguments,
                              stampede_error *error) {
    for (const cli_flag *flag = cli_flags; flag->name; flag++) {
        if (flag->type == FLAG_NUMBER)
            *(int64_t *)field_of(options, flag) = NOT_GIVEN;
    }
    for (; *arguments; arguments++) {
        if ((*arguments)[0] == '-')
            TRY(take_flag(options, command, &arguments, error));
        else if (command->operand && strstr(command->operand, "..."))
            TRY(add_operand(options, &options->operand, *arguments, error));
        else if (command->operand && !options->operand)
            options->operand = *arguments;
        else if (command->second && strstr(command->second, "..."))
            TRY(add_operand(options, &options->second, *arguments, error));
        else if (command->second && !options->second)
            options->second = *arguments;
        else
            return BAD_INPUT(error, "%s: '%s' is one argument too many. See 'stampede %s --help'.",
                             command->name, *arguments, command->name);
    }
    if (command->operand && !options->operand && !options->help)
        return BAD_INPUT(error, "%s needs a %s. See 'stampede %s --help'.", command->name,
                         command->operand, command->name);
    if (command->second && !options->second && !options->help)
        return BAD_INPUT(error, "%s needs %s too. See 'stampede %s --help'.", command->name,
                         command->second, command->name);
    if (options->resume && options->overwrite)
        return BAD_INPUT(error, "--resume and --overwrite contradict each other. Pass one.");
    if (options->dialect && (command->flags & FOR_TRAIN))
        TRY(options_add_setting(
            options, arena_format(&options->pool, "controller.dialect=%s", options->dialect),
            error));
    return fill_compute(options, command, error);
}

uint64_t options_seed(const cli_options *options) {
    return options->seed == NOT_GIVEN ? stampede_default_eval_options().seed
                                      : (uint64_t)options->seed;
}

stampede_eval_options options_play(const cli_options *options, uint32_t episodes) {
    return (stampede_eval_options){
        .controller = options->operand,
        .dialect = options->dialect,
        .config = options->config,
        .settings = options->settings,
        .episodes = options->episodes == NOT_GIVEN ? episodes : (uint32_t)options->episodes,
        .seed = options_seed(options),
        .compute = options->compute,
        .listener.notice = print_notice};
}

number_text command_operands(const cli_command *command) {
    number_text shown;
    format_into(shown.chars, sizeof shown.chars, "%s%s%s%s", command->operand ? " " : "",
                command->operand ? command->operand : "", command->second ? " " : "",
                command->second ? command->second : "");
    return shown;
}

#include "host/train/experiment.h"

#include <string.h>

#include "host/controllers/human.h"
#include "host/controllers/kinds.h"
#include "host/learners/kinds.h"
#include "host/task/calibration/calibration.h"

static const config_key run_keys[] = {
    {"controller", KEY_SECTION, .fallback = "mlp",
     .help = "The name of a kind, or a section with `kind` and that kind's keys."},
    {"learner", KEY_SECTION, .fallback = "ga",
     .help = "The name of a kind, or a section with `kind` and that kind's keys."},
    {"seed", KEY_INTEGER, .offset = offsetof(experiment, seed), "1", 0, 999999999999999,
     .help = "One seed gives one result, on any device."},
    {"iterations", KEY_INTEGER, KEY_FREE_ON_RESUME, offsetof(experiment, iterations), "300", 1,
     MAX_ITERATIONS, .help = "Iterations in the whole run, counting those before a resume."},
    {"checkpoint_every", KEY_INTEGER, KEY_FREE_ON_RESUME, offsetof(experiment, checkpoint_every),
     "0", 0, MAX_ITERATIONS,
     .help =
         "Iterations between checkpoints; 0 for about every 10 seconds, or less often if "
         "saving would take over 2% of the time. The first and last iterations are always saved."},
    {"check", KEY_SWITCH, KEY_FREE_ON_RESUME, offsetof(experiment, checks), "true",
     .help = "Whether your own task first plays a few episodes with checks compiled in, and again "
             "with the champion. A bad index or a NaN sense then stops the run."},
    {"league", KEY_SECTION, .fallback = "false",
     .help = "`true`, or a section of keys, to train against the learner's [past "
             "selves](../guide/leagues.md)."},
    {"roles", KEY_SECTION,
     .help = "A section for each of [several controllers](../guide/leagues.md#roles) that learn "
             "together, in a league."},
    {"validation", KEY_SECTION, .help = "How the champion is chosen, except in a league."},
    {"critic", KEY_SECTION, .help = "When to stop early."},
    {"curriculum", KEY_SECTION,
     .help = "An [easier world](../guide/training.md#a-curriculum) to start in."},
    {0},
};

static const config_key validation_keys[] = {
    {"episodes", KEY_INTEGER, .offset = offsetof(experiment, validation_episodes), "1024", 1,
     MAX_EPISODES, .help = "Episodes that training never sees, the same in every iteration."},
    {"candidates", KEY_INTEGER, .offset = offsetof(experiment, validation_candidates), "1", 1, 1024,
     .help = "How many of each iteration's best individuals play the validation episodes. The one "
             "with the highest mean return so far is the champion."},
    {"share", KEY_REAL, .offset = offsetof(experiment, validation_share), "1", 0.001, 1,
     .help =
         "While validation has had more than this share of the steps, it is left out, except in "
         "iterations 1, 2, 4, 8 and so on."},
    {"target_return", KEY_REAL, KEY_FREE_ON_RESUME, offsetof(experiment, target_return),
     .low = -1e30, 1e30,
     .help = "If set, the run stops once the champion's mean validation return reaches this."},
    {0},
};

static const config_key *const top_tables[] = {scenario_keys, calibration_keys, run_keys, NULL};
static const config_key *const validation_tables[] = {validation_keys, NULL};
static const config_key *const critic_tables[] = {critic_keys, NULL};

// A calibration needs the config's other parameters, and the task's declarations may rest on the
// fitted ones. So the scenario is read before it, and again after it.
static stampede_status read_world(experiment *self, const archive *stored, stampede_error *error) {
    config_file *config = &self->config;
    bool calibrated, in_league;
    TRY(league_is_wanted(config, &in_league, error));
    self->world.awaits_league = in_league;
    TRY(scenario_read(&self->world, config, stored, error));
    TRY(calibrate(config, &self->world.task, &calibrated, error));
    if (!calibrated)
        return STAMPEDE_OK;
    scenario_destroy(&self->world);
    memset(&self->world, 0, sizeof self->world);
    self->world.awaits_league = in_league;
    config->setting_count = 0;
    TRY(scenario_read(&self->world, config, stored, error));
    const char *path; // each is read again only to be listed among the settings
    return config_take_all(config, "", calibration_keys, &path, error);
}

static stampede_status take_learners(experiment *self, stampede_error *error) {
    config_file *config = &self->config;
    if (self->world.awaits_league)
        return league_rules_take(&self->league, config, &self->world, &self->trainee, &self->method,
                                 error);
    config->defaults = learner_defaults(config, false);
    TRY(controller_create(&self->trainee, config, &self->world.task.ports, error));
    self->method.metrics = self->world.task.metrics;
    return learner_create(&self->method, config, &self->trainee, error);
}

stampede_status experiment_take(experiment *self, const archive *stored, stampede_error *error) {
    config_file *config = &self->config;
    TRY(config_check_keys(config, "", top_tables, error));
    TRY(read_world(self, stored, error));
    TRY(config_take_all(config, "", run_keys, self, error));
    TRY(take_learners(self, error));
    TRY(config_check_keys(config, "validation", validation_tables, error));
    TRY(config_take_all(config, "validation", validation_keys, self, error));
    TRY(curriculum_take(&self->curriculum, config, &self->world.task, error));
    TRY(config_check_keys(config, "critic", critic_tables, error));
    return config_take_all(config, "critic", critic_keys, &self->critic, error);
}

stampede_status experiment_read(experiment *self, const char *path, const char *const *settings,
                                stampede_error *error) {
    TRY(config_read(&self->config, path, error));
    TRY(config_override(&self->config, settings, error));
    return experiment_take(self, NULL, error);
}

void experiment_destroy(experiment *self) {
    learner_destroy(&self->method);
    controller_destroy(&self->trainee);
    league_rules_destroy(&self->league);
    scenario_destroy(&self->world);
    config_destroy(&self->config);
}

void experiment_describe_keys(text *out) {
    text_add(out,
             "# Config keys\n\n"
             "A config is a YAML file. Paths start from its folder, and a list also takes one bare "
             "value.\n`--set learner.population=512` overrides any key; its paths start from the "
             "current folder.\n`stampede help config` prints this page.\n\n## Top level\n\n");
    config_describe_keys(top_tables, out);
    text_add(out, "\n## `validation`\n\n");
    config_describe_keys(validation_tables, out);
    text_add(out, "\n## `critic`\n\n");
    config_describe_keys(critic_tables, out);
    text_add(out, "\n## `curriculum`\n\n");
    config_describe_keys((const config_key *const[]){curriculum_keys, NULL}, out);
    text_add(out, "\n## `league`\n\n");
    config_describe_keys((const config_key *const[]){league_keys, NULL}, out);
    text_add(out, "\n## `roles`, for each\n\n");
    config_describe_keys((const config_key *const[]){role_keys, NULL}, out);
    text_add(out, "\n## `controller`, of any kind\n\nAll but the first two are [human "
                  "limits](../guide/cast.md#human-limits).\n\n");
    config_describe_keys((const config_key *const[]){controller_keys, human_keys, NULL}, out);
    for (const controller_kind *const *kind = controller_kinds; *kind; kind++) {
        text_add(out, "\n## `controller`, kind `%s`\n\n%s\n\n", (*kind)->name, (*kind)->summary);
        config_describe_keys((const config_key *const[]){(*kind)->keys, NULL}, out);
    }
    for (const learner_kind *const *kind = learner_kinds; *kind; kind++) {
        text_add(out, "\n## `learner`, kind `%s`\n\n%s\n\n", (*kind)->name, (*kind)->summary);
        config_describe_keys((const config_key *const[]){(*kind)->keys, NULL}, out);
    }
}

#include "host/train/curriculum.h"

#include "kernels/base/random.h"

#define SECTION "curriculum"

const config_key curriculum_keys[] = {
    {"start", KEY_SECTION,
     .help = "The parameters as training starts, each a value or a range. Of a list, name the "
             "entries that come first."},
    {"stages", KEY_INTEGER, .offset = offsetof(curriculum_rules, stages), "10", 1, 10000,
     .help = "Equal steps from the start to `parameters`."},
    {"success_rate", KEY_REAL, .offset = offsetof(curriculum_rules, success_rate), "0.7", 0, 1,
     .help = "The next stage begins once an iteration's best individual succeeds this often."},
    {"episodes", KEY_INTEGER, .offset = offsetof(curriculum_rules, episodes), "128", 1,
     MAX_EPISODES, .help = "Fresh episodes on which that is measured."},
    {0},
};

stampede_status curriculum_take(curriculum_rules *self, config_file *config, const task_spec *task,
                                stampede_error *error) {
    TRY(config_check_keys(config, SECTION, (const config_key *const[]){curriculum_keys, NULL},
                          error));
    for (const config_key *key = curriculum_keys; task->start_count == 0 && key->name; key++) {
        if (config_find(config, SECTION, key->name))
            return BAD_INPUT(error,
                             "%s: the curriculum has nothing to change. Give a parameter an easier "
                             "value under " CURRICULUM_START ".",
                             config_where(config, SECTION, key->name));
    }
    for (int i = 0; i < task->start_count; i++)
        ARENA_ADD(&config->pool, config->settings, config->setting_count, error,
                  task->start_settings[i]);
    return task->start_count > 0 ? config_take_all(config, SECTION, curriculum_keys, self, error)
                                 : STAMPEDE_OK;
}

stampede_status curriculum_try(const curriculum_rules *self, rollout *episodes, const float *genes,
                               uint64_t seed, int64_t iteration, int64_t *passed, int64_t *steps,
                               stampede_error *error) {
    if (*passed >= self->stages)
        return STAMPEDE_OK;
    const rollout_request request = {genes,
                                     1,
                                     (uint32_t)self->episodes,
                                     seed,
                                     STAMPEDE_STREAM_CURRICULUM,
                                     (uint32_t)iteration,
                                     .ease = curriculum_ease(self, *passed)};
    const uint64_t before = rollout_get_totals(episodes).steps;
    rollout_score score;
    TRY(rollout_score_all(episodes, &request, &score, error));
    *steps += (int64_t)(rollout_get_totals(episodes).steps - before);
    *passed += score.faulty_episode == NO_EPISODE && score.success_rate >= self->success_rate;
    return STAMPEDE_OK;
}

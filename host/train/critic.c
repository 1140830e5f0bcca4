#include "host/train/critic.h"

#include "kernels/base/random.h"

const config_key critic_keys[] = {
    {"success_rate", KEY_REAL, KEY_FREE_ON_RESUME, offsetof(critic_rules, success_rate), "0", 0, 1,
     .help = "Training stops once the champion's success rate reaches this; 0 turns early stopping "
             "off."},
    {"every", KEY_INTEGER, KEY_FREE_ON_RESUME, offsetof(critic_rules, every), "10", 1, 1e8,
     .help = "Iterations between tests of the champion."},
    {"tries", KEY_INTEGER, KEY_FREE_ON_RESUME, offsetof(critic_rules, tries), "0", 0, 1e8,
     .help = "Failed tests after which the run stops; 0 for no limit."},
    {"episodes", KEY_INTEGER, KEY_FREE_ON_RESUME, offsetof(critic_rules, episodes), "10000", 1,
     MAX_EPISODES,
     .help =
         "Episodes in each test. They are new each time, and no other part of the run sees them."},
    {0},
};

bool critic_is_due(const critic_rules *rules, int64_t iteration) {
    return rules->success_rate != 0.0f && iteration % rules->every == 0;
}

stampede_status critic_try(const critic_rules *rules, rollout *episodes, const float *champion,
                           uint64_t seed, int64_t iteration, double *success_rate,
                           stampede_error *error) {
    *success_rate = NAN;
    if (!critic_is_due(rules, iteration))
        return STAMPEDE_OK;
    const rollout_request request = {
        champion, 1, (uint32_t)rules->episodes, seed, STAMPEDE_STREAM_CRITIC, (uint32_t)iteration};
    rollout_score score;
    TRY(rollout_score_all(episodes, &request, &score, error));
    *success_rate = score.faulty_episode == NO_EPISODE ? score.success_rate : 0.0;
    return STAMPEDE_OK;
}

stampede_verdict critic_verdict(const critic_rules *rules, const history *past) {
    const double *rates = past->columns[HISTORY_CRITIC_SUCCESS_RATE];
    if (rules->success_rate == 0.0f)
        return STAMPEDE_CRITIC_NONE;
    if (past->rows == 0 || isnan(rates[past->rows - 1]))
        return STAMPEDE_CRITIC_UNDECIDED;
    if (rates[past->rows - 1] >= rules->success_rate)
        return STAMPEDE_CRITIC_PASSED;
    int64_t tries = 0;
    for (int row = 0; rules->tries > 0 && row < past->rows; row++)
        tries += isnan(rates[row]) ? 0 : 1;
    return rules->tries > 0 && tries >= rules->tries ? STAMPEDE_CRITIC_GAVE_UP
                                                     : STAMPEDE_CRITIC_UNDECIDED;
}

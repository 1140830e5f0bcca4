#include "host/train/together.h"

#include "host/train/notice.h"

enum {
    MOST_SPEEDS_SHOWN = 32
};

// Sets *odd to the first rank whose value is not rank 0's, or to 0.
static stampede_status compare(rank_group *ranks, uint64_t value, int *odd, stampede_error *error) {
    TRY(ranks_meet(ranks, value, error));
    for (*odd = 1; *odd < ranks->link.count && ranks->words[*odd].value == ranks->words[0].value;)
        ++*odd;
    *odd %= ranks->link.count;
    return STAMPEDE_OK;
}

static stampede_status digest_of_start(const experiment *plan, const run_state *state,
                                       uint64_t *digest, stampede_error *error) {
    TRY(checkpoint_digest(plan, state, digest, error));
    archive store = {0};
    text settings = {0};
    config_write_settings(&plan->config, NULL, &settings);
    archive_add_built_text(&store, "run", "settings", &settings);
    scenario_save(&plan->world, &store);
    if (plan->trainee.genes_are_set)
        controller_save(&plan->trainee, plan->trainee.genes, &store, "controller");
    *digest ^= archive_digest(&store);
    const bool failed = store.failed;
    archive_destroy(&store);
    return failed ? NO_MEMORY(error) : STAMPEDE_OK;
}

stampede_status together_begin(const experiment *plan, run_state *state, const engine *device,
                               const stampede_listener *listener, stampede_error *error) {
    unsigned wrong_answers = 0;
    for (int i = 0; i < device->device_count; i++) {
        const engine *each = i == 0 ? device : &device->more[i - 1];
        wrong_answers |= each->wrong_answers;
        if (each->wrong_answers)
            format_into(state->inexact_device, sizeof state->inexact_device, "%s",
                        each->on->facts.name);
    }
    rank_group *ranks = device->ranks;
    if (!ranks)
        return STAMPEDE_OK;
    uint64_t digest;
    int odd;
    TRY(digest_of_start(plan, state, &digest, error));
    TRY(compare(ranks, digest, &odd, error));
    if (odd > 0)
        return BAD_INPUT(error,
                         "rank %d has read other settings or files than rank 0. Give all ranks the "
                         "same options, and a file system that they share. For separate runs, set "
                         "STAMPEDE_MPI=0.",
                         odd);
    TRY(ranks_meet(ranks, wrong_answers, error));
    notice(listener, "this is rank 0 of %d, which have %d devices in all", ranks->link.count,
           device->worker_count);
    for (int rank = 1; rank < ranks->link.count; rank++) {
        if (ranks->words[rank].value == 0)
            continue;
        format_into(state->inexact_device, sizeof state->inexact_device, "a device of rank %d",
                    rank);
        notice(listener,
               "warning: a device of rank %d differs from the known answers, so this run cannot "
               "be repeated bit for bit. 'stampede devices' there says how.",
               rank);
    }
    return STAMPEDE_OK;
}

static void notice_speeds(const deal *dealt, const stampede_listener *listener) {
    const int workers = dealt->device->worker_count;
    double total = 0.0;
    for (int worker = 0; worker < workers; worker++)
        total += dealt->speeds[worker];
    if (workers == 1 || total == 0.0)
        return;
    text shares = {0};
    for (int worker = 0; worker < workers && worker < MOST_SPEEDS_SHOWN; worker++)
        text_add(&shares, "%s%.0f%%", worker > 0 ? ", " : "",
                 100.0 * dealt->speeds[worker] / total);
    notice(listener, "the devices' shares, by their measured speed: %s%s", text_string(&shares),
           workers > MOST_SPEEDS_SHOWN ? " and so on" : "");
    text_destroy(&shares);
}

stampede_status together_end(const rollout *episodes, const engine *device, uint64_t digest,
                             const stampede_listener *listener, stampede_error *error) {
    notice_speeds(rollout_deal(episodes), listener);
    int odd = 0;
    if (device->ranks)
        TRY(compare(device->ranks, digest, &odd, error));
    if (odd > 0)
        notice(
            listener,
            "warning: rank %d has ended with another digest, so its machine or its build computes "
            "differently. Rank 0's run is saved, but cannot be repeated bit for bit.",
            odd);
    return STAMPEDE_OK;
}

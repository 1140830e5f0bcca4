// The small kernels that go with a rollout in any form.

// Sums one individual's records, so that little has to leave the device. It is queued after every
// launch, and waits for the one that leaves nothing unfinished.
STAMPEDE_FUNCTION void summarise_item(uint32_t individual, const rollout_arguments *launch,
                                      STAMPEDE_GLOBAL const uint32_t *restrict progress,
                                      STAMPEDE_GLOBAL const uint32_t *restrict records,
                                      STAMPEDE_GLOBAL individual_summary *restrict summaries) {
    if (progress[0] == 0U)
        summaries[individual] =
            summarise_records(records + (size_t)individual * launch->episodes, launch->jobs, 1U,
                              launch->first_episode, launch->episodes);
}
KERNEL(summarise, rollout_arguments, 3, (item, &launch, b0, b1, b2))

STAMPEDE_FUNCTION void measure_item(STAMPEDE_GLOBAL task_sizes *sizes) {
    sizes->state_words = WORDS_OF(stampede_state);
    sizes->prop_words = WORDS_OF(stampede_prop);
    sizes->team_words = WORDS_OF(lane_team);
    sizes->crew_words = WORDS_OF(crew_room);
}
KERNEL(measure, no_arguments, 1, (b0))

// Plays the checked episodes again on the device, which must give the same bits.
#include "host/check/parts.h"
#include "kernels/base/random.h"

// Gives the first episode that differs from its checked twin, or else `count`.
static stampede_status compare(checker *self, rollout *episodes, int count, int *same,
                               stampede_error *error) {
    uint32_t record[RECORD_METRICS + 2 * MAX_METRICS];
    for (*same = 0; *same < count; ++*same) {
        const int episode = self->options.first_episode + *same;
        const rollout_request request = {player_genes(self, episode),
                                         1,
                                         1,
                                         self->options.seed,
                                         STAMPEDE_STREAM_EVALUATION,
                                         0,
                                         (uint32_t)episode};
        TRY(rollout_record(episodes, &request, record, error));
        self->progress.calls++;
        if (record[RECORD_DIGEST] != self->digests[*same])
            break;
    }
    return STAMPEDE_OK;
}

static stampede_status try_device(checker *self, engine *device, stampede_error *error) {
    char name[768];
    engine_describe(device, name, sizeof name);
    // A device that fails the self-test differs through no fault of the task's.
    const int count = device->wrong_answers ? 0 : self->comparable;
    rollout *episodes = NULL;
    int same = 0;
    stampede_status status =
        rollout_create(device, &self->plan.world, &self->player, &episodes, error);
    if (status == STAMPEDE_OK)
        status = compare(self, episodes, count, &same, error);
    rollout_destroy(episodes);
    report_part(self->report, PART_DEVICE, true, "%s on %s",
                status != STAMPEDE_OK ? "does not compile"
                : count == 0          ? "compiles, but was not played,"
                : same == count       ? "the same bits"
                                      : "other bits",
                name);
    const play_moment moment = {self->options.first_episode + same, NOT_IN_PLAY, NOT_IN_PLAY,
                                NOT_IN_PLAY, NOT_IN_PLAY};
    if (status == STAMPEDE_OK && same < count)
        report_add(
            self->report, FOUND_BITS, place_of_function(self->code, "stampede_step"), &moment,
            "the device plays differently from plain C, and so would a game. Mend any warnings; "
            "then look for a variable with no value, two changes in one expression, a char "
            "below 0, or numbers below 1e-38.");
    return check_take_refusal(self, status, error);
}

stampede_status check_device(checker *self, stampede_error *error) {
    engine device = {0};
    stampede_status status = engine_open(&device, &self->options.compute, error);
    if (status == STAMPEDE_OK) {
        status = try_device(self, &device, error);
    } else if (status == STAMPEDE_FAILED) {
        report_part(self->report, PART_DEVICE, false, "%s", error->message);
        status = STAMPEDE_OK;
    }
    engine_close(&device);
    return status;
}

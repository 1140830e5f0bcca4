#include "host/learners/elites/referee.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_RECORD_WORDS = 1 << 24 // at a time, unless one individual has more
};

static bool same_outcome(const referee *self, const uint32_t *a, const uint32_t *b) {
    bool same = a[RECORD_RETURN] == b[RECORD_RETURN] && a[RECORD_SUCCESSES] == b[RECORD_SUCCESSES];
    for (int axis = 0; axis < self->axis_count; axis++) {
        const int sum = RECORD_METRICS + 2 * self->metrics[axis];
        same = same && a[sum + 1] == b[sum + 1] &&
               (a[sum] == b[sum] ||
                (isnan(stampede_bits_float(a[sum])) && isnan(stampede_bits_float(b[sum]))));
    }
    return same;
}

// Its record of episode e starts at records[e * stride].
static void sum_up(const referee *self, const rollout_request *request, const uint32_t *records,
                   size_t stride, entrant *each) {
    double total = 0.0, successes = 0.0, sums[MAX_AXES] = {0}, counts[MAX_AXES] = {0};
    each->faulty_episode = NO_EPISODE;
    each->varied = false;
    for (uint32_t episode = 0; episode < request->episodes; episode++) {
        const uint32_t *words = records + episode * stride;
        const float value = stampede_bits_float(words[RECORD_RETURN]);
        if (!isfinite(value) && each->faulty_episode == NO_EPISODE) {
            each->faulty_episode = request->first_episode + episode;
            each->faulty_return = value;
        }
        total += value;
        successes += words[RECORD_SUCCESSES];
        for (int axis = 0; axis < self->axis_count; axis++) {
            sums[axis] += stampede_bits_float(words[RECORD_METRICS + 2 * self->metrics[axis]]);
            counts[axis] += words[RECORD_METRICS + 2 * self->metrics[axis] + 1];
        }
        each->varied |= episode > 0 && !same_outcome(self, records, words);
    }
    const bool is_sound = each->faulty_episode == NO_EPISODE;
    each->varied &= is_sound;
    each->played =
        (record){request->episodes, is_sound ? (float)(total / request->episodes) : -INFINITY,
                 (float)(successes / ((double)request->episodes * self->seats))};
    // Devices differ in the bits of a NaN, so one is never kept as it came.
    for (int axis = 0; axis < self->axis_count; axis++)
        each->played.metrics[axis] =
            counts[axis] > 0.0 && isfinite(sums[axis]) ? (float)(sums[axis] / counts[axis]) : NAN;
}

// Gives their genes in one array, which is a copy unless they lie so already.
static const float *line_up(const referee *self, const entrant *entrants, size_t count) {
    size_t in_order = 1;
    while (in_order < count &&
           entrants[in_order].genes == entrants[in_order - 1].genes + self->gene_count)
        in_order++;
    if (in_order == count)
        return entrants[0].genes;
    for (size_t i = 0; i < count; i++)
        memcpy(self->genes + i * self->gene_count, entrants[i].genes,
               self->gene_count * sizeof *self->genes);
    return self->genes;
}

stampede_status referee_play(const referee *self, const learner_step *step, uint32_t first,
                             uint32_t episodes, entrant *entrants, size_t count,
                             stampede_error *error) {
    if (count == 0)
        return STAMPEDE_OK;
    const size_t words = rollout_record_words(step->episodes);
    size_t batch = 1 + MOST_RECORD_WORDS / (words * episodes);
    batch = batch < self->room ? batch : self->room;
    batch = batch < count ? batch : count;
    uint32_t *records = malloc(batch * episodes * words * sizeof *records);
    stampede_status status = records ? STAMPEDE_OK : NO_MEMORY(error);
    rollout_request request =
        learner_request(step, (rollout_request){.episodes = episodes, .first_episode = first});
    for (size_t done = 0; status == STAMPEDE_OK && done < count; done += batch) {
        request.individuals = count - done < batch ? count - done : batch;
        request.genes = line_up(self, entrants + done, request.individuals);
        status = rollout_record(step->episodes, &request, records, error);
        for (size_t i = 0; status == STAMPEDE_OK && i < request.individuals; i++)
            sum_up(self, &request, records + i * words, request.individuals * words,
                   &entrants[done + i]);
    }
    free(records);
    return status;
}

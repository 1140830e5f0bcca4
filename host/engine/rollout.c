#include "host/engine/rollout.h"

#include <math.h>
#include <stdlib.h>

#include "host/engine/rollout_device.h"

enum {
    // With fewer individuals than this for each worker, their episodes make an evener deal.
    LEAST_INDIVIDUALS = 8,
    SLICES = 4,
    LEAST_SLICE_JOBS = 1 << 18,          // about what the largest GPUs hold at once
    SCORED_WORDS = RECORD_SUCCESSES + 1, // of a record: those that a score needs
};

struct rollout {
    engine *device;
    const scenario *world;
    const controller *trainee;
    device_rollout *players[STAMPEDE_MAX_DEVICES];
    deal of_individuals, of_episodes;
    uint64_t steps;
};

// One request, while the workers play it. They fill the summaries or the records, as in
// rollout_part.
typedef struct {
    rollout *owner;
    const rollout_request *request;
    individual_summary *summaries;
    uint32_t *records;
    size_t words;
} shared_request;

static rollout_request with_matches(const rollout *self, rollout_request request) {
    if (!self->world->drawn || request.match_episodes > 0)
        return request;
    request.match_episodes =
        lineup_match_episodes(self->trainee, request.first_episode, request.episodes);
    // So few matches may miss a side, so each iteration goes on where the last one left off.
    const uint32_t matches = request.episodes / request.match_episodes;
    request.first_match =
        matches < 2 * (uint32_t)self->world->seats ? request.iteration * matches : 0;
    return request;
}

// Episodes are dealt in runs of this many.
static size_t run_of(const rollout_request *request) {
    return request->match_episodes > 0 ? request->match_episodes : 1;
}

static stampede_status play_individuals(void *context, deal_part own, stampede_error *error) {
    const shared_request *all = context;
    rollout_part part = {*all->request, own.device, own.first, all->summaries + own.first};
    part.request.individuals = own.count;
    if (part.request.genes)
        part.request.genes += own.first * (size_t)all->owner->trainee->gene_count;
    return device_rollout_play(all->owner->players[own.device], &part, error);
}

static stampede_status play_episodes(void *context, deal_part own, stampede_error *error) {
    const shared_request *all = context;
    rollout_part part = {*all->request, own.device, .words = all->words};
    const size_t run = run_of(all->request);
    part.records = all->records + own.first * run * part.request.individuals * all->words;
    part.request.first_episode += (uint32_t)(own.first * run);
    part.request.episodes = (uint32_t)(own.count * run);
    return device_rollout_play(all->owner->players[own.device], &part, error);
}

static stampede_status record_individuals(void *context, deal_part own, stampede_error *error) {
    const shared_request *all = context;
    rollout_part part = {*all->request, own.device, own.first, .words = all->words};
    part.records = all->records + own.first * all->words;
    part.request.individuals = own.count;
    if (part.request.genes)
        part.request.genes += own.first * (size_t)all->owner->trainee->gene_count;
    return device_rollout_play(all->owner->players[own.device], &part, error);
}

// One episode cannot be shared, but its individuals can.
static stampede_status share_one_episode(shared_request *all, stampede_error *error) {
    deal *dealt = &all->owner->of_individuals;
    deal_items(dealt, all->request->individuals);
    TRY(deal_run(dealt, record_individuals, all, error));
    deal_gather(dealt, all->records, all->words * sizeof *all->records);
    return STAMPEDE_OK;
}

static stampede_status share_episodes(shared_request *all, stampede_error *error) {
    deal *dealt = &all->owner->of_episodes;
    const size_t run = run_of(all->request);
    deal_items(dealt, all->request->episodes / run);
    TRY(deal_run(dealt, play_episodes, all, error));
    deal_gather(dealt, all->records,
                run * all->request->individuals * all->words * sizeof *all->records);
    return STAMPEDE_OK;
}

// May leave all->records for the caller to free.
static stampede_status fill_summaries(shared_request *all, stampede_error *error) {
    const rollout_request *request = all->request;
    const size_t workers = (size_t)all->owner->device->worker_count;
    if (!request->owners && workers > 1 && request->individuals < LEAST_INDIVIDUALS * workers &&
        request->episodes > request->individuals) {
        all->records =
            calloc(request->episodes, request->individuals * all->words * sizeof *all->records);
        TRY(all->records ? share_episodes(all, error) : NO_MEMORY(error));
        for (size_t i = 0; i < request->individuals; i++)
            all->summaries[i] = summarise_records(all->records + i * all->words, 1,
                                                  request->individuals * all->words,
                                                  request->first_episode, request->episodes);
        return STAMPEDE_OK;
    }
    deal *dealt = request->owners ? request->owners : &all->owner->of_individuals;
    if (request->owners) {
        TRY(deal_run_untimed(dealt, play_individuals, all, error));
    } else {
        deal_items(dealt, request->individuals);
        TRY(deal_run(dealt, play_individuals, all, error));
    }
    deal_gather(dealt, all->summaries, sizeof *all->summaries);
    return STAMPEDE_OK;
}

stampede_status rollout_score_all(rollout *self, const rollout_request *request,
                                  rollout_score *scores, stampede_error *error) {
    if (request->individuals == 0)
        return STAMPEDE_OK;
    // A rank that is dealt nothing makes no launch, and must stop all the same.
    if (request->stop && *request->stop)
        return error_write(error, "interrupted."), STAMPEDE_INTERRUPTED;
    const rollout_request matched = with_matches(self, *request);
    shared_request all = {self, &matched, calloc(request->individuals, sizeof *all.summaries),
                          .words = SCORED_WORDS};
    stampede_status status = all.summaries ? fill_summaries(&all, error) : NO_MEMORY(error);
    const double seats = (double)request->episodes * self->world->learner_seat_count;
    for (size_t i = 0; status == STAMPEDE_OK && i < request->individuals; i++) {
        const individual_summary *summary = &all.summaries[i];
        const bool sound = summary->faulty_episode == NO_EPISODE;
        scores[i] = (rollout_score){
            sound ? summary->total_return / (float)request->episodes : -INFINITY,
            (float)(summary->successes / seats), summary->faulty_episode, summary->faulty_return};
        self->steps += (uint64_t)summary->ticks_high << 32 | summary->ticks_low;
        status = record_check_masks(self->world, stampede_float_bits(summary->faulty_return),
                                    summary->faulty_episode, error);
    }
    free(all.summaries);
    free(all.records);
    return status;
}

stampede_status rollout_record(rollout *self, const rollout_request *request, uint32_t *records,
                               stampede_error *error) {
    const rollout_request matched = with_matches(self, *request);
    shared_request all = {self, &matched, .records = records, rollout_record_words(self)};
    TRY(request->episodes == 1 && request->individuals > 1 ? share_one_episode(&all, error)
                                                           : share_episodes(&all, error));
    for (size_t job = 0; job < request->episodes * request->individuals; job++) {
        const uint32_t *record = records + job * all.words;
        self->steps += record[RECORD_TICKS];
        TRY(record_check_masks(self->world, record[RECORD_RETURN],
                               request->first_episode + (uint32_t)(job / request->individuals),
                               error));
    }
    return STAMPEDE_OK;
}

size_t rollout_record_words(const rollout *self) {
    return record_words_of(self->world);
}

size_t rollout_slice(const rollout *self, size_t individuals, uint32_t episodes) {
    // Ranks must all make the same requests, and their devices may differ.
    const size_t devices = (size_t)self->device->device_count;
    if (!self->device->wide || (size_t)self->device->worker_count > devices)
        return individuals;
    size_t slices = SLICES;
    while (slices > 1 && individuals * episodes / slices < LEAST_SLICE_JOBS * devices)
        slices--;
    const size_t each = (individuals + slices * devices - 1) / (slices * devices);
    const size_t size = devices * device_rollout_batch(self->players[0], each, episodes);
    return size < individuals ? size : individuals;
}

uint32_t rollout_batch_episodes(const rollout *self) {
    uint32_t least = MAX_EPISODES;
    for (int i = 0; i < self->device->device_count; i++) {
        const uint32_t episodes = device_rollout_batch_episodes(self->players[i]);
        least = episodes < least ? episodes : least;
    }
    return least;
}

stampede_status rollout_create(engine *device, const scenario *world, const controller *trainee,
                               rollout **created, stampede_error *error) {
    return rollout_create_exploring(device, world, trainee, NULL, created, error);
}

static stampede_status build(rollout *self, const explorer_source *explorer,
                             stampede_error *error) {
    TRY(deal_create(&self->of_individuals, self->device, error));
    TRY(deal_create(&self->of_episodes, self->device, error));
    for (int i = 0; i < self->device->device_count; i++)
        TRY(device_rollout_create(engine_device(self->device, i), self->world, self->trainee,
                                  explorer, &self->players[i], error));
    return STAMPEDE_OK;
}

stampede_status rollout_create_exploring(engine *device, const scenario *world,
                                         const controller *trainee, const explorer_source *explorer,
                                         rollout **created, stampede_error *error) {
    rollout *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    *self = (rollout){device, world, trainee};
    const stampede_status status = build(self, explorer, error);
    if (status == STAMPEDE_OK)
        *created = self;
    else
        rollout_destroy(self);
    return status;
}

void rollout_destroy(rollout *self) {
    if (!self)
        return;
    for (int i = 0; i < STAMPEDE_MAX_DEVICES; i++)
        device_rollout_destroy(self->players[i]);
    deal_destroy(&self->of_individuals);
    deal_destroy(&self->of_episodes);
    free(self);
}

rollout_totals rollout_get_totals(const rollout *self) {
    rollout_totals totals = {self->steps};
    for (int i = 0; i < self->device->device_count; i++) {
        const rollout_totals own = device_rollout_totals(self->players[i]);
        totals.batches += own.batches;
        totals.launches += own.launches;
    }
    return totals;
}

const deal *rollout_deal(const rollout *self) {
    return self->of_individuals.starts[self->device->worker_count] > 0 ? &self->of_individuals
                                                                       : &self->of_episodes;
}

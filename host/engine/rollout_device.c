#include "host/engine/rollout_device.h"

#include <math.h>
#include <stdlib.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/engine/batch.h"

enum {
    MAX_BATCH_JOBS = 1 << 26,
    // Requests whose sizes round to the same powers share a form. Past these, size does not matter.
    EPISODE_CLASSES = 9,    // powers of 2
    JOB_CLASSES = 11,       // powers of 4
    TRIAL_TICKS = 256,      // the most that a form is timed for
    TRIAL_ITEM_ROUNDS = 16, // the most jobs that it is timed on, in devices full of them
};

#define TRIAL_SECONDS 0.2 // about the most that the best guess is timed for

struct device_rollout {
    batch_player player;
    explorer_source explorer;
    text explorer_glue;
    // One that explores leaves traces behind, so its forms are timed by this one, which does not.
    device_rollout *stand_in;
    rollout_form chosen[EPISODE_CLASSES][JOB_CLASSES]; // with no items until one is
    bool has_shown_source;
    uint64_t batches;
};

static size_t ceiling(size_t count, size_t unit) {
    return (count + unit - 1) / unit;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t device_limit(const device_rollout *self) {
    const device_facts *facts = &self->player.device->on->facts;
    return least(facts->memory_bytes / 2, facts->buffer_bytes);
}

static bool batch_fits(const device_rollout *self, rollout_form form, size_t individuals,
                       size_t episodes) {
    const batch_player *player = &self->player;
    size_t budget = player->device->compute.batch_bytes;
    if (budget == 0)
        budget = MEBIBYTES(player->device->on->facts.shares_memory ? 64 : 1024);
    if (individuals * episodes > MAX_BATCH_JOBS)
        return false;
    const batch_plan plan = batch_plan_of(player, form, individuals, episodes);
    // One individual has to be there, however small the batch.
    budget += player->value_count * sizeof(float);
    // No launch is shorter than one tick of every item, so their number is bounded too.
    const size_t items =
        plan.arguments.shares * (size_t)(form.family == FORM_EPISODE ? 1 : form.group_items);
    return plan.bytes <= least(budget, device_limit(self)) &&
           items <= 16384 * batch_concurrent_items(player) &&
           plan.sizes[ROLLOUT_LAID_OUT] / sizeof(float) <= UINT32_MAX;
}

static size_t batch_in_form(const device_rollout *self, rollout_form form, size_t individuals,
                            size_t episodes) {
    while (individuals > 1 && !batch_fits(self, form, individuals, episodes))
        individuals = ceiling(individuals, 2);
    return individuals;
}

static const rollout_form plainest = {FORM_EPISODE, 1};

size_t device_rollout_batch(const device_rollout *self, size_t individuals, size_t episodes) {
    return batch_in_form(self, plainest, individuals, episodes);
}

uint32_t device_rollout_batch_episodes(const device_rollout *self) {
    uint32_t episodes = MAX_EPISODES;
    while (episodes > 1 && !batch_fits(self, plainest, 1, episodes))
        episodes /= 2;
    return episodes;
}

static stampede_status send_population(batch_player *player, const float *genes, size_t individuals,
                                       stampede_error *error) {
    backend *on = player->device->on;
    growing_buffer *population = &player->buffers[ROLLOUT_POPULATION];
    const size_t count = (size_t)player->trainee->gene_count;
    const size_t size = individuals * player->value_count * sizeof(float);
    if (size == 0)
        return STAMPEDE_OK;
    if (!player->trainee->kind->express ||
        (player->trainee->genes_are_values && player->value_count == count))
        return on->call->write(on, population->buffer, 0, size, genes, true, error);
    float *values = malloc(size);
    if (!values)
        return NO_MEMORY(error);
    for (size_t i = 0; i < individuals; i++)
        controller_express(player->trainee, genes + i * count, values + i * player->value_count);
    const stampede_status status = buffer_send(on, population, values, size, error);
    free(values);
    return status;
}

// Makes all ready for batch_play to play `individuals` from the part's `first` on.
static stampede_status prepare(device_rollout *self, rollout_form form, const rollout_part *part,
                               size_t first, size_t individuals, batch_plan *plan,
                               stampede_error *error) {
    const rollout_request *request = &part->request;
    batch_player *player = &self->player;
    backend *on = player->device->on;
    *plan = batch_plan_of(player, form, individuals, request->episodes);
    if (plan->bytes > device_limit(self))
        return BAD_INPUT(error,
                         "%s: %u episodes of one individual need %zu MiB, and the device offers "
                         "%zu. Use fewer episodes or a smaller controller.",
                         on->facts.name, request->episodes, plan->bytes >> 20,
                         device_limit(self) >> 20);
    built_form *built;
    TRY(batch_build(player, form, &built, error));
    for (int i = 0; i < BATCH_BUFFERS; i++)
        TRY(buffer_reserve(on, &player->buffers[i], plan->sizes[i], error));
    TRY(lineup_send(player->world->drawn, on, player->buffers[ROLLOUT_FIXED].buffer, &player->sent,
                    error));
    rollout_arguments *arguments = &plan->arguments;
    arguments->seed_low = (uint32_t)request->seed;
    arguments->seed_high = (uint32_t)(request->seed >> 32);
    arguments->stream = request->stream;
    arguments->iteration = request->iteration;
    arguments->first_episode = request->first_episode;
    arguments->first_individual = (uint32_t)first;
    arguments->temperature = request->temperature;
    arguments->ease = request->ease;
    arguments->first_match = request->first_match;
    if (request->maker.make)
        return request->maker.make(request->maker.context, part->device,
                                   part->first_individual + first, individuals,
                                   player->buffers[ROLLOUT_POPULATION].buffer, error);
    return send_population(player, request->genes + first * (size_t)player->trainee->gene_count,
                           individuals, error);
}

// Every form plays the start of the same episodes.
typedef struct {
    device_rollout *owner;
    rollout_part part;
    rollout_form forms[MAX_FORMS];
    uint32_t ticks; // 0 until the first form has shown how many are affordable
} trial;

static stampede_status time_form(void *context, int form, double limit, double *seconds,
                                 stampede_error *error) {
    trial *self = context;
    batch_player *player = &self->owner->player;
    const rollout_request *request = &self->part.request;
    batch_plan plan;
    TRY(prepare(self->owner, self->forms[form], &self->part, 0, request->individuals, &plan,
                error));
    TRY(player->device->on->call->wait(player->device->on, NULL, error));
    batch_orders orders = {request->stop, .trial_ticks = 4, INFINITY};
    const bool is_timed = limit > 0.0;
    for (; is_timed && self->ticks == 0; orders.trial_ticks *= 4) {
        const double start = os_seconds();
        TRY(batch_play(player, &plan, &orders, error));
        if (orders.trial_ticks >= TRIAL_TICKS || 4.0 * (os_seconds() - start) > TRIAL_SECONDS)
            self->ticks = orders.trial_ticks;
    }
    if (is_timed)
        orders = (batch_orders){request->stop, .trial_ticks = self->ticks, 2.0 * limit};
    const double start = os_seconds();
    TRY(batch_play(player, &plan, &orders, error));
    *seconds = os_seconds() - start;
    return STAMPEDE_OK;
}

// Parameters' values are left out, so that a sweep over them is tuned once.
static uint64_t tuning_key(const batch_player *player, int episode_class, int job_class) {
    const scenario *world = player->world;
    uint64_t key = world->task.digest;
    for (int i = -1; i < world->seated_opponents; i++) {
        const controller *each = i < 0 ? player->trainee : &world->opponents[i];
        const int64_t facts[] = {each->value_count, each->senses.count, each->decision_ticks};
        key = digest_add(digest_add(key, facts, sizeof facts), each->kind->name,
                         strlen(each->kind->name));
    }
    const int64_t facts[] = {world->seats, world->learner_seat_count, player->sizes.team_words,
                             episode_class, job_class};
    return digest_add(key, facts, sizeof facts);
}

static stampede_status tune(device_rollout *self, const rollout_part *part, int episode_class,
                            int job_class, rollout_form *form, stampede_error *error) {
    batch_player *player = &self->player;
    trial sample = {self, *part};
    rollout_request *request = &sample.part.request;
    char subject[64];
    format_into(subject, sizeof subject, "rollout of %zu x %u", request->individuals,
                request->episodes);
    tuning forms = {subject, tuning_key(player, episode_class, job_class), .time = time_form,
                    &sample};
    forms_list(&(form_needs){player->device, player->world, player->trainee, player->sizes,
                             request->individuals, request->episodes},
               sample.forms, &forms);
    if (player->explorer && tuner_will_time(player->device, &forms)) {
        if (!self->stand_in)
            TRY(device_rollout_create(player->device, player->world, player->trainee, NULL,
                                      &self->stand_in, error));
        sample.owner = self->stand_in;
        sample.owner->player.value_count = player->value_count;
    }
    const size_t most_jobs = TRIAL_ITEM_ROUNDS * batch_concurrent_items(player);
    request->episodes = (uint32_t)least(request->episodes, most_jobs);
    request->individuals = least(request->individuals, ceiling(most_jobs, request->episodes));
    for (int i = 0; i < forms.count; i++)
        request->individuals =
            batch_in_form(self, sample.forms[i], request->individuals, request->episodes);
    int winner;
    TRY(tuner_choose(player->device, &forms, &winner, error));
    *form = sample.forms[winner];
    return STAMPEDE_OK;
}

// The first form that is chosen has the plain name.
static stampede_status show_source(device_rollout *self, rollout_form form, stampede_error *error) {
    built_form *built;
    TRY(batch_build(&self->player, form, &built, error));
    char name[FORM_NAME_SIZE];
    char suffix[2 * FORM_NAME_SIZE];
    form_name(&form, name);
    format_into(suffix, sizeof suffix, "%s%s%s", self->player.explorer ? ".explore" : "",
                self->has_shown_source ? "." : "", self->has_shown_source ? name : "");
    self->has_shown_source = true;
    text *source = &built->written.source.joined;
    const stampede_status status =
        source->length > 0 ? engine_show_source(source, suffix, error) : STAMPEDE_OK;
    text_destroy(source);
    return status;
}

static int size_class(size_t size, int bits, int classes) {
    int found = 0;
    while (found + 1 < classes && (size_t)1 << (bits * found) < size)
        found++;
    return found;
}

static stampede_status choose_form(device_rollout *self, const rollout_part *part,
                                   rollout_form *form, stampede_error *error) {
    const rollout_request *request = &part->request;
    const int episode_class = size_class(request->episodes, 1, EPISODE_CLASSES);
    const int job_class = size_class(request->individuals * request->episodes, 2, JOB_CLASSES);
    rollout_form *chosen = &self->chosen[episode_class][job_class];
    *form = *chosen;
    if (chosen->group_items > 0)
        return STAMPEDE_OK;
    *form = plainest;
    if (self->player.device->wide)
        TRY(tune(self, part, episode_class, job_class, form, error));
    *chosen = *form;
    return show_source(self, *form, error);
}

// The batch's first individual is the part's `first`.
static stampede_status read_records(device_rollout *self, const rollout_part *part, size_t first,
                                    size_t jobs, stampede_error *error) {
    const size_t episodes = part->request.episodes;
    uint32_t *records = malloc(jobs * part->words * sizeof *records);
    if (!records)
        return NO_MEMORY(error);
    const stampede_status status =
        buffer_fetch(self->player.device->on, self->player.buffers[ROLLOUT_RECORDS].buffer, 0,
                     jobs * part->words * sizeof *records, records, error);
    for (size_t job = 0; status == STAMPEDE_OK && job < jobs; job++) {
        const size_t place = job % episodes * part->request.individuals + first + job / episodes;
        for (size_t word = 0; word < part->words; word++)
            part->records[place * part->words + word] = records[word * jobs + job];
    }
    free(records);
    return status;
}

stampede_status device_rollout_play(device_rollout *self, const rollout_part *part,
                                    stampede_error *error) {
    const rollout_request *request = &part->request;
    batch_player *player = &self->player;
    if (player->trainee->kind->length)
        player->value_count = controller_length(player->trainee, request->genes);
    player->match_episodes = request->match_episodes;
    rollout_form form;
    TRY(choose_form(self, part, &form, error));
    const size_t batch = batch_in_form(self, form, request->individuals, request->episodes);
    for (size_t first = 0; first < request->individuals; first += batch) {
        if (request->stop && *request->stop)
            return error_write(error, "interrupted."), STAMPEDE_INTERRUPTED;
        batch_plan plan;
        TRY(prepare(self, form, part, first, least(request->individuals - first, batch), &plan,
                    error));
        const batch_orders orders = {
            request->stop, request->explored ? request->explored[part->device].buffer : NULL,
            part->summaries ? part->summaries + first : NULL};
        TRY(batch_play(player, &plan, &orders, error));
        self->batches++;
        if (!part->summaries)
            TRY(read_records(self, part, first, plan.arguments.jobs, error));
    }
    return STAMPEDE_OK;
}

stampede_status device_rollout_create(engine *device, const scenario *world,
                                      const controller *trainee, const explorer_source *explorer,
                                      device_rollout **created, stampede_error *error) {
    device_rollout *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    self->player = (batch_player){device, world, trainee};
    stampede_status status = STAMPEDE_OK;
    if (explorer) { // forms are compiled when they are first needed
        self->explorer = *explorer;
        text_add(&self->explorer_glue, "%s", explorer->glue);
        self->explorer.glue = text_string(&self->explorer_glue);
        self->player.explorer = &self->explorer;
        status = text_status(&self->explorer_glue, error);
    }
    if (status == STAMPEDE_OK)
        status = batch_player_start(&self->player, error);
    if (status == STAMPEDE_OK)
        *created = self;
    else
        device_rollout_destroy(self);
    return status;
}

void device_rollout_destroy(device_rollout *self) {
    if (!self)
        return;
    device_rollout_destroy(self->stand_in);
    batch_player_destroy(&self->player);
    text_destroy(&self->explorer_glue);
    free(self);
}

rollout_totals device_rollout_totals(const device_rollout *self) {
    return (rollout_totals){.batches = self->batches, self->player.launches};
}

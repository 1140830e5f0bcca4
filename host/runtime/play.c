// Learning during play: deals candidates to characters, and swaps one generation for the next.
#include <string.h>

#include "host/runtime/model.h"
#include "host/runtime/play_state.h"

stampede_play_options stampede_default_play_options(void) {
    return (stampede_play_options){stampede_default_load_options(), 5.0, 0.5};
}

// ---- Segments

// Each round of the deck is shuffled, so all candidates get as many segments, and none is tied to
// certain characters.
static uint32_t deal(stampede_play *self) {
    if (self->undealt == 0) {
        for (; self->undealt < self->current.count; self->undealt++)
            self->deck[self->undealt] = (unsigned char)self->undealt;
    }
    self->random = self->random * 1664525U + 1013904223U;
    unsigned char *place = &self->deck[((uint64_t)self->random * (uint64_t)self->undealt) >> 32];
    const unsigned char dealt = *place;
    *place = self->deck[--self->undealt];
    return dealt;
}

static bool is_under_way(const stampede_play *self, const stampede_segment *segment) {
    return segment->generation == self->current.checksum && segment->candidate >= 1 &&
           segment->candidate <= (uint32_t)self->current.count;
}

const stampede_controller *stampede_play_controller(stampede_play *play,
                                                    stampede_segment *segment) {
    if (play->current.count == 0)
        return play->shipped;
    if (!is_under_way(play, segment))
        *segment = (stampede_segment){play->current.checksum, 1 + deal(play), 0.0, 0.0};
    return play->current.candidates[segment->candidate - 1];
}

void stampede_play_reward(stampede_play *play, stampede_segment *segment, double reward,
                          double seconds) {
    segment->reward += reward;
    segment->seconds += seconds > 0.0 ? seconds : 0.0;
    // Ten frames of a tenth of a second add up to a little less than one.
    if (segment->seconds >= play->options.segment_seconds * (1.0 - 1e-6))
        stampede_play_end(play, segment);
}

void stampede_play_end(stampede_play *play, stampede_segment *segment) {
    if (is_under_way(play, segment) && (segment->seconds > 0.0 || segment->reward != 0.0)) {
        play_tally *tally = &play->tallies[segment->candidate - 1];
        tally->segments++;
        tally->reward += segment->reward;
        tally->seconds += segment->seconds;
    }
    *segment = (stampede_segment){0, 0, 0.0, 0.0};
}

const stampede_controller *stampede_play_champion(const stampede_play *play) {
    return play->current.count > 0 ? play->current.candidates[0] : play->shipped;
}

int stampede_play_generation(const stampede_play *play) {
    return play->current.number;
}

// ---- Generations

static void drop(play_generation *generation) {
    for (int i = 0; i < generation->loaded; i++)
        stampede_unload(generation->candidates[i]);
    memset(generation, 0, sizeof *generation);
}

static void start_next(stampede_play *self) {
    drop(&self->current);
    self->current = self->next;
    memset(&self->next, 0, sizeof self->next);
    memset(self->tallies, 0, sizeof self->tallies);
    self->undealt = 0;
    self->random ^= self->current.checksum;
    self->load_failed = false;
}

static void return_to_shipped(stampede_play *self) {
    drop(&self->next);
    start_next(self);
    self->passed_over = 0;
}

// Runs one errand in the folder. Its failure is given only if *told is false, and sets it.
static stampede_status run(stampede_play *self, void (*errand)(stampede_play *, reader *),
                           bool *told, stampede_error *error) {
    runtime_pool scratch = {self->options.load.allocator, NULL};
    reader in = {self->path, NULL, NULL, 0, &scratch, STAMPEDE_OK, *told ? NULL : error};
    errand(self, &in);
    stampede_pool_release(scratch);
    const stampede_status status = *told ? STAMPEDE_OK : in.status;
    *told = *told || in.status != STAMPEDE_OK;
    return status;
}

static void look_for_generation(stampede_play *self, reader *in) {
    const long resets = stampede_play_count_resets(self);
    if (resets != self->resets)
        return_to_shipped(self);
    self->resets = resets;
    uint32_t checksum;
    if (self->next.count > 0 || !stampede_play_peek(self, &checksum) ||
        (self->current.count > 0 && checksum == self->current.checksum) ||
        (self->passed_over != 0 && checksum == self->passed_over))
        return;
    stampede_play_read_generation(self, in);
    self->passed_over = in->status == STAMPEDE_OK && self->next.count == 0 ? checksum : 0;
    if (!stampede_play_peek(self, &checksum))
        in->status = STAMPEDE_OK; // another game has just reset
}

static void load_some(stampede_play *self, reader *in) {
    stampede_play_load_candidate(self, in);
    if (self->next.loaded == self->next.count)
        start_next(self);
    if (in->status == STAMPEDE_OK)
        return;
    // It is no fault if the breeder has moved on, and cleared this generation's files away.
    uint32_t checksum;
    if (!stampede_play_peek(self, &checksum) || checksum != self->next.checksum)
        in->status = STAMPEDE_OK;
    drop(&self->next);
}

stampede_status stampede_play_update(stampede_play *play, double frame_seconds,
                                     stampede_error *error) {
    if (play->next.count > 0)
        return run(play, load_some, &play->load_failed, error);
    play->until_poll -= frame_seconds > 0.0 ? frame_seconds : 0.0;
    if (play->until_poll > 1e-6)
        return STAMPEDE_OK;
    play->until_poll = play->options.poll_seconds;
    const stampede_status status = run(play, stampede_play_write_log, &play->log_failed, error);
    return status != STAMPEDE_OK ? status
                                 : run(play, look_for_generation, &play->load_failed, error);
}

stampede_status stampede_play_reset(stampede_play *play, stampede_error *error) {
    bool told = false;
    const stampede_status status = run(play, stampede_play_note_reset, &told, error);
    return_to_shipped(play);
    play->resets = stampede_play_count_resets(play);
    return status;
}

// ---- Opening and closing

// Null-ended, and lasting as long as the shipped controller.
static const char *const *names_of(const stampede_play *self, int count,
                                   const stampede_port *(*at)(const stampede_controller *, int),
                                   reader *in) {
    const char **names = stampede_reader_take(in, (size_t)count + 1, sizeof *names);
    for (int i = 0; names && i < count; i++)
        names[i] = at(self->shipped, i)->name;
    return names;
}

static void fill(stampede_play *self, const char *folder, const void *bytes, size_t size,
                 reader *in) {
    runtime_pool *scratch = in->pool;
    in->pool = &self->pool;
    stampede_load_options *load = &self->options.load;
    load->senses = names_of(self, stampede_sense_count(self->shipped), stampede_sense_at, in);
    load->actions = names_of(self, stampede_action_count(self->shipped), stampede_action_at, in);
    self->path = stampede_reader_take(in, strlen(folder) + PLAY_NAME_SIZE, 1);
    in->pool = scratch;
    if (!self->path)
        return;
    memcpy(self->path, folder, strlen(folder) + 1);
    self->name = self->path + strlen(folder);
    stampede_play_make_folder(self, bytes, size, in);
    if (in->status != STAMPEDE_OK)
        return;
    // A generation that does not load must not keep a game from starting. Updating reports it.
    bool told = true;
    run(self, look_for_generation, &told, NULL);
    while (self->next.count > 0)
        run(self, load_some, &told, NULL);
}

static void destroy(stampede_play *self) {
    return_to_shipped(self);
    stampede_unload(self->shipped);
    stampede_pool_release(self->pool);
}

static void open_from(const char *path, const void *bytes, size_t size, const char *folder,
                      const stampede_play_options *options, stampede_play **opened, reader *in) {
    if (path)
        bytes = stampede_play_read_file(in, path, &size);
    stampede_controller *shipped =
        bytes ? stampede_model_load(in, bytes, size, &options->load) : NULL;
    runtime_pool pool = {options->load.allocator, NULL};
    stampede_play *self = shipped ? stampede_pool_take(&pool, 1, sizeof *self) : NULL;
    if (!self) {
        stampede_reader_fail(in, STAMPEDE_FAILED, "out of memory. Free some, and open it again.");
        stampede_unload(shipped);
        return;
    }
    self->pool = pool;
    self->options = *options;
    self->shipped = shipped;
    fill(self, folder, bytes, size, in);
    if (in->status == STAMPEDE_OK)
        *opened = self;
    else
        destroy(self);
}

static stampede_status open_checked(const char *path, const void *bytes, size_t size,
                                    const char *folder, const stampede_play_options *given,
                                    stampede_play **opened, stampede_error *error) {
    const stampede_play_options options = given ? *given : stampede_default_play_options();
    const stampede_allocator *own = &options.load.allocator;
    runtime_pool scratch = {*own, NULL};
    reader in = {path ? path : IN_MEMORY, .pool = &scratch, .error = error};
    if (!opened || (!path && !bytes) || !folder || !folder[0] || !own->allocate != !own->release)
        stampede_reader_fail(&in, STAMPEDE_BAD_INPUT,
                             "opening needs a controller, a folder, a place for the result, and "
                             "both of an allocator's functions or neither. Mend the call.");
    else if (!(options.segment_seconds > 0.0 && options.poll_seconds >= 0.0))
        stampede_reader_fail(&in, STAMPEDE_BAD_INPUT,
                             "segment_seconds must be above 0, and poll_seconds not below. Start "
                             "from stampede_default_play_options.");
    else
        open_from(path, bytes, size, folder, &options, opened, &in);
    stampede_pool_release(scratch);
    return in.status;
}

stampede_status stampede_play_open(const char *shipped, const char *folder,
                                   const stampede_play_options *options, stampede_play **opened,
                                   stampede_error *error) {
    return open_checked(shipped, NULL, 0, folder, options, opened, error);
}

stampede_status stampede_play_open_memory(const void *shipped, size_t size, const char *folder,
                                          const stampede_play_options *options,
                                          stampede_play **opened, stampede_error *error) {
    return open_checked(NULL, shipped, size, folder, options, opened, error);
}

void stampede_play_close(stampede_play *play) {
    if (!play)
        return;
    run(play, stampede_play_write_log, &play->log_failed, NULL);
    destroy(play);
}

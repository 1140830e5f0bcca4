#include "host/engine/replay.h"

#include <stdlib.h>

#include "host/base/os.h"
#include "host/engine/rollout_source.h"

enum {
    MAX_TEAM_WORDS = 1 << 18 // it lives on a thread's stack
};

// The kernel's buffers, in its order.
enum {
    VALUES,
    FIXED,
    RECORD,
    SAVED,
    PROGRESS,
    ROWS,
    FRAME_STARTS,
    SHAPES,
    BUFFER_COUNT,
};

struct replayer {
    backend *on;
    const scenario *world;
    const controller *trainee;
    backend_program *program;
    replay_sizes sizes;
    bool draws;
    growing_buffer buffers[BUFFER_COUNT];
};

// Tells the kernel which of the drawing functions the task has.
static void write_drawings(replayer *self, source_text *source) {
    static const char *const functions[][2] = {{"stampede_draw_scene", "DRAWS_SCENE"},
                                               {"stampede_draw_prop", "DRAWS_PROPS"},
                                               {"stampede_draw", "DRAWS_SEATS"}};
    source_mark_generated(source);
    bool any = false;
    for (int i = 0; i < COUNT_OF(functions); i++) {
        const bool found = self->draws && code_find(&self->world->task.code, functions[i][0]);
        text_add(&source->joined, "#define %s %d\n", functions[i][1], found);
        any |= found;
    }
    self->draws = any;
}

stampede_status replay_check_size(const scenario *world, uint32_t team_words,
                                  stampede_error *error) {
    if (team_words > MAX_TEAM_WORDS)
        return BAD_INPUT(error,
                         "%s: the seats' and props' states are too large to replay. Move what "
                         "never changes into a table or a grid.",
                         world->task_name);
    return STAMPEDE_OK;
}

static stampede_status build(replayer *self, engine *device, rollout_program *program,
                             stampede_error *error) {
    backend *on = self->on;
    TRY(rollout_source(program, self->world, self->trainee, error));
    write_drawings(self, &program->source);
    TRY(source_add_built_in(&program->source, "kernels/engine/replay.cl", error));
    TRY(rollout_program_build(program, device, ".replay", &self->program, &self->buffers[FIXED],
                              error));
    TRY(buffer_reserve(on, &self->buffers[PROGRESS], sizeof self->sizes, error));
    const backend_launch launch = {"stampede_measure_replay", 1, 1, NO_ARGUMENTS,
                                   BUFFERS(self->buffers[PROGRESS].buffer)};
    TRY(on->call->launch(on, self->program, &launch, error));
    TRY(buffer_fetch(on, launch.buffers[0], 0, sizeof self->sizes, &self->sizes, error));
    TRY(replay_check_size(self->world, self->sizes.team_words, error));
    return buffer_reserve(on, &self->buffers[SAVED], self->sizes.team_words * sizeof(uint32_t),
                          error);
}

stampede_status replayer_create(engine *device, const scenario *world, const controller *trainee,
                                bool draws, replayer **created, stampede_error *error) {
    replayer *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    *self = (replayer){device->on, world, trainee, .draws = draws};
    rollout_program program = {.lanes = 1, .kernels = KERNELS_REPLAY};
    const stampede_status status = build(self, device, &program, error);
    source_destroy(&program.source);
    if (status == STAMPEDE_OK)
        *created = self;
    else
        replayer_destroy(self);
    return status;
}

void replayer_destroy(replayer *self) {
    if (!self)
        return;
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffer_release(self->on, &self->buffers[i]);
    if (self->program)
        self->on->call->release_program(self->program);
    free(self);
}

static size_t frame_bytes(const replayer *self) {
    return (size_t)self->world->seats * self->sizes.row_words * sizeof(float);
}

static size_t record_bytes(const replayer *self) {
    return record_words_of(self->world) * sizeof(uint32_t);
}

static int at_most(int wanted, int64_t limit) {
    return wanted > 0 && wanted < limit ? wanted : (int)limit;
}

// Sends the controller, makes room, and gives the progress that a pass starts from.
static stampede_status prepare(replayer *self, const replay_request *request, arena *pool,
                               replay_progress *start, stampede_error *error) {
    const controller *trainee = self->trainee;
    const size_t count = trainee->kind->length ? controller_length(trainee, request->genes)
                                               : (size_t)trainee->value_count;
    const float *values = request->genes;
    if (trainee->kind->express) {
        float *expressed = arena_take(pool, count + 1, sizeof *expressed);
        if (!expressed)
            return NO_MEMORY(error);
        controller_express(trainee, request->genes, expressed);
        values = expressed;
    }
    TRY(buffer_send(self->on, &self->buffers[VALUES], values, count * sizeof *values, error));

    const int room = (int)(MAX_REPLAY_NUMBERS * sizeof(float) / frame_bytes(self));
    const int frames = at_most(request->most_frames, at_most(room, self->world->max_ticks + 1));
    *start = (replay_progress){1, frames < 2 ? 2 : frames,
                               at_most(request->most_shapes, MAX_REPLAY_SHAPES)};
    while (self->world->players[start->watched] != TRAINEE)
        start->watched++;
    const size_t shapes = MAX_SCENE_SHAPES + (size_t)start->most_shapes + 2UL * MAX_FRAME_SHAPES;
    const size_t sizes[BUFFER_COUNT] = {
        [RECORD] = record_bytes(self),
        [ROWS] = (size_t)start->most_frames * frame_bytes(self),
        [FRAME_STARTS] = (size_t)start->most_frames * sizeof(int32_t),
        [SHAPES] = self->draws ? shapes * sizeof(stampede_shape) : 0};
    for (int i = 0; i < BUFFER_COUNT; i++)
        TRY(buffer_reserve(self->on, &self->buffers[i], sizes[i], error));
    return STAMPEDE_OK;
}

// Plays the whole episode once, in launches that grow while they stay short.
static stampede_status play_pass(replayer *self, const replay_request *request,
                                 replay_progress *progress, stampede_error *error) {
    backend *on = self->on;
    TRY(buffer_send(on, &self->buffers[PROGRESS], progress, sizeof *progress, error));
    rollout_arguments arguments = {.shares = 1,
                                   .seed_low = (uint32_t)request->seed,
                                   .seed_high = (uint32_t)(request->seed >> 32),
                                   .stream = request->stream,
                                   .iteration = request->iteration,
                                   .first_episode = request->episode,
                                   .episodes = 1,
                                   .jobs = 1,
                                   .ticks = 8};
    backend_buffer *buffers[BUFFER_COUNT];
    const backend_launch launch = {"stampede_replay",    1,       1,
                                   ARGUMENTS(arguments), buffers, BUFFER_COUNT};
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffers[i] = self->buffers[i].buffer;
    for (; !progress->is_over; arguments.played = 1) {
        const double start = os_seconds();
        TRY(on->call->launch(on, self->program, &launch, error));
        TRY(buffer_fetch(on, launch.buffers[PROGRESS], 0, sizeof *progress, progress, error));
        if (os_seconds() - start < 0.5 * LAUNCH_SECONDS && arguments.ticks < 1U << 24)
            arguments.ticks *= 2;
    }
    return STAMPEDE_OK;
}

// Copies `size` bytes of a buffer into the pool, with a spare word after them.
static stampede_status fetch(replayer *self, int buffer, size_t size, arena *pool, void **copy,
                             stampede_error *error) {
    *copy = arena_take(pool, 1, size + sizeof(int32_t));
    if (!*copy)
        return NO_MEMORY(error);
    return size == 0 ? STAMPEDE_OK
                     : buffer_fetch(self->on, self->buffers[buffer].buffer, 0, size, *copy, error);
}

// Ends a shape's text within its field, and without a UTF-8 character that the limit cut in two.
static void end_text(char chars[STAMPEDE_TEXT_BYTES]) {
    chars[STAMPEDE_TEXT_BYTES - 1] = '\0';
    if (strlen(chars) < STAMPEDE_TEXT_BYTES - 1)
        return;
    int last = STAMPEDE_TEXT_BYTES - 2;
    while (last > 0 && (chars[last] & 0xc0) == 0x80)
        last--;
    const unsigned char lead = (unsigned char)chars[last];
    const int bytes = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;
    if (last + bytes >= STAMPEDE_TEXT_BYTES)
        chars[last] = '\0';
}

stampede_status replayer_play(replayer *self, const replay_request *request, replay *played,
                              stampede_error *error) {
    arena *pool = &played->pool;
    replay_progress start;
    TRY(prepare(self, request, pool, &start, error));
    replay_progress end = start;
    TRY(play_pass(self, request, &end, error));
    if (request->watches_failure && end.failed_seat != end.watched) {
        start.watched = end.failed_seat;
        end = start;
        TRY(play_pass(self, request, &end, error));
    }
    // A pass that fills up has shown how long the episode is, and how many frames fit.
    while (end.is_full) {
        const int fitting = (end.ticks + end.frames - 2) / (end.frames - 1);
        start.stride = fitting > start.stride ? fitting : start.stride + 1;
        end = start;
        TRY(play_pass(self, request, &end, error));
    }
    const size_t frames = (size_t)end.frames;
    void *copies[BUFFER_COUNT];
    TRY(fetch(self, RECORD, record_bytes(self), pool, &copies[RECORD], error));
    TRY(record_check_masks(self->world, ((const uint32_t *)copies[RECORD])[RECORD_RETURN],
                           request->episode, error));
    TRY(fetch(self, ROWS, frames * frame_bytes(self), pool, &copies[ROWS], error));
    TRY(fetch(self, FRAME_STARTS, frames * sizeof(int32_t), pool, &copies[FRAME_STARTS], error));
    TRY(fetch(self, SHAPES, (size_t)end.shapes * sizeof(stampede_shape), pool, &copies[SHAPES],
              error));
    ((int32_t *)copies[FRAME_STARTS])[frames] = end.shapes;
    for (int i = 0; i < end.shapes; i++)
        end_text(((stampede_shape *)copies[SHAPES])[i].text);
    *played = (replay){.pool = *pool,
                       .ticks = end.ticks,
                       .stride = end.stride,
                       .frame_count = end.frames,
                       .watched = end.watched,
                       .record = copies[RECORD],
                       .shapes = copies[SHAPES],
                       .frame_starts = copies[FRAME_STARTS],
                       .lost_shapes = end.lost_shapes,
                       .rows = copies[ROWS],
                       .seats = (int)self->world->seats,
                       .senses = self->world->task.ports.senses.count,
                       .actions = self->world->task.ports.actions.count,
                       .row_words = (int)self->sizes.row_words};
    return STAMPEDE_OK;
}

int replay_tick_of(const replay *self, int frame) {
    return frame + 1 < self->frame_count ? frame * self->stride : self->ticks;
}

replay_seat replay_seat_at(const replay *self, int frame, int seat) {
    const float *row = self->rows + (size_t)(frame * self->seats + seat) * (size_t)self->row_words;
    const float *senses = row + REPLAY_SENSES;
    return (replay_seat){(int)row[REPLAY_STATUS], row[REPLAY_DECIDES] != 0.0f,
                         row[REPLAY_REWARD],      senses,
                         senses + self->senses,   senses + self->senses + self->actions};
}

void replay_destroy(replay *self) {
    arena_destroy(&self->pool);
    *self = (replay){0};
}

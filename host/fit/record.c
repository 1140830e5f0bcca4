#include "host/fit/record.h"

#include <math.h>
#include <stampede/record.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/file.h"
#include "host/engine/replay.h"
#include "host/runtime/record_format.h"
#include "host/train/notice.h"
#include "host/train/subject.h"

typedef struct {
    subject player;
    engine device;
    replayer *episodes;
    replay played;
    stampede_recorder *out;
    const char *senses[MAX_PORTS + 1], *actions[MAX_PORTS + 1];
    uint64_t rows;
} recorder;

static stampede_status add_episode(recorder *self, int episode, stampede_error *error) {
    const replay *played = &self->played;
    const scenario *world = &self->player.plan.world;
    if (played->stride > 1)
        return BAD_INPUT(error,
                         "%s: episode %d has more than %s senses and actions, the limit for one. "
                         "Lower max_ticks, with --set.",
                         world->task_name, episode, show_count(MAX_REPLAY_NUMBERS).chars);
    for (int tick = 0; tick < played->ticks; tick++) {
        for (int seat = 0; seat < played->seats; seat++) {
            const replay_seat row = replay_seat_at(played, tick, seat);
            if (row.status != STAMPEDE_PLAYING)
                continue;
            for (int i = 0; i < played->senses; i++) {
                if (!isfinite(row.senses[i]))
                    return BAD_INPUT(error,
                                     "%s: the sense '%s' was %s in tick %d of episode %d. "
                                     "'stampede check' finds the cause.",
                                     world->task_name, self->senses[i],
                                     name_of_fault(row.senses[i]), tick, episode);
            }
            TRY(stampede_recorder_add(self->out, episode, tick, seat, row.senses, row.actions,
                                      error));
            self->rows++;
        }
    }
    return STAMPEDE_OK;
}

static stampede_status write_episodes(recorder *self, const stampede_eval_options *options,
                                      const char *path, stampede_error *error) {
    subject *player = &self->player;
    const task_ports *ports = &player->plan.world.task.ports;
    player->dialect = options->dialect;
    TRY(subject_open(player, options->controller, options->config, options->settings, error));
    for (int i = 0; i < ports->senses.count; i++)
        self->senses[i] = ports->senses.items[i].name;
    for (int i = 0; i < ports->actions.count; i++)
        self->actions[i] = ports->actions.items[i].name;
    TRY(stampede_recorder_open(path, self->senses, self->actions, ports->tick_seconds, &self->out,
                               error));
    TRY(engine_open(&self->device, &options->compute, error));
    TRY(replayer_create(&self->device, &player->plan.world, &player->controller, false,
                        &self->episodes, error));
    notice_engine(&options->listener, &self->device);
    notice_controller(&options->listener, &player->controller);
    notice_seating(&options->listener, &player->plan.world);
    for (uint32_t episode = 0; episode < options->episodes; episode++) {
        const replay_request request = {player->controller.genes, options->seed,
                                        STAMPEDE_STREAM_EVALUATION, .episode = episode};
        replay_destroy(&self->played);
        TRY(replayer_play(self->episodes, &request, &self->played, error));
        TRY(add_episode(self, (int)episode, error));
    }
    stampede_recorder *out = self->out;
    self->out = NULL;
    return stampede_recorder_close(out, error);
}

static bool note_opening(void *is_recording, byte_span piece) {
    const size_t length = strlen(RECORDING_OPENING);
    *(bool *)is_recording =
        piece.size >= length && memcmp(piece.bytes, RECORDING_OPENING, length) == 0;
    return false;
}

stampede_status record_controller(const stampede_eval_options *options, const char *path,
                                  bool overwrites, uint64_t *rows, stampede_error *error) {
    if (path_exists(path) && !overwrites)
        return BAD_INPUT(error, "%s: this file exists. Pass --overwrite, or choose another name.",
                         path);
    bool is_recording = true;
    os_read_file(path, note_opening, &is_recording);
    if (!is_recording)
        return BAD_INPUT(
            error,
            "%s: this file exists, and is not a recording. Remove it, or choose another name.",
            path);
    char partial[OS_PATH_SIZE];
    TRY(file_begin_partial(path, partial, error));
    recorder *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    stampede_status status = write_episodes(self, options, partial, error);
    stampede_recorder_close(self->out, NULL);
    if (status == STAMPEDE_OK)
        status = file_end_partial(path, partial, error);
    file_remove_partial(path);
    *rows = self->rows;
    replay_destroy(&self->played);
    replayer_destroy(self->episodes);
    engine_close(&self->device);
    subject_close(&self->player);
    free(self);
    return status;
}

#include "host/fit/playback.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/suggest.h"
#include "host/engine/replay.h"
#include "host/task/dialect/write.h"
#include "host/train/notice.h"

// The kernel's buffers, in its order.
enum {
    CANDIDATES,
    FIXED,
    PASSAGES,
    ROWS,
    WEIGHTS,
    COSTS,
    TRACES,
};

enum {
    USUAL_TICKS = 16,
    LOADED_ROWS = 1 << 15, // at once, unless these would hold more senses than the next
    LOADED_SENSES = 1 << 20,
    RESTORED_PASSAGE_TICKS = 1024,
    SCORED_PASSAGE_TICKS = 512, // the most that count where only some rows are played
    FIRST_LAUNCH_ROWS = 1 << 16,
};

// ---- Opening

static bool is_knob(const recording_playback *self, const task_parameter *parameter) {
    for (int i = 0; i < self->knob_count; i++) {
        if (self->knobs[i] == parameter)
            return true;
    }
    return false;
}

// The kernel sets a knob itself, so the engine must not draw it.
static void add_knob(recording_playback *self, task_parameter *parameter) {
    self->given[self->knob_count] =
        parameter->key.type == KEY_REAL ? parameter->value.real : (float)parameter->value.integer;
    self->knobs[self->knob_count++] = parameter;
    self->plan.world.task.ranged_count -= parameter->ranged;
    parameter->ranged = false;
}

static stampede_status free_parameter(recording_playback *self, const char *name,
                                      stampede_error *error) {
    task_spec *task = &self->plan.world.task;
    suggestion hint = {.wanted = name};
    for (task_parameter *each = task->parameters; each < task->parameters + task->parameter_count;
         each++) {
        const config_key *key = &each->key;
        const bool is_number = key->type == KEY_REAL || (key->type == KEY_INTEGER && !key->choices);
        if (is_number)
            suggestion_offer(&hint, key->name);
        if (!same_name(key->name, name))
            continue;
        if (!is_number || key->low == key->high)
            return BAD_INPUT(error,
                             "--free: '%s' is not a number that can vary. Leave it out, and try "
                             "its values with --set.",
                             name);
        if (is_knob(self, each))
            return BAD_INPUT(error, "--free: '%s' is listed twice. Keep one.", name);
        if (self->knob_count == MAX_FREE)
            return BAD_INPUT(error, "--free: the limit is %d parameters. Fit some at a time.",
                             MAX_FREE);
        add_knob(self, each);
        return STAMPEDE_OK;
    }
    return BAD_INPUT(error, "--free: %s has no STAMPEDE_PARAMETER '%.80s'. %s", task->name, name,
                     hint.known[0] ? suggestion_remedy(&hint) : "Declare it as one.");
}

static stampede_status choose_knobs(recording_playback *self, stampede_error *error) {
    task_spec *task = &self->plan.world.task;
    for (int i = 0; i < self->options->free_names.count; i++)
        TRY(free_parameter(self, self->options->free_names.values[i], error));
    self->free_count = self->knob_count;
    for (int i = 0; i < task->parameter_count && self->knob_count < MAX_KNOBS; i++) {
        if (task->parameters[i].key.type == KEY_REAL && task->parameters[i].ranged)
            add_knob(self, &task->parameters[i]);
    }
    return STAMPEDE_OK;
}

static stampede_status choose_senses(recording_playback *self, stampede_error *error) {
    int places[MAX_PORTS], count;
    TRY(error_at(ports_select(&self->plan.world.task.ports.senses, "sense", &self->options->senses,
                              places, &count, error),
                 error, "--senses"));
    for (int i = 0; i < self->sense_count; i++)
        self->judged[i] = count == 0;
    for (int i = 0; i < count; i++)
        self->judged[places[i]] = true;
    return STAMPEDE_OK;
}

// A declared range is often far wider than what play reaches.
static void measure_scales(recording_playback *self) {
    const port *senses = self->plan.world.task.ports.senses.items;
    float least[MAX_PORTS], most[MAX_PORTS];
    for (int i = 0; i < self->sense_count; i++) {
        least[i] = INFINITY;
        most[i] = -INFINITY;
    }
    const recording *play = &self->play;
    for (const recorded_episode *episode = play->episodes;
         episode < play->episodes + play->episode_count; episode++) {
        for (const recorded_track *track = episode->tracks;
             track < episode->tracks + episode->track_count; track++) {
            for (int age = 0; age < track->ticks; age++) {
                const float *row = recorded_row(play, episode, track, age);
                for (int i = 0; i < self->sense_count; i++) {
                    least[i] = row[i] < least[i] ? row[i] : least[i];
                    most[i] = row[i] > most[i] ? row[i] : most[i];
                }
            }
        }
    }
    for (int i = 0; i < self->sense_count; i++) {
        const float range = senses[i].high - senses[i].low, span = most[i] - least[i];
        self->scales[i] = span > 0.001f * range && span < range ? span : range;
    }
}

// The recording plays the learner's seats, and any other that it has rows for.
static void take_seats(recording_playback *self) {
    scenario *world = &self->plan.world;
    for (int i = 0; i < self->play.episode_count; i++) {
        for (int k = 0; k < self->play.episodes[i].track_count; k++)
            world->players[self->play.episodes[i].tracks[k].seat] = TRAINEE;
    }
    for (int seat = 0; seat < world->seats; seat++)
        self->seat_ranks[seat] = world->players[seat] == TRAINEE ? self->recorded_seats++ : -1;
    world->learner_seat_count = self->recorded_seats;
}

// The struct that an argument of stampede_observe points to, or null.
static const c_type *observed_type(const task_spec *task, int place) {
    const task_function *observe = code_find(&task->code, "stampede_observe");
    const c_member *argument = observe ? observe->symbol->type->members : NULL;
    for (; argument && place > 0; place--)
        argument = argument->next;
    return argument ? argument->type->of : NULL;
}

static void write_same_names(recording_playback *self) {
    const task_spec *task = &self->plan.world.task;
    const c_type *state = observed_type(task, 1), *senses = observed_type(task, 2);
    for (const c_member *member = state && senses ? state->members : NULL; member;
         member = member->next) {
        if (!member->name || opencl_reserves(member->name))
            continue;
        if (member->type->members == senses->members)
            text_add(&self->same_names, "    me->%.*s = *senses;\n", SPELLING(member->name));
        for (int i = 0; member->type->kind == TYPE_FLOAT && i < self->sense_count; i++) {
            const char *field = task->ports.senses.items[i].field;
            if (token_is(member->name, field))
                text_add(&self->same_names, "    me->%s = senses->%s;\n", field, field);
        }
    }
}

static void write_glue(const recording_playback *self, text *out) {
    const task_spec *task = &self->plan.world.task;
    text_add(out,
             "#define KNOBS %d\nSTAMPEDE_FUNCTION void knobs_put(STAMPEDE_GLOBAL const float "
             "*values, const uint32_t *key, stampede_parameters *out) {\n",
             self->knob_count);
    for (int i = 0; i < self->knob_count; i++) {
        const task_parameter *knob = self->knobs[i];
        text_add(out, "    out->%s = ", knob->key.name);
        if (i < self->free_count)
            text_add(out, "%svalues[%d];\n", knob->key.type == KEY_REAL ? "" : "(int)", i);
        else
            text_add(out,
                     "stampede_is_nan(values[%d]) ? stampede_ranged_(key, %d, %s, %s) : "
                     "values[%d];\n",
                     i, (int)(knob - task->parameters), show_literal((float)knob->range[0]).chars,
                     show_literal((float)knob->range[1]).chars, i);
    }
    text_add(out, "}\nSTAMPEDE_FUNCTION void state_restore(const stampede_episode *episode, "
                  "stampede_state *me, const stampede_senses *senses) {\n");
    if (self->has_restore)
        text_add(out, "    stampede_restore(episode, me, senses);\n");
    text_add(out, "%s}\n", text_string(&self->same_names));
}

static stampede_status build(recording_playback *self, rollout_program *program,
                             stampede_error *error) {
    backend *on = self->device.on;
    TRY(rollout_source(program, &self->plan.world, &self->plan.trainee, error));
    source_mark_generated(&program->source);
    write_glue(self, &program->source.joined);
    TRY(source_add_built_in(&program->source, "kernels/engine/stretch.cl", error));
    TRY(rollout_program_build(program, &self->device, ".stretch", &self->program,
                              &self->buffers[FIXED], error));
    uint32_t words;
    TRY(buffer_reserve(on, &self->buffers[COSTS], sizeof words, error));
    const backend_launch launch = {"stampede_measure_stretch", 1, 1, NO_ARGUMENTS,
                                   BUFFERS(self->buffers[COSTS].buffer)};
    TRY(on->call->launch(on, self->program, &launch, error));
    TRY(buffer_fetch(on, launch.buffers[0], 0, sizeof words, &words, error));
    return replay_check_size(&self->plan.world, words, error);
}

stampede_status playback_open(recording_playback *self, const match_options *options,
                              stampede_error *error) {
    const scenario *world = &self->plan.world;
    self->options = options;
    self->launch_rows = FIRST_LAUNCH_ROWS;
    TRY(experiment_read(&self->plan, options->config, options->settings, error));
    self->sense_count = world->task.ports.senses.count;
    self->row_words = STRETCH_SENSES + self->sense_count + world->task.ports.actions.count;
    TRY(choose_knobs(self, error));
    TRY(choose_senses(self, error));
    TRY(recording_read(&self->play, &options->recordings, &world->task.ports, (int)world->seats,
                       error));
    measure_scales(self);
    take_seats(self);
    self->has_restore = code_find(&world->task.code, "stampede_restore") != NULL;
    if (!self->has_restore)
        write_same_names(self);
    TRY(text_status(&self->same_names, error));
    TRY(engine_open(&self->device, &options->compute, error));
    notice_engine(&options->listener, &self->device);
    rollout_program program = {.lanes = 1, .kernels = KERNELS_SEGMENT};
    const stampede_status status = build(self, &program, error);
    source_destroy(&program.source);
    TRY(status);
    return playback_start_from(self, START_RESET, error);
}

void playback_close(recording_playback *self) {
    for (int i = 0; self->device.on && i < COUNT_OF(self->buffers); i++)
        buffer_release(self->device.on, &self->buffers[i]);
    if (self->device.on && self->program)
        self->device.on->call->release_program(self->program);
    engine_close(&self->device);
    free(self->traces);
    text_destroy(&self->same_names);
    arena_destroy(&self->loaded_pool);
    recording_destroy(&self->play);
    experiment_destroy(&self->plan);
    arena_destroy(&self->pool);
}

// ---- Passages

static int least_of(int a, int b) {
    return a < b ? a : b;
}

static int most_loaded_rows(const recording_playback *self) {
    return least_of(LOADED_ROWS, LOADED_SENSES / self->sense_count);
}

// A task may index by its tick, which therefore stays below its limit.
static int task_tick(const recording_playback *self, const recorded_episode *episode, int offset) {
    return self->start == START_RESET
               ? offset
               : (int)((episode->first_tick + offset) % self->plan.world.max_ticks);
}

stampede_status playback_start_from(recording_playback *self, start_kind start,
                                    stampede_error *error) {
    self->start = start;
    self->passages = NULL;
    self->passage_count = 0;
    const int longest = least_of(4 * most_loaded_rows(self) / self->recorded_seats,
                                 start == START_RESET ? MAX_TICKS : RESTORED_PASSAGE_TICKS);
    for (int i = 0; i < self->play.episode_count; i++) {
        const recorded_episode *episode = &self->play.episodes[i];
        for (int offset = 0, ticks; offset < episode->ticks; offset += ticks) {
            ticks = least_of(least_of(episode->ticks - offset, longest),
                             (int)self->plan.world.max_ticks - task_tick(self, episode, offset));
            ARENA_ADD(&self->pool, self->passages, self->passage_count, error,
                      (passage){episode, offset, ticks});
            if (start == START_RESET)
                break;
        }
    }
    return playback_load_sample(self, error);
}

// Gives the ages on the track that fall within the passage, from *first up to the result.
static int overlap(const passage *part, const recorded_track *track, int *first) {
    const int shift = part->episode->first_tick + part->offset - track->first_tick;
    *first = shift > 0 ? shift : 0;
    return least_of(track->ticks, shift + part->ticks);
}

static size_t row_of(const recording_playback *self, const passage *part, size_t first_row,
                     const recorded_track *track, int age) {
    return first_row + (size_t)self->seat_ranks[track->seat] * (size_t)part->ticks +
           (size_t)(track->first_tick + age - part->episode->first_tick - part->offset);
}

static size_t rows_in(const recording_playback *self, const passage *part) {
    return (size_t)part->ticks * (size_t)self->recorded_seats;
}

static void fill_rows(recording_playback *self, const passage *part, size_t first_row) {
    const port_list *actions = &self->plan.world.task.ports.actions;
    const size_t words = (size_t)self->row_words;
    float *row = self->rows + first_row * words;
    for (int i = 0; i < actions->count; i++)
        row[STRETCH_SENSES + self->sense_count + i] = port_at_rest(&actions->items[i]);
    for (size_t i = 1; i < rows_in(self, part); i++)
        memcpy(row + i * words, row, words * sizeof *row);
    for (const recorded_track *track = part->episode->tracks;
         track < part->episode->tracks + part->episode->track_count; track++) {
        int age;
        for (const int end = overlap(part, track, &age); age < end; age++) {
            row = self->rows + row_of(self, part, first_row, track, age) * words;
            row[STRETCH_PRESENT] = 1.0f;
            memcpy(row + STRETCH_SENSES, recorded_row(&self->play, part->episode, track, age),
                   (words - STRETCH_SENSES) * sizeof *row);
        }
    }
}

stampede_status playback_load(recording_playback *self, const passage *passages, int count,
                              stampede_error *error) {
    self->row_count = 0;
    for (self->loaded_count = 0;
         self->loaded_count < count && self->row_count < (size_t)most_loaded_rows(self);)
        self->row_count += rows_in(self, &passages[self->loaded_count++]);
    const size_t loaded = (size_t)self->loaded_count;
    const size_t row_bytes = (size_t)self->row_words * sizeof(float);
    arena *pool = &self->loaded_pool;
    arena_destroy(pool);
    self->loaded = arena_take(pool, loaded, sizeof *self->loaded);
    self->rows = arena_take(pool, self->row_count, row_bytes);
    self->stretches = arena_take(pool, self->row_count, sizeof *self->stretches);
    stretch_passage *sent = arena_take(pool, loaded, sizeof *sent);
    if (!self->loaded || !self->rows || !self->stretches || !sent)
        return NO_MEMORY(error);
    for (size_t i = 0, row = 0; i < loaded; row += rows_in(self, &passages[i++])) {
        const passage *part = &passages[i];
        self->loaded[i] = *part;
        sent[i] = (stretch_passage){(uint32_t)part->episode->number,
                                    task_tick(self, part->episode, part->offset), part->ticks,
                                    (uint32_t)row};
        fill_rows(self, part, row);
    }
    TRY(buffer_send(self->device.on, &self->buffers[PASSAGES], sent, loaded * sizeof *sent, error));
    return buffer_send(self->device.on, &self->buffers[ROWS], self->rows,
                       self->row_count * row_bytes, error);
}

// In the order of their numbers' reversed bits, any first few lie all over the recording.
stampede_status playback_load_sample(recording_playback *self, stampede_error *error) {
    const int most = least_of(self->passage_count, most_loaded_rows(self));
    passage *order = malloc(((size_t)most + 1) * sizeof *order);
    if (!order)
        return NO_MEMORY(error);
    int bits = 0;
    while ((int64_t)1 << bits < self->passage_count)
        bits++;
    for (uint32_t turn = 0, count = 0; count < (uint32_t)most; turn++) {
        uint32_t number = 0;
        for (int bit = 0; bit < bits; bit++)
            number = number << 1 | (turn >> bit & 1U);
        if (number < (uint32_t)self->passage_count)
            order[count++] = self->passages[number];
    }
    const stampede_status status = playback_load(self, order, most, error);
    free(order);
    return status;
}

stampede_status playback_shake(recording_playback *self, const double *noise,
                               stampede_error *error) {
    const size_t words = (size_t)self->row_words, size = self->row_count * words * sizeof(float);
    float *rows = malloc(size);
    if (!rows)
        return NO_MEMORY(error);
    memcpy(rows, self->rows, size);
    for (size_t row = 0; row < self->row_count; row++) {
        for (int sense = 0; sense < self->sense_count; sense++) {
            uint32_t random[4] = {(uint32_t)row, (uint32_t)sense};
            stampede_philox(0U, 0U, random);
            rows[row * words + STRETCH_SENSES + (size_t)sense] +=
                (float)noise[sense] * stampede_words_normal(random[0], random[1]);
        }
    }
    const stampede_status status =
        buffer_send(self->device.on, &self->buffers[ROWS], rows, size, error);
    free(rows);
    return status;
}

int playback_usual_ticks(const recording_playback *self) {
    return self->options->ticks > 0     ? self->options->ticks
           : self->start == START_RESET ? MAX_TICKS
                                        : USUAL_TICKS;
}

// ---- Playing

static stretch_arguments arguments_for(const recording_playback *self, int count, int ticks) {
    const bool restores = self->start != START_RESET;
    return (stretch_arguments){(uint32_t)self->options->seed, (uint32_t)(self->options->seed >> 32),
                               .candidates = (uint32_t)count, restores ? ticks + 1 : 0,
                               restores ? MAX_TICKS : ticks + 1};
}

// Plays the first so many passages, in launches that grow while they stay short.
static stampede_status play_passages(recording_playback *self, const float *candidates,
                                     stretch_arguments arguments, int passages,
                                     stampede_error *error) {
    backend *on = self->device.on;
    growing_buffer *buffers = self->buffers;
    float weights[MAX_PORTS];
    for (int i = 0; i < self->sense_count; i++)
        weights[i] = self->judged[i] ? 1.0f / self->scales[i] : 0.0f;
    const size_t count = arguments.candidates, jobs = count * (size_t)passages;
    TRY(buffer_send(on, &buffers[WEIGHTS], weights, (size_t)self->sense_count * sizeof(float),
                    error));
    TRY(buffer_send(on, &buffers[CANDIDATES], candidates,
                    count * (size_t)self->knob_count * sizeof(float), error));
    TRY(buffer_reserve(on, &buffers[COSTS], jobs * sizeof(float), error));
    TRY(buffer_reserve(on, &buffers[TRACES],
                       count * arguments.trace_rows * (size_t)self->sense_count * sizeof(float),
                       error));
    backend_buffer *given[COUNT_OF(self->buffers)];
    for (int i = 0; i < COUNT_OF(given); i++)
        given[i] = buffers[i].buffer;
    const size_t group = on->facts.type == DEVICE_CPU ? 1 : GROUP_ITEMS;
    const double job_rows = fmin((double)self->row_count / self->loaded_count,
                                 (double)arguments.most_rows * self->recorded_seats);
    for (size_t done = 0, items; done < jobs; done += items) {
        const size_t most =
            (size_t)(self->launch_rows / job_rows) + group * (size_t)on->facts.compute_units;
        items = most < jobs - done ? most : jobs - done;
        arguments.first_job = (uint32_t)done;
        const backend_launch launch = {"stampede_stretch",   items, group,
                                       ARGUMENTS(arguments), given, COUNT_OF(given)};
        const double began = os_seconds();
        TRY(on->call->launch(on, self->program, &launch, error));
        TRY(on->call->wait(on, NULL, error));
        if (items == most && os_seconds() - began < 0.5 * LAUNCH_SECONDS)
            self->launch_rows *= 2.0;
    }
    return STAMPEDE_OK;
}

stampede_status playback_score(recording_playback *self, const float *candidates, int count,
                               int ticks, int most_rows, double *costs, double *numbers,
                               stampede_error *error) {
    stretch_arguments arguments = arguments_for(self, count, ticks);
    if (most_rows > 0)
        arguments.most_rows = least_of(arguments.most_rows, SCORED_PASSAGE_TICKS);
    int passages = 0, rows = 0, judged = 0;
    while (passages < self->loaded_count && (most_rows == 0 || rows < most_rows))
        rows +=
            least_of(self->loaded[passages++].ticks, arguments.most_rows) * self->recorded_seats;
    for (int i = 0; i < self->sense_count; i++)
        judged += self->judged[i];
    *numbers = (double)rows * judged;
    TRY(play_passages(self, candidates, arguments, passages, error));
    const size_t jobs = (size_t)count * (size_t)passages;
    float *each = malloc((jobs + 1) * sizeof *each);
    if (!each)
        return NO_MEMORY(error);
    const stampede_status status = buffer_fetch(self->device.on, self->buffers[COSTS].buffer, 0,
                                                jobs * sizeof *each, each, error);
    memset(costs, 0, (size_t)count * sizeof *costs);
    for (size_t job = 0; status == STAMPEDE_OK && job < jobs; job++)
        costs[job % (size_t)count] += each[job] / *numbers;
    free(each);
    return status;
}

// A seat that joins in the midst of a stretch has no state yet, and waits for the next.
static void cut_stretches(recording_playback *self, int ticks) {
    self->stretch_count = 0;
    size_t first_row = 0;
    for (const passage *part = self->loaded; part < self->loaded + self->loaded_count;
         first_row += rows_in(self, part++)) {
        for (const recorded_track *track = part->episode->tracks;
             track < part->episode->tracks + part->episode->track_count; track++) {
            int first;
            const int end = overlap(part, track, &first);
            const int shift = part->episode->first_tick + part->offset - track->first_tick;
            for (int64_t age = shift; age < end; age += ticks + 1) {
                if (age >= first)
                    self->stretches[self->stretch_count++] =
                        (stretch){part, track, (int)age, least_of(end - (int)age, ticks + 1),
                                  row_of(self, part, first_row, track, (int)age)};
                if (self->start == START_RESET)
                    break;
            }
        }
    }
}

stampede_status playback_trace(recording_playback *self, const float *candidates, int count,
                               int ticks, stampede_error *error) {
    const size_t size = (size_t)count * self->row_count * (size_t)self->sense_count * sizeof(float);
    if (size > self->trace_room) {
        free(self->traces);
        self->traces = malloc(size);
        self->trace_room = self->traces ? size : 0;
    }
    if (!self->traces)
        return NO_MEMORY(error);
    stretch_arguments arguments = arguments_for(self, count, ticks);
    arguments.trace_rows = (uint32_t)self->row_count;
    TRY(play_passages(self, candidates, arguments, self->loaded_count, error));
    cut_stretches(self, ticks);
    return buffer_fetch(self->device.on, self->buffers[TRACES].buffer, 0, size, self->traces,
                        error);
}

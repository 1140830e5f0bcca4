#include "host/trial/trial.h"

#include <math.h>
#include <stampede/task.h>
#include <stdlib.h>

#include "host/base/os.h"
#include "host/task/dialect/write.h"

// No further batch starts after this long. Each is twice as large as the last.
#define ENOUGH_SECONDS 0.15

enum {
    FIRST_BATCH = 16,
    LARGEST_BATCH = 1024,
    MOST_STEPS = 1 << 17, // of all seats and props in one episode, after which it is cut short
};

struct trial {
    arena pool;
    const scenario *world;
    const controller *player;
    const task_code *code;
    scenario wrapped; // it borrows all but its task's source from `world`
    engine device;    // borrows too
    rollout *episodes;
};

// ---- The wrapping task

static void write_ranges(const char *name, const port_list *ports, bool with_slack, text *out) {
    text_add(out, "STAMPEDE_TABLE float %s[][2] = {", name);
    for (const port *each = ports->items; each < ports->items + ports->count; each++) {
        const float slack = with_slack ? sense_slack(each) : 0.0f;
        text_add(out, "{%s, %s}, ", show_literal(each->low - slack).chars,
                 show_literal(each->high + slack).chars);
    }
    text_add(out, "};\n");
}

static void write_choices(const port_list *actions, text *out) {
    text_add(out, "STAMPEDE_TABLE float trial_choices[] = {");
    for (const port *each = actions->items; each < actions->items + actions->count; each++) {
        for (int i = 0; i < each->point_count; i++)
            text_add(out, "%s, ", show_literal(each->points[i]).chars);
    }
    text_add(out, "0.0f};\nSTAMPEDE_TABLE int trial_choice_starts[] = {0");
    for (int i = 0, start = 0; i < actions->count; i++)
        text_add(out, ", %d", start += actions->items[i].point_count);
    text_add(out, "};\n");
}

// The place of each action's first flag among the senses, or -1.
static void write_masks(const task_ports *ports, text *out) {
    text_add(out, "STAMPEDE_TABLE int trial_masks[] = {");
    for (const port *each = ports->actions.items;
         each < ports->actions.items + ports->actions.count; each++)
        text_add(out, "%d, ",
                 each->mask ? port_find(&ports->senses, mask_flag_name(each, 0).chars) : -1);
    text_add(out, "};\n");
}

// For each player, a bit for each sense that it reads.
static void write_reads(const scenario *world, const controller *trainee, text *out) {
    const port_list *senses = &world->task.ports.senses;
    const int words = (senses->count + 31) / 32;
    text_add(out, "STAMPEDE_TABLE uint32_t trial_reads[][%d] = {", words);
    for (int i = -1; i < world->seated_opponents; i++) {
        const controller *player = i < 0 ? trainee : &world->opponents[i];
        uint32_t bits[MAX_PORTS / 32] = {0};
        for (int k = 0; controller_reads_senses(player) && k < player->senses.count; k++) {
            const int place = port_find(senses, player->senses.items[k].name);
            bits[place / 32] |= 1U << place % 32;
        }
        for (int word = 0; word < words; word++)
            text_add(out, "%s%uU%s, ", word == 0 ? "{" : "", bits[word],
                     word + 1 == words ? "}" : "");
    }
    text_add(out, "};\n");
}

static void write_tables(const scenario *world, text *out) {
    const task_spec *task = &world->task;
    int first_seat = 0;
    while (world->players[first_seat] != TRAINEE)
        first_seat++;
    const int most_ticks = MOST_STEPS / ((int)world->seats + (task->props_move ? task->props : 0));
    text_add(
        out,
        "#line 1 \"generated\"\n#define TRIAL_SENSES %d\n#define TRIAL_ACTIONS %d\n"
        "#define TRIAL_PROPS %d\n#define TRIAL_PROPS_MOVE %d\n#define TRIAL_FIRST_SEAT %d\n"
        "#define TRIAL_TICKS %d\n#define TRIAL_SEATS %d\nSTAMPEDE_TABLE int trial_players[] = {",
        task->ports.senses.count, task->ports.actions.count, task->props, task->props_move,
        first_seat, most_ticks, (int)world->seats);
    for (int seat = 0; seat < world->seats; seat++)
        text_add(out, "%d, ", world->players[seat]);
    text_add(out, "};\n");
    write_ranges("trial_senses", &task->ports.senses, true, out);
    write_ranges("trial_actions", &task->ports.actions, false, out);
    write_choices(&task->ports.actions, out);
    write_masks(&task->ports, out);
}

static void add_file(const char *path, text *out) {
    text_add(out, "\n#line 1 \"%s\"\n%s", path, embedded_find(path));
}

static stampede_status wrap(trial *self, stampede_error *error) {
    const task_spec *own = &self->world->task;
    task_spec *task = &self->wrapped.task;
    self->wrapped = *self->world;
    self->wrapped.turns = self->wrapped.judges_all = false;
    self->code = &own->code;
    add_file("kernels/check/trial_layout.h", &task->ready_source);
    add_file("kernels/check/trial_before.h", &task->ready_source);
    TRY(task_write(self->code, &(write_options){.checked = true}, &task->ready_source, error));
    write_tables(self->world, &task->ready_source);
    write_reads(self->world, self->player, &task->ready_source);
    add_file("kernels/check/trial_after.h", &task->ready_source);

    const int count = STAMPEDE_TOLD_SENSES + 3 * own->ports.senses.count + (int)self->world->seats;
    const char **names = arena_take(&self->pool, (size_t)count, sizeof *names);
    for (int i = 0; i < count; i++) {
        if (!names || !(names[i] = arena_format(&self->pool, "told[%d]", i)))
            return NO_MEMORY(error);
    }
    task->metrics = (name_list){names, count};
    return text_status(&task->ready_source, error);
}

stampede_status trial_create(engine *device, const scenario *world, const controller *player,
                             trial **created, stampede_error *error) {
    trial *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    self->world = world;
    self->player = player;
    // The first device alone, with one lane.
    self->device = *device;
    self->device.lanes = self->device.compute.lanes = 1;
    self->device.device_count = self->device.worker_count = 1;
    self->device.ranks = NULL;
    self->device.wide = false; // so it has the one form whose states are a work-item's own
    stampede_status status = wrap(self, error);
    if (status == STAMPEDE_OK)
        status = rollout_create(&self->device, &self->wrapped, player, &self->episodes, error);
    if (status == STAMPEDE_OK)
        *created = self;
    else
        trial_destroy(self);
    return status;
}

void trial_destroy(trial *self) {
    if (!self)
        return;
    rollout_destroy(self->episodes);
    text_destroy(&self->wrapped.task.ready_source);
    arena_destroy(&self->pool);
    free(self);
}

// ---- What it tells

source_place trial_place_of_sense(const trial *self, const port *sense) {
    return place_of_member(self->code, "stampede_senses", sense->field);
}

static float told(const uint32_t *record, int metric) {
    return stampede_bits_float(record[RECORD_METRICS + 2 * metric]);
}

// Only its line is known, so this finds the file. A macro's name may stand there in its place.
static source_place place_of_call(const trial *self, const char *name, int line) {
    source_place place = place_of_function(self->code, "stampede_step");
    for (const token *at = self->code->tokens; at->length > 0; at++) {
        if (at->line == line && token_is(at, name))
            return place_of(at);
    }
    return (source_place){place.file, line};
}

static void explain(const trial *self, const uint32_t *record, trial_fault *fault) {
    const int site = (int)told(record, STAMPEDE_TOLD_SITE);
    const double index = told(record, STAMPEDE_TOLD_INDEX);
    const int count = (int)told(record, STAMPEDE_TOLD_COUNT);
    *fault = (trial_fault){(int)told(record, STAMPEDE_TOLD_FAULT),
                           .tick = (int)told(record, STAMPEDE_TOLD_TICK),
                           .phase = (int)told(record, STAMPEDE_TOLD_PHASE),
                           .owner = (int)told(record, STAMPEDE_TOLD_OWNER),
                           .is_random = told(record, STAMPEDE_TOLD_IS_RANDOM) != 0.0f};
    char *out = fault->message;
    const size_t size = sizeof fault->message;
    if (fault->kind == STAMPEDE_FAULT_NAN) {
        const port *sense = &self->world->task.ports.senses.items[site];
        fault->place = place_of_use(self->code, "stampede_observe", sense->field);
        format_into(out, size,
                    "the sense '%s' is NaN. Look for 0 / 0, or the root or logarithm of a negative "
                    "number, here or in what it is made from.",
                    sense->name);
        return;
    }
    if (fault->kind == STAMPEDE_FAULT_SEAT || fault->kind == STAMPEDE_FAULT_PROP) {
        const bool seat = fault->kind == STAMPEDE_FAULT_SEAT;
        fault->place = place_of_call(self, seat ? "stampede_seat_at" : "stampede_prop_at", site);
        format_into(out, size,
                    "there is no %s %.0f, as there are %d, counted from 0. Test the index first.",
                    seat ? "seat" : "prop", index, count);
        return;
    }
    fault->place = place_of(&self->code->tokens[site]);
    if (fault->kind == STAMPEDE_FAULT_INDEX)
        format_into(out, size,
                    "index %.0f is outside an array of %d, whose last is %d. Clamp or test the "
                    "index.",
                    index, count, count - 1);
    else if (fault->kind == STAMPEDE_FAULT_POINTER)
        format_into(out, size,
                    "this reaches past the end of the array that the pointer came from. Clamp or "
                    "test the index, here or where the pointer was made.");
    else if (fault->kind == STAMPEDE_FAULT_BYTES)
        format_into(out, size,
                    "%.0f bytes do not fit the array, which has room for %d. Mend the size.", index,
                    count);
    else if (fault->kind == STAMPEDE_FAULT_LOOP)
        format_into(
            out, size,
            "this loop, or one round it, does not end: the call was stopped after %s turns. "
            "Make sure that its condition can become false, or give it a limit.",
            show_count(STAMPEDE_MOST_TURNS).chars);
    else
        format_into(out, size, "%s",
                    fault->kind == STAMPEDE_FAULT_ASSERT
                        ? "this assertion fails. Mend what leads to it, or the assertion."
                        : "integer division by zero. Test the divisor first.");
}

static void take_episode(const trial *self, const uint32_t *record, trial_result *result) {
    result->episodes++;
    result->ticks += record[RECORD_TICKS];
    if (told(record, STAMPEDE_TOLD_FAULT) != 0.0f)
        explain(self, record, &result->fault);
    const scenario *world = self->world;
    result->stakes += told(record, STAMPEDE_TOLD_STAKES);
    result->net_rewards +=
        fabs((double)stampede_bits_float(record[RECORD_RETURN])) * world->learner_seat_count;
    for (int seat = 0; seat < world->seats; seat++) {
        const int sight =
            (int)told(record, STAMPEDE_TOLD_SENSES + 3 * world->task.ports.senses.count + seat);
        result->sights[seat] = sight > result->sights[seat] ? sight : result->sights[seat];
    }
    for (int i = 0; i < self->world->task.ports.senses.count; i++) {
        const int at = STAMPEDE_TOLD_SENSES + 3 * i;
        const sense_tally seen = {told(record, at), told(record, at + 1),
                                  (uint64_t)told(record, STAMPEDE_TOLD_LOOKS),
                                  (uint64_t)told(record, at + 2)};
        sense_tally_add(&result->senses[i], seen);
        if (told(record, STAMPEDE_TOLD_IS_RANDOM) == 0.0f)
            sense_tally_add(&result->controlled[i], seen);
    }
}

stampede_status trial_play(trial *self, const rollout_request *request, trial_result *result,
                           stampede_error *error) {
    *result = (trial_result){0};
    const size_t words = rollout_record_words(self->episodes);
    uint32_t *records = calloc(LARGEST_BATCH, words * sizeof *records);
    stampede_status status = records ? STAMPEDE_OK : NO_MEMORY(error);
    rollout_request batch = *request;
    double began = 0.0;
    for (uint32_t size = FIRST_BATCH; status == STAMPEDE_OK;
         size += size < LARGEST_BATCH ? size : 0) {
        const uint32_t played = (uint32_t)result->episodes;
        if (played == request->episodes || result->fault.kind != STAMPEDE_FAULT_NONE ||
            (played > 0 && os_seconds() - began > ENOUGH_SECONDS))
            break;
        batch.first_episode = request->first_episode + played;
        batch.episodes = request->episodes - played < size ? request->episodes - played : size;
        status = rollout_record(self->episodes, &batch, records, error);
        began = played == 0 ? os_seconds() : began; // a driver may compile in the first launch
        for (size_t i = 0; status == STAMPEDE_OK && i < batch.episodes && !result->fault.kind; i++)
            take_episode(self, records + i * words, result);
    }
    free(records);
    return status;
}

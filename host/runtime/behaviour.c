// The runtime's `behaviour`. It has no parser: a file holds the program beside the YAML, and each
// controller that it uses whole. It takes the three steps of kernels/controllers/behaviour.h, and
// runs a controller only for the characters whom it is due for.
#include "host/runtime/model.h"

#include <stdio.h>

#include "kernels/controllers/behaviour.h"

enum {
    // Floats on the stack. One character never needs more, and many usually share them.
    ROOM = 2 * BEHAVIOUR_MOST_SIGNALS + 2 * MOST_PORTS + MOST_MEMORY + MOST_OUTPUTS,
    SMALL_ROOM = 4096,
    MOST_STATES = 256,
};

typedef struct {
    stampede_controller model;
    int role;
    int *senses, *actions; // the places of its ports among the behaviour's
    int memory;            // where its own starts
    int signal; // where its commitments start among the inputs, or its signals among the outputs
} part;

typedef struct {
    stampede_controller program; // as a rule base, whose senses are its inputs
    part *parts;
    int part_count, draw_count;
    size_t row_floats; // that deciding takes for each character
    const char *states[MOST_STATES];
    int state_count;
} machine;

// Characters who decide together.
typedef struct {
    size_t rows;
    float *memory; // the caller's, or null
    size_t memory_count;
    float *inputs, *signals; // rows of the program's
    float *spare;
} company;

STAMPEDE_FUNCTION void copy_words(float *to, const float *from, int count) {
    for (int i = 0; to && i < count; i++)
        to[i] = from ? from[i] : 0.0f;
}

STAMPEDE_FUNCTION float *memory_at(const company *all, size_t row, int word) {
    return all->memory ? all->memory + row * all->memory_count + word : NULL;
}

// Gives the characters whom it ran for, and their actions at the start of all->spare.
STAMPEDE_FUNCTION size_t run_part(const machine *own, const part *used, const company *all,
                                  size_t *chosen) {
    const stampede_controller *model = &used->model;
    const size_t inputs = (size_t)own->program.senses.count;
    const size_t senses = (size_t)model->senses.row_count;
    const size_t words = (size_t)model->memory_count;
    float *seen = all->spare + all->rows * (size_t)model->actions.count;
    float *memory = seen + all->rows * senses;
    size_t count = 0;
    for (size_t row = 0; row < all->rows; row++) {
        const bool commits = used->role == BEHAVIOUR_COMMITS;
        const float *signals =
            all->signals + row * (size_t)own->program.actions.count + (commits ? 0 : used->signal);
        if (!commits && !(signals[BEHAVIOUR_DUE] > 0.0f))
            continue;
        const bool fresh = !commits && signals[BEHAVIOUR_FRESH] > 0.0f;
        for (size_t i = 0; i < senses; i++)
            seen[count * senses + i] = all->inputs[row * inputs + (size_t)used->senses[i]];
        copy_words(memory + count * words, fresh ? NULL : memory_at(all, row, used->memory),
                   (int)words);
        chosen[count++] = row;
    }
    if (count > 0)
        stampede_model_act(model, count, seen, memory, memory + all->rows * words, all->spare);
    for (size_t i = 0; i < count; i++)
        copy_words(memory_at(all, chosen[i], used->memory), memory + i * words, (int)words);
    return count;
}

STAMPEDE_FUNCTION void make_inputs(const stampede_controller *self, const float *senses,
                                   const company *all) {
    const machine *own = self->detail;
    const size_t inputs = (size_t)own->program.senses.count;
    for (size_t row = 0; row < all->rows; row++) {
        float *given = all->inputs + row * inputs;
        for (int i = 0; i < self->senses.count; i++)
            given[i] = sense_of(self, senses, row, i);
        if (own->draw_count == 0)
            continue;
        float *kept = memory_at(all, row, BEHAVIOUR_SEED);
        const float seed = dice_stir(kept ? *kept : 0.0f, given, self->senses.count);
        copy_words(kept, &seed, 1);
        for (int i = 0; i < own->draw_count; i++)
            given[self->senses.count + i] = dice_draw(seed, i);
    }
    for (const part *used = own->parts; used < own->parts + own->part_count; used++) {
        size_t chosen[MOST_ROWS];
        const size_t count = used->role == BEHAVIOUR_COMMITS ? run_part(own, used, all, chosen) : 0;
        for (size_t row = 0; row < count; row++)
            copy_words(all->inputs + row * inputs + used->signal,
                       all->spare + row * (size_t)used->model.actions.count,
                       used->model.actions.count);
    }
}

STAMPEDE_FUNCTION void add_shares(const machine *own, const part *used, const company *all) {
    const int actions = used->model.actions.count;
    size_t chosen[MOST_ROWS];
    const size_t count = run_part(own, used, all, chosen);
    for (size_t row = 0, next = 0; row < all->rows; row++) {
        float *held = used->role == BEHAVIOUR_HOLDS
                          ? memory_at(all, row, used->memory + used->model.memory_count)
                          : NULL;
        const float *acts = held;
        if (next < count && chosen[next] == row) {
            acts = all->spare + next++ * (size_t)actions;
            copy_words(held, acts, actions);
        }
        float *sums = all->signals + row * (size_t)own->program.actions.count;
        for (int i = 0; acts && i < actions; i++)
            sums[used->actions[i]] = behaviour_mix(
                sums[used->actions[i]], sums[used->signal + BEHAVIOUR_SHARES + i], acts[i]);
    }
}

STAMPEDE_FUNCTION void decide_company(const stampede_controller *self, const float *senses,
                                      const company *all, float *outputs) {
    const machine *own = self->detail;
    const stampede_controller *program = &own->program;
    const size_t words = (size_t)program->memory_count;
    make_inputs(self, senses, all);
    for (size_t row = 0; row < all->rows; row++)
        copy_words(all->spare + row * words, memory_at(all, row, BEHAVIOUR_STATE), (int)words);
    program->decide(program, all->rows, all->inputs, all->spare, all->signals);
    for (size_t row = 0; row < all->rows; row++)
        copy_words(memory_at(all, row, BEHAVIOUR_STATE), all->spare + row * words, (int)words);
    for (const part *used = own->parts; used < own->parts + own->part_count; used++) {
        if (used->role != BEHAVIOUR_COMMITS)
            add_shares(own, used, all);
    }
    for (size_t row = 0; row < all->rows; row++)
        copy_words(outputs + row * (size_t)self->output_count,
                   all->signals + row * (size_t)program->actions.count, self->output_count);
}

STAMPEDE_FUNCTION void decide_in(const stampede_controller *self, size_t rows, const float *senses,
                                 float *memory, float *outputs, float *room, size_t room_floats) {
    const machine *own = self->detail;
    const size_t most = room_floats / own->row_floats;
    for (size_t row = 0; row < rows; row += most) {
        company all = {rows - row < most ? rows - row : most,
                       memory ? memory + row * (size_t)self->memory_count : NULL,
                       (size_t)self->memory_count};
        all.inputs = room;
        all.signals = all.inputs + all.rows * (size_t)own->program.senses.count;
        all.spare = all.signals + all.rows * (size_t)own->program.actions.count;
        decide_company(self, senses + row * (size_t)self->senses.row_count, &all,
                       outputs + row * (size_t)self->output_count);
    }
}

STAMPEDE_FUNCTION void decide_small(const stampede_controller *self, size_t rows,
                                    const float *senses, float *memory, float *outputs) {
    float room[SMALL_ROOM];
    decide_in(self, rows, senses, memory, outputs, room, SMALL_ROOM);
}
DEFINE_DECIDE(decide_small)

// A function of its own, so that only such a behaviour needs its 56 KB of stack.
STAMPEDE_HEEDS_NAN static void decide_large(const stampede_controller *self, size_t rows,
                                            const float *senses, float *memory, float *outputs) {
    float room[ROOM];
    decide_in(self, rows, senses, memory, outputs, room, ROOM);
}

// ---- Loading

// Gives the place of each of the part's ports among the behaviour's.
static int *match_ports(reader *in, const port_table *inner, const port_table *outer,
                        const char *dataset) {
    int *places = stampede_reader_take(in, (size_t)inner->row_count, sizeof *places);
    for (int i = 0; places && i < inner->row_count; i++) {
        while (places[i] < outer->count &&
               !stampede_same_name(outer->ports[places[i]].name, inner->ports[i].name))
            places[i]++;
        if (places[i] == outer->count)
            stampede_reader_refuse(in, dataset, "has a name that the behaviour lacks");
    }
    return places;
}

static void read_part(const stampede_controller *self, reader *in, int index, part *used) {
    const char *outer = in->group;
    char group[SEAL_NAME_SIZE];
    snprintf(group, sizeof group, "%s/part_%d", outer, index);
    in->group = group;
    const char *kind = stampede_reader_text(in, "kind");
    if (kind && strcmp(kind, self->kind->name) == 0)
        stampede_reader_refuse(in, "kind", "does not suit a part");
    stampede_model_fill(&used->model, in);
    used->senses = match_ports(in, &used->model.senses, &self->senses, "senses/names");
    if (used->role != BEHAVIOUR_COMMITS)
        used->actions = match_ports(in, &used->model.actions, &self->actions, "actions/names");
    in->group = outer;
}

// Also counts the program's inputs and outputs.
static void read_parts(const stampede_controller *self, reader *in) {
    machine *own = self->detail;
    named_array shape = {"program/roles", ARRAY_INT64, 1, {ANY_LENGTH}, NULL};
    const int64_t *roles = stampede_reader_array(in, &shape);
    if (shape.shape[0] > BEHAVIOUR_MOST_PARTS)
        stampede_reader_refuse(in, shape.name, "lists more than 64 parts");
    own->parts = stampede_reader_take(in, (size_t)shape.shape[0], sizeof *own->parts);
    int *inputs = &own->program.senses.count;
    int *outputs = &own->program.actions.count;
    *inputs = self->senses.count + own->draw_count;
    *outputs = self->actions.count;
    for (int i = 0; own->parts && in->status == STAMPEDE_OK && i < (int)shape.shape[0]; i++) {
        part *used = &own->parts[own->part_count++];
        if (roles[i] < BEHAVIOUR_COMMITS || roles[i] > BEHAVIOUR_HOLDS)
            stampede_reader_refuse(in, shape.name, "is out of range");
        used->role = in->status == STAMPEDE_OK ? (int)roles[i] : BEHAVIOUR_COMMITS;
        read_part(self, in, i, used);
        int *count = used->role == BEHAVIOUR_COMMITS ? inputs : outputs;
        used->signal = *count;
        *count += used->model.actions.count + (count == inputs ? 0 : BEHAVIOUR_SHARES);
    }
    if (*inputs > BEHAVIOUR_MOST_SIGNALS || *outputs > BEHAVIOUR_MOST_SIGNALS)
        stampede_reader_refuse(in, shape.name, "makes more than 2048 inputs or outputs");
}

static void read_program(machine *own, reader *in) {
    port_table *inputs = &own->program.senses;
    inputs->row_count = inputs->count;
    inputs->places = stampede_reader_take(in, (size_t)inputs->count, sizeof *inputs->places);
    for (int i = 0; inputs->places && i < inputs->count; i++)
        inputs->places[i] = i;
    stampede_fuzzy_kind.load(&own->program, in);
    if (own->program.memory_count < 1)
        stampede_reader_refuse(in, "program/memory", "is out of range");
    char *names = stampede_reader_text(in, "program/states");
    for (const char *name; own->state_count < MOST_STATES && (name = stampede_cut_line(&names));)
        own->states[own->state_count++] = name;
}

static void load(stampede_controller *self, reader *in) {
    machine *own = self->detail = stampede_reader_take(in, 1, sizeof *own);
    if (!own)
        return;
    own->draw_count = stampede_reader_integer(in, "program/draws", 0, MOST_STATES);
    read_parts(self, in);
    read_program(own, in);
    self->output_count = self->actions.count;
    self->memory_count = BEHAVIOUR_STATE + own->program.memory_count;
    int spare = own->program.memory_count;
    for (int i = 0; in->status == STAMPEDE_OK && i < own->part_count; i++) {
        const stampede_controller *model = &own->parts[i].model;
        own->parts[i].memory = self->memory_count;
        self->memory_count += model->memory_count +
                              (own->parts[i].role == BEHAVIOUR_HOLDS ? model->actions.count : 0);
        const int floats = model->actions.count + model->senses.row_count + model->memory_count +
                           model->output_count;
        spare = floats > spare ? floats : spare;
    }
    own->row_floats =
        (size_t)(own->program.senses.count + own->program.actions.count) + (size_t)spare;
    if (self->memory_count > MOST_MEMORY || own->row_floats > ROOM)
        stampede_reader_refuse(in, "program/roles", "makes more than 4096 words of memory");
    self->decide = own->row_floats > SMALL_ROOM ? decide_large : BEST_DECIDE(decide_small);
}

const runtime_kind stampede_behaviour_kind = {"behaviour", load, false};

STAMPEDE_HEEDS_NAN const char *stampede_state_name(const stampede_controller *controller,
                                                   const float *memory) {
    if (controller->kind != &stampede_behaviour_kind || !memory)
        return "";
    const machine *own = controller->detail;
    const float number = memory[BEHAVIOUR_STATE];
    return number >= 1.0f && number <= (float)own->state_count ? own->states[(int)number - 1] : "";
}

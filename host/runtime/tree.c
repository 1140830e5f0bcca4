// The runtime's `tree`. The code is a stranger's, so every word is checked at load: whatever it
// names exists, and every successor lies ahead of it and within the code.
#include "host/runtime/model.h"

#include "kernels/controllers/tree.h"

#define OPERATIONS "program/operations"
#define CODE "program/code"

typedef struct {
    int sense;
    stampede_port bins; // only its points are set
} sense_test;

typedef float action_levels[1 + TREE_MOST_NUMBERS];

typedef struct {
    float *code;
    int length;
    sense_test *tests;
    int test_count;
    action_levels *values; // of each action
    int *level_counts;
} program;

// A row is 0 for an action or 1 for a test, its port, and then its value or edges, padded with NaN.
static bool take_operation(const stampede_controller *self, const float *row, int width) {
    program *own = self->detail;
    const bool is_test = row[0] == 1.0f;
    if (!(row[1] >= 0.0f && row[1] < (float)(is_test ? self->senses.count : self->actions.count)))
        return false;
    const int port = (int)row[1];
    int count = 0;
    while (2 + count < width && stampede_is_finite(row[2 + count]))
        count++;
    if (is_test)
        own->tests[own->test_count++] =
            (sense_test){port, {.points = row + 2, .point_count = count}};
    else if (row[0] == 0.0f && count == 1 && own->level_counts[port] < TREE_MOST_NUMBERS)
        own->values[port][++own->level_counts[port]] = row[2];
    else
        return false;
    return true;
}

static void read_operations(const stampede_controller *self, reader *in) {
    program *own = self->detail;
    named_array table = {OPERATIONS, ARRAY_FLOAT32, 2, {ANY_LENGTH, ANY_LENGTH}, NULL};
    const float *rows = stampede_reader_array(in, &table);
    bool sound = table.shape[0] <= TREE_MOST_OPERATIONS && table.shape[1] >= 3 &&
                 table.shape[1] <= 2 + TREE_MOST_NUMBERS;
    const size_t actions = (size_t)self->actions.count;
    own->tests = stampede_reader_take(in, sound ? (size_t)table.shape[0] : 0, sizeof *own->tests);
    own->values = stampede_reader_take(in, actions, sizeof *own->values);
    own->level_counts = stampede_reader_take(in, actions, sizeof *own->level_counts);
    for (size_t i = 0; sound && in->status == STAMPEDE_OK && i < table.shape[0]; i++)
        sound = take_operation(self, rows + i * (size_t)table.shape[1], (int)table.shape[1]);
    if (!sound)
        stampede_reader_refuse(in, OPERATIONS, "holds something other than actions and tests");
}

static bool is_sound(const stampede_controller *self, int place, uint32_t word) {
    const program *own = self->detail;
    const int port = tree_subject_of(word);
    const int level = tree_level_of(word);
    int last = tree_successors_of(word);
    switch (tree_kind_of(word)) {
    case TREE_END:
        return port < self->memory_count;
    case TREE_CALL:
        if (port < 1 || port >= self->memory_count || port >= own->length)
            return false;
        break;
    case TREE_TEST:
        if (port >= own->test_count)
            return false;
        last += own->tests[port].bins.point_count;
        break;
    default:
        if (port >= self->actions.count || level < 1 || level > own->level_counts[port])
            return false;
    }
    return tree_successors_of(word) > place && last < own->length;
}

static void read_code(const stampede_controller *self, reader *in) {
    program *own = self->detail;
    named_array shape = {CODE, ARRAY_INT64, 1, {ANY_LENGTH}, NULL};
    const int64_t *words = stampede_reader_array(in, &shape);
    bool sound = shape.shape[0] >= 1 && shape.shape[0] <= TREE_MOST_NODES;
    own->length = sound ? (int)shape.shape[0] : 0;
    own->code = stampede_reader_take(in, (size_t)own->length, sizeof *own->code);
    for (int place = 0; sound && in->status == STAMPEDE_OK && place < own->length; place++) {
        sound = words[place] >= 0 && words[place] < 1 << 30 &&
                is_sound(self, place, (uint32_t)words[place]);
        own->code[place] = stampede_bits_float((uint32_t)words[place]);
    }
    if (!sound)
        stampede_reader_refuse(in, CODE, "is not a tree of the controller's operations");
}

STAMPEDE_HEEDS_NAN static void decide(const stampede_controller *self, size_t rows,
                                      const float *senses, float *memory, float *outputs) {
    const program *own = self->detail;
    const size_t words = (size_t)self->memory_count;
    tree_row branches[TREE_MOST_OPERATIONS];
    tree_row levels[MOST_PORTS];
    lane_row kept[TREE_MOST_TREES] = {{0.0f}};
    for (size_t row = 0; row < rows; row++, outputs += self->output_count) {
        for (int i = 0; i < own->test_count; i++)
            branches[i].of[0] =
                bin_of(&own->tests[i].bins, sense_of(self, senses, row, own->tests[i].sense));
        memset(levels, 0, (size_t)self->actions.count * sizeof *levels);
        for (size_t i = 0; i < words; i++)
            kept[i].all = memory ? memory[row * words + i] : 0.0f;
        tree_decide(own->code, false, own->length, branches, kept, levels);
        for (size_t i = 0; memory && i < words; i++)
            memory[row * words + i] = kept[i].all;
        for (int i = 0; i < self->actions.count; i++)
            outputs[i] = own->values[i][levels[i].of[0]];
    }
}

static void load(stampede_controller *self, reader *in) {
    self->detail = stampede_reader_take(in, 1, sizeof(program));
    if (!self->detail)
        return;
    self->memory_count = stampede_reader_integer(in, "program/trees", 1, TREE_MOST_TREES);
    self->output_count = self->actions.count;
    self->decide = decide;
    read_operations(self, in);
    read_code(self, in);
}

const runtime_kind stampede_tree_kind = {"tree", load, false};

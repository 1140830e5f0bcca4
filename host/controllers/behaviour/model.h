// A behaviour in memory: what reader.h makes of its YAML, and what the other
// files here compile, write and draw. docs/kinds/behaviour.md says what it all means.
#ifndef HOST_CONTROLLERS_BEHAVIOUR_MODEL_H
#define HOST_CONTROLLERS_BEHAVIOUR_MODEL_H

#include "host/config/yaml_tree.h"
#include "host/controllers/behaviour/behaviour.h"
#include "host/controllers/behaviour/planner.h"
#include "host/controllers/program/builder.h"
#include "kernels/controllers/behaviour.h"

enum {
    MAX_STATES = 256, // with each YAML file's top level, as often as it is used
    MAX_STATE_DEPTH = 16,
    MAX_TRANSITIONS = 1024,
    MAX_STEPS = 256, // of a script
    MAX_RANGES = 1024,
    MAX_PLANS = 32,
    MAX_EXPRESSION_PARTS = 1 << 14, // in all, with each use of a name from `let`
    MAX_VALUE_BYTES = 1 << 20,      // in all, as often as an alias or a file repeats them
    MAX_BEHAVIOUR_FILES = BEHAVIOUR_MOST_PARTS,
    NO_STATE = -1,
    NO_EXPRESSION = -1,
};

// Besides MACHINE_OPERATIONS, whose operands are earlier parts. For these, operands[0] is:
enum {
    PART_NUMBER = -1,
    PART_RANGE = -2,          // the range
    PART_SENSE = -3,          // the sense
    PART_SECONDS_BEFORE = -4, // the state, as it was when the decision began
    PART_SECONDS = -5,        // the state, as the decision has left it
    PART_DONE = -6,           // the state
};

// An expression is the number of its last part. Part 0 is the number 0.
typedef struct {
    int operation, operands[3];
    float number;
} expression_part;

// A number to tune, which is one gene.
typedef struct {
    int file;
    text_span written; // its start; empty, and before its low end, if it has none
    size_t end;        // of the whole range
    float start, low, high;
    const char *state, *key; // the path of its state, and the key whose value it is in
} number_range;

// Where one file names another.
typedef struct {
    const char *key, *path; // "use" or "rules", and its value
    text_span written;
    int file;
} file_use;

typedef struct {
    const char *name;    // for messages
    const char *path;    // see behaviour_piece
    const char *on_disk; // the file that it was read from, alone or with others
    const char *dataset; // that it is saved as: "source_N" or "part_N"
    const char *content; // of YAML; else null
    const yaml_item *tree;
    file_use *uses;
    int use_count;
    int part; // among the controller's, if it is not YAML
} behaviour_file;

// A controller that acts in a state, or a rule base that gives commitments.
typedef struct {
    bool is_rules;
    int period; // it decides once in so many of the behaviour's decisions
    int memory; // where its own starts. If the period is over 1, its held actions follow.
    int value;  // where its values start
    int signal; // where a rule base's commitments start among the program's inputs, or the
                // BEHAVIOUR_DUE and so on of another part among its outputs
    float *values;
} part_place;

typedef struct {
    int action, expression;
} action_setting;

// Of a script; a state's `do` is one with no `seconds`.
typedef struct {
    int seconds;
    action_setting *settings;
    int count;
} script_step;

typedef struct {
    int to, condition;
    yaml_entry written;
} transition;

typedef struct {
    const char *name;
    int expression;
} named_expression;

typedef struct {
    named_expression facts[MAX_FACTS];
    plan_problem problem; // without its costs
    const char *names[MAX_OPERATORS];
    int states[MAX_OPERATORS];
    int costs[MAX_OPERATORS]; // expressions of one part
    fact_set fixed;           // the facts that the senses never change
    int table; // if a cost is tuned, where its table starts after the ranges' values; else -1
} behaviour_plan;

// How a state picks among those inside it.
typedef enum {
    BY_STRONGEST,
    BY_BLEND,
    BY_TRANSITIONS,
    BY_PLAN,
} state_choice;

// A state comes before those inside it, which reach up to `end`.
typedef struct {
    const char *name; // "" for a file's top level
    const char *path; // "duty/patrol"
    int file, line;
    int parent, end, depth;
    int top; // the top level of its file

    script_step doing;
    script_step *script;
    int step_count;
    bool loops;
    bool uses; // another file, over which its `do` has the last word
    int part;  // that it uses, or -1

    transition *transitions;
    int transition_count;
    bool random_ties;
    int draw; // that breaks them, or -1
    int min_seconds, weight;
    int commitment; // among the actions of its parent's rules

    state_choice choice;
    int first; // its `start`, or its `otherwise`
    int rules; // a part, or -1
    behaviour_plan *plan;
} behaviour_state;

// The controller's `detail`.
typedef struct {
    const char *path; // the config's key
    behaviour_file files[MAX_BEHAVIOUR_FILES];
    int file_count;
    part_place places[MAX_BEHAVIOUR_FILES];
    behaviour_state states[MAX_STATES];
    int state_count;
    expression_part *parts;
    int part_count;
    number_range *ranges;
    int range_count;
    int draw_count;
    int table_count; // entries in the tables of all plans with tuned costs

    bool trains, reads_time;
    // Given the senses, the draws and the commitments. Gives the part of each action that comes
    // from no other controller, and then the signals to those.
    machine_program program;
} behaviour;

// NOLINTBEGIN(bugprone-macro-parentheses): `child` is a declarator.
#define FOR_CHILDREN(child, own, parent)                                                           \
    for (int child = (parent) + 1; child < (own)->states[parent].end;                              \
         child = (own)->states[child].end)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool state_within(const behaviour *own, int inner, int outer) {
    return inner >= outer && inner < own->states[outer].end;
}

static inline bool state_is_leaf(const behaviour *own, int state) {
    return own->states[state].end == state + 1;
}

// files.c
void behaviour_save(const controller *self, const float *genes, archive *store, const char *group);

// choosing.c
// Gives the plan's problem, with the costs that these genes make.
plan_problem behaviour_problem(const behaviour *own, const behaviour_plan *plan,
                               const float *genes);
// Fills in the state that acts, for each combination of the planning state's facts.
void behaviour_plan_table(const behaviour *own, int state, const float *genes, float *table);
// "seen and not fresh".
void behaviour_write_facts(const behaviour_plan *plan, fact_set facts, text *out);

// program.c
stampede_status behaviour_compile(controller *self, stampede_error *error);

// source.c: for controller_kind.
void behaviour_emit_tables(const controller *self, int number, text *out);
void behaviour_emit(const controller *self, const float *known, text *out);

// text.c
// The value that a gene stands for, which has few digits so that it reads well in a file.
float range_value(const number_range *range, float gene);
// Writes a stretch of a YAML file with the values that these genes give. `paths` may be null.
void behaviour_write(const behaviour *own, int file, text_span span, const float *genes,
                     const char *const *paths, text *out);
void behaviour_describe(const controller *self, text *out);
stampede_status behaviour_draw(const controller *self, const float *genes, diagram *out,
                               stampede_error *error);
int behaviour_name_state(const controller *self, const float *memory, text *out);

#endif

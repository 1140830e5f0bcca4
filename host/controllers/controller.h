// A controller on the host: its ports, its genes, and how to put it into a kernel or a file.
//
// A new kind is a file here that defines a controller_kind, and one in host/runtime/ that defines
// its runtime_kind, with a row in each folder's kinds.c. Its arithmetic, which both use, is a
// header in kernels/controllers/. vector.c is the smallest to copy.
#ifndef HOST_CONTROLLERS_CONTROLLER_H
#define HOST_CONTROLLERS_CONTROLLER_H

#include "host/config/keys.h"
#include "host/controllers/diagram.h"
#include "host/controllers/masks.h"

enum {
    MAX_GENES = 1 << 24,
    MAX_DECISION_TICKS = 1000000,
};

// What a learner may do with one gene. Integer genes are floats that hold whole numbers.
typedef struct {
    bool is_integer;
    // A real gene in a unit of its own, such as an action. It starts anywhere in its range, and its
    // spread is half that range, by which its mutations are scaled.
    bool fills_range;
    float low, high;
    float spread; // of a real gene's random start around 0; an integer gene's start is uniform
} gene_spec;

// What a controller is told about the task.
typedef struct {
    port_list senses, actions;
    float tick_seconds; // 0 if the task does not say
} task_ports;

// Of a network whose values are, for each layer in turn, weights[input][output] and bias[output].
typedef struct {
    const int *widths; // the inputs, then each layer
    int count;
    int activation; // of all but the last, as in kernels/controllers/mlp.h
} network_layers;

typedef struct controller_kind controller_kind;
typedef struct controller_opener controller_opener;

// Starts as {0}.
typedef struct controller {
    arena pool;
    const controller_kind *kind;
    const char *name; // its file, for messages
    port_list senses, actions;
    name_list wanted_actions; // the config's key
    port_list resting;        // the task's other actions, which keep the value nearest to 0
    int64_t decision_ticks;   // an action is held for this many ticks
    float tick_seconds;
    gene_spec *gene_specs;
    float *genes;
    int gene_count;
    bool genes_are_set;  // else a learner starts from random ones
    int value_count;     // what the kernel reads for one individual: see `express`
    int memory_count;    // floats that its kind keeps for a seat between decisions; they start as 0
    const float *limits; // null, or the settings of its human limits (human.h)
    int limit_words;     // of their state, which follows the kind's memory
    // A kernel reads the settings from the end of the values. `limits` are then their most.
    bool limits_are_values;
    bool raw;           // its outputs are left as computed, and may be NaN. Never for a task.
    const char *notice; // null, or what to tell the user about how its file was read
    // Whether `express` would only copy the genes.
    bool genes_are_values;
    // Other controllers that it runs. It saves them as its groups "part_N".
    struct controller *parts;
    int part_count;
    const controller_opener *opener;
    void *detail; // the kind's own
} controller;

struct controller_kind {
    const char *name, *summary;
    const config_key *keys; // these fill `detail`
    size_t detail_size;
    const char *header;    // its arithmetic, under kernels/, whose names start with the kind's
    bool gives_any_number; // `emit` leaves the moving of out[] to the nearest legal actions
    bool heeds_masks;      // `emit` takes no choice that is forbidden
    bool ignores_senses;   // it lists one only because every controller has one

    // Sets the ports and the genes, after the keys are read.
    stampede_status (*create)(controller *self, const config_file *config, const task_ports *task,
                              stampede_error *error);
    // Null, or reads its keys that are sections, whose own keys depend on the ports.
    stampede_status (*take_sections)(controller *self, config_file *config, stampede_error *error);
    void (*save)(const controller *self, const float *genes, archive *store, const char *group);
    // Sets the genes, after the ports are loaded.
    stampede_status (*load)(controller *self, const archive *store, const char *group,
                            stampede_error *error);
    // Turns the genes into the values that the kernel reads. Null if it reads the genes themselves.
    void (*express)(const controller *self, const float *genes, float *values);
    // Null, or writes what `emit` needs at file scope, with `number` in its names.
    void (*emit_tables)(const controller *self, int number, text *out);
    // Writes statements that fill `lane_float out[]` with legal actions, from `in[]`,
    // `memory[].all` and `lane_value(values, per_lane, index)`. `known`, unless null, is what those
    // values will be. In `in[]` the flags of its masks follow its senses.
    void (*emit)(const controller *self, const float *known, text *out);
    // Both null, unless it is a network that a GPU's work-group can run together. The second is as
    // `emit`, but leaves the layers to `network_tiled(tiles, inputs, outputs)` where `tiles` is
    // set.
    network_layers (*layers)(const controller *self);
    void (*emit_tiled)(const controller *self, text *out);
    void (*describe)(const controller *self, text *out);
    // Null, or adds what the runtime needs and cannot work out from what `save` writes. `self` has
    // been loaded from a file, and the archive borrows nothing from it.
    void (*save_program)(const controller *self, archive *store, const char *group);
    // Null, or changes some of senses[row][sense], from which a file's known answers follow, to
    // ones that chance would seldom meet.
    void (*probe)(const controller *self, size_t rows, float *senses);
    // How many genes these are, if a learner may change their number; else null. Such a controller
    // is created with none, and has no gene_specs.
    size_t (*length)(const controller *self, const float *genes);
    // Sets the genes so that it acts as nearly as it can like `earlier`, which is of the same kind
    // and may have other ports. Adds an indented line to `notes` for what else differs. Messages do
    // not say where. If null, the genes are copied where they mean the same (adopt.c).
    stampede_status (*adopt)(controller *self, const controller *earlier, text *notes,
                             stampede_error *error);
    // Null, or changes the genes at random so that it has another style, but keeps some of its
    // skill. A `size` of 1 is about as strong as its own preferences.
    void (*vary)(const controller *self, const uint32_t key[2], float size, float *genes);
    // Null, or adds the controller with these genes to a diagram.
    stampede_status (*draw)(const controller *self, const float *genes, diagram *out,
                            stampede_error *error);
    // Null, or writes the name of what a seat is doing, from its memory after a decision. Gives
    // that state's node in the diagram, or NO_NODE.
    int (*name_state)(const controller *self, const float *memory, text *out);
    // Null, or gives the names of its states, counted from 0, and null past the last. The word
    // `state_word` of a seat's memory is 0, or 1 more than the number of its state.
    const char *(*state_path)(const controller *self, int index);
    int state_word;
    // Null, or writes a line for each gene, of what it stands for. Else the datasets tell that.
    void (*describe_genes)(const controller *self, text *out);
    // Null, or makes `start`, the controller before training, if what was saved keeps that.
    stampede_status (*load_start)(const controller *self, const archive *store,
                                  const task_ports *task, controller *start, stampede_error *error);

    // The rest is for a kind that people write as text, and is otherwise null.
    const char *const *endings; // of its files; null-ended
    // Null unless its text has dialects. Gives this one's, or null.
    const char *(*dialect)(const controller *self);
    // Reads `content` or, if that is null, the file self->name. `dialect` and `task` may be null.
    stampede_status (*read_text)(controller *self, const char *content, const char *dialect,
                                 const task_ports *task, stampede_error *error);
    // Whether it has read this file, besides its own.
    bool (*reads_file)(const controller *self, const char *path);
    // Hashes a dataset of text without its comments and layout, or gives false if it is not one
    // that this kind saves. It may change `content`.
    bool (*digest_text)(arena *pool, const char *dataset, char *content, uint64_t *digest);
};

// What kinds.h offers, for a kind that has parts of any other.
struct controller_opener {
    stampede_status (*open)(controller *self, const char *path, const task_ports *task,
                            archive *store, stampede_error *error);
    stampede_status (*load)(controller *self, const archive *store, const char *group,
                            stampede_error *error);
    const controller_kind *(*kind_of_path)(const char *path); // null for what is no text form
};

// The keys of every kind.
extern const config_key controller_keys[];

// Whether it names a file in the kind's text form.
bool path_suits_kind(const char *path, const controller_kind *kind);
// Reads an .h5 file, or a run folder's champion.
stampede_status controller_read_stored(archive *store, const char *path, stampede_error *error);
// Whether it was read from this file, or uses it.
bool controller_uses_file(const controller *self, const char *path);
void controller_destroy(controller *self);

// The archive borrows from `self` and `genes`.
void controller_save(const controller *self, const float *genes, archive *store, const char *group);
// The same, but it borrows nothing.
void controller_save_copy(const controller *self, const float *genes, archive *store,
                          const char *group);
// The ports of a task that has just what this controller needs. Its senses are a row as games and
// exports give it: the controller's own, then any flags that are not among them.
stampede_status controller_own_ports(const controller *self, arena *pool, task_ports *ports,
                                     stampede_error *error);
// The hook `emit`, or with `tiled` the hook `emit_tiled`, and then what makes its actions legal.
// Between them it copies `shown` of its outputs, as the runtime's kind has them, to `outputs[]`.
// Its human limits come round all that.
void controller_emit(const controller *self, const float *known, bool tiled, int shown, text *out);
// The hook `describe`, after a line on any human limits.
void controller_describe(const controller *self, text *out);
// Refuses a controller that wants a sense that the task lacks, or has other actions or masks.
stampede_status controller_check_fit(const controller *self, const task_ports *task,
                                     stampede_error *error);
// Removes the programs and known answers, which ship_prepare then works out anew.
void controller_drop_derived(archive *store);
// Equal for controllers that save the same datasets.
uint64_t controller_digest(const controller *self, const float *genes);
// Whether its kernel can read a different individual's values in each lane: see lane_value.
bool controller_suits_lanes(const controller *self);
// The seconds between its decisions; 0 if the task does not say.
static inline double controller_interval(const controller *self) {
    return (double)self->tick_seconds * (double)self->decision_ticks;
}
// All the floats that a seat keeps.
static inline int controller_memory(const controller *self) {
    return self->memory_count + self->limit_words;
}
static inline const char *controller_dialect(const controller *self) {
    return self->kind->dialect ? self->kind->dialect(self) : NULL;
}
// False if it may list a sense only because every controller has one, as a written one can.
static inline bool controller_reads_senses(const controller *self) {
    return !self->kind->ignores_senses && !(self->kind->endings && self->senses.count == 1);
}
size_t controller_length(const controller *self, const float *genes);
// Whether every gene is within its spec.
bool controller_genes_are_legal(const controller *self, const float *genes);
void controller_express(const controller *self, const float *genes, float *values);

// For kinds.
stampede_status controller_start(controller *self, const controller_kind *kind, const char *name,
                                 stampede_error *error);
// Takes the senses that `wanted` selects, or all that are offered if it is empty. Messages do not
// say where.
stampede_status controller_choose_senses(controller *self, const name_list *wanted,
                                         const port_list *offered, stampede_error *error);
stampede_status controller_take_actions(controller *self, const port_list *offered,
                                        stampede_error *error);
stampede_status controller_make_genes(controller *self, int64_t count, stampede_error *error);

#endif

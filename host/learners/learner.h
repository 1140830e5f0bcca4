// A learner is an algorithm that improves the genes of a controller, its trainee. It knows no task.
// A new one is a file that defines a learner_kind, and a row in kinds.c.
#ifndef HOST_LEARNERS_LEARNER_H
#define HOST_LEARNERS_LEARNER_H

#include "host/engine/rollout.h"

enum {
    MAX_LEARNER_COLUMNS = 4
};

// What a learner is given for one iteration.
typedef struct {
    rollout *episodes;
    uint64_t seed;
    uint32_t iteration; // from 0
    int threads;
    const volatile sig_atomic_t *stop;
    // After the last iteration. It may have to wait for that one's validation, so ask only at need.
    double (*champion_success_rate)(void *trainer);
    void *trainer;
    float ease;            // as in a rollout_request, for the training episodes
    int64_t stages_passed; // of a curriculum
} learner_step;

// How an iteration's individuals did on its training episodes.
typedef struct {
    double best_return, mean_return, success_rate; // of those whose returns were finite
    size_t individuals, faulty_individuals;
    size_t first_faulty; // which one, and its score
    rollout_score fault;
    uint64_t own_steps;                  // in rollouts of the learner's own
    double update_rms;                   // NaN unless it learns Q-values
    double figures[MAX_LEARNER_COLUMNS]; // for its kind's `columns`
    char news[256];                      // for the user; usually empty
} learner_report;

typedef struct learner_kind learner_kind;

// Starts as {0}.
typedef struct {
    arena pool;
    const learner_kind *kind;
    const controller *trainee;
    name_list metrics; // the task's; set before learner_create
    const char *where; // the config names it, for messages
    const char *group; // of its state, in a checkpoint
    void *detail;      // the kind's own
} learner;

struct learner_kind {
    const char *name, *summary;
    const config_key *keys; // these fill `detail`
    size_t detail_size;

    // Checks the keys together, and makes room for the state.
    stampede_status (*create)(learner *self, const config_file *config, stampede_error *error);
    // Leaves the state as it was unless it succeeds with at least one individual that is not
    // faulty.
    stampede_status (*iterate)(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error);
    // Copies the genes of the most promising individuals, best first, and says how many.
    size_t (*nominate)(learner *self, size_t most, float *genes);
    // Adds its whole state, without copying it. Checkpoints are written from these arrays, and read
    // back into them.
    void (*expose)(const learner *self, archive *store, const char *group);
    // Whether state that came from a file is safe to go on from.
    bool (*accept)(learner *self);

    // The rest may be null.
    // The one kind of controller that it trains; else any whose genes are fixed in number.
    const controller_kind *trains;
    // What suits it better than the keys' own defaults, in any section.
    const config_default *defaults;
    // The names of its own columns in metrics.csv.
    const char *columns[MAX_LEARNER_COLUMNS];
    // Whether its first nominee is always the champion, since it judges by more than returns.
    bool names_champion;
    // Those in a league, in their place. It can play in one only if it has these. It must then keep
    // its whole state on the host, and play in no world but the one that it is given.
    const config_default *league_defaults;
    // Reads its keys that are sections, before `create`. They may add to the controller.
    stampede_status (*take_sections)(learner *self, config_file *config, controller *trainee,
                                     stampede_error *error);
    // Builds what it needs on the device, before its state is loaded; and releases that.
    stampede_status (*start)(learner *self, engine *device, const scenario *world,
                             stampede_error *error);
    void (*stop)(learner *self);
    // Brings state that lives on the device into the arrays that it exposes.
    stampede_status (*fetch)(learner *self, stampede_error *error);
    // As `expose`, for state that a digest leaves out: a task's structs, whose padding may differ
    // between devices.
    void (*expose_worlds)(const learner *self, archive *store, const char *group);
    // Adds to a checkpoint what other readers need to make sense of its state. No resume reads it.
    void (*explain)(const learner *self, archive *store);
    // Gives those arrays the lengths that they have in a checkpoint.
    stampede_status (*resize)(learner *self, const archive *store, const char *group,
                              stampede_error *error);
    // Whether its state, after at least one iteration, meets a goal that ends the run.
    bool (*has_finished)(const learner *self);
    // Called when a run has ended, not by interruption, and is saved. It changes no state.
    stampede_status (*conclude)(learner *self, stampede_error *error);
    // Says in a few words what set a nominee apart from the others.
    void (*describe_nominee)(const learner *self, size_t rank, char *out, size_t size);
    // How many genes its nominee has, where their number varies.
    size_t (*nominee_length)(const learner *self);
};

// Refuses a learner for which there is no room: `copies` of the population's genes, and
// `more_bytes`.
stampede_status learner_check_memory(const learner *self, const config_file *config,
                                     size_t population, double copies, double more_bytes,
                                     stampede_error *error);
// `device` and `world` must outlive the learner.
stampede_status learner_start(learner *self, engine *device, const scenario *world,
                              stampede_error *error);
// Call before learner_save.
stampede_status learner_fetch(learner *self, stampede_error *error);
void learner_save(const learner *self, archive *store);
// The rest of what learner_load needs, which a digest leaves out.
void learner_save_worlds(const learner *self, archive *store);
stampede_status learner_load(learner *self, const archive *store, stampede_error *error);
void learner_destroy(learner *self);

// `request`, on the iteration's training episodes.
rollout_request learner_request(const learner_step *step, rollout_request request);
// The size of a gene's steps, by which one step size suits every gene.
float gene_unit(const gene_spec *spec);
// The key of an iteration's random numbers, for one individual or for whatever `number` stands for.
void learner_key(const learner_step *step, uint32_t number, uint32_t key[2]);

learner_report learner_summarise(const rollout_score *scores, size_t individuals);

#endif

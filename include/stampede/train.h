// The trainer as a library: what `stampede train` and `stampede eval` call. See
// docs/guide/install.md.
//
// Start each options struct from its default function, so that your code survives new fields. No
// argument may be null. Make one call at a time in a process: opening a device sets PoCL's
// environment variables, and HDF5 may be built without locks.
#ifndef STAMPEDE_TRAIN_H
#define STAMPEDE_TRAIN_H

#include <signal.h>
#include <stdint.h>

#include "compute.h"
#include "status.h"
#include "version.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    STAMPEDE_START_NEW = 0,   // refuse a folder that holds a run
    STAMPEDE_START_RESUME,    // continue its run, or start one if it has no checkpoint yet
    STAMPEDE_START_OVERWRITE, // replace its run
} stampede_start;

// What the config's critic makes of the champion.
typedef enum {
    STAMPEDE_CRITIC_NONE = 0,
    STAMPEDE_CRITIC_UNDECIDED,
    STAMPEDE_CRITIC_PASSED,
    STAMPEDE_CRITIC_GAVE_UP,
} stampede_verdict;

// Where a run stands. Counts include what came before a resume.
typedef struct {
    int64_t iterations, total_iterations;
    uint64_t steps; // ticks of live episodes
    double seconds;
    double champion_return, champion_success_rate; // on the validation episodes
    stampede_verdict verdict;                      // the last two end the run
    uint64_t reserved_[8];
} stampede_progress;

// The library never prints. Either function may be null.
typedef struct {
    void (*notice)(const char *message, void *context); // the device in use, and warnings
    void (*progress)(const stampede_progress *progress, void *context); // after each iteration
    void *context;
} stampede_listener;

typedef struct {
    const char *config;          // path of a YAML file
    const char *const *settings; // null-ended "key.path=value" list that overrides it, or null
    const char *out;             // the run folder
    const char *from;            // null, or a controller to start from; ignored if the run resumes
    stampede_start start;
    stampede_compute compute;
    stampede_listener listener;
    const volatile sig_atomic_t *stop; // once set, training saves and gives STAMPEDE_INTERRUPTED
    stampede_ranks ranks;
    uint64_t reserved_[16];
} stampede_train_options;

// Where the iterations' time went, since this start. The first two are the first device's.
typedef struct {
    double kernel_seconds, transfer_seconds;
    double breeding_seconds; // and all else that the host does while the device waits
    double checkpoint_seconds;
} stampede_time_split;

typedef struct {
    stampede_progress progress;
    uint64_t digest;                     // of the learner's whole state and the champion
    uint64_t exchanges, exchanged_bytes; // gathers among the ranks, and all of their parts
    stampede_time_split time_split;
    uint64_t roles; // 0 unless it is a league, whose champion is judged against its pool
    uint64_t reserved_[15];
} stampede_train_result;

STAMPEDE_API stampede_train_options stampede_default_train_options(void);

// `result` is filled after STAMPEDE_OK and STAMPEDE_INTERRUPTED.
STAMPEDE_API stampede_status stampede_train(const stampede_train_options *options,
                                            stampede_train_result *result, stampede_error *error);

typedef struct {
    const char *controller; // a run folder, or an .h5, .fll, .fcl, .tree or .yaml file
    const char *dialect;    // of an .fcl file: iec, jfuzzylogic or fuzzylite; null to detect it
    const char *config;     // null for the world that the controller was trained in
    const char *const *settings; // as for training
    uint32_t episodes;
    uint64_t seed; // no seed gives an episode that training or validation has used
    stampede_compute compute;
    stampede_listener listener;
    uint64_t reserved_[16];
} stampede_eval_options;

#define STAMPEDE_MAX_METRICS 64

typedef struct {
    char name[64];
    double mean; // NaN if no episode set it, or one set it to NaN
} stampede_metric_mean;

typedef struct {
    uint64_t episodes, steps;
    double success_rate;
    double success_ci95[2]; // Wilson's interval
    double mean_return;
    stampede_metric_mean metrics[STAMPEDE_MAX_METRICS];
    int metric_count;
    uint64_t digest; // of every action and reward in the controller's seats
    uint64_t reserved_[16];
} stampede_eval_result;

STAMPEDE_API stampede_eval_options stampede_default_eval_options(void);

STAMPEDE_API stampede_status stampede_eval(const stampede_eval_options *options,
                                           stampede_eval_result *result, stampede_error *error);

#ifdef __cplusplus
}
#endif

#endif

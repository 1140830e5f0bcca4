// The world that a controller is trained or judged in: a task, its parameters, and who sits where.
#ifndef HOST_ENGINE_SCENARIO_H
#define HOST_ENGINE_SCENARIO_H

#include "host/engine/lineup.h"

// The player in the trainee's seats. Opponent n is player n + 1.
enum {
    TRAINEE = 0
};

// Starts as {0}. It borrows from the config that it was read from.
typedef struct {
    const char *task_name;
    int64_t seats, max_ticks;
    name_list opponent_paths;
    integer_list learner_seats;
    bool awaits_league; // set before it is read: a league will fill the seats that are left

    task_spec task;
    controller opponents[MAX_SEATS];
    int opponent_count;
    int seated_opponents; // the first so many have a seat
    int players[MAX_SEATS];
    int learner_seat_count;

    // For a copy, which borrows all else.
    const lineup *drawn; // null, or where its opponents come from
    bool turns;          // whether those matches may change sides
    bool judges_all;     // opponents play to their end, and a record says which seats succeeded
    bool locates;        // a rollout's record says where the episode ended; not for a replay
} scenario;

// The top-level keys that describe a scenario.
extern const config_key scenario_keys[];

// `stored` holds what the config names with STORED_PREFIX; null for a config file.
stampede_status scenario_read(scenario *self, config_file *config, const archive *stored,
                              stampede_error *error);

// Saves the scenario under "scenario/", with its opponents and grids but no path and no source.
void scenario_save(const scenario *self, archive *store);
// Gives the config that scenario_save wrote. For a user's task it still lacks the task's path.
stampede_status scenario_stored_config(const archive *store, config_file *config,
                                       stampede_error *error);

bool scenario_stored_is_built_in(const archive *store);
// Whether the archive was made with this task. A user's file is known by its source, and a built-in
// task by its name, since its source may change between releases.
stampede_status scenario_is_stored_task(const scenario *self, const archive *store, bool *same,
                                        stampede_error *error);

void scenario_destroy(scenario *self);

#endif

// For the tests of behaviours: one character, as a game has it.
#ifndef TESTS_CONTROLLERS_CHARACTER_H
#define TESTS_CONTROLLERS_CHARACTER_H

#include "tests/draws.h"

#include "host/controllers/behaviour/behaviour.h"
#include "host/controllers/kinds.h"
#include "host/controllers/ship.h"

enum {
    CHARACTER_WORDS = 128
};

// With no task, so its senses are those that its file names.
typedef struct {
    stampede_controller *model;
    float senses[CHARACTER_WORDS], memory[CHARACTER_WORDS], actions[CHARACTER_WORDS];
} character;

static inline character character_of(const char *yaml) {
    controller control = {0};
    character made = {0};
    assert_ok(
        controller_from_text(&control, &behaviour_kind, "test.yaml", yaml, NULL, &last_error));
    assert_ok(ship_to_runtime(&control, NULL, &made.model, &last_error));
    assert_in_range(stampede_memory_count(made.model), 2, CHARACTER_WORDS);
    controller_destroy(&control);
    return made;
}

static inline void character_sense(character *self, const char *name, float value) {
    const int place = stampede_find_sense(self->model, name);
    assert_true(place >= 0);
    self->senses[place] = value;
}

// Decides once, and gives the state's name.
static inline const char *character_step(character *self) {
    stampede_act(self->model, self->senses, self->memory, self->actions);
    return stampede_state_name(self->model, self->memory);
}

// Likewise, after a change in one sense.
static inline const char *character_meet(character *self, const char *sense, float value) {
    character_sense(self, sense, value);
    return character_step(self);
}

static inline float character_action(const character *self, const char *name) {
    const int place = stampede_find_action(self->model, name);
    assert_true(place >= 0);
    return self->actions[place];
}

#endif

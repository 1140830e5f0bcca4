// What the two halves of behaviour_compile share. An int that is not a count or an index is a
// builder's value, and one that says whether something holds is 1 or 0.
#ifndef HOST_CONTROLLERS_BEHAVIOUR_COMPILER_H
#define HOST_CONTROLLERS_BEHAVIOUR_COMPILER_H

#include "host/controllers/behaviour/model.h"

// Ages count decisions. A state is 0 old in the decision that enters it.
typedef struct {
    int age_word, child_word, step_word; // in the program's memory, where it has them
    int was, age_before;                 // as the decision began
    int wanted;                          // the state inside it that a transition asks for, or 0
    int restarts;                        // a transition asks for it afresh
    int acts, entered, age;              // as the decision leaves it
    int share;                           // of the actions, which is below 1 only in a blend
    bool is_blended;
} state_values;

typedef struct {
    fuzzy_builder *out;
    const controller *brain;
    const behaviour *own;
    state_values states[MAX_STATES];
    int *known;            // the value of each expression part; -1 until it is asked for
    int *memory;           // the program's next
    int doing[MAX_STATES]; // what each state's `do` gives the action at hand, or NO_EXPRESSION
    int memory_input;
    float span_seconds, span_decisions; // so many decisions take so many seconds
} behaviour_compiler;

// These use the builder `out`. Any value above 0 holds as their first operand.
#define BOTH(a, b) OP3(CHOOSE, a, b, ZERO)
#define EITHER(a, b) build_either(out, a, b)
#define UNLESS(a, b) OP3(CHOOSE, a, ZERO, b)

static inline int build_either(fuzzy_builder *out, int a, int b) {
    return b == ZERO ? a : OP3(CHOOSE, a, NUMBER(1), b);
}

static inline int compiler_recall(const behaviour_compiler *self, int word) {
    return build_input(self->memory_input + word);
}

// program.c
int compiler_value(behaviour_compiler *self, int expression);
int compiler_seconds(const behaviour_compiler *self, int age);

// switch.c
// Sets every state's values, and its words of the next memory but for `step_word`.
void compiler_switch(behaviour_compiler *self);

#endif

// Turns a behaviour into one program of kernels/controllers/fuzzy.h. This half lays out its inputs,
// outputs and memory, and works out expressions and actions; switch.c changes state.
#include "host/controllers/behaviour/compiler.h"
#include "host/runtime/model.h"

// ---- Time

// A tick of 0.1 s is no float, but a tenth is a ratio of two. With it, the third tick is at the
// very number that a file writes as 0.3.
static void find_span(behaviour_compiler *self) {
    const float tick = self->brain->tick_seconds > 0.0f ? self->brain->tick_seconds : 1.0f;
    double seconds = tick;
    self->span_decisions = 1.0f;
    for (int count = 10000; count >= 1; count--) {
        const double whole = floor((double)tick * count + 0.5);
        if ((float)(whole / count) == tick) {
            seconds = whole;
            self->span_decisions = (float)count;
        }
    }
    self->span_seconds = (float)(seconds * (double)self->brain->decision_ticks);
}

int compiler_seconds(const behaviour_compiler *self, int age) {
    fuzzy_builder *out = self->out;
    return OP2(DIVIDE, OP2(MULTIPLY, age, NUMBER(self->span_seconds)),
               NUMBER(self->span_decisions));
}

// The nearest decision to the end of each step; gives the last. `ends` may be null.
static int script_ends(behaviour_compiler *self, const behaviour_state *state, int *ends) {
    fuzzy_builder *out = self->out;
    int end = ZERO;
    for (int i = 0, seconds = ZERO; i < state->step_count; i++) {
        seconds = OP2(ADD, seconds, OP2(MAX, compiler_value(self, state->script[i].seconds), ZERO));
        end = OP1(FLOOR, OP3(FMA, seconds, NUMBER(self->span_decisions / self->span_seconds),
                             NUMBER(0.5f)));
        if (ends)
            ends[i] = end;
    }
    return end;
}

// Whether a script that acted in the state has run to its end.
static int is_done(behaviour_compiler *self, int index) {
    fuzzy_builder *out = self->out;
    int done = ZERO;
    for (int inner = index; inner < self->own->states[index].end && !builder_failed(out); inner++) {
        const behaviour_state *state = &self->own->states[inner];
        const state_values *values = &self->states[inner];
        if (state->step_count > 0)
            done = EITHER(BOTH(values->was,
                               OP2(AT_LEAST, values->age_before, script_ends(self, state, NULL))),
                          done);
    }
    return done;
}

// ---- Expressions

static int work_out(behaviour_compiler *self, const expression_part *part) {
    fuzzy_builder *out = self->out;
    const behaviour *own = self->own;
    const int first = part->operands[0];
    switch (part->operation) {
    case PART_NUMBER:
        return NUMBER(part->number);
    case PART_RANGE:
        return own->trains ? build_gene(out, first)
                           : NUMBER(range_value(&own->ranges[first], self->brain->genes[first]));
    case PART_SENSE:
        return build_input(first);
    case PART_SECONDS_BEFORE:
        return compiler_seconds(self, self->states[first].age_before);
    case PART_SECONDS:
        return compiler_seconds(self, self->states[first].age);
    case PART_DONE:
        return is_done(self, first);
    default:
        break;
    }
    int operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = compiler_value(self, part->operands[i]);
    return build_operation(out, part->operation, operands[0], operands[1], operands[2]);
}

int compiler_value(behaviour_compiler *self, int expression) {
    if (self->known[expression] < 0)
        self->known[expression] = work_out(self, &self->own->parts[expression]);
    return self->known[expression];
}

// ---- Actions

static int setting_of(const script_step *step, int action) {
    for (int i = 0; i < step->count; i++) {
        if (step->settings[i].action == action)
            return step->settings[i].expression;
    }
    return NO_EXPRESSION;
}

// From the nearest `do` that sets the action at hand, or else from the outermost beside a `use`.
static int inherited(const behaviour_compiler *self, int state, bool overriding) {
    const behaviour_state *states = self->own->states;
    int found = NO_EXPRESSION;
    for (; state != NO_STATE; state = states[state].parent) {
        if (self->doing[state] != NO_EXPRESSION &&
            (overriding ? states[state].uses : found == NO_EXPRESSION))
            found = self->doing[state];
    }
    return found;
}

// Gives the decisions since the script last began. A loop counts them apart from the state's age,
// which a float can count only so far.
static int script_clock(behaviour_compiler *self, int index) {
    fuzzy_builder *out = self->out;
    const state_values *values = &self->states[index];
    if (!self->own->states[index].loops)
        return values->age;
    const int clock = UNLESS(values->entered, compiler_recall(self, values->step_word));
    const int next = OP2(ADD, clock, NUMBER(1));
    const int length = script_ends(self, &self->own->states[index], NULL);
    self->memory[values->step_word] = BOTH(values->acts, BOTH(OP2(ABOVE, length, next), next));
    return clock;
}

static int scripted(behaviour_compiler *self, int index, int action) {
    fuzzy_builder *out = self->out;
    const behaviour_state *state = &self->own->states[index];
    const int given = inherited(self, index, false);
    const int fallback = given == NO_EXPRESSION ? ZERO : compiler_value(self, given);
    int ends[MAX_STEPS] = {0};
    script_ends(self, state, ends);
    const int clock = script_clock(self, index);
    int value = fallback;
    for (int i = state->step_count - 1; i >= 0; i--) {
        const int setting = setting_of(&state->script[i], action);
        const int step = setting == NO_EXPRESSION ? fallback : compiler_value(self, setting);
        value = i + 1 == state->step_count ? step
                                           : OP3(CHOOSE, OP2(ABOVE, ends[i], clock), step, value);
    }
    return value;
}

static int *signals_of(const behaviour_compiler *self, int part, int *results) {
    return results + self->own->places[part].signal;
}

// Adds what one innermost state gives to the action.
static void add_share(behaviour_compiler *self, int index, int action, int *results) {
    fuzzy_builder *out = self->out;
    const int part = self->own->states[index].part;
    const state_values *values = &self->states[index];
    const port *limits = &self->brain->actions.items[action];
    const int overriding = inherited(self, index, true);
    const int theirs = part < 0 ? -1 : port_find(&self->brain->parts[part].actions, limits->name);
    if (theirs >= 0 && overriding == NO_EXPRESSION) {
        int *share = &signals_of(self, part, results)[BEHAVIOUR_SHARES + theirs];
        *share = *share == ZERO ? values->share : OP2(ADD, *share, values->share);
        return;
    }
    int value = overriding == NO_EXPRESSION ? scripted(self, index, action)
                                            : compiler_value(self, overriding);
    if (values->is_blended)
        value = OP3(FMA, values->share,
                    OP3(CLAMP, value, NUMBER(limits->low), NUMBER(limits->high)), results[action]);
    results[action] = OP3(CHOOSE, values->acts, value, results[action]);
}

// A controller that holds its actions has a word that counts down to its next decision.
static void signal_part(behaviour_compiler *self, int part, int wait_word, int *signals) {
    fuzzy_builder *out = self->out;
    int acts = ZERO;
    int fresh = ZERO;
    for (int index = 0; index < self->own->state_count; index++) {
        if (self->own->states[index].part == part) {
            acts = EITHER(self->states[index].acts, acts);
            fresh = EITHER(self->states[index].entered, fresh);
        }
    }
    signals[BEHAVIOUR_FRESH] = fresh;
    signals[BEHAVIOUR_DUE] = acts;
    const int period = self->own->places[part].period;
    if (period == 1)
        return;
    const int wait = UNLESS(fresh, OP2(MIN, compiler_recall(self, wait_word), NUMBER(period - 1)));
    signals[BEHAVIOUR_DUE] = UNLESS(wait, acts);
    self->memory[wait_word] =
        BOTH(acts, OP3(CHOOSE, wait, OP2(SUBTRACT, wait, NUMBER(1)), NUMBER(period - 1)));
}

// ---- The whole

// Gives the count of words. The states inside one take turns, and so share a word for their age.
static int lay_out_states(behaviour_compiler *self) {
    const behaviour *own = self->own;
    int words = 2; // the innermost state, and the top level's age
    self->states[0].age_word = 1;
    for (int index = 0; index < own->state_count; index++) {
        const behaviour_state *state = &own->states[index];
        state_values *values = &self->states[index];
        const bool takes_turns =
            !state_is_leaf(own, index) && !state->uses && state->choice != BY_BLEND;
        values->step_word = state->loops ? words++ : 0;
        values->child_word = takes_turns ? words++ : 0;
        const int shared = takes_turns ? words++ : values->age_word;
        FOR_CHILDREN(child, own, index)
        self->states[child].age_word = state->choice == BY_BLEND ? words++ : shared;
    }
    return words;
}

// Counts the program's inputs, outputs and memory, and places each part among them.
static void lay_out_parts(controller *brain, int state_words) {
    behaviour *own = brain->detail;
    fuzzy_program *program = &own->program;
    *program = (fuzzy_program){.sense_count = brain->senses.count + own->draw_count,
                               .memory_count = state_words,
                               .action_count = brain->actions.count};
    for (int i = 0; i < brain->part_count; i++) {
        const controller *part = &brain->parts[i];
        part_place *place = &own->places[i];
        const int64_t period =
            (part->decision_ticks + brain->decision_ticks / 2) / brain->decision_ticks;
        place->period = place->is_rules || period < 1 ? 1 : (int)period;
        program->memory_count += place->period > 1;
        int *count = place->is_rules ? &program->sense_count : &program->action_count;
        place->signal = *count;
        *count += part->actions.count + (place->is_rules ? 0 : BEHAVIOUR_SHARES);
    }
    brain->memory_count = BEHAVIOUR_STATE + program->memory_count;
    for (int i = 0; i < brain->part_count; i++) {
        own->places[i].memory = brain->memory_count;
        brain->memory_count += brain->parts[i].memory_count +
                               (own->places[i].period > 1 ? brain->parts[i].actions.count : 0);
    }
}

// The results are as fuzzy_program has them: the outputs twice, and then the memory.
static void compile(behaviour_compiler *self, int wait_word, int *results) {
    fuzzy_builder *out = self->out;
    const behaviour *own = self->own;
    const size_t outputs = (size_t)own->program.action_count;
    self->memory = results + 2 * outputs;
    self->memory_input = own->program.sense_count;
    memset(self->known, -1, (size_t)own->part_count * sizeof *self->known);
    find_span(self);
    compiler_switch(self);
    for (int action = 0; action < self->brain->actions.count && !builder_failed(out); action++) {
        results[action] = NUMBER(-0.0f);
        for (int index = 0; index < own->state_count; index++) {
            self->doing[index] = setting_of(&own->states[index].doing, action);
            if (state_is_leaf(own, index))
                add_share(self, index, action, results);
        }
    }
    for (int part = 0; part < self->brain->part_count; part++) {
        if (!own->places[part].is_rules)
            signal_part(self, part, wait_word, signals_of(self, part, results));
        wait_word += own->places[part].period > 1;
    }
    memcpy(results + outputs, results, outputs * sizeof *results);
}

stampede_status behaviour_compile(controller *self, stampede_error *error) {
    behaviour *own = self->detail;
    fuzzy_program *program = &own->program;
    fuzzy_builder out;
    behaviour_compiler compiler = {&out, self, own};
    const int state_words = lay_out_states(&compiler);
    lay_out_parts(self, state_words);
    if (self->memory_count > MOST_MEMORY || program->sense_count > BEHAVIOUR_MOST_SIGNALS ||
        program->action_count > BEHAVIOUR_MOST_SIGNALS)
        return BAD_INPUT(error,
                         "%s:1: with the controllers that it uses, it has more than %d words of "
                         "memory, or %d senses and commitments, or as many actions. Use fewer.",
                         self->name, MOST_MEMORY, BEHAVIOUR_MOST_SIGNALS);
    builder_start(&out, program->sense_count + program->memory_count,
                  own->trains ? own->range_count + own->table_count : 0);
    const int result_count = 2 * program->action_count + program->memory_count;
    int *results = builder_take(&out, (size_t)result_count, sizeof *results);
    compiler.known = builder_take(&out, (size_t)own->part_count, sizeof *compiler.known);
    if (results && compiler.known)
        compile(&compiler, state_words, results);
    const stampede_status status = builder_finish(
        &out, results, result_count, &self->pool, &program->setup, &program->decision,
        "Use fewer states, or fewer facts in plans whose costs are tuned.", error);
    return error_at(status, error, self->name);
}

// Turns a behaviour into one register program. An int that is not a count or an index is a
// builder's value, and one that says whether something holds is 1 or 0.
#include "host/controllers/behaviour/model.h"
#include "host/runtime/model.h"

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
    machine_builder *out;
    const controller *controller;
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

static int build_either(machine_builder *out, int a, int b) {
    return b == ZERO ? a : OP3(CHOOSE, a, NUMBER(1), b);
}

static int compiler_recall(const behaviour_compiler *self, int word) {
    return build_input(self->memory_input + word);
}

static int compiler_value(behaviour_compiler *self, int expression);

// ---- Time

// A tick of 0.1 s is no float, but a tenth is a ratio of two. With it, the third tick is at the
// very number that a file writes as 0.3.
static void find_span(behaviour_compiler *self) {
    const float tick =
        self->controller->tick_seconds > 0.0f ? self->controller->tick_seconds : 1.0f;
    double seconds = tick;
    self->span_decisions = 1.0f;
    for (int count = 10000; count >= 1; count--) {
        const double whole = floor((double)tick * count + 0.5);
        if ((float)(whole / count) == tick) {
            seconds = whole;
            self->span_decisions = (float)count;
        }
    }
    self->span_seconds = (float)(seconds * (double)self->controller->decision_ticks);
}

static int compiler_seconds(const behaviour_compiler *self, int age) {
    machine_builder *out = self->out;
    return OP2(DIVIDE, OP2(MULTIPLY, age, NUMBER(self->span_seconds)),
               NUMBER(self->span_decisions));
}

// The nearest decision to the end of each step; gives the last. `ends` may be null.
static int script_ends(behaviour_compiler *self, const behaviour_state *state, int *ends) {
    machine_builder *out = self->out;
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
    machine_builder *out = self->out;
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
    machine_builder *out = self->out;
    const behaviour *own = self->own;
    const int first = part->operands[0];
    switch (part->operation) {
    case PART_NUMBER:
        return NUMBER(part->number);
    case PART_RANGE:
        return own->trains
                   ? build_gene(out, first)
                   : NUMBER(range_value(&own->ranges[first], self->controller->genes[first]));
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

static int compiler_value(behaviour_compiler *self, int expression) {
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
    machine_builder *out = self->out;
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
    machine_builder *out = self->out;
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
    machine_builder *out = self->out;
    const int part = self->own->states[index].part;
    const state_values *values = &self->states[index];
    const port *limits = &self->controller->actions.items[action];
    const int overriding = inherited(self, index, true);
    const int theirs =
        part < 0 ? -1 : port_find(&self->controller->parts[part].actions, limits->name);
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
    machine_builder *out = self->out;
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

// ---- Changing state. The program recalls which states acted, fires a
// transition, and then settles from the outside in which act now. It has no branches, so that lanes
// in different states run together.

#define LEAST_COMMITMENT 1e-20f // these keep a blend clear of denormals
#define LEAST_SHARE 1e-6f

// A transition that outranks those still to come.
typedef struct {
    int fires, from, to;
} fired_transition;

// Whether the number `current` stands for `child`. Memory is the caller's, so every number from the
// first child's on stands for exactly one.
static int is_child(const behaviour_compiler *self, int current, int child) {
    machine_builder *out = self->out;
    const behaviour_state *state = &self->own->states[child];
    const int reached = OP2(AT_LEAST, current, NUMBER(child));
    if (state->end == self->own->states[state->parent].end)
        return reached;
    return UNLESS(OP2(AT_LEAST, current, NUMBER(state->end)), reached);
}

// A file's top level comes and goes with the state that uses it.
static bool is_used_file(const behaviour *own, int state) {
    return state > 0 && own->states[state].top == state;
}

static void recall(behaviour_compiler *self, int index) {
    machine_builder *out = self->out;
    const int parent = self->own->states[index].parent;
    state_values *state = &self->states[index];
    const int age = OP2(MAX, compiler_recall(self, state->age_word), ZERO);
    if (is_used_file(self->own, index))
        state->was = self->states[parent].was;
    else if (index == 0 || self->own->states[parent].choice == BY_BLEND)
        state->was = OP2(ABOVE, age, ZERO);
    else
        state->was = is_child(self, compiler_recall(self, self->states[parent].child_word), index);
    state->age_before = BOTH(state->was, age);
}

// `then`, if the state has had its least time.
static int once_settled(behaviour_compiler *self, int index, int then) {
    machine_builder *out = self->out;
    const int least = self->own->states[index].min_seconds;
    if (least == NO_EXPRESSION)
        return then;
    const int seconds = compiler_seconds(self, self->states[index].age_before);
    return UNLESS(OP2(ABOVE, compiler_value(self, least), seconds), then);
}

// ---- Transitions

static bool leads_inward(const behaviour *own, int from, int to) {
    return to != from && state_within(own, to, from);
}

// A transition to an inner state that acts already holds it there: those of lower rank may then
// still move within that state.
static int is_open(behaviour_compiler *self, int from, const transition *way,
                   const fired_transition *earlier, int count) {
    machine_builder *out = self->out;
    const behaviour *own = self->own;
    int blocked = ZERO;
    for (const fired_transition *other = earlier; other < earlier + count; other++) {
        const bool agrees =
            leads_inward(own, other->from, other->to) && state_within(own, way->to, other->to);
        blocked = EITHER(agrees ? UNLESS(self->states[other->to].was, other->fires) : other->fires,
                         blocked);
    }
    int open = UNLESS(blocked, self->states[from].was);
    for (int left = from; !leads_inward(own, left, way->to); left = own->states[left].parent)
        open = once_settled(self, left, open);
    return BOTH(compiler_value(self, way->condition), open);
}

// Leaves one of those that are open, each with the same chance.
static void break_tie(const behaviour_compiler *self, int draw, fired_transition *ways, int count) {
    machine_builder *out = self->out;
    int total = ZERO;
    for (int i = 0; i < count; i++)
        total = OP2(ADD, total, ways[i].fires);
    const int mark = OP2(MULTIPLY, build_input(self->controller->senses.count + draw), total);
    for (int i = 0, passed = ZERO, sum = ZERO; i < count; i++) {
        sum = OP2(ADD, sum, ways[i].fires);
        const int passes = OP2(ABOVE, sum, mark);
        ways[i].fires = UNLESS(passed, passes);
        passed = passes;
    }
}

static void ask_for(behaviour_compiler *self, fired_transition way) {
    machine_builder *out = self->out;
    const behaviour *own = self->own;
    if (state_within(own, way.from, way.to))
        self->states[way.to].restarts = EITHER(way.fires, self->states[way.to].restarts);
    for (int to = way.to; !state_within(own, way.from, to); to = own->states[to].parent) {
        int *wanted = &self->states[own->states[to].parent].wanted;
        *wanted = OP3(CHOOSE, way.fires, NUMBER(to), *wanted);
    }
}

// `ways` holds the `count` transitions of the states around this one, and has room for the rest.
static void fire(behaviour_compiler *self, int index, fired_transition *ways, int count) {
    const behaviour_state *state = &self->own->states[index];
    const int outer = count;
    for (int i = 0; i < state->transition_count; i++, count++) {
        const transition *way = &state->transitions[i];
        ways[count] = (fired_transition){
            is_open(self, index, way, ways, state->draw >= 0 ? outer : count), index, way->to};
    }
    if (state->draw >= 0)
        break_tie(self, state->draw, ways + outer, count - outer);
    for (int i = outer; i < count; i++)
        ask_for(self, ways[i]);
    FOR_CHILDREN(child, self->own, index)
    fire(self, child, ways, count);
}

// ---- Commitments and plans

static int commitment(behaviour_compiler *self, int child) {
    machine_builder *out = self->out;
    const behaviour_state *state = &self->own->states[child];
    const int rules = self->own->states[state->parent].rules;
    int value = state->commitment >= 0
                    ? build_input(self->own->places[rules].signal + state->commitment)
                    : NUMBER(state->weight != NO_EXPRESSION);
    if (state->weight != NO_EXPRESSION)
        value = OP2(MULTIPLY, compiler_value(self, state->weight), value);
    return OP3(CLAMP, value, ZERO, NUMBER(1e30f));
}

static int strongest(behaviour_compiler *self, int index) {
    machine_builder *out = self->out;
    int chosen = NUMBER(self->own->states[index].first);
    int most = NUMBER(LEAST_COMMITMENT);
    FOR_CHILDREN(child, self->own, index) {
        chosen = OP3(CHOOSE, OP2(ABOVE, commitment(self, child), most), NUMBER(child), chosen);
        most = OP2(MAX, commitment(self, child), most);
    }
    return chosen;
}

// Whether the state that acts in this situation could depend on the costs.
static bool has_alternatives(const behaviour_plan *plan, unsigned situation) {
    int state = NO_STATE;
    bool several = false;
    for (int i = 0; i < plan->problem.operator_count; i++) {
        const plan_operator *step = &plan->problem.operators[i];
        if (!facts_hold(step->needs, situation) || facts_hold(step->gives, situation))
            continue;
        several |= state != NO_STATE && state != plan->states[i];
        state = plan->states[i];
    }
    return several && !facts_hold(plan->problem.goal, situation);
}

// The table of first steps, as a decision diagram: the builder shares its equal branches.
static int look_up(behaviour_compiler *self, const behaviour_plan *plan, const float *table,
                   int fact, unsigned situation) {
    machine_builder *out = self->out;
    if (fact < plan->problem.fact_count) {
        const int holds = compiler_value(self, plan->facts[fact].expression);
        const int yes = look_up(self, plan, table, fact + 1, situation | 1U << fact);
        const int no = look_up(self, plan, table, fact + 1, situation);
        return OP3(CHOOSE, holds, yes, no);
    }
    if (self->own->trains && plan->table >= 0 && has_alternatives(plan, situation))
        return build_gene(out, self->own->range_count + plan->table + (int)situation);
    return NUMBER(table[situation]);
}

static int planned(behaviour_compiler *self, int index) {
    float *table = builder_take(self->out, 1 << MAX_FACTS, sizeof *table);
    if (!table)
        return ZERO;
    behaviour_plan_table(self->own, index, self->controller->genes, table);
    return look_up(self, self->own->states[index].plan, table, 0, 0U);
}

// ---- Settling

// Gives the number of the state inside that acts, if this one does.
static int choose(behaviour_compiler *self, int index) {
    machine_builder *out = self->out;
    const behaviour_state *state = &self->own->states[index];
    const state_values *values = &self->states[index];
    if (state->choice == BY_BLEND)
        return strongest(self, index);
    const int last = compiler_recall(self, values->child_word);
    if (state->choice == BY_TRANSITIONS) {
        const int stays = UNLESS(values->entered, OP2(AT_LEAST, last, NUMBER(index + 1)));
        return OP3(CHOOSE, values->wanted, values->wanted,
                   OP3(CHOOSE, stays, last, NUMBER(state->first)));
    }
    int held = ZERO;
    FOR_CHILDREN(child, self->own, index) {
        const int settled = once_settled(self, child, NUMBER(1));
        held = EITHER(UNLESS(settled, self->states[child].was), held);
    }
    const int chosen = state->choice == BY_PLAN ? planned(self, index) : strongest(self, index);
    return OP3(CHOOSE, UNLESS(values->entered, held), last, chosen);
}

static void share_out(behaviour_compiler *self, int index, int chosen) {
    machine_builder *out = self->out;
    const state_values *outer = &self->states[index];
    int total = ZERO;
    FOR_CHILDREN(child, self->own, index)
    total = OP2(ADD, total, commitment(self, child));
    FOR_CHILDREN(child, self->own, index) {
        state_values *inner = &self->states[child];
        const int share =
            OP3(CHOOSE, OP2(ABOVE, total, NUMBER(LEAST_COMMITMENT)),
                OP2(DIVIDE, commitment(self, child), total), is_child(self, chosen, child));
        inner->acts = BOTH(outer->acts, OP2(AT_LEAST, share, NUMBER(LEAST_SHARE)));
        inner->share = BOTH(inner->acts, OP2(MULTIPLY, share, outer->share));
    }
}

// The state's `acts`, `entered`, `age` and `share` are set. Gives the innermost state's number.
static int settle(behaviour_compiler *self, int index) {
    machine_builder *out = self->out;
    const behaviour *own = self->own;
    const state_values *outer = &self->states[index];
    int *next_age = &self->memory[outer->age_word];
    *next_age = OP3(CHOOSE, outer->acts, OP2(ADD, outer->age, NUMBER(1)), *next_age);
    if (state_is_leaf(own, index))
        return NUMBER(index + 1);
    const bool blends = own->states[index].choice == BY_BLEND;
    const bool uses = own->states[index].uses;
    const int chosen = uses ? NUMBER(index + 1) : choose(self, index);
    if (blends)
        share_out(self, index, chosen);
    else if (!uses)
        self->memory[outer->child_word] = BOTH(outer->acts, chosen);
    int innermost = ZERO;
    FOR_CHILDREN(child, own, index) {
        state_values *inner = &self->states[child];
        const int is_chosen = is_child(self, chosen, child);
        inner->is_blended = blends || outer->is_blended;
        if (!blends) {
            inner->acts = BOTH(outer->acts, is_chosen);
            inner->share = inner->is_blended ? BOTH(inner->acts, outer->share) : inner->acts;
        }
        const int goes_on = UNLESS(outer->entered, UNLESS(inner->restarts, inner->was));
        inner->entered = UNLESS(goes_on, inner->acts);
        inner->age = BOTH(goes_on, inner->age_before);
        innermost = OP3(CHOOSE, is_chosen, settle(self, child), innermost);
    }
    return innermost;
}

// Sets every state's values, and its words of the next memory but for `step_word`.
static void compiler_switch(behaviour_compiler *self) {
    machine_builder *out = self->out;
    for (int index = 0; index < self->own->state_count; index++)
        recall(self, index);
    fired_transition *ways = builder_take(out, MAX_TRANSITIONS, sizeof *ways);
    if (ways)
        fire(self, 0, ways, 0);
    state_values *top = &self->states[0];
    top->acts = top->share = NUMBER(1);
    top->entered = UNLESS(top->was, NUMBER(1));
    top->age = top->age_before;
    self->memory[0] = settle(self, 0);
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
static void lay_out_parts(controller *control, int state_words) {
    behaviour *own = control->detail;
    machine_program *program = &own->program;
    *program = (machine_program){.sense_count = control->senses.count + own->draw_count,
                                 .memory_count = state_words,
                                 .action_count = control->actions.count};
    for (int i = 0; i < control->part_count; i++) {
        const controller *part = &control->parts[i];
        part_place *place = &own->places[i];
        const int64_t period =
            (part->decision_ticks + control->decision_ticks / 2) / control->decision_ticks;
        place->period = place->is_rules || period < 1 ? 1 : (int)period;
        program->memory_count += place->period > 1;
        int *count = place->is_rules ? &program->sense_count : &program->action_count;
        place->signal = *count;
        *count += part->actions.count + (place->is_rules ? 0 : BEHAVIOUR_SHARES);
    }
    control->memory_count = BEHAVIOUR_STATE + program->memory_count;
    for (int i = 0; i < control->part_count; i++) {
        own->places[i].memory = control->memory_count;
        control->memory_count += controller_memory(&control->parts[i]) +
                                 (own->places[i].period > 1 ? control->parts[i].actions.count : 0);
    }
}

// The results are as machine_program has them: the outputs twice, and then the memory.
static void compile(behaviour_compiler *self, int wait_word, int *results) {
    machine_builder *out = self->out;
    const behaviour *own = self->own;
    const size_t outputs = (size_t)own->program.action_count;
    self->memory = results + 2 * outputs;
    self->memory_input = own->program.sense_count;
    memset(self->known, -1, (size_t)own->part_count * sizeof *self->known);
    find_span(self);
    compiler_switch(self);
    for (int action = 0; action < self->controller->actions.count && !builder_failed(out);
         action++) {
        results[action] = NUMBER(-0.0f);
        for (int index = 0; index < own->state_count; index++) {
            self->doing[index] = setting_of(&own->states[index].doing, action);
            if (state_is_leaf(own, index))
                add_share(self, index, action, results);
        }
    }
    for (int part = 0; part < self->controller->part_count; part++) {
        if (!own->places[part].is_rules)
            signal_part(self, part, wait_word, signals_of(self, part, results));
        wait_word += own->places[part].period > 1;
    }
    memcpy(results + outputs, results, outputs * sizeof *results);
}

stampede_status behaviour_compile(controller *self, stampede_error *error) {
    behaviour *own = self->detail;
    machine_program *program = &own->program;
    machine_builder out;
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

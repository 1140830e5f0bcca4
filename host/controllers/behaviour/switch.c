// The half of a behaviour's program that changes state: it recalls which states acted, fires a
// transition, and then settles from the outside in which act now. It has no branches, so that lanes
// in different states run together.
#include "host/controllers/behaviour/compiler.h"

#define LEAST_COMMITMENT 1e-20f // these keep a blend clear of denormals
#define LEAST_SHARE 1e-6f

// A transition that outranks those still to come.
typedef struct {
    int fires, from, to;
} fired_transition;

// Whether the number `current` stands for `child`. Memory is the caller's, so every number from the
// first child's on stands for exactly one.
static int is_child(const behaviour_compiler *self, int current, int child) {
    fuzzy_builder *out = self->out;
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
    fuzzy_builder *out = self->out;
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
    fuzzy_builder *out = self->out;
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
    fuzzy_builder *out = self->out;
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
    fuzzy_builder *out = self->out;
    int total = ZERO;
    for (int i = 0; i < count; i++)
        total = OP2(ADD, total, ways[i].fires);
    const int mark = OP2(MULTIPLY, build_input(self->brain->senses.count + draw), total);
    for (int i = 0, passed = ZERO, sum = ZERO; i < count; i++) {
        sum = OP2(ADD, sum, ways[i].fires);
        const int passes = OP2(ABOVE, sum, mark);
        ways[i].fires = UNLESS(passed, passes);
        passed = passes;
    }
}

static void ask_for(behaviour_compiler *self, fired_transition way) {
    fuzzy_builder *out = self->out;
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
    fuzzy_builder *out = self->out;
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
    fuzzy_builder *out = self->out;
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
    fuzzy_builder *out = self->out;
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
    behaviour_plan_table(self->own, index, self->brain->genes, table);
    return look_up(self, self->own->states[index].plan, table, 0, 0U);
}

// ---- Settling

// Gives the number of the state inside that acts, if this one does.
static int choose(behaviour_compiler *self, int index) {
    fuzzy_builder *out = self->out;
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
    fuzzy_builder *out = self->out;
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
    fuzzy_builder *out = self->out;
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

void compiler_switch(behaviour_compiler *self) {
    fuzzy_builder *out = self->out;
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

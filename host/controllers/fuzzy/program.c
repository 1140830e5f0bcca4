// The rules: their degrees, which of them fire, and what an output is when none does.
#include "host/controllers/fuzzy/program.h"

#include "host/controllers/fuzzy/compiler.h"

typedef struct {
    fuzzy_compiler shared;
    wide_degree (*memberships)[MAX_FUZZY_TERMS]; // by variable; ZERO until worked out
    wide_degree *degrees;                        // of one block's rules
    int *waiting;                                // likewise: those that could still be chosen
    int *fired;     // every rule's final degree; ZERO in a disabled block
    int first_rule; // the present block's, in `fired`
} rule_compiler;

static wide_degree hedged(const fuzzy_compiler *self, const fuzzy_clause *clause,
                          wide_degree degree) {
    for (int i = clause->hedge_count - 1; i >= 0; i--)
        degree = wide_hedged(self, (fuzzy_hedge)clause->hedges[i], degree);
    return degree;
}

static wide_degree clause_degree(rule_compiler *self, const fuzzy_clause *clause) {
    const fuzzy_compiler *shared = &self->shared;
    machine_builder *out = shared->out;
    const fuzzy_variable *variable = &shared->base->variables[clause->variable];
    if (variable->disabled || builder_failed(out))
        return (wide_degree){ZERO, ZERO, NUMBER(1)};
    if (clause->term == ANY_TERM)
        return hedged(shared, clause, fuzzy_widened(shared, NUMBER(1), ZERO));
    wide_degree *known = &self->memberships[clause->variable][clause->term];
    const fuzzy_term *term = &variable->terms[clause->term];
    const int x = shared->values[clause->variable];
    if (variable->is_output) {
        *known =
            fuzzy_widened(shared, fuzzy_commitment(shared, clause->variable, clause->term), ZERO);
    } else if (known->degree == ZERO) {
        *known = fuzzy_wide_membership(shared, term, x);
    }
    return hedged(shared, clause, *known);
}

static wide_degree condition_degree(rule_compiler *self, const fuzzy_block *block,
                                    const fuzzy_rule *rule, int index) {
    const fuzzy_compiler *shared = &self->shared;
    const fuzzy_condition *condition = &rule->conditions[index];
    if (condition->kind == CONDITION_IS)
        return clause_degree(self, &condition->clause);
    const wide_degree left = condition_degree(self, block, rule, condition->left);
    const wide_degree right = condition_degree(self, block, rule, condition->right);
    const wide_degree degree = condition->kind == CONDITION_AND
                                   ? wide_both(shared, block->conjunction, left, right)
                                   : wide_either(shared, block->disjunction, left, right);
    return condition->negated ? wide_hedged(shared, HEDGE_NOT, degree) : degree;
}

static wide_degree rule_degree(rule_compiler *self, const fuzzy_block *block,
                               const fuzzy_rule *rule) {
    const fuzzy_compiler *shared = &self->shared;
    const wide_degree degree = condition_degree(self, block, rule, rule->condition_count - 1);
    return wide_both(shared, AND_PRODUCT, degree,
                     fuzzy_widened(shared, fuzzy_number_of(shared, rule->weight), ZERO));
}

static void fire(fuzzy_compiler *self, const fuzzy_block *block, const fuzzy_rule *rule,
                 wide_degree strength, int chosen) {
    machine_builder *out = self->out;
    for (int i = 0; i < rule->conclusion_count; i++) {
        const fuzzy_clause *conclusion = &rule->conclusions[i];
        if (self->base->variables[conclusion->variable].disabled)
            continue;
        // In fuzzylite a conclusion's hedges act on the conclusions after it too.
        strength = hedged(self, conclusion, strength);
        const wide_degree kept = wide_chosen(self, chosen, strength);
        const int fires =
            self->gated ? OP2(AT_LEAST, kept.degree, NUMBER(LEAST_DEGREE)) : NUMBER(1);
        firing_list *list = &self->firings[conclusion->variable];
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): make_lists has made room.
        list->items[list->count++] = (fuzzy_firing){
            OP3(CHOOSE, fires, kept.degree, ZERO),
            fuzzy_number_of(self, (fuzzy_number){conclusion->term, .gene = conclusion->gene}),
            block->implication, kept.root, kept.rest};
    }
}

// Each rule fires before the next is weighed, so a condition sees the conclusions so far.
static void fire_in_turn(rule_compiler *self, const fuzzy_block *block) {
    machine_builder *out = self->shared.out;
    int before = ZERO;
    for (int i = 0; i < block->rule_count; i++) {
        const fuzzy_rule *rule =
            &block->rules[block->activation == ACTIVATE_LAST ? block->rule_count - 1 - i : i];
        const wide_degree strength = rule_degree(self, block, rule);
        int chosen = NUMBER(1);
        if (block->activation == ACTIVATE_THRESHOLD) {
            const int compared =
                block->degree == 0.0 ? wide_rank(&self->shared, strength) : strength.degree;
            chosen = fuzzy_compared(out, block->comparison, compared, NUMBER(block->degree));
        } else if (block->activation != ACTIVATE_ALL) {
            // Counting the rules that could fire, not those that did, keeps the rules independent.
            const int able = block->degree > 0.0
                                 ? OP2(AT_LEAST, strength.degree, NUMBER(block->degree))
                                 : OP2(ABOVE, wide_rank(&self->shared, strength), ZERO);
            chosen = OP3(CHOOSE, OP2(ABOVE, NUMBER(block->count), before), able, ZERO);
            before = OP2(ADD, before, able);
        }
        self->fired[self->first_rule + (rule - block->rules)] =
            OP3(CHOOSE, chosen, strength.degree, ZERO);
        fire(&self->shared, block, rule, strength, chosen);
    }
}

// Leaves only the `count` highest or lowest degrees. A tie goes to the earlier rule.
static void keep_extremes(rule_compiler *self, const fuzzy_block *block) {
    machine_builder *out = self->shared.out;
    const int gone = NUMBER(-INFINITY);
    const int sign = NUMBER(block->activation == ACTIVATE_HIGHEST ? 1 : -1);
    for (int i = 0; i < block->rule_count; i++) {
        const int rank = wide_rank(&self->shared, self->degrees[i]);
        self->waiting[i] = OP3(CHOOSE, rank, OP2(MULTIPLY, rank, sign), gone);
    }
    for (int round = 0; round < block->count && !builder_failed(out); round++) {
        int best = gone;
        for (int i = 0; i < block->rule_count; i++)
            best = OP2(MAX, best, self->waiting[i]);
        for (int i = 0; i < block->rule_count; i++) {
            const int taken = OP2(AT_LEAST, self->waiting[i], best);
            self->waiting[i] = OP3(CHOOSE, taken, gone, self->waiting[i]);
            best = OP3(CHOOSE, taken, NUMBER(INFINITY), best);
        }
    }
    for (int i = 0; i < block->rule_count; i++)
        self->degrees[i] =
            wide_chosen(&self->shared, OP2(AT_LEAST, gone, self->waiting[i]), self->degrees[i]);
}

// Divides each degree by the sum of all.
static void make_proportional(rule_compiler *self, const fuzzy_block *block) {
    const fuzzy_compiler *shared = &self->shared;
    machine_builder *out = shared->out;
    wide_degree total = {ZERO};
    for (int i = 0; i < block->rule_count; i++)
        total = wide_either(shared, OR_SUM, total, self->degrees[i]);
    const int sum = wide_lifted(shared, total, total);
    for (int i = 0; i < block->rule_count; i++) {
        const int share = OP2(DIVIDE, wide_lifted(shared, self->degrees[i], total), sum);
        self->degrees[i] = fuzzy_widened(shared, OP3(CHOOSE, sum, share, ZERO), ZERO);
    }
}

static void fire_together(rule_compiler *self, const fuzzy_block *block) {
    machine_builder *out = self->shared.out;
    for (int i = 0; i < block->rule_count; i++)
        self->degrees[i] = rule_degree(self, block, &block->rules[i]);
    if (block->activation == ACTIVATE_PROPORTIONAL)
        make_proportional(self, block);
    else if (block->count < block->rule_count)
        keep_extremes(self, block);
    for (int i = 0; i < block->rule_count; i++) {
        self->fired[self->first_rule + i] = self->degrees[i].degree;
        fire(&self->shared, block, &block->rules[i], self->degrees[i],
             OP2(ABOVE, wide_rank(&self->shared, self->degrees[i]), ZERO));
    }
}

// Straight sets and weighted constants make a faint degree so rare, and so slight in effect, that
// it is enough to test the sum of degrees.
static bool needs_gates(const rule_base *base) {
    bool needed = false;
    for (int i = 0; i < base->variable_count; i++) {
        const fuzzy_variable *variable = &base->variables[i];
        for (int k = 0; k < variable->term_count; k++)
            needed |= variable->is_output ? variable->terms[k].shape != TERM_CONSTANT
                                          : !term_is_straight(&variable->terms[k]);
    }
    for (int i = 0; i < base->block_count; i++) {
        for (int rule = 0; rule < base->blocks[i].rule_count; rule++) {
            const fuzzy_rule *each = &base->blocks[i].rules[rule];
            for (int k = 0; k < each->conclusion_count; k++)
                needed |= each->conclusions[k].hedge_count > 0;
        }
    }
    return needed;
}

static bool has_tails(const rule_base *base) {
    bool found = false;
    for (const fuzzy_variable *each = base->variables;
         each < base->variables + base->variable_count; each++) {
        for (int i = 0; !each->is_output && i < each->term_count; i++)
            found |= each->terms[i].shape >= TERM_SPIKE;
    }
    return found;
}

static bool make_lists(rule_compiler *self) {
    machine_builder *out = self->shared.out;
    const rule_base *base = self->shared.base;
    size_t counts[MAX_FUZZY_VARIABLES] = {0};
    for (int i = 0; i < base->block_count; i++) {
        for (int rule = 0; rule < base->blocks[i].rule_count; rule++) {
            const fuzzy_rule *each = &base->blocks[i].rules[rule];
            for (int k = 0; k < each->conclusion_count; k++)
                counts[each->conclusions[k].variable]++;
        }
    }
    for (int i = 0; i < base->variable_count; i++)
        self->shared.firings[i] =
            (firing_list){builder_take(out, counts[i], sizeof(fuzzy_firing)), 0,
                          builder_take(out, MAX_FUZZY_TERMS, sizeof(running_commitment))};
    self->memberships = builder_take(out, (size_t)base->variable_count, sizeof *self->memberships);
    self->degrees = builder_take(out, MAX_FUZZY_RULES, sizeof *self->degrees);
    self->waiting = builder_take(out, MAX_FUZZY_RULES, sizeof(int));
    self->fired = builder_take(out, MAX_FUZZY_RULES, sizeof(int));
    return !out->no_memory;
}

static int is_number(machine_builder *out, int value) {
    return OP2(AT_LEAST, value, NUMBER(-INFINITY));
}

static int locked(machine_builder *out, const fuzzy_variable *variable, int value) {
    if (!variable->lock_range)
        return value;
    const int within = OP3(CLAMP, value, NUMBER(variable->low), NUMBER(variable->high));
    return variable->is_output ? OP3(CHOOSE, is_number(out, value), within, value) : within;
}

// An output that holds its last value has two words of `memory`: whether there is one, and what.
static int output_value(fuzzy_compiler *self, int index, int *memory) {
    machine_builder *out = self->out;
    const fuzzy_variable *output = &self->base->variables[index];
    if (output->disabled)
        return NUMBER(NAN);
    if (self->has_tails)
        fuzzy_lift(self, index);
    int fired;
    const int concluded = output->defuzzifier >= DEFUZZIFY_CENTROID
                              ? fuzzy_swept(self, index, &fired)
                              : fuzzy_weighted(self, index, &fired);
    int fallback = NUMBER(output->fallback);
    if (output->lock_previous)
        fallback = OP3(CHOOSE, memory[0], memory[1], fallback);
    const int value = locked(out, output, OP3(CHOOSE, fired, concluded, fallback));
    if (output->lock_previous) {
        const int finite = OP2(ABOVE, NUMBER(INFINITY), OP1(ABS, value));
        memory[0] = OP2(MAX, finite, memory[0]);
        memory[1] = OP3(CHOOSE, finite, value, memory[1]);
    }
    return value;
}

// In place of a NaN a task gets the default, or failing that the middle of the range.
static int without_nan(machine_builder *out, const fuzzy_variable *output, int value) {
    const double middle = 0.5 * output->low + 0.5 * output->high;
    const double instead = !isnan(output->fallback) ? output->fallback
                           : isfinite(middle)       ? middle
                                                    : 0;
    return OP3(CHOOSE, is_number(out, value), value, NUMBER(instead));
}

static void compile(rule_compiler *self, const fuzzy_action *actions,
                    const machine_program *program, int *results) {
    fuzzy_compiler *shared = &self->shared;
    machine_builder *out = shared->out;
    const rule_base *base = shared->base;
    for (int i = 0, sense = 0; i < base->variable_count; i++) {
        if (!base->variables[i].is_output)
            shared->values[i] = locked(out, &base->variables[i], build_input(sense++));
    }
    for (const fuzzy_block *block = base->blocks; block < base->blocks + base->block_count;
         self->first_rule += block++->rule_count) {
        if (block->disabled)
            continue;
        if (block->activation <= ACTIVATE_LAST || block->activation == ACTIVATE_THRESHOLD)
            fire_in_turn(self, block);
        else
            fire_together(self, block);
    }
    int *memory = results + 2 * (size_t)program->action_count;
    for (int i = 0; i < program->memory_count; i++)
        memory[i] = build_input(program->sense_count + i);
    for (int i = 0; i < base->variable_count; i++) {
        if (base->variables[i].is_output)
            shared->values[i] = output_value(shared, i, memory);
        memory += base->variables[i].lock_previous ? 2 : 0;
    }
    for (int i = 0; i < program->action_count; i++) {
        const int variable = actions[i].variable;
        if (variable == RULE_DEGREE) {
            results[i] = results[program->action_count + i] = self->fired[actions[i].term];
            continue;
        }
        const bool whole = actions[i].term == ANY_TERM;
        const int value =
            whole ? shared->values[variable] : fuzzy_commitment(shared, variable, actions[i].term);
        results[i] = whole ? without_nan(out, &base->variables[variable], value) : value;
        results[program->action_count + i] = value;
    }
}

stampede_status fuzzy_compile(arena *pool, const rule_base *base, int gene_count,
                              const fuzzy_action *actions, int action_count,
                              machine_program *program, stampede_error *error) {
    *program = (machine_program){.action_count = action_count};
    for (int i = 0; i < base->variable_count; i++) {
        program->sense_count += base->variables[i].is_output ? 0 : 1;
        program->memory_count += base->variables[i].lock_previous ? 2 : 0;
    }
    machine_builder out;
    builder_start(&out, program->sense_count + program->memory_count, gene_count);
    rule_compiler self = {{&out, base, gene_count > 0, needs_gates(base), has_tails(base)}};
    const int result_count = 2 * action_count + program->memory_count;
    int *results = builder_take(&out, (size_t)result_count, sizeof *results);
    if (results && make_lists(&self))
        compile(&self, actions, program, results);
    return builder_finish(&out, results, result_count, pool, &program->setup, &program->decision,
                          "Use fewer rules or terms, or tune fewer of them.", error);
}

static stampede_status make_room(arena *pool, fuzzy_probe *probe, stampede_error *error) {
    const machine_table *table = &probe->table;
    probe->registers = arena_take(pool, (size_t)table->register_count + 1, sizeof(float));
    probe->results = arena_take(pool, (size_t)table->result_count + 1, sizeof(float));
    return probe->registers && probe->results ? STAMPEDE_OK : NO_MEMORY(error);
}

stampede_status fuzzy_probe_rules(arena *pool, const rule_base *base, fuzzy_probe *probe,
                                  stampede_error *error) {
    int count = 0;
    for (int block = 0; block < base->block_count; block++)
        count += base->blocks[block].rule_count;
    fuzzy_action *rules = arena_take(pool, (size_t)count + 1, sizeof *rules);
    if (!rules)
        return NO_MEMORY(error);
    for (int i = 0; i < count; i++)
        rules[i] = (fuzzy_action){RULE_DEGREE, i};
    machine_program program;
    TRY(fuzzy_compile(pool, base, 0, rules, count, &program, error));
    *probe = (fuzzy_probe){program.decision, program.sense_count, count};
    return make_room(pool, probe, error);
}

stampede_status fuzzy_probe_term(arena *pool, const rule_base *base, const fuzzy_term *term,
                                 fuzzy_probe *probe, stampede_error *error) {
    machine_builder out;
    builder_start(&out, 1, 0);
    const fuzzy_compiler compiler = {&out, base};
    const int degree = fuzzy_membership(&compiler, term, build_input(0));
    machine_table setup;
    *probe = (fuzzy_probe){.input_count = 1, .result_count = 1};
    TRY(builder_finish(&out, &degree, 1, pool, &setup, &probe->table, "Simplify the term.", error));
    return make_room(pool, probe, error);
}

const float *fuzzy_probe_run(const fuzzy_probe *probe, const float *inputs) {
    const machine_table *table = &probe->table;
    memcpy(probe->registers + table->constant_count, inputs,
           (size_t)probe->input_count * sizeof(float));
    machine_table_run(table, probe->registers, probe->results);
    return probe->results;
}

// Reads how a state picks among those inside it: by commitments, or by a plan.
#include "host/base/suggest.h"
#include "host/controllers/behaviour/reader.h"
#include "host/controllers/fuzzy/fuzzy.h"

// ---- Reads how a state picks among those inside it by their commitments: weights, or a rule
// base's.

// The output that shares most names with the states; the last, on a tie.
static const fuzzy_variable *naming_output(const behaviour *own, int state, const rule_base *base) {
    const fuzzy_variable *best = NULL;
    for (int i = 0, most = 0; i < base->variable_count; i++) {
        int shared = 0;
        FOR_CHILDREN(child, own, state)
        shared += term_find(&base->variables[i], own->states[child].name) >= 0;
        if (base->variables[i].is_output && shared >= most) {
            best = &base->variables[i];
            most = shared;
        }
    }
    return best;
}

static stampede_status match_terms(behaviour_reader *in, int state, int line,
                                   const controller *rules) {
    behaviour *own = in->own;
    const rule_base *base = fuzzy_start(rules);
    const fuzzy_variable *output = naming_output(own, state, base);
    if (!output)
        return REFUSE(in, line, "%s has no output. Add one, with a term for each state.",
                      base->file);
    for (int i = 0, child; i < output->term_count; i++) {
        const yaml_item name = {.line = line, .value = output->terms[i].name};
        TRY(rule_base_at(reader_child(in, state, &name, &child), in->error, base,
                         output->terms[i].place.line));
    }
    FOR_CHILDREN(child, own, state) {
        behaviour_state *each = &own->states[child];
        char name[256];
        format_into(name, sizeof name, "%s_%s", output->name, each->name);
        each->commitment = port_find(&rules->actions, name);
        if (each->commitment < 0 && each->weight == NO_EXPRESSION &&
            child != own->states[state].first)
            return REFUSE(in, each->line,
                          "no rule can commit to '%s'. Add a term of that name to '%s' in %s.",
                          each->name, output->name, base->file);
    }
    return STAMPEDE_OK;
}

stampede_status read_commitments(behaviour_reader *in, int state, const yaml_item *map) {
    static const char *const ways[] = {[BY_STRONGEST] = "strongest", [BY_BLEND] = "blend", NULL};
    behaviour *own = in->own;
    int way = BY_STRONGEST;
    TRY(reader_word(in, map, "choose", ways, &way));
    own->states[state].choice = (state_choice)way;
    const yaml_entry *rules = yaml_find(map, "rules");
    if (rules) {
        int file;
        TRY(files_open(in, rules, &file));
        own->states[state].rules = own->files[file].part;
        return match_terms(in, state, rules->key->line, &in->self->parts[own->files[file].part]);
    }
    FOR_CHILDREN(child, own, state) {
        behaviour_state *each = &own->states[child];
        each->commitment = -1;
        if (each->weight == NO_EXPRESSION && child != own->states[state].first)
            return REFUSE(in, each->line,
                          "'%s' has no commitment. Give it a 'weight', or name a rule base with "
                          "'rules'.",
                          each->name);
    }
    return STAMPEDE_OK;
}

// ---- Reads how a state picks among those inside it by a plan towards a goal, and solves that
// plan.

#define LEAST_COST 1e-3f // with MOST_COST, so that no cost is lost in a plan's sum
#define MOST_COST 1e6f

static float cost_of(const behaviour *own, int expression, const float *genes) {
    const expression_part *part = &own->parts[expression];
    if (part->operation == PART_NUMBER)
        return part->number;
    const number_range *range = &own->ranges[part->operands[0]];
    return genes ? range_value(range, genes[part->operands[0]]) : range->start;
}

plan_problem behaviour_problem(const behaviour *own, const behaviour_plan *plan,
                               const float *genes) {
    plan_problem problem = plan->problem;
    for (int i = 0; i < problem.operator_count; i++)
        problem.operators[i].cost = cost_of(own, plan->costs[i], genes);
    return problem;
}

void behaviour_plan_table(const behaviour *own, int state, const float *genes, float *table) {
    const behaviour_plan *plan = own->states[state].plan;
    const plan_problem problem = behaviour_problem(own, plan, genes);
    plan_solution solved;
    plan_solve(&problem, &solved);
    for (int situation = 0; situation < 1 << problem.fact_count; situation++) {
        const int step = solved.first[situation];
        table[situation] = (float)(step >= 0 ? plan->states[step] : own->states[state].first);
    }
}

void behaviour_write_facts(const behaviour_plan *plan, fact_set facts, text *out) {
    for (int i = 0, shown = 0; i < plan->problem.fact_count; i++) {
        if (facts.named >> i & 1U)
            text_add(out, "%s%s%s", shown++ ? " and " : "", facts.held >> i & 1U ? "" : "not ",
                     plan->facts[i].name);
    }
}

static stampede_status read_facts(behaviour_reader *in, int state, const yaml_entry *entry,
                                  behaviour_plan *plan) {
    TRY(reader_expect(in, entry, ITEM_MAP, "'name: condition' for each fact"));
    for (int i = 0; i < entry->value->count; i++) {
        const yaml_entry *each = &entry->value->entries[i];
        if (i == MAX_FACTS)
            return REFUSE(in, each->key->line,
                          "a plan has at most %d facts. Join some, or plan in two nested states.",
                          MAX_FACTS);
        TRY(expression_check_name(in, each->key));
        plan->facts[i].name = each->key->value;
        TRY(expression_read(in, each, TO_ACT, state, &plan->facts[i].expression));
        const expression_part *part = &in->own->parts[plan->facts[i].expression];
        if (part->operation == PART_NUMBER) {
            plan->fixed.named |= 1U << i;
            plan->fixed.held |= part->number > 0.0f ? 1U << i : 0U;
        }
        plan->problem.fact_count++;
    }
    return STAMPEDE_OK;
}

static stampede_status add_fact(behaviour_reader *in, const behaviour_plan *plan, int line,
                                const char *name, bool held, fact_set *facts) {
    int i = 0;
    while (i < plan->problem.fact_count && !same_name(plan->facts[i].name, name))
        i++;
    if (i == plan->problem.fact_count) {
        suggestion hint = {.wanted = name};
        for (i = 0; i < plan->problem.fact_count; i++)
            suggestion_offer(&hint, plan->facts[i].name);
        return REFUSE(in, line, "there is no fact '%.100s'. %s", name,
                      same_name(name, "or") ? "For 'or', write a second operator."
                                            : suggestion_remedy(&hint));
    }
    if (facts->named >> i & 1U)
        return REFUSE(in, line, "the fact '%s' is named twice. Keep one.", name);
    facts->named |= 1U << i;
    facts->held |= held ? 1U << i : 0U;
    return STAMPEDE_OK;
}

// "seen and not fresh", or with commas.
static stampede_status read_fact_words(behaviour_reader *in, const behaviour_plan *plan,
                                       const yaml_entry *entry, fact_set *facts) {
    TRY(reader_expect(in, entry, ITEM_SCALAR, "facts, such as 'seen and not fresh'"));
    const yaml_item *item = entry->value;
    bool held = true;
    for (const char *at = item->value; *(at += strspn(at, " ,\t\n"));) {
        char word[256];
        const size_t length = strcspn(at, " ,\t\n");
        format_into(word, sizeof word, "%.*s", (int)length, at);
        at += length;
        if (same_name(word, "not") && held && *at) {
            held = false;
        } else if (!same_name(word, "and") || !held) {
            TRY(add_fact(in, plan, item->line, word, held, facts));
            held = true;
        }
    }
    return held ? STAMPEDE_OK : REFUSE(in, item->line, "no fact follows 'not'. Name one.");
}

static stampede_status read_fact_set(behaviour_reader *in, const behaviour_plan *plan,
                                     const yaml_entry *entry, fact_set *facts) {
    if (entry && entry->value->type != ITEM_LIST)
        return read_fact_words(in, plan, entry, facts);
    for (int i = 0; entry && i < entry->value->count; i++)
        TRY(read_fact_words(in, plan, &entry->value->entries[i], facts));
    return STAMPEDE_OK;
}

static stampede_status read_cost(behaviour_reader *in, const yaml_entry *entry,
                                 behaviour_plan *plan, int *cost) {
    behaviour *own = in->own;
    *cost = 1; // the part that is the number 1
    if (!entry)
        return STAMPEDE_OK;
    TRY(expression_read(in, entry, TIMELESS, 0, cost));
    const expression_part *part = &own->parts[*cost];
    const number_range range = part->operation == PART_RANGE
                                   ? own->ranges[part->operands[0]]
                                   : (number_range){.low = part->number, .high = part->number};
    if (range.low < LEAST_COST || range.high > MOST_COST)
        return REFUSE(in, entry->key->line,
                      "a cost is one number or range, within 0.001..1000000. For one that depends "
                      "on the senses, write two operators with different needs.");
    if (part->operation == PART_RANGE && plan->table < 0) {
        plan->table = own->table_count;
        own->table_count += 1 << plan->problem.fact_count;
    }
    return STAMPEDE_OK;
}

static stampede_status read_operator(behaviour_reader *in, int state, const yaml_entry *entry,
                                     behaviour_plan *plan) {
    static const char *const keys[] = {"needs", "gives", "cost", "state", NULL};
    const yaml_item *map = entry->value;
    if (plan->problem.operator_count == MAX_OPERATORS)
        return REFUSE(in, entry->key->line, "a plan has at most %d operators. Use fewer.",
                      MAX_OPERATORS);
    const int index = plan->problem.operator_count++;
    plan_operator *step = &plan->problem.operators[index];
    plan->names[index] = entry->key->value;
    TRY(reader_expect(in, entry, ITEM_MAP, "'{needs: facts, gives: facts, cost: 1}'"));
    TRY(reader_check_keys(in, map, keys, NULL));
    TRY(read_fact_set(in, plan, yaml_find(map, "needs"), &step->needs));
    TRY(read_fact_set(in, plan, yaml_find(map, "gives"), &step->gives));
    if (step->gives.named == 0)
        return REFUSE(in, entry->key->line, "'%.100s' changes nothing. Say what it 'gives'.",
                      entry->key->value);
    TRY(read_cost(in, yaml_find(map, "cost"), plan, &plan->costs[index]));
    const yaml_entry *named = yaml_find(map, "state");
    if (named)
        TRY(reader_expect(in, named, ITEM_SCALAR, "the name of a state"));
    return reader_child(in, state, named ? named->value : entry->key, &plan->states[index]);
}

// How many situations that the senses can give, and in which `facts` hold, have a plan, and none.
static void count_plans(const behaviour_plan *plan, const plan_solution *solved, fact_set facts,
                        int *planned, int *stuck) {
    *planned = *stuck = 0;
    for (unsigned situation = 0; situation < 1U << plan->problem.fact_count; situation++) {
        if (facts_hold(plan->fixed, situation) && facts_hold(facts, situation))
            ++*(solved->first[situation] == NO_PLAN ? stuck : planned);
    }
}

// Writes as few facts as are enough to leave no plan.
static void write_dead_end(const behaviour_plan *plan, const plan_solution *solved, text *out) {
    fact_set facts = {((1U << plan->problem.fact_count) - 1U) & ~plan->fixed.named, 0U};
    while (!facts_hold(plan->fixed, facts.held) || solved->first[facts.held] != NO_PLAN)
        facts.held++;
    facts.held &= facts.named;
    for (int i = 0; i < plan->problem.fact_count; i++) {
        const fact_set fewer = {facts.named & ~(1U << i), facts.held & ~(1U << i)};
        int planned;
        int stuck;
        count_plans(plan, solved, fewer, &planned, &stuck);
        facts = planned == 0 ? fewer : facts;
    }
    text_add(out, "%s", facts.named ? " when " : "");
    behaviour_write_facts(plan, facts, out);
}

// Whether a plan exists does not depend on the costs.
static stampede_status check_reachable(behaviour_reader *in, const behaviour_plan *plan, int line,
                                       bool has_otherwise) {
    const plan_problem problem = behaviour_problem(in->own, plan, NULL);
    plan_solution solved;
    plan_solve(&problem, &solved);
    int planned;
    int stuck;
    int met;
    count_plans(plan, &solved, problem.goal, &met, &stuck);
    count_plans(plan, &solved, (fact_set){0}, &planned, &stuck);
    if (stuck == 0 || (has_otherwise && planned > met))
        return STAMPEDE_OK;
    fact_set missing = problem.goal;
    for (int i = 0; i < problem.operator_count; i++) {
        const fact_set gives = problem.operators[i].gives;
        missing.named &= ~(gives.named & ~(gives.held ^ missing.held));
    }
    text why = {0};
    if (planned > met) {
        write_dead_end(plan, &solved, &why);
        text_add(&why, ". Add an operator that changes that, or name the state that acts then "
                       "with 'otherwise'.");
    } else if (missing.named) {
        text_add(&why, ": no operator gives '");
        behaviour_write_facts(plan, missing, &why);
        text_add(&why, "'. Add one.");
    } else {
        text_add(&why, ": no chain of operators ends in it. Check what each needs and gives.");
    }
    reader_complain(in, line, "the goal cannot be reached%s", text_string(&why));
    text_destroy(&why);
    return STAMPEDE_BAD_INPUT;
}

stampede_status read_goal(behaviour_reader *in, int state, const yaml_item *map) {
    behaviour_plan *plan = arena_take(&in->self->pool, 1, sizeof *plan);
    if (!plan)
        return NO_MEMORY(in->error);
    plan->table = -1;
    in->own->states[state].plan = plan;
    in->own->states[state].choice = BY_PLAN;
    const yaml_entry *goal = yaml_find(map, "goal");
    const yaml_entry *operators = yaml_find(map, "operators");
    if (in->plan_count++ == MAX_PLANS)
        return REFUSE(in, goal->key->line, "more than %d states have a plan. Use fewer.",
                      MAX_PLANS);
    TRY(read_facts(in, state, yaml_find(map, "facts"), plan));
    TRY(read_fact_set(in, plan, goal, &plan->problem.goal));
    if (plan->problem.goal.named == 0)
        return REFUSE(in, goal->key->line, "the goal is empty. Name a fact.");
    TRY(reader_expect(in, operators, ITEM_MAP, "a name for each operator, with no '-' before it"));
    for (int i = 0; i < operators->value->count; i++)
        TRY(read_operator(in, state, &operators->value->entries[i], plan));
    return check_reachable(in, plan, goal->key->line, yaml_find(map, "otherwise") != NULL);
}

// STRIPS planning: the cheapest way to a goal, from every combination of facts at once.
#ifndef HOST_CONTROLLERS_BEHAVIOUR_PLANNER_H
#define HOST_CONTROLLERS_BEHAVIOUR_PLANNER_H

#include <stdbool.h>

enum {
    MAX_FACTS = 12,
    MAX_OPERATORS = 64,
    GOAL_MET = -1,
    NO_PLAN = -2,
};

// A situation has a bit for each fact. A set holds where the bits in `named` are those of `held`.
typedef struct {
    unsigned named, held;
} fact_set;

typedef struct {
    fact_set needs, gives;
    float cost; // above 0, so that following the first steps always ends at the goal
} plan_operator;

typedef struct {
    int fact_count;
    fact_set goal;
    plan_operator operators[MAX_OPERATORS];
    int operator_count;
} plan_problem;

// For each situation: what its cheapest plan costs, and that plan's first operator (the earliest,
// on a tie), or GOAL_MET or NO_PLAN.
typedef struct {
    double costs[1 << MAX_FACTS];
    int first[1 << MAX_FACTS];
} plan_solution;

static inline bool facts_hold(fact_set facts, unsigned situation) {
    return (situation & facts.named) == facts.held;
}

static inline unsigned facts_apply(fact_set facts, unsigned situation) {
    return (situation & ~facts.named) | facts.held;
}

void plan_solve(const plan_problem *problem, plan_solution *solved);

#endif

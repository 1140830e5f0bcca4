// Dijkstra's search, backwards from every situation that meets the goal.
#include "host/controllers/behaviour/planner.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

// A tournament among the situations that are not yet settled: node n holds the cheaper of nodes 2n
// and 2n + 1, and the situations are the nodes from `size` on.
typedef struct {
    size_t size;
    double waiting[1 << MAX_FACTS]; // infinite once settled
    uint16_t winners[2 << MAX_FACTS];
} frontier;

static void replay_match(frontier *open, size_t node) {
    const uint16_t left = open->winners[2 * node];
    const uint16_t right = open->winners[2 * node + 1];
    open->winners[node] = open->waiting[right] < open->waiting[left] ? right : left;
}

static void set_waiting(frontier *open, unsigned situation, double cost) {
    open->waiting[situation] = cost;
    for (size_t node = (open->size + situation) / 2; node > 0; node /= 2)
        replay_match(open, node);
}

// Offers a plan to each situation from which the operator leads to `after`.
static void relax(frontier *open, const plan_operator *step, unsigned after, double *costs) {
    const unsigned free = step->gives.named & ~step->needs.named;
    const unsigned known = facts_apply(step->needs, after) & ~free;
    if (facts_apply(step->gives, known) != after)
        return;
    const double cost = costs[after] + step->cost;
    for (unsigned bits = free;; bits = (bits - 1) & free) {
        if (cost < costs[known | bits])
            set_waiting(open, known | bits, costs[known | bits] = cost);
        if (bits == 0)
            return;
    }
}

static int first_step(const plan_problem *problem, const double *costs, unsigned situation) {
    if (facts_hold(problem->goal, situation))
        return GOAL_MET;
    for (int i = 0; isfinite(costs[situation]) && i < problem->operator_count; i++) {
        const plan_operator *step = &problem->operators[i];
        if (facts_hold(step->needs, situation) &&
            costs[facts_apply(step->gives, situation)] + step->cost == costs[situation])
            return i;
    }
    return NO_PLAN;
}

void plan_solve(const plan_problem *problem, plan_solution *solved) {
    frontier open = {(size_t)1 << problem->fact_count};
    for (unsigned situation = 0; situation < open.size; situation++) {
        open.waiting[situation] = solved->costs[situation] =
            facts_hold(problem->goal, situation) ? 0.0 : INFINITY;
        open.winners[open.size + situation] = (uint16_t)situation;
    }
    for (size_t node = open.size - 1; node > 0; node--)
        replay_match(&open, node);
    while (isfinite(open.waiting[open.winners[1]])) {
        const unsigned nearest = open.winners[1];
        set_waiting(&open, nearest, INFINITY);
        for (int i = 0; i < problem->operator_count; i++)
            relax(&open, &problem->operators[i], nearest, solved->costs);
    }
    for (unsigned situation = 0; situation < open.size; situation++)
        solved->first[situation] = first_step(problem, solved->costs, situation);
}

// Guiding paths in memory: adding to them, and finding what may come next.
#include "host/learners/gp/guide_paths.h"

stampede_status guides_set_for(guide_paths *self, const char *tree, guide_set **set,
                               stampede_error *error) {
    for (*set = self->sets; *set < self->sets + self->set_count; ++*set) {
        if (tree && (*set)->tree ? same_name((*set)->tree, tree) : (*set)->tree == tree)
            return STAMPEDE_OK;
    }
    if (self->set_count == COUNT_OF(self->sets))
        return BAD_INPUT(error, "there are paths for more than %d trees. Use fewer.",
                         TREE_MOST_TREES);
    **set = (guide_set){tree ? arena_format(&self->pool, "%s", tree) : NULL,
                        arena_take(&self->pool, 1, sizeof(guide_step)), 1};
    if ((tree && !(*set)->tree) || !(*set)->steps)
        return NO_MEMORY(error);
    self->set_count++;
    return STAMPEDE_OK;
}

stampede_status guides_follow(guide_paths *self, guide_set *set, const char *label, int *step,
                              stampede_error *error) {
    const int parent = *step;
    *step = name_index_find(&set->children, parent, label);
    if (*step >= 0)
        return STAMPEDE_OK;
    if (self->step_count++ == MAX_GUIDE_STEPS)
        return BAD_INPUT(error, "the paths have more than %s steps. Use fewer or shorter ones.",
                         show_count(MAX_GUIDE_STEPS).chars);
    *step = set->step_count;
    guide_step *added;
    ARENA_APPEND(&self->pool, set->steps, set->step_count, added, error);
    guide_step *above = &set->steps[parent];
    *(above->child == NO_STEP ? &above->child : &set->steps[above->last_child].sibling) = *step;
    above->last_child = *step;
    added->label = arena_format(&self->pool, "%s", label);
    return added->label
               ? name_index_add(&self->pool, &set->children, parent, added->label, *step, error)
               : NO_MEMORY(error);
}

const guide_set *guides_of(const guide_paths *self, const char *tree) {
    const guide_set *general = NULL;
    for (const guide_set *set = self->sets; set < self->sets + self->set_count; set++) {
        if (set->tree && same_name(set->tree, tree))
            return set;
        general = set->tree ? general : set;
    }
    return general;
}

static bool is_taken(const guide_step *step, const lineage *before, int at) {
    const int branch = before->branches[at % MAX_PATH_STEPS];
    return step->node == before->nodes[at % MAX_PATH_STEPS] && branch >= step->branch &&
           branch <= step->last_branch;
}

// Gives the first step after those of the lineage from `first` on, or NO_STEP.
static int step_after(const guide_set *set, const lineage *before, int first) {
    int step = set->steps[0].child;
    for (int at = first; step != NO_STEP && at < before->depth; at++) {
        while (step != NO_STEP && !is_taken(&set->steps[step], before, at))
            step = set->steps[step].sibling;
        step = step != NO_STEP ? set->steps[step].child : NO_STEP;
    }
    return step;
}

int guides_next(const guide_set *set, const lineage *before) {
    const int oldest = before->depth - (set->length - 1);
    int step = NO_STEP;
    for (int first = oldest > 0 ? oldest : 0; step == NO_STEP && first <= before->depth; first++)
        step = step_after(set, before, first);
    return step;
}

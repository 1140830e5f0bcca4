// Guiding paths in memory: adding to them, and finding what may come next.
#include "host/learners/gp/guides.h"

#include <math.h>
#include <string.h>

#include "host/base/file.h"
#include "host/base/suggest.h"
#include "host/formats/word_lines.h"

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

// ---- Guiding paths to and from a .paths file. docs/kinds/trees.md gives the form.

// ---- Writing

static int write_paths(const guide_set *set, int *path, int depth, text *out) {
    int written = 0;
    const int first = set->steps[path[depth]].child;
    for (int step = first; step != NO_STEP; step = set->steps[step].sibling) {
        path[depth + 1] = step;
        written += write_paths(set, path, depth + 1, out);
    }
    if (first != NO_STEP || depth == 0)
        return written;
    for (int at = 1; at <= depth; at++)
        text_add(out, "%s%s (%.6g)", at > 1 ? ", " : "  ", set->steps[path[at]].label,
                 set->steps[path[at]].probability);
    text_add(out, "\n");
    return 1;
}

// Paths for any tree come first, since after a heading they would be that tree's.
int guides_write(const guide_paths *self, text *out) {
    int path[MAX_PATH_STEPS + 1] = {0};
    int written = 0;
    for (const guide_set *set = self->sets; set < self->sets + self->set_count; set++)
        written += set->tree ? 0 : write_paths(set, path, 0, out);
    for (const guide_set *set = self->sets; set < self->sets + self->set_count; set++) {
        if (!set->tree)
            continue;
        text_add(out, "\ntree %s\n", set->tree);
        written += write_paths(set, path, 0, out);
    }
    return written;
}

// ---- Reading

typedef struct {
    const char *label;
    int node, branch, last_branch;
} known_step;

typedef struct {
    guide_paths *paths;
    const controller *trainee;
    arena pool, line_pool;
    text content, label;
    word_lines in;
    known_step *known; // the controller's own steps, and then the coarser ones that have been met
    int known_count;
    name_index spellings; // of those
    guide_set *set;
    stampede_error *error;
} paths_reader;

#define REFUSE(self, line, ...) lines_refuse(&(self)->in, line, (self)->error, __VA_ARGS__)

// Has self->label stand for the step of this number.
static stampede_status add_spelling(paths_reader *self, int number, const char **copy) {
    *copy = arena_copy(&self->pool, text_string(&self->label), self->label.length);
    if (!*copy || self->label.failed)
        return NO_MEMORY(self->error);
    return name_index_add(&self->pool, &self->spellings, 0, *copy, number, self->error);
}

static stampede_status add_known(paths_reader *self, known_step step) {
    known_step *added;
    ARENA_APPEND(&self->pool, self->known, self->known_count, added, self->error);
    *added = step;
    return add_spelling(self, self->known_count - 1, &added->label);
}

static stampede_status list_steps(paths_reader *self) {
    const tree_language *language = language_of(self->trainee);
    for (int node = 1 - language->tree_count; node < FIRST_OPERATION + language->operation_count;
         node++) {
        for (int branch = 0; node != 0 && (branch == 0 || branch < tree_degree(language, node));
             branch++) {
            self->label.length = 0;
            tree_write_step(self->trainee, node, branch, &self->label);
            TRY(add_known(self, (known_step){NULL, node, branch, branch}));
        }
    }
    return STAMPEDE_OK;
}

// Whether the words are "LOW <= SENSE < HIGH", "SENSE < HIGH" or "SENSE >= LOW", with edges of one
// of the controller's tests.
static bool find_bins(const paths_reader *self, const word_line *line, int first, int end,
                      known_step *found) {
    const bool both = end - first == 5 && line_has(line, first + 1, "<=");
    const int name = both ? first + 2 : first;
    const bool below = line_has(line, name + 1, "<");
    float low = -INFINITY;
    float high = INFINITY;
    if (end - name != 3 || (both && !line_has_number(line, first, &low)) ||
        !(below || (!both && line_has(line, name + 1, ">="))) ||
        !line_has_number(line, name + 2, below ? &high : &low))
        return false;
    const tree_language *language = language_of(self->trainee);
    const int sense = port_find(&self->trainee->senses, line->words[name]);
    for (int i = 0; i < language->operation_count; i++) {
        const tree_operation *test = &language->operations[i];
        if (!test->is_test || test->port != sense)
            continue;
        *found = (known_step){NULL, FIRST_OPERATION + i, tree_branch_from(test, low),
                              tree_branch_from(test, high) - 1};
        if (found->branch >= 0 && found->branch <= found->last_branch)
            return true;
    }
    return false;
}

// Joins the words from `first` up to `end` in self->label: as they are, or `plainly`, with their
// numbers and senses as tree_write_step has them.
static stampede_status spell(paths_reader *self, const word_line *line, int first, int end,
                             bool plainly) {
    self->label.length = 0;
    for (int at = first; at < end; at++) {
        const int sense = plainly ? port_find(&self->trainee->senses, line->words[at]) : -1;
        const char *word = sense >= 0 ? self->trainee->senses.items[sense].name : line->words[at];
        float number;
        text_add_bytes(&self->label, " ", at > first ? 1 : 0);
        if (plainly && !line_has(line, first, "do") && line_has_number(line, at, &number))
            text_add(&self->label, "%s", show_float(number).chars);
        else
            text_add_bytes(&self->label, word, strlen(word));
    }
    return text_status(&self->label, self->error);
}

// Gives the number of the step that the words name, however its numbers are spelt.
static stampede_status find_step(paths_reader *self, const word_line *line, int first, int end,
                                 int *found) {
    TRY(spell(self, line, first, end, false));
    if ((*found = name_index_find(&self->spellings, 0, self->label.chars)) >= 0)
        return STAMPEDE_OK;
    TRY(spell(self, line, first, end, true));
    *found = name_index_find(&self->spellings, 0, self->label.chars);
    known_step coarse;
    if (*found < 0 && find_bins(self, line, first, end, &coarse)) {
        *found = self->known_count;
        TRY(add_known(self, coarse));
    }
    if (*found >= 0) {
        const char *unused;
        TRY(spell(self, line, first, end, false));
        return add_spelling(self, *found, &unused);
    }
    suggestion hint = {.wanted = self->label.chars};
    for (int i = 0; i < self->known_count; i++)
        suggestion_offer(&hint, self->known[i].label);
    return REFUSE(self, line,
                  "'%.200s' is not an action, a call or a sense's bin that these trees have. %s",
                  self->label.chars, suggestion_remedy(&hint));
}

// Reads "LABEL (PROBABILITY)" at *at, and moves *step on to it.
static stampede_status read_step(paths_reader *self, const word_line *line, int *at, int *step) {
    const int first = *at;
    while (*at < line->count && !line_has(line, *at, "(") && !line_has(line, *at, ","))
        ++*at;
    float probability;
    if (*at == first || !line_has(line, *at, "(") ||
        !line_has_number(line, *at + 1, &probability) || !line_has(line, *at + 2, ")") ||
        probability < 0.0f || probability > 1.0f)
        return REFUSE(self, line,
                      "each step needs its probability, from 0 to 1, in brackets. Write a path "
                      "like this: gap_m < 2 (0.25), walk = 1 (0.9), end (1)");
    int number;
    TRY(find_step(self, line, first, *at, &number));
    const known_step known = self->known[number];
    *at += line_has(line, *at + 3, ",") ? 4 : 3;
    if (known.node == END_NODE && *at < line->count)
        return REFUSE(self, line, "nothing follows 'end'. Start another path on a new line.");
    TRY(lines_at(guides_follow(self->paths, self->set, known.label, step, self->error), &self->in,
                 line, self->error));
    guide_step *own = &self->set->steps[*step];
    if (own->line > 0 && own->probability != probability)
        return REFUSE(self, line,
                      "'%s' has the probability %s here, and %s after the same steps in line %d. "
                      "Give it one.",
                      own->label, show_float(probability).chars,
                      show_float((float)own->probability).chars, own->line);
    own->line = own->line > 0 ? own->line : line->number;
    own->probability = probability;
    own->node = known.node;
    own->branch = known.branch;
    own->last_branch = known.last_branch;
    return STAMPEDE_OK;
}

static stampede_status read_heading(paths_reader *self, const word_line *line) {
    const tree_language *language = language_of(self->trainee);
    const int tree = tree_find(language, line->words[1]);
    if (tree < 0) {
        suggestion hint = {.wanted = line->words[1]};
        for (int i = 0; i < language->tree_count; i++)
            suggestion_offer(&hint, language->names[i]);
        return REFUSE(self, line, "the config has no tree or layer '%.80s'. %s", line->words[1],
                      suggestion_remedy(&hint));
    }
    TRY(guides_set_for(self->paths, language->names[tree], &self->set, self->error));
    if (self->set->line > 0)
        return REFUSE(self, line, "line %d already starts the paths of '%s'. Move these there.",
                      self->set->line, self->set->tree);
    self->set->line = line->number;
    return STAMPEDE_OK;
}

static stampede_status read_path(paths_reader *self, const word_line *line) {
    if (!self->set)
        TRY(guides_set_for(self->paths, NULL, &self->set, self->error));
    for (int at = 0, step = 0, length = 1; at < line->count; length++) {
        if (length > MAX_PATH_STEPS)
            return REFUSE(self, line, "a path has at most %d steps. Shorten it.", MAX_PATH_STEPS);
        TRY(read_step(self, line, &at, &step));
        self->set->length = length > self->set->length ? length : self->set->length;
    }
    return STAMPEDE_OK;
}

static stampede_status read_paths(paths_reader *self, const char *path) {
    TRY(file_read_text(path, MEBIBYTES(MAX_PATHS_FILE_MIB), &self->content, self->error));
    self->in = (word_lines){path, text_string(&self->content)};
    TRY(list_steps(self));
    for (word_line line;; arena_destroy(&self->line_pool)) {
        TRY(lines_next(&self->line_pool, &self->in, &line, self->error));
        if (line.count == 0)
            break;
        TRY(line.count == 2 && line_has(&line, 0, "tree") ? read_heading(self, &line)
                                                          : read_path(self, &line));
    }
    return self->paths->step_count > 0
               ? STAMPEDE_OK
               : REFUSE(self, NULL, "there are no paths. 'stampede mine' writes such a file.");
}

stampede_status guides_read(guide_paths *self, const char *path, const controller *trainee,
                            stampede_error *error) {
    paths_reader reader = {self, trainee, .error = error};
    const stampede_status status = read_paths(&reader, path);
    text_destroy(&reader.content);
    text_destroy(&reader.label);
    arena_destroy(&reader.pool);
    arena_destroy(&reader.line_pool);
    return status;
}

// One tree being counted.
typedef struct {
    miner *owner;
    guide_set *set, *used;
    const controller *trainee;
    const float *genes;
    stampede_error *error;
    struct {
        int after, ends; // the place after its subtree, and the ends of paths in that
    } nodes[TREE_MOST_NODES];
} tree_count;

// Gives the tree's size.
static int measure_subtrees(tree_count *self) {
    const tree_language *language = language_of(self->trainee);
    const int size = tree_skip(language, self->genes, 0);
    for (int at = size - 1; at >= 0; at--) {
        int after = at + 1;
        int ends = self->genes[at] == END_NODE;
        for (int left = tree_degree(language, (int)self->genes[at]); left > 0; left--) {
            ends += self->nodes[after].ends;
            after = self->nodes[after].after;
        }
        self->nodes[at].after = after;
        self->nodes[at].ends = ends;
    }
    return size;
}

// An operation is known by all its steps together.
static stampede_status note_operation(tree_count *self, int node) {
    text *label = &self->owner->label;
    label->length = 0;
    for (int branch = 0; branch < tree_degree(language_of(self->trainee), node); branch++)
        tree_write_step(self->trainee, node, branch, label);
    TRY(text_status(label, self->error));
    int step = 0;
    return guides_follow(&self->owner->used, self->used, label->chars, &step, self->error);
}

// Counts what goes on from `step` at the node `at`, for `left` more steps. A step counts once for
// each path from the root to an end that takes it.
static stampede_status count_from(tree_count *self, int at, int step, int left) {
    const tree_language *language = language_of(self->trainee);
    const int node = (int)self->genes[at];
    const int degree = tree_degree(language, node);
    text *label = &self->owner->label;
    for (int branch = 0, first = at + (degree > 0); branch == 0 || branch < degree; branch++) {
        int taken = step;
        label->length = 0;
        tree_write_step(self->trainee, node, branch, label);
        TRY(text_status(label, self->error));
        TRY(guides_follow(&self->owner->paths, self->set, label->chars, &taken, self->error));
        self->set->steps[taken].count += self->nodes[first].ends;
        if (degree > 0 && left > 1)
            TRY(count_from(self, first, taken, left - 1));
        first = self->nodes[first].after;
    }
    return STAMPEDE_OK;
}

stampede_status miner_add(miner *self, const char *name, const controller *trainee,
                          const float *genes, stampede_error *error) {
    tree_count tree = {self, .trainee = trainee, .genes = genes, .error = error};
    TRY(guides_set_for(&self->paths, name, &tree.set, error));
    TRY(guides_set_for(&self->used, name, &tree.used, error));
    for (int at = 0, end = measure_subtrees(&tree); at < end; at++) {
        if (genes[at] == END_NODE) // no path starts with one
            continue;
        TRY(note_operation(&tree, (int)genes[at]));
        TRY(count_from(&tree, at, 0, (int)self->rules->length));
    }
    return STAMPEDE_OK;
}

// What a step's count is divided by.
typedef struct {
    double previous, first, all, operations;
} divisors;

static double probability_of(double count, bool is_first, int first, int next, divisors by) {
    if (is_first)
        return first == FIRST_UNIFORM ? 1.0 / by.operations : count / by.all;
    return count / (next == NEXT_OF_PREVIOUS ? by.previous
                    : next == NEXT_OF_FIRST  ? by.first
                                             : by.all);
}

static void finish_children(const mining_rules *rules, guide_step *steps, int parent, divisors by) {
    const bool is_first = parent == 0;
    for (int *link = &steps[parent].child; *link != NO_STEP;) {
        guide_step *step = &steps[*link];
        const double weight =
            probability_of(step->count, is_first, rules->prune_first, rules->prune_next, by);
        if ((float)weight < (is_first ? rules->min_first : rules->min_next)) {
            *link = step->sibling;
            continue;
        }
        step->probability = probability_of(step->count, is_first, rules->first, rules->next, by);
        finish_children(
            rules, steps, *link,
            (divisors){step->count, is_first ? step->count : by.first, by.all, by.operations});
        link = &step->sibling;
    }
}

void miner_finish(miner *self) {
    for (int i = 0; i < self->paths.set_count; i++) {
        guide_step *steps = self->paths.sets[i].steps;
        divisors by = {.operations = self->used.sets[i].step_count - 1};
        for (int first = steps[0].child; first != NO_STEP; first = steps[first].sibling)
            by.all += steps[first].count;
        finish_children(self->rules, steps, 0, by);
    }
}

void miner_destroy(miner *self) {
    arena_destroy(&self->paths.pool);
    arena_destroy(&self->used.pool);
    text_destroy(&self->label);
}

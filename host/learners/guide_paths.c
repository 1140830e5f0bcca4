// Guiding paths in memory and as text. docs/trees.md gives the form.
#include "host/learners/guide_paths.h"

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
    int last = NO_STEP;
    for (int child = set->steps[*step].child; child != NO_STEP; child = set->steps[child].sibling) {
        last = child;
        if (same_name(set->steps[child].label, label)) {
            *step = child;
            return STAMPEDE_OK;
        }
    }
    if (set->step_count == MAX_GUIDE_STEPS)
        return BAD_INPUT(error, "the paths have more than %s steps. Use fewer or shorter ones.",
                         show_count(MAX_GUIDE_STEPS).chars);
    guide_step *added;
    ARENA_APPEND(&self->pool, set->steps, set->step_count, added, error);
    *(last == NO_STEP ? &set->steps[*step].child : &set->steps[last].sibling) = set->step_count - 1;
    *step = set->step_count - 1;
    added->label = arena_format(&self->pool, "%s", label);
    return added->label ? STAMPEDE_OK : NO_MEMORY(error);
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
    const controller *brain;
    arena pool;
    text content, label;
    word_lines in;
    known_step *known;
    int known_count;
    guide_set *set;
    stampede_error *error;
} paths_reader;

#define REFUSE(self, line, ...) lines_refuse(&(self)->in, line, (self)->error, __VA_ARGS__)

static stampede_status list_steps(paths_reader *self) {
    const tree_language *language = language_of(self->brain);
    for (int node = 1 - language->tree_count; node < FIRST_OPERATION + language->operation_count;
         node++) {
        for (int branch = 0; node != 0 && (branch == 0 || branch < tree_degree(language, node));
             branch++) {
            self->label.length = 0;
            tree_write_step(self->brain, node, branch, &self->label);
            known_step *added;
            ARENA_APPEND(&self->pool, self->known, self->known_count, added, self->error);
            *added = (known_step){arena_format(&self->pool, "%s", text_string(&self->label)), node,
                                  branch, branch};
            if (!added->label || self->label.failed)
                return NO_MEMORY(self->error);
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
    const tree_language *language = language_of(self->brain);
    const int sense = port_find(&self->brain->senses, line->words[name]);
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

// Finds the step that the words from `first` up to `end` name, however its numbers are spelt.
static stampede_status find_step(paths_reader *self, const word_line *line, int first, int end,
                                 known_step *found) {
    self->label.length = 0;
    for (int at = first; at < end; at++) {
        float number;
        const bool is_number = !line_has(line, first, "do") && line_has_number(line, at, &number);
        text_add(&self->label, "%s%s", at > first ? " " : "",
                 is_number ? show_float(number).chars : line->words[at]);
    }
    TRY(text_status(&self->label, self->error));
    for (int i = 0; i < self->known_count; i++) {
        *found = self->known[i];
        if (same_name(found->label, self->label.chars))
            return STAMPEDE_OK;
    }
    if (find_bins(self, line, first, end, found)) {
        found->label = self->label.chars;
        return STAMPEDE_OK;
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
    known_step known = {0};
    TRY(find_step(self, line, first, *at, &known));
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
    const tree_language *language = language_of(self->brain);
    if (tree_find(language, line->words[1]) >= 0)
        return guides_set_for(self->paths, line->words[1], &self->set, self->error);
    suggestion hint = {.wanted = line->words[1]};
    for (int i = 0; i < language->tree_count; i++)
        suggestion_offer(&hint, language->names[i]);
    return REFUSE(self, line, "the config has no tree or layer '%.80s'. %s", line->words[1],
                  suggestion_remedy(&hint));
}

static stampede_status read_paths(paths_reader *self, const char *path) {
    TRY(file_read_text(path, MEBIBYTES(64), &self->content, self->error));
    TRY(lines_read(&self->pool, path, text_string(&self->content), &self->in, self->error));
    TRY(list_steps(self));
    bool any = false;
    for (const word_line *line = self->in.lines; line < self->in.lines + self->in.count; line++) {
        if (line->count == 2 && line_has(line, 0, "tree")) {
            TRY(read_heading(self, line));
            continue;
        }
        if (!self->set)
            TRY(guides_set_for(self->paths, NULL, &self->set, self->error));
        for (int at = 0, step = 0, length = 1; at < line->count; length++) {
            if (length > MAX_PATH_STEPS)
                return REFUSE(self, line, "a path has at most %d steps. Shorten it.",
                              MAX_PATH_STEPS);
            TRY(read_step(self, line, &at, &step));
            self->set->length = length > self->set->length ? length : self->set->length;
        }
        any = true;
    }
    return any ? STAMPEDE_OK
               : REFUSE(self, NULL, "there are no paths. 'stampede mine' writes such a file.");
}

stampede_status guides_read(guide_paths *self, const char *path, const controller *brain,
                            stampede_error *error) {
    paths_reader reader = {self, brain, .error = error};
    const stampede_status status = read_paths(&reader, path);
    text_destroy(&reader.content);
    text_destroy(&reader.label);
    arena_destroy(&reader.pool);
    return status;
}

// Reads strategy trees from indented text. docs/kinds/trees.md gives the form.
#include <math.h>
#include <string.h>

#include "host/base/file.h"
#include "host/base/suggest.h"
#include "host/controllers/tree/tree.h"
#include "host/formats/word_lines.h"

typedef struct {
    controller *controller;
    tree_language *language;
    const task_ports *task; // or null
    arena pool;
    word_lines in;
    word_line *lines;
    int line_count, next;
    float genes[TREE_MOST_NODES];
    int count;
    int depth;
    stampede_error *error;
} tree_reader;

#define REFUSE(self, line, ...) lines_refuse(&(self)->in, line, (self)->error, __VA_ARGS__)
#define TRY_AT(self, line, call) TRY(lines_at(call, &(self)->in, line, (self)->error))

static bool is_action(const word_line *line) {
    return line_has(line, 1, "=");
}

static bool starts_with(const word_line *line, const char *keyword) {
    return line && line_has(line, 0, keyword) && !is_action(line);
}

// The next line of this tree, or null.
static const word_line *peek(const tree_reader *self) {
    const word_line *line = self->next < self->line_count ? &self->lines[self->next] : NULL;
    return starts_with(line, "tree") ? NULL : line;
}

static stampede_status add_node(tree_reader *self, int node) {
    if (self->count == TREE_MOST_NODES)
        return REFUSE(self, &self->lines[self->next - 1],
                      "the trees have more than %d nodes, counting their ends. Give a part that "
                      "recurs a name, and call it with 'do'.",
                      TREE_MOST_NODES);
    self->genes[self->count++] = (float)node;
    return STAMPEDE_OK;
}

// With no task, a port's range is whatever holds the numbers that the text gives it.
static stampede_status find_port(tree_reader *self, bool is_sense, const char *name, float number,
                                 int *found) {
    port_list *ports = is_sense ? &self->controller->senses : &self->controller->actions;
    *found = port_find(ports, name);
    if (*found < 0) {
        port fresh = {name, is_sense ? number : 0.0f, is_sense ? number : (float)(number == 0.0f)};
        if (self->task) {
            const port_list *offered = is_sense ? &self->task->senses : &self->task->actions;
            const int place = port_find(offered, name);
            if (place < 0)
                return port_refuse(offered, is_sense ? "sense" : "action", name, self->error);
            fresh = offered->items[place];
        }
        *found = ports->count;
        TRY(port_add(&self->controller->pool, ports, &fresh, self->error));
    }
    port *chosen = &ports->items[*found];
    const float margin = is_sense ? 1.0f + fabsf(number) : 0.0f;
    if (!self->task) {
        chosen->low = fminf(chosen->low, number - margin);
        chosen->high = fmaxf(chosen->high, number + margin);
    }
    return STAMPEDE_OK;
}

static stampede_status read_number(tree_reader *self, const word_line *line, int place,
                                   float *number) {
    double written;
    if (place + 1 == line->count && line_has_number(line, place, number) &&
        fabsf(*number) <= 1e30f && parse_real(line->words[place], &written))
        return lines_at(check_whole_in_float(line->words[place], written, self->error), &self->in,
                        line, self->error);
    return REFUSE(self, line,
                  "this line must end with one number after '%s', such as 0.5. Write one action "
                  "or one comparison on a line.",
                  line->words[place - 1]);
}

static stampede_status read_action(tree_reader *self, const word_line *line) {
    float value = 0.0f;
    tree_operation action = {.numbers = &value, .count = 1};
    int node;
    TRY(read_number(self, line, 2, &value));
    TRY_AT(self, line, find_port(self, false, line->words[0], value, &action.port));
    TRY_AT(self, line, tree_add_operation(self->controller, action, &node, self->error));
    return add_node(self, node);
}

static stampede_status read_call(tree_reader *self, const word_line *line) {
    const tree_language *language = self->language;
    if (line->count != 2)
        return REFUSE(self, line, "'do' takes one tree's name. Write: do NAME");
    const int called = tree_find(language, line->words[1]);
    if (called >= 0 && called < language->tree_count - 1)
        return add_node(self, -1 - called);
    suggestion hint = {.wanted = line->words[1]};
    for (int i = 0; i < language->tree_count - 1; i++)
        suggestion_offer(&hint, language->names[i]);
    return REFUSE(
        self, line, "there is no tree '%.80s' above this one, and a tree calls only those. %s",
        line->words[1], language->tree_count > 1 ? suggestion_remedy(&hint) : "Write it above.");
}

// Where the sense's name is in an `if`, `elif` or `else if` line; else 0.
static int sense_place(const word_line *line) {
    if (starts_with(line, "else"))
        return line_has(line, 1, "if") ? 2 : 0;
    return starts_with(line, "if") || starts_with(line, "elif") ? 1 : 0;
}

static stampede_status read_block(tree_reader *self, int outer);

static stampede_status read_branch(tree_reader *self, const word_line *line, tree_operation *test,
                                   float *edges) {
    const int place = sense_place(line);
    float edge = 0.0f;
    if (!line_has(line, place + 1, "<"))
        return REFUSE(self, line,
                      "a test is written 'if SENSE < NUMBER'. Put what is done for higher values "
                      "under 'elif' or 'else'.");
    TRY(read_number(self, line, place + 2, &edge));
    if (test->count > 0 && edge <= edges[test->count - 1])
        return REFUSE(self, line,
                      "this branch is never taken, since %s is not above the %s before it. Put the "
                      "numbers in rising order.",
                      show_float(edge).chars, show_float(edges[test->count - 1]).chars);
    if (test->count == TREE_MOST_NUMBERS)
        return REFUSE(self, line, "a test has at most %d numbers. Go on under 'else'.",
                      TREE_MOST_NUMBERS);
    edges[test->count++] = edge;
    TRY_AT(self, line, find_port(self, true, line->words[place], edge, &test->port));
    self->next++;
    return read_block(self, line->indent);
}

// The branches that name one sense are one node. An `elif` that names another starts a test of its
// own, in the last branch.
static stampede_status read_test(tree_reader *self, const word_line *first) {
    float edges[TREE_MOST_NUMBERS];
    tree_operation test = {true, .numbers = edges};
    const int place = self->count;
    if (++self->depth > MAX_TREE_DEPTH)
        return REFUSE(self, first,
                      "tests nest more than %d deep. Give a part a name, and call it with 'do'.",
                      MAX_TREE_DEPTH);
    TRY(add_node(self, END_NODE));
    const word_line *line = first;
    do {
        TRY(read_branch(self, line, &test, edges));
        line = peek(self);
        if (line && (line->indent != first->indent ||
                     !(starts_with(line, "elif") || starts_with(line, "else"))))
            line = NULL;
    } while (sense_place(line) &&
             line_has(line, sense_place(line), first->words[sense_place(first)]));
    if (!line) {
        TRY(add_node(self, END_NODE));
    } else if (sense_place(line)) {
        TRY(read_test(self, line));
    } else {
        if (line->count > 1)
            return REFUSE(self, line, "'else' stands alone. Indent what follows it on a new line.");
        self->next++;
        TRY(read_block(self, line->indent));
    }
    int node;
    TRY_AT(self, first, tree_add_operation(self->controller, test, &node, self->error));
    self->genes[place] = (float)node;
    self->depth--;
    return STAMPEDE_OK;
}

// Sets *closed if nothing may follow it.
static stampede_status read_line(tree_reader *self, const word_line *line, bool *closed) {
    *closed = starts_with(line, "if") || (starts_with(line, "end") && line->count == 1);
    if (starts_with(line, "if"))
        return read_test(self, line);
    self->next++;
    if (*closed)
        return add_node(self, END_NODE);
    if (is_action(line))
        return read_action(self, line);
    if (starts_with(line, "do"))
        return read_call(self, line);
    if (starts_with(line, "elif") || starts_with(line, "else"))
        return REFUSE(self, line, "this '%s' follows no 'if'. Indent it as far as its 'if'.",
                      line->words[0]);
    return REFUSE(self, line,
                  "'%.80s' starts no operation. Write 'ACTION = NUMBER', 'if SENSE < NUMBER', "
                  "'do TREE' or 'end'.",
                  line->words[0]);
}

// Reads the lines that are indented further than `outer`, as one subtree.
static stampede_status read_block(tree_reader *self, int outer) {
    const word_line *first = peek(self);
    bool closed = false;
    for (const word_line *line; (line = peek(self)) && line->indent > outer;) {
        if (line->indent != first->indent)
            return REFUSE(self, line,
                          "this line is not indented like line %d, nor under a test. Line it up.",
                          first->number);
        if (closed)
            return REFUSE(self, line,
                          "nothing follows an 'end' or a test's last branch, since branches never "
                          "join again. Put this in each branch, or give the test a tree of its own "
                          "and call it with 'do'.");
        TRY(read_line(self, line, &closed));
    }
    return closed ? STAMPEDE_OK : add_node(self, END_NODE);
}

static stampede_status read_tree(tree_reader *self) {
    tree_language *language = self->language;
    const word_line *line = &self->lines[self->next];
    const bool named = starts_with(line, "tree");
    if (named && line->count != 2)
        return REFUSE(self, line, "'tree' takes one name. Write: tree NAME");
    const char *name = named ? line->words[1] : "main";
    if (tree_name_fault(language, name))
        return REFUSE(self, line, "'%.80s' %s.", name, tree_name_fault(language, name));
    name = arena_format(&self->controller->pool, "%s", name);
    if (!name)
        return NO_MEMORY(self->error);
    language->names[language->tree_count++] = name;
    self->next += named;
    TRY(read_block(self, -1));
    if (!named && self->next < self->line_count)
        return REFUSE(self, line, "these lines belong to no tree. Write 'tree NAME' above them.");
    return STAMPEDE_OK;
}

// A node takes at most two lines, so a text with more than these is refused before they run out.
static stampede_status read_lines(tree_reader *self) {
    while (self->line_count < 3 * TREE_MOST_NODES) {
        word_line line;
        TRY(lines_next(&self->pool, &self->in, &line, self->error));
        if (line.count == 0)
            break;
        ARENA_ADD(&self->pool, self->lines, self->line_count, self->error, line);
    }
    return STAMPEDE_OK;
}

// An optional first line. A config that gives more than 1 overrides it.
static stampede_status read_interval(tree_reader *self) {
    const word_line *line = self->line_count > 0 ? self->lines : NULL;
    if (!starts_with(line, "decision_ticks"))
        return STAMPEDE_OK;
    int64_t ticks;
    if (line->count != 2 || !parse_integer(line->words[1], &ticks) || ticks < 1 ||
        ticks > MAX_DECISION_TICKS)
        return REFUSE(self, line,
                      "'decision_ticks' takes a whole number from 1 to %d. Write: decision_ticks 2",
                      MAX_DECISION_TICKS);
    if (self->controller->decision_ticks == 1)
        self->controller->decision_ticks = ticks;
    self->next++;
    return STAMPEDE_OK;
}

static stampede_status read_trees(tree_reader *self, int room) {
    controller *control = self->controller;
    TRY(read_lines(self));
    TRY(read_interval(self));
    if (self->next == self->line_count)
        return REFUSE(self, NULL, "there is no tree. Write one operation on each line.");
    while (self->next < self->line_count)
        TRY(read_tree(self));
    control->gene_count = control->value_count = self->count > room ? self->count : room;
    control->memory_count = self->language->tree_count;
    control->genes =
        arena_take(&control->pool, (size_t)control->gene_count, sizeof *control->genes);
    if (!control->genes)
        return NO_MEMORY(self->error);
    memcpy(control->genes, self->genes, (size_t)self->count * sizeof *self->genes);
    return STAMPEDE_OK;
}

stampede_status tree_read(controller *self, const char *file, const char *content,
                          const task_ports *task, int room, stampede_error *error) {
    tree_reader reader = {self, self->detail, task, .in = {file, content}, .error = error};
    const stampede_status status = read_trees(&reader, room);
    arena_destroy(&reader.pool);
    return status;
}

stampede_status tree_read_file(controller *self, const char *path, const task_ports *task, int room,
                               stampede_error *error) {
    text content = {0};
    stampede_status status = file_read_text(path, MEBIBYTES(4), &content, error);
    if (status == STAMPEDE_OK)
        status = tree_read(self, path, text_string(&content), task, room, error);
    text_destroy(&content);
    self->genes_are_set = true;
    return status;
}

// A behaviour as people read it: its YAML with the tuned values, its plans, and its diagram.
#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/controllers/behaviour/model.h"

enum {
    MOST_PLANS_SHOWN = 64
};

// Rounds to a power of ten that gives the range 1,000 to 10,000 steps.
float range_value(const number_range *range, float gene) {
    if (gene == range->start)
        return gene;
    const double width = (double)range->high - range->low;
    double up = 1.0;
    double down = 1.0;
    while (width * up < 1000.0)
        up *= 10.0;
    while (width / down >= 10000.0)
        down *= 10.0;
    const float value = (float)(floor(gene * up / down + 0.5) * down / up);
    return stampede_clamp(value, range->low, range->high);
}

// ---- YAML

static void write_value(const behaviour *own, int index, const float *genes, text *out) {
    const number_range *range = &own->ranges[index];
    const char *content = own->files[range->file].content;
    const float value = range_value(range, genes[index]);
    const text_span written = range->written;
    if (written.end > written.start &&
        stampede_float_bits(value) == stampede_float_bits(range->start)) {
        text_add_bytes(out, content + written.start, written.end - written.start);
        return;
    }
    // A minus or a word that stood before the old number must not join the new one.
    const char *old = content + written.start;
    if (old[-1] == '-')
        text_add(out, "%s", strchr("+-", *old) && !signbit(value) ? "+" : "");
    else if (!strchr(" \n(\"'*/+<>=,", old[-1]))
        text_add(out, " ");
    text_add(out, "%s", show_float(value).chars);
}

// The first range that starts within the span, or null.
static const number_range *first_range(const behaviour *own, int file, text_span span) {
    const number_range *found = NULL;
    for (int i = 0; i < own->range_count; i++) {
        const number_range *each = &own->ranges[i];
        if (each->file == file && each->written.start >= span.start &&
            each->written.start < span.end)
            span.end = (found = each)->written.start;
    }
    return found;
}

void behaviour_write(const behaviour *own, int file, text_span span, const float *genes,
                     const char *const *paths, text *out) {
    const behaviour_file *source = &own->files[file];
    for (size_t at = span.start; at < span.end;) {
        const number_range *range = first_range(own, file, (text_span){at, span.end});
        text_span next = range ? range->written : (text_span){span.end, span.end};
        const file_use *use = NULL;
        for (int i = 0; paths && i < source->use_count; i++) {
            const file_use *each = &source->uses[i];
            if (each->written.start >= at && each->written.start < next.start &&
                strcmp(each->path, paths[each->file]) != 0)
                next = (use = each)->written;
        }
        text_add_bytes(out, source->content + at, next.start - at);
        at = next.end;
        if (use) {
            text_add_quoted(out, paths[use->file]);
        } else if (range) {
            write_value(own, (int)(range - own->ranges), genes, out);
            if (next.start == next.end) {
                text_add(out, " (%.*s)", (int)(range->end - at), source->content + at);
                at = range->end;
            }
        }
    }
}

int behaviour_piece_count(const controller *self) {
    return ((const behaviour *)self->detail)->file_count;
}

behaviour_piece behaviour_piece_at(const controller *self, int index) {
    const behaviour_file *file = &((const behaviour *)self->detail)->files[index];
    return (behaviour_piece){file->path, file->content ? NULL : &self->parts[file->part]};
}

// A stretch of the first file, and what replaces it.
typedef struct {
    text_span span;
    text words;
} text_edit;

// Gives a top-level key the value. If the file lacks the key, it is added only where `is_needed`.
static text_edit set_key(const behaviour *own, const char *key, const char *value, bool is_needed) {
    const behaviour_file *file = &own->files[0];
    const yaml_item *top = file->tree;
    const yaml_entry *entry = yaml_find(top, key);
    const size_t start = top->whole.start;
    text_edit edit = {entry ? entry->value->whole : (text_span){start, start}};
    int column = 0;
    while ((size_t)column < start && file->content[start - (size_t)column - 1] != '\n')
        column++;
    if (entry)
        text_add(&edit.words, "%s", value);
    else if (is_needed)
        text_add(&edit.words, "%s: %s%s\n%*s", key, value, top->is_flow ? "," : "", column, "");
    return edit;
}

void behaviour_write_piece(const controller *self, int index, const char *const *paths, text *out) {
    const behaviour *own = self->detail;
    // The config and the task override the file, which must say so to act alike without them.
    text_edit edits[2] = {0};
    if (index == 0)
        edits[0] = set_key(own, "decision_ticks", show_double((double)self->decision_ticks).chars,
                           self->decision_ticks > 1);
    if (index == 0 && paths && own->reads_time && self->tick_seconds > 0.0f)
        edits[1] = set_key(own, "tick_seconds", show_float(self->tick_seconds).chars, true);
    const int first = edits[1].span.start < edits[0].span.start;
    text whole = {0};
    size_t done = 0;
    for (int i = 0; i < COUNT_OF(edits); i++) {
        text_edit *edit = &edits[i ^ first];
        behaviour_write(own, index, (text_span){done, edit->span.start}, self->genes, paths,
                        &whole);
        text_add(&whole, "%s", text_string(&edit->words));
        out->failed |= edit->words.failed;
        text_destroy(&edit->words);
        done = edit->span.end;
    }
    behaviour_write(own, index, (text_span){done, strlen(own->files[index].content)}, self->genes,
                    paths, &whole);
    out->failed |= whole.failed;
    // An earlier export's stamp no longer holds.
    char *rest = whole.chars;
    for (const char *line; rest && (line = next_line(&rest));) {
        if (line[0] != '#' || !stamp_find(line))
            text_add(out, "%s\n", line);
    }
    text_destroy(&whole);
}

// ---- Describing

static void describe_plan(const behaviour_plan *plan, const plan_problem *problem,
                          const plan_solution *solved, unsigned situation, text *out) {
    const unsigned sensed = ((1U << problem->fact_count) - 1U) & ~plan->fixed.named;
    text_add(out, "  %s", sensed ? "" : "always");
    behaviour_write_facts(plan, (fact_set){sensed, situation & sensed}, out);
    if (solved->first[situation] < 0) {
        text_add(out, ": %s\n",
                 solved->first[situation] == NO_PLAN ? "no plan" : "the goal is met");
        return;
    }
    const char *joint = ": ";
    for (unsigned now = situation; solved->first[now] >= 0; joint = ", ") {
        text_add(out, "%s%s", joint, plan->names[solved->first[now]]);
        now = facts_apply(problem->operators[solved->first[now]].gives, now);
    }
    text_add(out, " (cost %.6g)\n", solved->costs[situation]);
}

static void describe_plans(const controller *self, const behaviour_state *state, text *out) {
    const plan_problem problem = behaviour_problem(self->detail, state->plan, self->genes);
    plan_solution solved;
    plan_solve(&problem, &solved);
    text_add(out, "\nplans%s%s\n", state->path[0] ? " of " : "", state->path);
    int count = 0;
    for (unsigned situation = 0; situation < 1U << problem.fact_count; situation++) {
        if (facts_hold(state->plan->fixed, situation) && count++ < MOST_PLANS_SHOWN)
            describe_plan(state->plan, &problem, &solved, situation, out);
    }
    if (count > MOST_PLANS_SHOWN)
        text_add(out, "  and %d more\n", count - MOST_PLANS_SHOWN);
}

void behaviour_describe(const controller *self, text *out) {
    const behaviour *own = self->detail;
    for (int i = 0; i < own->file_count; i++) {
        const behaviour_file *file = &own->files[i];
        if (i > 0)
            text_add(out, "\n%s: %s\n", file->path,
                     file->content ? "behaviour" : self->parts[file->part].kind->name);
        if (file->content)
            behaviour_write_piece(self, i, NULL, out);
        else
            controller_describe(&self->parts[file->part], out);
    }
    for (int i = 0; i < own->state_count; i++) {
        if (own->states[i].plan)
            describe_plans(self, &own->states[i], out);
    }
}

// ---- Drawing

// A condition on one line, with the tuned values and without their ranges.
static void write_condition(const behaviour *own, int file, text_span span, const float *genes,
                            text *out) {
    const char *content = own->files[file].content;
    for (size_t at = span.start; at < span.end;) {
        const number_range *range = first_range(own, file, (text_span){at, span.end});
        while (at < (range ? range->written.start : span.end)) {
            const size_t blanks = strspn(content + at, " \t\n");
            text_add_bytes(out, blanks > 0 ? " " : content + at, 1);
            at += blanks > 0 ? blanks : 1;
        }
        if (range) {
            text_add(out, "%s", show_float(range_value(range, genes[range - own->ranges])).chars);
            at = range->end;
        }
    }
}

static stampede_status draw_transition(const behaviour *own, int from, const transition *way,
                                       const float *genes, diagram *out, stampede_error *error) {
    const int base = out->node_count - own->state_count;
    text label = {0};
    write_condition(own, own->states[from].file, way->written.value->inner, genes, &label);
    const stampede_status status =
        label.failed
            ? NO_MEMORY(error)
            : diagram_add_link(
                  out, (diagram_link){base + from, base + way->to, text_string(&label)}, error);
    text_destroy(&label);
    return status;
}

// A state's node has the state's number.
stampede_status behaviour_draw(const controller *self, const float *genes, diagram *out,
                               stampede_error *error) {
    static const char *const edges[] = {
        [BY_STRONGEST] = "if strongest", [BY_BLEND] = "blended", [BY_PLAN] = "if planned"};
    const behaviour *own = self->detail;
    const int base = out->node_count;
    for (int i = 0; i < own->state_count; i++) {
        const behaviour_state *state = &own->states[i];
        const behaviour_state *parent = i > 0 ? &own->states[state->parent] : NULL;
        const diagram_node node = {parent ? base + state->parent : NO_NODE,
                                   state_is_leaf(own, i) ? NODE_STATE : NODE_GROUP,
                                   state->name[0] ? state->name
                                   : parent       ? path_name(own->files[state->file].path)
                                                  : "behaviour",
                                   !parent || parent->uses ? NULL
                                   : parent->choice == BY_TRANSITIONS && parent->first == i
                                       ? "start"
                                       : edges[parent->choice]};
        TRY(diagram_add_node(out, node, error));
    }
    for (int i = 0; i < own->state_count; i++) {
        for (int k = 0; k < own->states[i].transition_count; k++)
            TRY(draw_transition(own, i, &own->states[i].transitions[k], genes, out, error));
    }
    return STAMPEDE_OK;
}

const char *behaviour_state_path(const controller *self, int index) {
    const behaviour *own = self->detail;
    return index < own->state_count ? own->states[index].path : NULL;
}

int behaviour_name_state(const controller *self, const float *memory, text *out) {
    const behaviour *own = self->detail;
    const float number = memory[BEHAVIOUR_STATE];
    if (!(number >= 1.0f && number <= (float)own->state_count))
        return NO_NODE;
    text_add(out, "%s", own->states[(int)number - 1].path);
    return (int)number - 1;
}

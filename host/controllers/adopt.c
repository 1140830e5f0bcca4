#include "host/controllers/adopt.h"

#include <string.h>

#include "host/controllers/human.h"
#include "host/controllers/kinds.h"

enum {
    MOST_NAMES_SHOWN = 12
};

// Adds a line that names the `ports` which `others` lack or, if `changed`, have with other limits.
// Gives how many there are.
static int note_ports(const port_list *ports, const port_list *others, bool changed,
                      const char *what, const char *title, text *notes) {
    int count = 0;
    for (const port *each = ports->items; each < ports->items + ports->count; each++) {
        const int other = port_find(others, each->name);
        if (changed ? other < 0 || ports_allow_the_same(each, &others->items[other]) : other >= 0)
            continue;
        if (count == 0)
            text_add(notes, "  %s %s: %s", what, title, each->name);
        else if (count < MOST_NAMES_SHOWN)
            text_add(notes, ", %s", each->name);
        count++;
    }
    if (count > MOST_NAMES_SHOWN)
        text_add(notes, " and %d more", count - MOST_NAMES_SHOWN);
    text_add(notes, count > 0 ? "\n" : "");
    return count;
}

// Gives how many of the `ports` there were before.
static int compare_ports(const port_list *ports, const port_list *before, const char *what,
                         text *notes) {
    const int added = note_ports(ports, before, false, what, "that are new", notes);
    note_ports(before, ports, false, what, "that are gone", notes);
    note_ports(ports, before, true, what, "with other limits, near which it may act otherwise",
               notes);
    return ports->count - added;
}

static bool starts_with_ports(const port_list *ports, const port_list *first) {
    bool same = first->count <= ports->count;
    for (int i = 0; same && i < first->count; i++)
        same = same_name(first->items[i].name, ports->items[i].name);
    return same;
}

static uint64_t own_digest(const controller *control, const float *genes) {
    archive store = {0};
    control->kind->save(control, genes, &store, "controller");
    const uint64_t digest = archive_digest(&store);
    archive_destroy(&store);
    return digest;
}

// For a kind with no hook. The genes mean the same if they make the same datasets, and the ports
// that those number have kept their places.
static stampede_status adopt_genes(controller *self, const controller *earlier,
                                   stampede_error *error) {
    if (!starts_with_ports(&self->senses, &earlier->senses) ||
        !starts_with_ports(&self->actions, &earlier->actions))
        return BAD_INPUT(
            error,
            "a controller of the kind %s carries over only if its senses and actions "
            "keep their order, with any new ones last. Restore that order, or leave out --from.",
            self->kind->name);
    if (self->kind->length || self->gene_count != earlier->gene_count ||
        !controller_genes_are_legal(self, earlier->genes) ||
        own_digest(self, earlier->genes) != own_digest(earlier, earlier->genes))
        return BAD_INPUT(error,
                         "a controller of the kind %s carries over only into one that is built "
                         "alike. Give the config's controller the keys that this one was trained "
                         "with, or leave out --from.",
                         self->kind->name);
    memcpy(self->genes, earlier->genes, (size_t)self->gene_count * sizeof *self->genes);
    return STAMPEDE_OK;
}

static void note_limits(const controller *self, const controller *earlier, text *notes) {
    text now = {0}, before = {0};
    human_describe(self, &now);
    human_describe(earlier, &before);
    if (strcmp(text_string(&now), text_string(&before)) != 0)
        text_add(notes, "  its human limits were: %s\n  they are now the config's: %s\n",
                 text_string(&before), text_string(&now));
    text_destroy(&now);
    text_destroy(&before);
}

static stampede_status adopt(controller *self, const controller *earlier, text *details,
                             text *notes, stampede_error *error) {
    if (self->kind != earlier->kind)
        return BAD_INPUT(
            error,
            "this controller is of the kind %s, and the config trains the kind %s. "
            "Nothing carries over between kinds: change controller.kind, or leave out --from.",
            earlier->kind->name, self->kind->name);
    const bool reads = !self->kind->ignores_senses;
    const int senses =
        reads ? compare_ports(&self->senses, &earlier->senses, "senses", details) : 0;
    const int actions = compare_ports(&self->actions, &earlier->actions, "actions", details);
    if (actions == 0 || (reads && senses == 0))
        return BAD_INPUT(error,
                         "none of its %s, such as '%s', is one of the new controller's. They are "
                         "matched by name: give them their old names, or leave out --from.",
                         actions > 0 ? "senses" : "actions",
                         (actions > 0 ? earlier->senses : earlier->actions).items[0].name);
    if (self->decision_ticks != earlier->decision_ticks)
        text_add(details, "  controller.decision_ticks was %d and is now %d\n",
                 (int)earlier->decision_ticks, (int)self->decision_ticks);
    note_limits(self, earlier, details);
    TRY(self->kind->adopt ? self->kind->adopt(self, earlier, details, error)
                          : adopt_genes(self, earlier, error));
    self->genes_are_set = true;
    text_add(notes, "starting from %s: ", earlier->name);
    if (reads)
        text_add(notes, "%d of %d senses and ", senses, self->senses.count);
    text_add(notes, "%d of %d actions carry over\n%s", actions, self->actions.count,
             text_string(details));
    TRY(text_status(details, error));
    return text_status(notes, error);
}

stampede_status controller_adopt(controller *self, const char *path, const task_ports *task,
                                 text *notes, stampede_error *error) {
    controller earlier = {0};
    archive file = {0};
    text details = {0};
    stampede_status status = controller_open(&earlier, path, task, &file, error);
    if (status == STAMPEDE_OK)
        status = error_at(adopt(self, &earlier, &details, notes, error), error, earlier.name);
    text_destroy(&details);
    archive_destroy(&file);
    controller_destroy(&earlier);
    return status;
}

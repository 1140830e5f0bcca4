// A behaviour as YAML again: each of its texts as it was written, with the tuned values, and beside
// it the other files that it uses.
#include "host/controllers/behaviour/behaviour.h"
#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/kinds.h"
#include "host/controllers/ship.h"
#include "host/export/formats.h"
#include "host/train/notice.h"
#include "host/train/run_folder.h"

typedef struct {
    const controller *controller;
    const export_options *options;
    arena pool;
    const char **names; // of each piece, as the YAML gives it
    const char **paths; // where it is written; null for one that is found as it is
    stampede_error *error;
} exporter;

// Whether the file at `path` still holds this very controller. A run folder may train on, so it
// never counts.
static bool is_found(const controller *part, const char *path) {
    const task_ports ports = {part->senses, part->actions, part->tick_seconds};
    controller found = {0};
    archive file = {0};
    stampede_error ignored;
    bool same = !path_is_folder(path) && !run_folder_owns_champion(path) &&
                controller_open(&found, path, &ports, &file, &ignored) == STAMPEDE_OK &&
                found.kind == part->kind;
    same = same && controller_digest(&found, found.genes) == controller_digest(part, part->genes);
    controller_destroy(&found);
    archive_destroy(&file);
    return same;
}

static const char *ending_of(behaviour_piece piece) {
    if (!piece.part)
        return "yaml";
    if (piece.part->kind != &fuzzy_kind || !path_suits_kind(piece.path, &fuzzy_kind))
        return "h5";
    return controller_dialect(piece.part) ? "fcl" : "fll";
}

// "tuned.yaml" has "tuned-1-dash.h5" for "skills/dash.h5".
static stampede_status choose_name(exporter *self, int index) {
    const char *output = self->options->output;
    const char *folder = path_folder(&self->pool, output);
    const behaviour_piece piece = behaviour_piece_at(self->controller, index);
    const char *old = folder ? path_join(&self->pool, folder, piece.path) : NULL;
    if (!old)
        return NO_MEMORY(self->error);
    self->names[index] = piece.path;
    if (piece.part && is_found(piece.part, old))
        return STAMPEDE_OK;
    const char *own = path_name(output);
    const char *theirs = path_name(piece.path);
    const size_t length = strcspn(theirs, ".\\");
    self->names[index] = arena_format(
        &self->pool, "%.*s-%d%s%.*s.%s", (int)(strrchr(own, '.') - own), own, index,
        length > 0 ? "-" : "", (int)(length < 64 ? length : 0), theirs, ending_of(piece));
    self->paths[index] =
        self->names[index] ? path_join(&self->pool, folder, self->names[index]) : NULL;
    return self->paths[index] ? STAMPEDE_OK : NO_MEMORY(self->error);
}

static stampede_status write_piece(exporter *self, int index, text *content, archive *store) {
    const controller *part = behaviour_piece_at(self->controller, index).part;
    const char *path = self->paths[index];
    if (path_ends_with(path, ".h5")) {
        controller_save(part, part->genes, store, "controller");
        return ship_write(store, path, self->error);
    }
    if (part) {
        rule_base base;
        TRY(fuzzy_rule_base(part, &self->pool, &base, self->error));
        base.names_dialect = base.is_fcl;
        rule_base_export(&base, content);
    } else {
        behaviour_write_piece(self->controller, index, self->names, content);
        text_add(content, "# %s\n", stamp_for(content).chars);
    }
    return file_replace_text(path, content, self->error);
}

// Nothing is written unless all can be, and the file that names the others comes last.
static stampede_status write_all(exporter *self) {
    const int count = behaviour_piece_count(self->controller);
    self->names = arena_take(&self->pool, (size_t)count, sizeof *self->names);
    self->paths = arena_take(&self->pool, (size_t)count, sizeof *self->paths);
    if (!self->names || !self->paths)
        return NO_MEMORY(self->error);
    self->names[0] = self->paths[0] = self->options->output;
    for (int i = 0; i < count; i++) {
        if (i > 0)
            TRY(choose_name(self, i));
        if (self->paths[i])
            TRY(export_may_replace(self->paths[i], self->error));
    }
    for (int i = count - 1; i >= 0; i--) {
        if (!self->paths[i])
            continue;
        text content = {0};
        archive store = {0};
        const stampede_status status = write_piece(self, i, &content, &store);
        text_destroy(&content);
        archive_destroy(&store);
        TRY(status);
        if (i > 0)
            notice(&self->options->listener, "wrote %s, which it uses", self->paths[i]);
    }
    return STAMPEDE_OK;
}

// A config gives the task, against which the names in a behaviour's own YAML are checked.
static stampede_status write_behaviour(subject *source, const export_options *options,
                                       stampede_error *error) {
    subject_take_source(source, options->controller);
    exporter self = {&source->controller, options, .error = error};
    const stampede_status status = write_all(&self);
    arena_destroy(&self.pool);
    return status;
}

const export_format behaviour_format = {&behaviour_kind, "states", .write_files = write_behaviour};

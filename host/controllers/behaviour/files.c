// The files that a behaviour is made of, on disk and in a controller file.
//
// There each YAML text is a dataset "source_N", and each other controller a group "part_N". For
// each `use` or `rules` in a text, "uses_N" has a line "KEY DATASET NAME". A behaviour that another
// uses becomes part of it, so a part is never a behaviour.
#include "host/base/file.h"
#include "host/controllers/behaviour/reader.h"
#include "host/controllers/cells.h"
#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/tree/tree.h"

#define SOURCE "source_"
#define PART "part_"

static stampede_status find_port(behaviour_reader *in, port_list *ports, const char *kind,
                                 const port *wanted, int *place) {
    *place = port_find(ports, wanted->name);
    if (*place >= 0) {
        // With no task, the first controller to name a port gives its range.
        port *known = &ports->items[*place];
        if (!in->has_task && ports_allow_the_same(known, UNLIMITED_PORT("")))
            *known =
                (port){known->name, wanted->low, wanted->high, wanted->points, wanted->point_count};
        return STAMPEDE_OK;
    }
    if (in->has_task)
        return port_refuse(ports, kind, wanted->name, in->error);
    if (ports->count == MAX_PORTS)
        return BAD_INPUT(in->error, "there are more than %d %ss. Use fewer.", MAX_PORTS, kind);
    *place = ports->count;
    return port_add(&in->self->pool, ports, wanted, in->error);
}

stampede_status reader_sense(behaviour_reader *in, const port *sense, int *place) {
    TRY(find_port(in, &in->senses, "sense", sense, place));
    in->sense_used[*place] = true;
    return STAMPEDE_OK;
}

stampede_status reader_action(behaviour_reader *in, const port *action, int *place) {
    return find_port(in, &in->actions, "action", action, place);
}

// ---- Opening

static stampede_status set_origin(behaviour_reader *in, int index, file_origin origin) {
    in->origins[index] = origin;
    const char **on_disk = &in->own->files[index].on_disk;
    const char *path = origin.store ? origin.store->name : origin.path;
    *on_disk = arena_format(&in->self->pool, "%s", path ? path : "");
    return *on_disk ? STAMPEDE_OK : NO_MEMORY(in->error);
}

static stampede_status add_source(behaviour_reader *in, int index, const char *content) {
    behaviour_file *file = &in->own->files[index];
    const file_origin *origin = &in->origins[index];
    arena *pool = &in->self->pool;
    char *stored = NULL;
    text read = {0};
    stampede_status status = STAMPEDE_OK;
    if (origin->store)
        TRY(archive_get_text(origin->store, origin->group, origin->dataset, pool, &stored,
                             in->error));
    else if (!content)
        status = yaml_read_text(origin->path, &read, in->error);
    file->content =
        stored ? stored : arena_format(pool, "%s", content ? content : text_string(&read));
    text_destroy(&read);
    TRY(status);
    file->name = origin->store ? arena_format(pool, "%s/%s/%s", origin->store->name, origin->group,
                                              origin->dataset)
                               : origin->path;
    file->dataset = arena_format(pool, SOURCE "%d", index - in->self->part_count);
    if (!file->content || !file->name || !file->dataset)
        return NO_MEMORY(in->error);
    return yaml_read_tree(pool, file->name, file->content, &file->tree, in->error);
}

stampede_status files_start(behaviour_reader *in, file_origin origin, const char *content) {
    controller *self = in->self;
    origin.dataset = origin.store ? SOURCE "0" : NULL;
    TRY(set_origin(in, 0, origin));
    in->own->file_count = 1;
    in->own->files[0].path = self->name;
    self->parts = arena_take(&self->pool, MAX_BEHAVIOUR_FILES, sizeof *self->parts);
    return self->parts ? add_source(in, 0, content) : NO_MEMORY(in->error);
}

static bool holds_kind(const archive *store, const char *group, const controller_kind *kind) {
    const named_array *name = archive_find(store, group, "kind");
    const size_t length = strlen(kind->name);
    return name && name->type == ARRAY_TEXT && name->shape[0] >= length &&
           memcmp(name->data, kind->name, length) == 0 &&
           (name->shape[0] == length || ((const char *)name->data)[length] == '\0');
}

// Its actions are the commitments to every term of every output, which may sum to more than 1.
static stampede_status open_rules(behaviour_reader *in, const char *path, controller *part) {
    if (!path_suits_kind(path, &fuzzy_kind))
        return BAD_INPUT(in->error, "%s is not a rule base. Name an .fll or .fcl file.", path);
    controller plain = {0};
    archive unused = {0};
    stampede_status status = in->self->opener->open(&plain, path, NULL, &unused, in->error);
    const int outputs = plain.actions.count;
    if (status == STAMPEDE_OK)
        status = fuzzy_add_commitments(&plain, in->error);
    if (status == STAMPEDE_OK) {
        const task_ports ports = {in->has_task ? in->senses : plain.senses,
                                  {plain.actions.items + outputs, plain.actions.count - outputs}};
        for (int i = 0; i < ports.actions.count; i++)
            ports.actions.items[i].high = 1e30f;
        status = in->self->opener->open(part, path, &ports, &unused, in->error);
    }
    controller_destroy(&plain);
    return status;
}

static stampede_status open_part(behaviour_reader *in, const file_origin *origin, bool is_rules,
                                 controller *part) {
    if (!origin->store) {
        const task_ports task = {in->senses, in->actions, in->self->tick_seconds};
        archive unused = {0};
        return is_rules ? open_rules(in, origin->path, part)
                        : in->self->opener->open(part, origin->path, in->has_task ? &task : NULL,
                                                 &unused, in->error);
    }
    char group[SEAL_NAME_SIZE];
    format_into(group, sizeof group, "%s%s%s", origin->group, origin->dataset ? "/" : "",
                origin->dataset ? origin->dataset : "");
    if (holds_kind(origin->store, group, &behaviour_kind) ||
        (is_rules && !holds_kind(origin->store, group, &fuzzy_kind)))
        return archive_refuse(origin->store, group, "kind", "does not suit this part", in->error);
    return in->self->opener->load(part, origin->store, group, in->error);
}

static stampede_status add_part(behaviour_reader *in, int index, bool is_rules) {
    controller *self = in->self;
    behaviour_file *file = &in->own->files[index];
    file->part = self->part_count++;
    file->dataset = arena_format(&self->pool, PART "%d", file->part);
    in->own->places[file->part].is_rules = is_rules;
    controller *part = &self->parts[file->part];
    TRY(file->dataset ? open_part(in, &in->origins[index], is_rules, part) : NO_MEMORY(in->error));
    file->name = part->name;
    if (part->notice && !in->origins[index].store)
        text_add(&in->notice, "%s%s", in->notice.length > 0 ? "\n" : "", part->notice);
    if (self->tick_seconds == 0.0f && !in->has_task)
        self->tick_seconds = part->tick_seconds;
    int place;
    task_ports needed;
    TRY(controller_own_ports(part, &self->pool, &needed, in->error));
    for (int i = 0; i < needed.senses.count; i++)
        TRY(error_at(reader_sense(in, &needed.senses.items[i], &place), in->error, part->name));
    // A .tree file's ranges only hold its own numbers, and must not limit the other states.
    const bool has_ranges = in->origins[index].store || part->kind != &tree_kind;
    for (int i = 0; !is_rules && i < part->actions.count; i++) {
        const port *action = &part->actions.items[i];
        TRY(error_at(reader_action(in, has_ranges ? action : UNLIMITED_PORT(action->name), &place),
                     in->error, part->name));
    }
    return STAMPEDE_OK;
}

// Reads a controller file, which may turn out to hold a behaviour.
static stampede_status read_stored(behaviour_reader *in, file_origin *origin) {
    archive *store = &in->stores[in->store_count++];
    TRY(cells_read_stored(store, origin->path, in->self->opener->load, in->error));
    origin->store = store;
    origin->group = "controller";
    origin->dataset = holds_kind(store, origin->group, &behaviour_kind) ? SOURCE "0" : NULL;
    if (origin->dataset && archive_find(store, origin->group, LIMITS_DATASET))
        return BAD_INPUT(in->error,
                         "%s is a behaviour with human limits, and its states would join this "
                         "one's without them. Use its YAML, and give the limits to the outermost "
                         "behaviour, or cast that.",
                         origin->path);
    return STAMPEDE_OK;
}

// Finds the dataset that stands for `use`, in the stored behaviour that is being read.
static stampede_status find_stored(behaviour_reader *in, const file_use *use, file_origin *found) {
    const file_origin *from = &in->origins[in->file];
    char name[32];
    char *rest;
    format_into(name, sizeof name, "uses_%s", from->dataset + strlen(SOURCE));
    TRY(archive_get_text(from->store, from->group, name, &in->self->pool, &rest, in->error));
    for (char *line; (line = next_line(&rest));) {
        char *dataset = strchr(line, ' ');
        char *path = dataset ? strchr(dataset + 1, ' ') : NULL;
        if (!path)
            break;
        *dataset++ = *path++ = '\0';
        *found = (file_origin){NULL, from->store, from->group, dataset};
        if (strcmp(line, use->key) == 0 && strcmp(path, use->path) == 0)
            return STAMPEDE_OK;
    }
    return archive_refuse(from->store, from->group, name, "lacks this file", in->error);
}

static bool same_origin(const file_origin *a, const file_origin *b) {
    if (b->path)
        return a->path && path_same_file(a->path, b->path);
    return a->store == b->store && a->dataset && b->dataset && strcmp(a->dataset, b->dataset) == 0;
}

static stampede_status find_origin(behaviour_reader *in, const file_use *use, file_origin *found) {
    const file_origin *from = &in->origins[in->file];
    for (const char *at = use->path; *at; at++) {
        if ((unsigned char)*at < ' ')
            return BAD_INPUT(in->error, "this path holds a control character. Write '/' between "
                                        "folders.");
    }
    if (from->store)
        return find_stored(in, use, found);
    const char *folder = path_folder(&in->self->pool, from->path);
    *found = (file_origin){folder ? path_join(&in->self->pool, folder, use->path) : NULL};
    if (!found->path)
        return NO_MEMORY(in->error);
    if (!path_exists(path_without_cell(&in->self->pool, found->path)))
        return BAD_INPUT(in->error, "there is no file %s. Give its path from this file's folder.",
                         found->path);
    return STAMPEDE_OK;
}

// Sets use->file.
static stampede_status open_file(behaviour_reader *in, file_use *use) {
    behaviour *own = in->own;
    const bool is_rules = strcmp(use->key, "rules") == 0;
    file_origin origin = {0};
    TRY(find_origin(in, use, &origin));
    for (use->file = 0; use->file < own->file_count; use->file++) {
        const behaviour_file *file = &own->files[use->file];
        if (same_origin(&in->origins[use->file], &origin) &&
            is_rules == (!file->content && own->places[file->part].is_rules))
            return STAMPEDE_OK;
    }
    if (own->file_count == MAX_BEHAVIOUR_FILES)
        return BAD_INPUT(in->error, "a behaviour is made of at most %d files. Use fewer.",
                         MAX_BEHAVIOUR_FILES);
    if (origin.path && !is_rules && !in->self->opener->kind_of_path(origin.path))
        TRY(read_stored(in, &origin));
    TRY(set_origin(in, own->file_count, origin));
    own->files[own->file_count++].path = use->path;
    const bool is_source = origin.store
                               ? origin.dataset && strstr(origin.dataset, SOURCE) == origin.dataset
                               : path_suits_kind(origin.path, &behaviour_kind);
    return is_source && !is_rules ? add_source(in, use->file, NULL)
                                  : add_part(in, use->file, is_rules);
}

stampede_status files_open(behaviour_reader *in, const yaml_entry *entry, int *file) {
    TRY(reader_expect(in, entry, ITEM_SCALAR, "the path of a file"));
    behaviour_file *from = &in->own->files[in->file];
    file_use use = {same_name(entry->key->value, "rules") ? "rules" : "use", entry->value->value,
                    entry->value->whole};
    for (int i = 0; i < from->use_count; i++) {
        *file = from->uses[i].file;
        if (from->uses[i].written.start == use.written.start && from->uses[i].key[0] == use.key[0])
            return STAMPEDE_OK;
    }
    TRY(reader_at(in, entry->key->line, open_file(in, &use)));
    ARENA_ADD(&in->self->pool, from->uses, from->use_count, in->error, use);
    *file = use.file;
    return STAMPEDE_OK;
}

// ---- Saving

static const char *last_part(arena *pool, const char *path) {
    size_t end = strlen(path);
    while (end > 0 && strchr("/\\", path[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && !strchr("/\\:", path[start - 1]))
        start--;
    return start < end ? arena_copy(pool, path + start, end - start) : "root";
}

// A controller file gets passed on, so it calls the files that a text uses by their names alone.
// Fills `names` by file, or gives false if memory runs out.
static bool name_uses(arena *pool, const behaviour_file *file, const char **names) {
    for (const file_use *use = file->uses; use && use < file->uses + file->use_count; use++) {
        const char *name = names[use->file] ? NULL : last_part(pool, use->path);
        for (int i = 0; name && file->uses + i < use; i++) {
            const file_use *other = &file->uses[i];
            if (strcmp(other->path, use->path) == 0) {
                name = names[other->file];
                break;
            }
            if (strcmp(names[other->file], name) == 0) {
                name = arena_format(pool, "%d-%s", use->file, name);
                i = -1;
            }
        }
        names[use->file] = name ? name : names[use->file];
        if (!names[use->file])
            return false;
    }
    return true;
}

static void save_source(const behaviour *own, int index, const float *genes, archive *store,
                        const char *group) {
    const behaviour_file *file = &own->files[index];
    const char *names[MAX_BEHAVIOUR_FILES] = {0};
    if (!name_uses(&store->pool, file, names)) {
        store->failed = true;
        return;
    }
    text commented = {0};
    behaviour_write(own, index, (text_span){0, strlen(file->content)}, genes, names, &commented);
    text words = {.failed = commented.failed};
    yaml_drop_comments(text_string(&commented), &words);
    text_destroy(&commented);
    archive_add_built_text(store, group, file->dataset, &words);
    words = (text){0};
    for (const file_use *use = file->uses; use && use < file->uses + file->use_count; use++)
        text_add(&words, "%s %s %s\n", use->key, own->files[use->file].dataset, names[use->file]);
    if (file->use_count > 0)
        archive_add_built_text(
            store, group, archive_group(store, "uses_%s", file->dataset + strlen(SOURCE)), &words);
}

void behaviour_save(const controller *self, const float *genes, archive *store, const char *group) {
    const behaviour *own = self->detail;
    for (int i = 0; i < own->file_count; i++) {
        const behaviour_file *file = &own->files[i];
        if (file->content)
            save_source(own, i, genes, store, group);
        else
            controller_save(&self->parts[file->part], self->parts[file->part].genes, store,
                            archive_group(store, "%s/%s", group, file->dataset));
    }
}

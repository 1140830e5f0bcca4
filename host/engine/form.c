#include "host/engine/form.h"

enum {
    // Of a work-group's local memory: what it takes for choice, which leaves a unit room for many
    // groups; and the most, if it needs that for enough individuals to be full at 16 episodes.
    GROUP_VALUES_BYTES = 8 << 10,
    MOST_GROUP_VALUES_BYTES = 16 << 10,
    LEAST_GROUP_INDIVIDUALS = GROUP_ITEMS / 16 + 1,
    SPARE_LOCAL_BYTES = 256, // for a kernel's small variables, and the driver's
    // A lone item has its team on the stack, with the next tick and a copy to save. A GPU may have
    // 128 KiB of stack for an item, and a CPU device has a thread's for a whole group.
    MOST_LONE_TEAM_BYTES = 32 << 10,
    MOST_GROUP_TEAM_BYTES = 1 << 20,
    MOST_GROUP_ITEMS = 256, // that every GPU can run
    LEAST_GROUP_ITEMS = 32, // that keep a GPU's SIMD lanes full
    // Below these, a family is tried only if --form asks for it: compiling it would not pay.
    LEAST_CREW_SEATS = 4,
    LEAST_TILED_WEIGHTS = 1024,
    // On a device that is mostly idle, a form with this many times fewer items cannot win.
    HOPELESS_RATIO = 16,
};

typedef struct {
    const form_needs *needs;
    const device_facts *facts;
    size_t jobs, most_items;
    rollout_form *forms;
    tuning *named;
} lister;

void form_name(const rollout_form *form, char name[FORM_NAME_SIZE]) {
    if (form->family == FORM_EPISODE)
        format_into(name, FORM_NAME_SIZE, "episode-%d", form->group_items);
    else
        format_into(name, FORM_NAME_SIZE, "%s-%dx%d", form->family == FORM_SEAT ? "seat" : "tile",
                    form->group_episodes, form->group_items);
}

bool forms_share_program(const rollout_form *a, const rollout_form *b) {
    return a->family == b->family &&
           (a->family == FORM_EPISODE ||
            (a->group_items == b->group_items && a->group_episodes == b->group_episodes));
}

int form_group_individuals(const scenario *world, const controller *trainee) {
    const size_t each = ((size_t)trainee->value_count + 7) * sizeof(float); // with its padding
    size_t opponents = sizeof(float);
    for (int i = 0; i < world->seated_opponents; i++)
        opponents += (size_t)world->opponents[i].value_count * sizeof(float);
    size_t count = GROUP_VALUES_BYTES / each;
    count = count < LEAST_GROUP_INDIVIDUALS ? LEAST_GROUP_INDIVIDUALS : count;
    count = count > GROUP_ITEMS ? GROUP_ITEMS : count;
    const bool fixed_length = trainee->value_count > 0 && !trainee->kind->length;
    return fixed_length && !world->drawn && count * each + opponents <= MOST_GROUP_VALUES_BYTES
               ? (int)count
               : 0;
}

size_t form_crew_bytes(const task_sizes *sizes) {
    // As crew_words in kernels/engine/group.cl, whose alignment may add a word.
    return ((size_t)sizes->team_words + sizes->crew_words + 2) * sizeof(uint32_t);
}

static void offer(lister *self, rollout_form form) {
    for (int i = 0; i < self->named->count; i++) {
        if (forms_share_program(&form, &self->forms[i]) &&
            form.group_items == self->forms[i].group_items)
            return;
    }
    if ((size_t)form.group_items > self->most_items || self->named->count == MAX_FORMS)
        return;
    form_name(&form, self->named->names[self->named->count]);
    self->forms[self->named->count++] = form;
}

static bool is_asked_for(const lister *self, const char *family) {
    const char *wanted = self->needs->device->compute.form;
    return wanted && strstr(wanted, family);
}

static size_t team_bytes(const lister *self) {
    return self->needs->sizes.team_words * sizeof(uint32_t);
}

static bool lone_team_fits(const lister *self) {
    return self->facts->type == DEVICE_CPU || team_bytes(self) <= MOST_LONE_TEAM_BYTES;
}

static void offer_episodes(lister *self) {
    const size_t seats = (size_t)self->needs->world->seats;
    const bool starves = seats >= HOPELESS_RATIO &&
                         self->jobs < (size_t)self->facts->compute_units * HOPELESS_RATIO &&
                         self->facts->type != DEVICE_CPU && seats <= self->most_items;
    if ((starves && !is_asked_for(self, "episode")) || !lone_team_fits(self))
        return;
    for (size_t i = 0; i < 3; i++) {
        size_t items = (const size_t[]){GROUP_ITEMS, GROUP_ITEMS / 2, (size_t)2 * GROUP_ITEMS}[i];
        while (items > 1 &&
               (items * team_bytes(self) > MOST_GROUP_TEAM_BYTES || items > self->most_items))
            items /= 2;
        offer(self, (rollout_form){FORM_EPISODE, (int)items});
    }
}

static void offer_seats(lister *self) {
    const size_t seats = (size_t)self->needs->world->seats;
    const bool asked = is_asked_for(self, "seat");
    if (seats < LEAST_CREW_SEATS && !asked && lone_team_fits(self))
        return;
    const size_t bytes = form_crew_bytes(&self->needs->sizes);
    const size_t room = (size_t)self->facts->local_bytes - SPARE_LOCAL_BYTES;
    const bool is_global = bytes > room;
    // As few episodes in a group as fill its SIMD lanes, and then as many as fit, while every unit
    // still gets a few groups.
    size_t episodes = 1;
    for (bool is_first = true;; episodes *= 2) {
        const bool can_grow =
            2 * episodes * seats <= self->most_items &&
            (is_global || 2 * episodes * bytes <= room) &&
            (asked || self->jobs >= 4 * episodes * (size_t)self->facts->compute_units);
        if (!can_grow || (is_first && episodes * seats >= LEAST_GROUP_ITEMS)) {
            offer(self,
                  (rollout_form){FORM_SEAT, (int)(episodes * seats), (int)episodes, is_global});
            is_first = false;
        }
        if (!can_grow)
            break;
    }
}

static void offer_tiles(lister *self) {
    const controller *trainee = self->needs->trainee;
    const bool asked = is_asked_for(self, "tile");
    if (!trainee->kind->layers || !lone_team_fits(self) ||
        (trainee->value_count < LEAST_TILED_WEIGHTS && !asked))
        return;
    const network_layers layers = trainee->kind->layers(trainee);
    const size_t sample_bytes = (size_t)tiles_width(&layers) * sizeof(float);
    // The two largest numbers of samples that fit, are not mostly padding, and leave no unit idle.
    for (int samples = 128, sizes = 0; samples >= 4 && sizes < 2; samples /= 2) {
        const size_t count = (size_t)samples;
        const bool is_needless =
            count >= 2 * self->needs->episodes ||
            (count > 8 && self->jobs < count * (size_t)self->facts->compute_units);
        if (count * sample_bytes + SPARE_LOCAL_BYTES > self->facts->local_bytes ||
            (is_needless && samples > 4))
            continue;
        const int before = self->named->count;
        for (int tile = 64; tile >= 16; tile /= 2) {
            int items = tiles_items(&layers, samples, tile);
            items = items < samples ? samples : items;
            items = (items + LEAST_GROUP_ITEMS - 1) / LEAST_GROUP_ITEMS * LEAST_GROUP_ITEMS;
            if ((size_t)items * team_bytes(self) <= MOST_GROUP_TEAM_BYTES)
                offer(self, (rollout_form){FORM_TILE, items, samples});
        }
        sizes += self->named->count > before;
    }
}

void forms_list(const form_needs *needs, rollout_form forms[MAX_FORMS], tuning *named) {
    const device_facts *facts = &needs->device->on->facts;
    lister self = {needs,
                   facts,
                   needs->individuals * needs->episodes,
                   facts->group_items < MOST_GROUP_ITEMS ? facts->group_items : MOST_GROUP_ITEMS,
                   forms,
                   named};
    named->count = 0;
    offer_episodes(&self);
    offer_seats(&self);
    offer_tiles(&self);
    if (named->count == 0) // the compiler then says what does not fit
        offer(&self, (rollout_form){FORM_EPISODE, 1});
}

enum {
    ROW_ALIGNMENT = 8 // floats: the widest tile's
};

// Smaller tiles keep more of a group's items busy, and larger ones load less for each sum.
static const struct { int rows, columns; } shapes[] = {{1, 4}, {1, 8}, {4, 4}, {4, 8}, {8, 8}};

static int padded(int width) {
    return (width + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
}

static int tile_count(int shape, int samples, int outputs) {
    const int columns = shapes[shape].columns;
    return samples / shapes[shape].rows * ((outputs + columns - 1) / columns);
}

int tiles_width(const network_layers *layers) {
    int width = layers->widths[0];
    for (int layer = 1; layer <= layers->count; layer++)
        width = padded(layers->widths[layer]) > width ? padded(layers->widths[layer]) : width;
    return width;
}

int tiles_items(const network_layers *layers, int samples, int tile) {
    int shape = COUNT_OF(shapes) - 1;
    while (shapes[shape].rows > samples || shapes[shape].rows * shapes[shape].columns > tile)
        shape--;
    int items = 1;
    for (int layer = 1; layer <= layers->count; layer++) {
        const int count = tile_count(shape, samples, layers->widths[layer]);
        items = count > items ? count : items;
    }
    return items;
}

pack_arguments tiles_packing(const network_layers *layers, int layer) {
    pack_arguments all = {0};
    for (int each = 0; each < layers->count; each++) {
        const uint32_t rows = (uint32_t)layers->widths[each] + 1;
        const int outputs = layers->widths[each + 1];
        if (each == layer)
            all = (pack_arguments){
                all.values,        all.packed_values,        all.values, all.packed_values, rows,
                (uint32_t)outputs, (uint32_t)padded(outputs)};
        all.values += rows * (uint32_t)outputs;
        all.packed_values += rows * (uint32_t)padded(outputs);
    }
    return all;
}

void tiles_emit(const network_layers *layers, int samples, int items, text *out) {
    text_add(out,
             "#define TILE_WIDTH %d\n#define PACKED_VALUES %u\n"
             "STAMPEDE_FUNCTION void network_tiled(const tile_room *room, const float *inputs, "
             "float *outputs) {\n    tile_put(room, inputs, %d);\n",
             tiles_width(layers), tiles_packing(layers, 0).packed_values, layers->widths[0]);
    for (int layer = 0; layer < layers->count; layer++) {
        const int outputs = layers->widths[layer + 1];
        int shape = 0;
        while (shape + 1 < COUNT_OF(shapes) && tile_count(shape, samples, outputs) > items)
            shape++;
        text_add(out, "    tile_layer(room, %u, %d, %d, %d, %d, %d, ",
                 tiles_packing(layers, layer).packed_start, layers->widths[layer], outputs,
                 padded(outputs), shapes[shape].rows,
                 shapes[shape].columns < outputs ? shapes[shape].columns : outputs);
        text_add(out, layer + 1 < layers->count ? "%d);\n" : "TILE_LINEAR);\n", layers->activation);
    }
    text_add(out, "    tile_get(room, outputs, %d);\n}\n", layers->widths[layers->count]);
}

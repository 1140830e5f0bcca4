#include "host/learners/gp/layers.h"

#include <string.h>

#include "host/base/digest.h"
#include "host/controllers/meaning.h"

#define LAYERS "learner.layers"

static const config_key own_keys[] = {
    {"iterations", KEY_INTEGER, .offset = offsetof(gp_layer, iterations), "100", 1, 1e8},
    {"max_nodes", KEY_INTEGER, .offset = offsetof(gp_layer, max_nodes), "0", 0, TREE_MOST_NODES},
    {0},
};

// The key as the top level has it, if the layer's entry describes its world; else null.
static const char *world_key(const config_entry *entry, const char *section) {
    const char *key = config_key_within(entry->key, section);
    for (const config_key *own = own_keys; key && own->name; own++)
        key = same_name(key, own->name) ? NULL : key;
    return key;
}

static const config_entry *layer_entry(const config_file *config, const char *section,
                                       const char *key) {
    for (int i = 0; i < config->entry_count; i++) {
        const char *own = world_key(&config->entries[i], section);
        if (own && same_name(own, key))
            return &config->entries[i];
    }
    return NULL;
}

static stampede_status lay_over(gp_layer *layer, const config_file *config, const char *section,
                                bool *differs, stampede_error *error) {
    config_file *own = &layer->config;
    own->name = config->name;
    for (int i = 0; i < config->entry_count; i++) {
        config_entry entry = config->entries[i];
        const char *key = world_key(&entry, section);
        if (key && same_name(key, "task"))
            return BAD_INPUT(error,
                             "%s: every layer plays the run's task. Remove this key, and give the "
                             "task a parameter that chooses what it rewards.",
                             entry.where);
        if (!key && layer_entry(config, section, entry.key))
            continue;
        *differs |= key != NULL;
        entry.key = key ? key : entry.key;
        ARENA_ADD(&own->pool, own->entries, own->entry_count, error, entry);
    }
    return STAMPEDE_OK;
}

// So that the resolved config has them, and resuming compares them. Files are compared by content.
static stampede_status keep_settings(const gp_layer *layer, config_file *config,
                                     const char *section, stampede_error *error) {
    for (int i = 0; i < layer->config.setting_count; i++) {
        const config_setting *setting = &layer->config.settings[i];
        if (!layer_entry(config, section, setting->key))
            continue;
        config_setting *added;
        ARENA_APPEND(&config->pool, config->settings, config->setting_count, added, error);
        *added = (config_setting){arena_format(&config->pool, "%s.%s", section, setting->key),
                                  arena_format(&config->pool, "%s", setting->value),
                                  setting->free_on_resume, setting->names_files};
        if (!added->key || !added->value)
            return NO_MEMORY(error);
    }
    return STAMPEDE_OK;
}

static stampede_status read_layer(gp_layer *layer, config_file *config, const char *name,
                                  const controller *trainee, stampede_error *error) {
    const char *section = arena_format(&config->pool, LAYERS ".%s", name);
    if (!section)
        return NO_MEMORY(error);
    const config_key *const tables[] = {own_keys, scenario_keys, NULL};
    TRY(config_check_keys(config, section, tables, error));
    TRY(config_take_all(config, section, own_keys, layer, error));
    bool differs = false;
    TRY(lay_over(layer, config, section, &differs, error));
    if (!differs)
        return STAMPEDE_OK;
    layer->world = arena_take(&layer->config.pool, 1, sizeof *layer->world);
    TRY(layer->world ? scenario_read(layer->world, &layer->config, NULL, error) : NO_MEMORY(error));
    TRY(controller_check_fit(trainee, &layer->world->task.ports, error));
    return keep_settings(layer, config, section, error);
}

// Sets layer->tree, or -1 if an earlier layer has this name.
static stampede_status find_tree(const gp_layers *self, controller *trainee, const char *name,
                                 int *tree, stampede_error *error) {
    const tree_language *language = language_of(trainee);
    if (tree_find(language, name) < 0)
        TRY(tree_insert(trainee, name, error));
    *tree = tree_find(language, name);
    if (*tree == language->tree_count - 1)
        return BAD_INPUT(
            error,
            "'%s' is the main tree, which is learnt after the layers, in the run's own "
            "world. Give this layer another name.",
            name);
    for (int i = 0; i < self->count; i++) {
        if (self->layers[i].tree == *tree) {
            *tree = -1;
            break;
        }
        if (self->layers[i].tree > *tree)
            return BAD_INPUT(error,
                             "the tree '%s' stands above an earlier layer's in %s. List the layers "
                             "in that file's order.",
                             name, trainee->name);
    }
    return STAMPEDE_OK;
}

stampede_status layers_read(gp_layers *self, config_file *config, controller *trainee,
                            stampede_error *error) {
    for (int i = 0; i < config->entry_count; i++) {
        const config_entry *entry = &config->entries[i];
        const char *rest = config_key_within(entry->key, LAYERS);
        if (!rest)
            continue;
        const size_t length = strcspn(rest, ".");
        if (!rest[length] && (entry->count > 0 || entry->is_list))
            return BAD_INPUT(error,
                             "%s: the layer '%s' holds keys, not a value. Write them below it, "
                             "such as 'iterations: 100'.",
                             entry->where, rest);
        const char *name = arena_copy(&config->pool, rest, length);
        int tree = -1;
        TRY(name ? error_at(find_tree(self, trainee, name, &tree, error), error, entry->where)
                 : NO_MEMORY(error));
        if (tree < 0)
            continue;
        gp_layer *layer = &self->layers[self->count++];
        layer->tree = tree;
        TRY(read_layer(layer, config, name, trainee, error));
    }
    self->layers[self->count++] = (gp_layer){language_of(trainee)->tree_count - 1, INT64_MAX};
    return STAMPEDE_OK;
}

uint64_t layers_digest_files(const gp_layers *self, uint64_t digest) {
    for (const gp_layer *layer = self->layers; layer < self->layers + self->count; layer++) {
        const scenario *world = layer->world;
        for (int i = 0; world && i < world->opponent_count; i++) {
            const controller *opponent = &world->opponents[i];
            const uint64_t meaning = controller_meaning(opponent, opponent->genes);
            digest = digest_add(digest, &meaning, sizeof meaning);
        }
        for (int i = 0; world && i < world->task.parameter_count; i++) {
            const task_parameter *parameter = &world->task.parameters[i];
            for (int k = 0; parameter->origin == GRID_FROM_FILE && k < parameter->paths.count;
                 k++) {
                const number_grid *grid = &parameter->grids[k];
                digest = digest_add(digest, &grid->width, sizeof grid->width);
                digest =
                    digest_add(digest, grid->cells,
                               (size_t)grid->width * (size_t)grid->height * sizeof *grid->cells);
            }
        }
    }
    return digest;
}

stampede_status layers_start(gp_layers *self, engine *device, const controller *trainee,
                             stampede_error *error) {
    for (gp_layer *layer = self->layers; layer < self->layers + self->count; layer++) {
        if (layer->world)
            TRY(rollout_create(device, layer->world, trainee, &layer->episodes, error));
    }
    return STAMPEDE_OK;
}

void layers_destroy(gp_layers *self) {
    for (gp_layer *layer = self->layers; layer < self->layers + self->count; layer++) {
        rollout_destroy(layer->episodes);
        if (layer->world)
            scenario_destroy(layer->world);
        config_destroy(&layer->config);
    }
    self->count = 0;
}

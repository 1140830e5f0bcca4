#include "host/controllers/meaning.h"

#include <string.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/config/yaml_tree.h"
#include "host/rules/syntax.h"

static uint64_t add_yaml(uint64_t digest, const yaml_item *item) {
    const int shape[] = {(int)item->type, item->count};
    digest = digest_add(digest, shape, sizeof shape);
    if (item->type == ITEM_SCALAR)
        return digest_add(digest, item->value, strlen(item->value));
    for (int i = 0; i < item->count; i++) {
        if (item->entries[i].key)
            digest = add_yaml(digest, item->entries[i].key);
        digest = add_yaml(digest, item->entries[i].value);
    }
    return digest;
}

uint64_t dataset_meaning(const named_array *array) {
    uint64_t digest = digest_add(0, array->data, array_bytes(array));
    if (array->type != ARRAY_TEXT)
        return digest_add(digest, array->shape, sizeof array->shape);
    arena pool = {0};
    stampede_error ignored;
    const char *name = path_name(array->name);
    char *content = arena_copy(&pool, array->data, array->shape[0]);
    const yaml_item *root;
    if (content && (strcmp(name, "rule_base") == 0 || strcmp(name, "start") == 0) &&
        comments_cut(&pool, content, &(rule_base){.file = name}, &(comment_list){0}, &ignored) ==
            STAMPEDE_OK)
        digest = digest_add_words(0, content);
    else if (content && strstr(name, "source_") == name &&
             yaml_read_tree(&pool, name, content, &root, &ignored) == STAMPEDE_OK)
        digest = add_yaml(0, root);
    arena_destroy(&pool);
    return digest;
}

uint64_t controller_meaning(const controller *brain, const float *genes) {
    archive store = {0};
    controller_save(brain, genes, &store, "controller");
    controller_drop_derived(&store);
    uint64_t digest = 0;
    for (const named_array *array = store.arrays; array < store.arrays + store.count; array++)
        digest = digest_add(digest ^ dataset_meaning(array), array->name, strlen(array->name));
    archive_destroy(&store);
    return digest;
}

#include "host/controllers/meaning.h"

#include <string.h>

#include "host/base/digest.h"
#include "host/base/file.h"

uint64_t dataset_meaning(const named_array *array) {
    uint64_t digest = digest_add(0, array->data, array_bytes(array));
    if (array->type != ARRAY_TEXT)
        return digest_add(digest, array->shape, sizeof array->shape);
    arena pool = {0};
    char *content = arena_copy(&pool, array->data, array->shape[0]);
    for (const controller_kind *const *kind = controller_kinds; content && *kind; kind++) {
        if ((*kind)->digest_text &&
            (*kind)->digest_text(&pool, path_name(array->name), content, &digest))
            break;
    }
    arena_destroy(&pool);
    return digest;
}

uint64_t controller_meaning(const controller *control, const float *genes) {
    archive store = {0};
    controller_save(control, genes, &store, "controller");
    controller_drop_derived(&store);
    uint64_t digest = 0;
    for (const named_array *array = store.arrays; array < store.arrays + store.count; array++)
        digest = digest_add(digest ^ dataset_meaning(array), array->name, strlen(array->name));
    archive_destroy(&store);
    return digest;
}

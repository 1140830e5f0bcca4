#include "host/controllers/ship.h"

#include "host/controllers/kinds.h"
#include "host/runtime/model.h"
#include "host/store/store.h"
#include "kernels/base/random.h"

#define PROGRAM "controller/program"
#define ANSWERS "controller/answers"
#define OPPONENT "scenario/opponent_"

// One that was saved with its program keeps that.
static void add_program(const controller *loaded, archive *store, const char *group) {
    if (loaded->kind->save_program && !archive_find(store, group, "instructions"))
        loaded->kind->save_program(loaded, store, group);
}

static void add_programs(const controller *loaded, archive *store) {
    add_program(loaded, store, PROGRAM);
    for (int i = 0; i < loaded->part_count; i++)
        add_program(&loaded->parts[i], store,
                    archive_group(store, "controller/part_%d/program", i));
}

// Mostly within the range, sometimes on a bin's edge or outside, and in the last row NaN.
static float probe(const stampede_port *sense, uint32_t row, uint32_t column) {
    uint32_t words[4] = {row, column, 0, 0};
    stampede_philox(0, 0, words);
    const float share = stampede_word_uniform(words[0]);
    if (row + 1 == KNOWN_ANSWERS)
        return STAMPEDE_NAN;
    if (row % 8 == 6 && sense->point_count > 0)
        return sense->points[stampede_word_below(words[0], (uint32_t)sense->point_count)];
    return sense->low + (row % 8 == 5 ? 1.5f * share - 0.25f : share) * (sense->high - sense->low);
}

// A kind knows only its own senses, which start each of the rows.
static stampede_status probe_by_kind(const controller *loaded, float *rows, size_t columns,
                                     arena *pool, stampede_error *error) {
    const size_t count = (size_t)loaded->senses.count;
    float *own = arena_take(pool, KNOWN_ANSWERS * count, sizeof *own);
    if (!own)
        return NO_MEMORY(error);
    for (size_t i = 0; i < KNOWN_ANSWERS * count; i++)
        own[i] = rows[i / count * columns + i % count];
    loaded->kind->probe(loaded, KNOWN_ANSWERS, own);
    for (size_t i = 0; i < KNOWN_ANSWERS * count; i++)
        rows[i / count * columns + i % count] = own[i];
    return STAMPEDE_OK;
}

static stampede_status add_answers(const controller *loaded, const stampede_controller *model,
                                   archive *store, stampede_error *error) {
    const size_t columns[] = {(size_t)model->senses.row_count, (size_t)model->output_count,
                              (size_t)model->actions.count};
    const size_t memory_count = (size_t)model->memory_count;
    float *senses = arena_take(&store->pool, KNOWN_ANSWERS * columns[0], sizeof(float));
    float *outputs = arena_take(&store->pool, KNOWN_ANSWERS * columns[1], sizeof(float));
    float *actions = arena_take(&store->pool, KNOWN_ANSWERS * columns[2], sizeof(float));
    float *memory = arena_take(&store->pool, BLOCK_ROWS * memory_count, sizeof(float));
    if (!senses || !outputs || !actions || !memory)
        return NO_MEMORY(error);
    for (size_t i = 0; i < KNOWN_ANSWERS * columns[0]; i++)
        senses[i] = probe(&model->senses.ports[i % columns[0]], (uint32_t)(i / columns[0]),
                          (uint32_t)(i % columns[0]));
    if (loaded->kind->probe)
        TRY(probe_by_kind(loaded, senses, columns[0], &store->pool, error));
    for (size_t row = 0; row < KNOWN_ANSWERS; row++)
        stampede_model_act(model, 1, senses + row * columns[0],
                           memory + row % BLOCK_ROWS * memory_count, outputs + row * columns[1],
                           actions + row * columns[2]);
    // CPUs differ in the bits of a NaN that they make, and equal runs must give equal files.
    for (size_t i = 0; i < KNOWN_ANSWERS * columns[1]; i++)
        outputs[i] = stampede_is_nan(outputs[i]) ? STAMPEDE_NAN : outputs[i];
    archive_add_matrix(store, ANSWERS, "senses", ARRAY_FLOAT32, senses, KNOWN_ANSWERS, columns[0]);
    archive_add_matrix(store, ANSWERS, "outputs", ARRAY_FLOAT32, outputs, KNOWN_ANSWERS,
                       columns[1]);
    archive_add_matrix(store, ANSWERS, "actions", ARRAY_FLOAT32, actions, KNOWN_ANSWERS,
                       columns[2]);
    return store->failed ? NO_MEMORY(error) : STAMPEDE_OK;
}

static reader reader_of(const archive *store, stampede_error *error) {
    return (reader){store->name, "controller", store->arrays, (size_t)store->count, .error = error};
}

static stampede_status prepare(controller *loaded, archive *store, stampede_error *error) {
    TRY(store->failed ? NO_MEMORY(error) : controller_load(loaded, store, "controller", error));
    add_programs(loaded, store);
    if (store->failed)
        return NO_MEMORY(error);
    reader in = reader_of(store, error);
    stampede_controller *model = stampede_model_read(&in, (stampede_allocator){0});
    const stampede_status status = model ? add_answers(loaded, model, store, error) : in.status;
    stampede_unload(model);
    return status;
}

stampede_status ship_prepare(archive *store, stampede_error *error) {
    controller loaded = {0};
    const stampede_status status = prepare(&loaded, store, error);
    controller_destroy(&loaded);
    return status;
}

stampede_status ship_write(archive *store, const char *path, stampede_error *error) {
    store->name = store->name ? store->name : path;
    TRY(ship_prepare(store, error));
    return store_write(store, path, error);
}

stampede_status ship_to_runtime(const controller *control, const char *const *senses,
                                stampede_controller **loaded, stampede_error *error) {
    archive store = {.name = control->name};
    controller_save(control, control->genes, &store, "controller");
    const stampede_status status = ship_prepare(&store, error);
    reader in = reader_of(&store, error);
    in.status = status;
    *loaded = stampede_model_read(&in, (stampede_allocator){0});
    if (*loaded && senses)
        stampede_model_order(&(*loaded)->senses, senses, "sense", &in);
    archive_destroy(&store);
    return in.status;
}

static stampede_status save_afresh(const archive *from, const char *group, archive *to,
                                   stampede_error *error) {
    controller loaded = {0};
    const stampede_status status = controller_load(&loaded, from, group, error);
    if (status == STAMPEDE_OK)
        controller_save_copy(&loaded, loaded.genes, to, group);
    controller_destroy(&loaded);
    return status;
}

stampede_status ship_copy_world(const archive *from, archive *to, stampede_error *error) {
    for (const named_array *array = from->arrays; array < from->arrays + from->count; array++) {
        const char *name = array->name;
        if (strstr(name, OPPONENT) != name) {
            if (strstr(name, "scenario/") == name)
                archive_add_array(to, "", *array);
            continue;
        }
        const char *rest = strchr(name + strlen(OPPONENT), '/');
        if (rest && strcmp(rest, "/kind") == 0)
            TRY(save_afresh(from, archive_group(to, "%.*s", (int)(rest - name), name), to, error));
    }
    return to->failed ? NO_MEMORY(error) : STAMPEDE_OK;
}

#include "host/learners/experience.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/controllers/meaning.h"
#include "host/store/store.h"

#define GROUP "experience"
#define LARGEST_GENES_BYTES MEBIBYTES(256)

// A file's content. Starts as {0}.
typedef struct {
    archive file;
    text layout; // the controller's
    attempt *attempts;
    int count;
} recollection;

static void recollection_destroy(recollection *self) {
    archive_destroy(&self->file);
    text_destroy(&self->layout);
}

// The controller's texts, such as its ports' names, and the shapes of its arrays.
static void describe_datasets(const controller *trainee, text *out) {
    archive store = {0};
    float *genes = arena_take(&store.pool, (size_t)trainee->gene_count, sizeof *genes);
    for (int i = 0; genes && i < trainee->gene_count; i++)
        genes[i] = trainee->gene_specs[i].high;
    if (genes)
        controller_save(trainee, genes, &store, "controller");
    for (const named_array *array = store.arrays; array < store.arrays + store.count; array++) {
        const uint64_t digest = array->type == ARRAY_TEXT
                                    ? dataset_meaning(array)
                                    : digest_add(0, array->shape, sizeof array->shape);
        text_add(out, "%s: %s\n", array->name, show_digest(digest).chars);
    }
    out->failed = out->failed || !genes || store.failed;
    archive_destroy(&store);
}

// Writes a line for each thing that gives the genes their meaning. Ranges may change between runs.
static stampede_status describe_layout(const controller *trainee, text *out,
                                       stampede_error *error) {
    text_add(out, "kind: %s\nnumber of genes: %d\n", trainee->kind->name, trainee->gene_count);
    if (trainee->kind->describe_genes)
        trainee->kind->describe_genes(trainee, out);
    else
        describe_datasets(trainee, out);
    return text_status(out, error);
}

static stampede_status check_layout(recollection *self, stampede_error *error) {
    archive *file = &self->file;
    char *theirs;
    TRY(archive_get_text(file, GROUP, "layout", &file->pool, &theirs, error));
    char *ours = arena_format(&file->pool, "%s", text_string(&self->layout));
    if (!ours)
        return NO_MEMORY(error);
    for (;;) {
        const char *now = next_line(&ours);
        const char *before = next_line(&theirs);
        if (!now && !before)
            return STAMPEDE_OK;
        if (now && before && strcmp(now, before) == 0)
            continue;
        char reason[256];
        const char *line = now ? now : before;
        if (now && before && strncmp(line, "controller/", 11) != 0)
            format_into(reason, sizeof reason, "it has '%.60s', and this run '%s'", before, now);
        else
            format_into(reason, sizeof reason, "this run's %.*s differs", (int)strcspn(line, ":"),
                        line);
        return BAD_INPUT(error,
                         "%s: this experience is of other genes: %s. Name another file in "
                         "learner.experience, or use the controller that it was made with.",
                         file->name, reason);
    }
}

static bool all_finite(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return false;
    }
    return true;
}

static stampede_status read_attempts(const experience *from, recollection *self,
                                     stampede_error *error) {
    TRY(describe_layout(from->trainee, &self->layout, error));
    if (!path_exists(from->path))
        return STAMPEDE_OK;
    archive *file = &self->file;
    const stampede_status status = store_read(file, from->path, error);
    // What the store says of a broken seal is for controllers.
    if (status == STAMPEDE_BAD_INPUT &&
        (file->is_newer || path_is_folder(from->path) || !os_may(from->path, OS_READ)))
        return status;
    if (status == STAMPEDE_BAD_INPUT ||
        (status == STAMPEDE_OK && !archive_find(file, GROUP, "layout")))
        return BAD_INPUT(error,
                         "%s: this is not an experience file that this program can read, or it was "
                         "damaged or edited. Name another file in learner.experience.",
                         from->path);
    TRY(status);
    TRY(check_layout(self, error));
    const size_t length = (size_t)from->trainee->gene_count;
    named_array genes = {"genes", ARRAY_FLOAT32, 2, {ANY_LENGTH, length}, NULL};
    TRY(archive_get(file, GROUP, &genes, error));
    const size_t rows = genes.shape[0];
    named_array fitness = {"fitness", ARRAY_FLOAT32, 1, {rows}, NULL};
    named_array worlds = {"worlds", ARRAY_INT64, 1, {rows}, NULL};
    TRY(archive_get(file, GROUP, &fitness, error));
    TRY(archive_get(file, GROUP, &worlds, error));
    if (rows > MAX_ATTEMPTS || !all_finite(genes.data, rows * length) ||
        !all_finite(fitness.data, rows))
        return archive_refuse(file, GROUP, "*", "needs at most 4096 rows of finite numbers", error);
    for (size_t row = 0; row < rows; row++) {
        ARENA_ADD(&file->pool, self->attempts, self->count, error,
                  (attempt){(const float *)genes.data + row * length,
                            ((const float *)fitness.data)[row],
                            ((const int64_t *)worlds.data)[row]});
    }
    return STAMPEDE_OK;
}

// Moves the world's attempts to the front, the fittest first, and says how many they are. Nothing
// else changes its order.
static int put_first(recollection *self, int64_t world) {
    int own = 0;
    for (int i = 0; i < self->count; i++) {
        const attempt moved = self->attempts[i];
        if (moved.world != world)
            continue;
        int place = own++;
        while (place > 0 && self->attempts[place - 1].fitness < moved.fitness)
            place--;
        memmove(&self->attempts[place + 1], &self->attempts[place],
                (size_t)(i - place) * sizeof moved);
        self->attempts[place] = moved;
    }
    return own;
}

stampede_status experience_open(experience *self, const char *path, const controller *trainee,
                                const scenario *world, stampede_error *error) {
    archive store = {0};
    scenario_save(world, &store);
    *self = (experience){path, trainee, (int64_t)(archive_digest(&store) >> 1)};
    const bool failed = store.failed;
    archive_destroy(&store);
    return failed ? NO_MEMORY(error) : STAMPEDE_OK;
}

stampede_status experience_recall(const experience *self, size_t most, float *genes, size_t *count,
                                  stampede_error *error) {
    recollection held = {0};
    const stampede_status status = read_attempts(self, &held, error);
    put_first(&held, self->world);
    *count = status != STAMPEDE_OK ? 0 : (size_t)held.count < most ? (size_t)held.count : most;
    for (size_t row = 0; row < *count; row++) {
        for (int i = 0; i < self->trainee->gene_count; i++) {
            const gene_spec *spec = &self->trainee->gene_specs[i];
            const float gene = fminf(fmaxf(held.attempts[row].genes[i], spec->low), spec->high);
            *genes++ = spec->is_integer ? floorf(gene) : gene;
        }
    }
    recollection_destroy(&held);
    return status;
}

static stampede_status write_attempts(const experience *to, recollection *held, archive *store,
                                      stampede_error *error) {
    const int own = put_first(held, to->world);
    const size_t length = (size_t)to->trainee->gene_count;
    const size_t room = LARGEST_GENES_BYTES / sizeof(float) / (length > 0 ? length : 1);
    const size_t most = room < (size_t)held->count ? room : (size_t)held->count;
    float *genes = arena_take(&store->pool, most, length * sizeof *genes);
    float *fitness = arena_take(&store->pool, most, sizeof *fitness);
    int64_t *worlds = arena_take(&store->pool, most, sizeof *worlds);
    if (!genes || !fitness || !worlds)
        return NO_MEMORY(error);
    size_t rows = 0;
    for (int i = 0; i < held->count && rows < most && rows < MAX_ATTEMPTS; i++) {
        if (i >= MAX_WORLD_ATTEMPTS && i < own)
            continue;
        memcpy(genes + rows * length, held->attempts[i].genes, length * sizeof *genes);
        fitness[rows] = held->attempts[i].fitness;
        worlds[rows++] = held->attempts[i].world;
    }
    archive_add_text(store, GROUP, "layout", text_string(&held->layout));
    archive_add_matrix(store, GROUP, "genes", ARRAY_FLOAT32, genes, rows, length);
    archive_add_vector(store, GROUP, "fitness", ARRAY_FLOAT32, fitness, rows);
    archive_add_vector(store, GROUP, "worlds", ARRAY_INT64, worlds, rows);
    return store_write(store, to->path, error);
}

static stampede_status merge(const experience *self, const attempt *added, size_t count,
                             recollection *held, archive *store, stampede_error *error) {
    TRY(read_attempts(self, held, error));
    const size_t bytes = (size_t)self->trainee->gene_count * sizeof(float);
    for (const attempt *each = added; each < added + count; each++) {
        bool known = false;
        for (int i = 0; !known && i < held->count; i++)
            known = held->attempts[i].world == each->world &&
                    memcmp(held->attempts[i].genes, each->genes, bytes) == 0;
        if (known)
            continue;
        ARENA_ADD(&held->file.pool, held->attempts, held->count, error, *each);
    }
    return write_attempts(self, held, store, error);
}

// The lock is a file of its own, since each write puts a new file in the experience's place.
static stampede_status take_turn(const char *path, arena *pool, os_lock *lock,
                                 stampede_error *error) {
    const char *folder = path_folder(pool, path);
    const char *name = arena_format(pool, "%s.lock", path);
    if (!folder || !name)
        return NO_MEMORY(error);
    if (folder[0])
        TRY(folder_make(folder, error));
    // On a file system without locks the file still stays whole, but may miss a run's attempts.
    if (!os_lock_file(lock, name))
        return FAILED(error,
                      "%s: cannot write it (%s). The run is saved: mend that and resume it, or set "
                      "learner.experience_added to 0.",
                      name, strerror(errno));
    return STAMPEDE_OK;
}

stampede_status experience_add(const experience *self, const attempt *added, size_t count,
                               stampede_error *error) {
    recollection held = {0};
    archive store = {0};
    os_lock lock = {0};
    stampede_status status = take_turn(self->path, &store.pool, &lock, error);
    if (status == STAMPEDE_OK)
        status = merge(self, added, count, &held, &store, error);
    os_unlock(&lock);
    archive_destroy(&store);
    recollection_destroy(&held);
    return status;
}

#include "host/breeder/breeder.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/breeder/scores.h"
#include "host/controllers/kinds.h"
#include "host/controllers/ship.h"
#include "host/store/store.h"
#include "host/train/notice.h"

#define GROUP "generation"

typedef struct {
    play_pool pool;
    int64_t checksums[PLAY_MOST_CANDIDATES]; // of the candidates' files
    uint32_t checksum;                       // of its own
} generation;

// What one round holds.
typedef struct {
    const breeder *owner;
    arena pool;
    archive shipped_file, stored;
    controller shipped;
    int64_t shipped_checksum, resets;
    generation last, next;
} round_state;

typedef struct {
    char chars[OS_PATH_SIZE];
} path_text;

static path_text path_in(const breeder *self, const char *name) {
    path_text path;
    format_into(path.chars, sizeof path.chars, "%s/%s", self->folder, name);
    return path;
}

static number_text candidate_name(int64_t tag) {
    number_text name;
    format_into(name.chars, sizeof name.chars, PLAY_CANDIDATE, (unsigned long)tag);
    return name;
}

static number_text log_name(uint32_t checksum) {
    number_text name;
    format_into(name.chars, sizeof name.chars, PLAY_LOG, (unsigned long)checksum);
    return name;
}

static uint32_t checksum_of(const archive *read) {
    seal_header header;
    memcpy(&header, read->file.chars, sizeof header);
    return header.checksum;
}

static stampede_status read_checksum(const char *path, int64_t *checksum, stampede_error *error) {
    archive file = {0};
    const stampede_status status = store_read(&file, path, error);
    *checksum = status == STAMPEDE_OK ? (int64_t)checksum_of(&file) : -1;
    archive_destroy(&file);
    return status;
}

// ---- Reading

static stampede_status load_shipped(round_state *self, stampede_error *error) {
    controller *shipped = &self->shipped;
    self->shipped_checksum = checksum_of(&self->shipped_file);
    TRY(controller_load(shipped, &self->shipped_file, "controller", error));
    if (!shipped->gene_specs || shipped->gene_count == 0)
        return BAD_INPUT(error,
                         "%s: this controller, of the kind %s, has no fixed list of genes to cross "
                         "and mutate. Ship a network or a rule base.",
                         shipped->name, shipped->kind->name);
    self->resets = (int64_t)os_facts(path_in(self->owner, PLAY_RESETS).chars).size;
    const size_t row = (size_t)shipped->gene_count * sizeof(float);
    self->last.pool.genes = arena_take(&self->pool, PLAY_MOST_CANDIDATES, row);
    self->next.pool.genes = arena_take(&self->pool, PLAY_MOST_CANDIDATES, row);
    return self->last.pool.genes && self->next.pool.genes ? STAMPEDE_OK : NO_MEMORY(error);
}

static stampede_status copy_array(const archive *from, named_array wanted, void *to,
                                  stampede_error *error) {
    TRY(archive_get(from, GROUP, &wanted, error));
    memcpy(to, wanted.data, array_bytes(&wanted));
    return STAMPEDE_OK;
}

static bool pool_is_sound(const play_pool *pool, const controller *shipped) {
    int originals = 0;
    for (int i = 0; i < pool->count; i++) {
        originals += pool->tags[i] == 0 ? 1 : 0;
        if (pool->tags[i] < 0 || pool->tags[i] >= pool->next_tag || !isfinite(pool->fitness[i]) ||
            !(pool->evidence[i] >= 0.0f && pool->evidence[i] <= 1e6f) ||
            !controller_genes_are_legal(shipped,
                                        pool->genes + (size_t)i * (size_t)shipped->gene_count))
            return false;
        for (int k = 0; k < i; k++) {
            if (pool->tags[k] == pool->tags[i])
                return false;
        }
    }
    return originals == 1;
}

// Leaves self->last empty if it descends from another controller, or from before a reset.
static stampede_status load_generation(round_state *self, const char *path, stampede_error *error) {
    const archive *file = &self->stored;
    play_pool *pool = &self->last.pool;
    int64_t shipped;
    int64_t resets;
    TRY(store_read(&self->stored, path, error));
    TRY(archive_get_integer(file, GROUP, "shipped_checksum", 0, UINT32_MAX, &shipped, error));
    TRY(archive_get_integer(file, GROUP, "resets", 0, INT_MAX, &resets, error));
    if (shipped != self->shipped_checksum || resets != self->resets)
        return STAMPEDE_OK;
    TRY(archive_get_integer(file, GROUP, "number", 1, INT_MAX - 1, &pool->number, error));
    TRY(archive_get_integer(file, GROUP, "next_tag", 1, INT_MAX, &pool->next_tag, error));
    named_array tags = {"tags", ARRAY_INT64, 1, {ANY_LENGTH}, NULL};
    TRY(archive_get(file, GROUP, &tags, error));
    const uint64_t count = tags.shape[0];
    if (count > PLAY_MOST_CANDIDATES)
        return archive_refuse(file, GROUP, "tags", "is too long", error);
    const uint64_t genes = (uint64_t)self->shipped.gene_count;
    memcpy(pool->tags, tags.data, array_bytes(&tags));
    TRY(copy_array(file, (named_array){"checksums", ARRAY_INT64, 1, {count}}, self->last.checksums,
                   error));
    TRY(copy_array(file, (named_array){"fitness", ARRAY_FLOAT32, 1, {count}}, pool->fitness,
                   error));
    TRY(copy_array(file, (named_array){"evidence", ARRAY_FLOAT32, 1, {count}}, pool->evidence,
                   error));
    TRY(copy_array(file, (named_array){"genes", ARRAY_FLOAT32, 2, {count, genes}}, pool->genes,
                   error));
    pool->count = (int)count;
    self->last.checksum = checksum_of(file);
    return pool_is_sound(pool, &self->shipped)
               ? STAMPEDE_OK
               : archive_refuse(file, GROUP, "genes", "or its neighbours are out of range", error);
}

// ---- Writing

// A candidate keeps the shipped controller's world, so that `stampede eval` takes it.
static stampede_status write_candidate(const round_state *self, const play_pool *pool, int place,
                                       const char *path, stampede_error *error) {
    archive out = {0};
    controller_save(&self->shipped, pool->genes + (size_t)place * (size_t)self->shipped.gene_count,
                    &out, "controller");
    stampede_status status = ship_copy_world(&self->shipped_file, &out, error);
    if (status == STAMPEDE_OK)
        status = ship_write(&out, path, error);
    archive_destroy(&out);
    return status;
}

// Writes the file unless it has *checksum already, and sets that.
static stampede_status provide(const round_state *self, const play_pool *pool, int place,
                               const char *name, int64_t *checksum, stampede_error *error) {
    const path_text path = path_in(self->owner, name);
    int64_t present;
    if (*checksum >= 0 && read_checksum(path.chars, &present, error) == STAMPEDE_OK &&
        present == *checksum)
        return STAMPEDE_OK;
    TRY(write_candidate(self, pool, place, path.chars, error));
    return read_checksum(path.chars, checksum, error);
}

// Whether the name is one of the breeder's, or a log's, and the generation has no use for it.
static bool is_leftover(const char *name, const generation *kept) {
    const char *inner = name + (name[0] == '.' ? 1 : 0);
    const char *number = inner + strcspn(inner, "-");
    if (!*number)
        return false;
    const int64_t tag = strtol(number + 1, NULL, 10);
    char partial[64];
    format_into(partial, sizeof partial, ".%s.partial", candidate_name(tag).chars);
    if (strcmp(name, candidate_name(tag).chars) == 0) {
        for (int i = 0; i < kept->pool.count; i++) {
            if (kept->pool.tags[i] == tag)
                return false;
        }
        return true;
    }
    char log[64];
    format_into(log, sizeof log, PLAY_LOG, strtoul(number + 1, NULL, 16));
    return strcmp(name, partial) == 0 ||
           (strcmp(name, log) == 0 && strcmp(name, log_name(kept->checksum).chars) != 0);
}

// What cannot be removed now is tried again in the next round.
static void clear_leftovers(const round_state *self, const generation *kept) {
    for (os_listing each = {self->owner->folder}; os_list_next(&each);) {
        if (is_leftover(each.name, kept))
            os_remove_file(each.path);
    }
}

static stampede_status write_index(const round_state *self, generation *of, stampede_error *error) {
    const play_pool *pool = &of->pool;
    const size_t count = (size_t)pool->count;
    archive out = {0};
    archive_add_integer(&out, GROUP, "shipped_checksum", self->shipped_checksum);
    archive_add_integer(&out, GROUP, "resets", self->resets);
    archive_add_integer(&out, GROUP, "number", pool->number);
    archive_add_integer(&out, GROUP, "next_tag", pool->next_tag);
    archive_add_vector(&out, GROUP, "tags", ARRAY_INT64, pool->tags, count);
    archive_add_vector(&out, GROUP, "checksums", ARRAY_INT64, of->checksums, count);
    archive_add_vector(&out, GROUP, "fitness", ARRAY_FLOAT32, pool->fitness, count);
    archive_add_vector(&out, GROUP, "evidence", ARRAY_FLOAT32, pool->evidence, count);
    archive_add_matrix(&out, GROUP, "genes", ARRAY_FLOAT32, pool->genes, count,
                       (size_t)self->shipped.gene_count);
    const path_text path = path_in(self->owner, PLAY_GENERATION);
    const stampede_status status = store_write(&out, path.chars, error);
    archive_destroy(&out);
    TRY(status);
    // A game that resets removes the file, and the next round starts again.
    int64_t checksum;
    read_checksum(path.chars, &checksum, error);
    of->checksum = (uint32_t)checksum;
    return STAMPEDE_OK;
}

// Makes the folder hold the generation, and nothing older. Replacing the index is what publishes
// it.
static stampede_status publish(const round_state *self, generation *of, stampede_error *error) {
    bool changed = false;
    for (int i = 0; i < of->pool.count; i++) {
        const int64_t listed = of->checksums[i];
        TRY(provide(self, &of->pool, i, candidate_name(of->pool.tags[i]).chars, &of->checksums[i],
                    error));
        changed = changed || of->checksums[i] != listed;
    }
    if (changed)
        TRY(write_index(self, of, error));
    TRY(provide(self, &of->pool, 0, PLAY_CHAMPION, &(int64_t){of->checksums[0]}, error));
    clear_leftovers(self, of);
    return STAMPEDE_OK;
}

// Veterans have their files already.
static stampede_status publish_next(round_state *self, breeder_report *report,
                                    stampede_error *error) {
    for (int i = 0; i < self->next.pool.count; i++) {
        self->next.checksums[i] = -1;
        for (int k = 0; k < self->last.pool.count; k++) {
            if (self->last.pool.tags[k] == self->next.pool.tags[i])
                self->next.checksums[i] = self->last.checksums[k];
        }
    }
    report->generation = self->next.pool.number;
    return publish(self, &self->next, error);
}

// ---- A round

static void summarise(const play_pool *pool, const play_scores *logged, float *scores,
                      breeder_report *report) {
    report->min_segments = INT64_MAX;
    report->torn_lines = logged->torn_lines;
    double sum = 0.0;
    for (int i = 0; i < pool->count; i++) {
        if (logged->segments[i] < report->min_segments)
            report->min_segments = logged->segments[i];
        scores[i] = (float)(logged->rewards[i] / logged->seconds[i]);
        sum += isfinite(scores[i]) ? scores[i] : 0.0;
        report->faulty_candidates += isfinite(scores[i]) ? 0 : 1;
        report->fault = isfinite(scores[i]) ? report->fault : scores[i];
        report->shipped_score = pool->tags[i] == 0 ? scores[i] : report->shipped_score;
    }
    report->mean_score = (float)(sum / (pool->count - report->faulty_candidates));
}

static stampede_status judge_and_breed(round_state *self, breeder_report *report,
                                       stampede_error *error) {
    const breeder *owner = self->owner;
    const play_pool *last = &self->last.pool;
    const path_text log = path_in(owner, log_name(self->last.checksum).chars);
    play_scores logged;
    float scores[PLAY_MOST_CANDIDATES];
    TRY(play_scores_read(log.chars, last->tags, last->count, &logged, error));
    summarise(last, &logged, scores, report);
    if (report->min_segments < owner->rules.segments) {
        if (logged.is_full)
            os_remove_file(log.chars); // of something else than scores, and games would add no more
        report->outcome = BREEDER_WAITED;
        report->generation = last->number;
        return publish(self, &self->last, error); // mends what a crash or a user has left
    }
    const int best =
        play_pool_breed(&owner->rules, &self->shipped, owner->seed, last, scores, &self->next.pool);
    if (best < 0) {
        os_remove_file(log.chars);
        return BAD_INPUT(error,
                         "%s: no candidate's reward per second is finite; one is %s. Mend what the "
                         "game passes to stampede_play_reward, and breed again. Those scores have "
                         "been dropped.",
                         log.chars, name_of_fault(report->fault));
    }
    report->outcome = BREEDER_BRED;
    report->champion_score = scores[best];
    return publish_next(self, report, error);
}

static stampede_status run_round(round_state *self, breeder_report *report, stampede_error *error) {
    const breeder *owner = self->owner;
    const path_text shipped = path_in(owner, PLAY_SHIPPED);
    if (store_read(&self->shipped_file, shipped.chars, error) != STAMPEDE_OK) {
        if (self->shipped_file.is_newer)
            return STAMPEDE_BAD_INPUT;
        error_write(error,
                    "%s: this file is %s. Start a game that opens this folder with "
                    "stampede_play_open, which writes it.",
                    shipped.chars, path_exists(shipped.chars) ? "not whole" : "missing");
        return STAMPEDE_OK;
    }
    TRY(load_shipped(self, error));
    const path_text index = path_in(owner, PLAY_GENERATION);
    const stampede_status status = load_generation(self, index.chars, error);
    if (status == STAMPEDE_BAD_INPUT && !self->stored.is_newer && path_exists(index.chars))
        return BAD_INPUT(
            error,
            "%s: the file is damaged. Remove it, and learning starts again; copy " PLAY_CHAMPION
            " first to keep that.",
            index.chars);
    if (status != STAMPEDE_OK && path_exists(index.chars))
        return status;
    if (self->last.pool.count > 0)
        return judge_and_breed(self, report, error);
    // Each reset is a new attempt, and not the same one again.
    play_pool_start(&owner->rules, &self->shipped, owner->seed + ((uint64_t)self->resets << 50),
                    &self->next.pool);
    report->outcome = BREEDER_STARTED;
    return publish_next(self, report, error);
}

// A player may remove the folder, and the next game makes another, which needs a lock of its own.
static stampede_status hold_lock(breeder *self, stampede_error *error) {
    if (!path_exists(self->folder) || os_lock_is_on(&self->lock, self->folder))
        return STAMPEDE_OK;
    os_unlock(&self->lock);
    if (os_lock_folder(&self->lock, self->folder))
        return STAMPEDE_OK;
    if (errno == EBUSY)
        return BAD_INPUT(error, "%s: another breeder is using this folder. One is enough.",
                         self->folder);
    return FAILED(error, "%s: cannot open this folder (%s). Check its permissions.", self->folder,
                  strerror(errno));
}

// A hash of the folder's names, and of when each file but a log was last changed.
static uint64_t survey(const breeder *self) {
    uint64_t sum = 0;
    for (os_listing each = {self->folder}; os_list_next(&each);) {
        const bool counts = each.name[0] != '.' && !path_ends_with(each.name, ".log");
        const os_file_facts facts = counts ? os_facts(each.path) : (os_file_facts){0};
        const uint64_t marks[] = {facts.number, facts.size, (uint64_t)facts.changed_ns};
        sum += digest_add(digest_add(0, each.name, strlen(each.name)), marks, sizeof marks);
    }
    return sum;
}

// Whether the awaited generation still lacks scores. Anything else is for a whole round.
static bool still_waits(const breeder *self, breeder_report *report, stampede_error *error) {
    const play_pool *pool = &self->awaited.pool;
    play_scores logged;
    float scores[PLAY_MOST_CANDIDATES];
    if (play_scores_read(path_in(self, log_name(self->awaited.checksum).chars).chars, pool->tags,
                         pool->count, &logged, error) != STAMPEDE_OK)
        return false;
    *report = (breeder_report){BREEDER_WAITED, pool->number};
    summarise(pool, &logged, scores, report);
    return report->min_segments < self->rules.segments && !logged.is_full;
}

stampede_status breeder_round(breeder *self, breeder_report *report, stampede_error *error) {
    TRY(hold_lock(self, error));
    const uint64_t before = survey(self);
    if (before != 0 && before == self->awaited.survey && still_waits(self, report, error))
        return STAMPEDE_OK;
    round_state round = {.owner = self};
    *report = (breeder_report){BREEDER_NO_GAME};
    const stampede_status status = run_round(&round, report, error);
    const bool waited = status == STAMPEDE_OK && report->outcome == BREEDER_WAITED;
    self->awaited = (awaited_generation){waited ? before : 0, round.last.checksum, round.last.pool};
    self->awaited.pool.genes = NULL;
    controller_destroy(&round.shipped);
    archive_destroy(&round.shipped_file);
    archive_destroy(&round.stored);
    arena_destroy(&round.pool);
    return status;
}

stampede_status breeder_open(breeder *self, const char *folder, const char *const *settings,
                             uint64_t seed, stampede_error *error) {
    *self = (breeder){.folder = folder, .seed = seed};
    config_file config = {.name = "breed"};
    stampede_status status = config_override(&config, settings, error);
    if (status == STAMPEDE_OK)
        status = play_rules_take(&self->rules, &config, error);
    config_destroy(&config);
    TRY(status);
    if (!path_is_folder(folder))
        return BAD_INPUT(error,
                         "%s: there is no such folder. Name the one that the game passes to "
                         "stampede_play_open, once the game has made it.",
                         folder);
    return hold_lock(self, error);
}

void breeder_close(breeder *self) {
    os_unlock(&self->lock);
    *self = (breeder){0};
}

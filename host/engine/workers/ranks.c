#include "host/engine/workers/ranks.h"

#include <stdlib.h>
#include <string.h>

stampede_status ranks_open(rank_group *self, const stampede_ranks *link, stampede_error *error) {
    self->link = link->count > 1 ? *link : (stampede_ranks){.count = 1};
    if (link->count > 1 && (link->rank < 0 || link->rank >= link->count || !link->gather))
        return BAD_INPUT(
            error,
            "ranks need a number below their count, and a function that gathers. Give both.");
    self->words = calloc((size_t)self->link.count, sizeof *self->words);
    self->sizes = calloc((size_t)self->link.count, sizeof *self->sizes);
    return self->words && self->sizes ? STAMPEDE_OK : NO_MEMORY(error);
}

void ranks_close(rank_group *self) {
    free(self->words);
    free(self->sizes);
    *self = (rank_group){0};
}

void ranks_gather(rank_group *self, void *bytes) {
    if (self->link.count == 1)
        return;
    self->link.gather(bytes, self->sizes, self->link.context);
    self->exchanges++;
    for (int rank = 0; rank < self->link.count; rank++)
        self->exchanged_bytes += self->sizes[rank];
}

// Gives the rank whose status all should take, or -1 if all is well.
static int worst_rank(const rank_group *self) {
    int worst = -1;
    for (int rank = 0; rank < self->link.count; rank++) {
        const int64_t status = self->words[rank].status;
        if (status != STAMPEDE_OK && status != STAMPEDE_INTERRUPTED)
            return rank;
        worst = worst < 0 && status == STAMPEDE_INTERRUPTED ? rank : worst;
    }
    return worst;
}

static void exchange_words(rank_group *self, rank_word own, const stampede_error *error) {
    self->words[self->link.rank] = own;
    for (int rank = 0; rank < self->link.count; rank++)
        self->sizes[rank] = sizeof own;
    ranks_gather(self, self->words);
    const int worst = worst_rank(self);
    if (worst < 0)
        return;
    self->failure = (stampede_status)self->words[worst].status;
    self->cause = (stampede_error){""};
    if (worst == self->link.rank)
        format_into(self->cause.message, sizeof self->cause.message, "%s", error->message);
    for (int rank = 0; rank < self->link.count; rank++)
        self->sizes[rank] = rank == worst ? sizeof self->cause : 0;
    ranks_gather(self, &self->cause);
    char where[32];
    format_into(where, sizeof where, "rank %d", worst);
    if (worst > 0 && self->failure != STAMPEDE_INTERRUPTED)
        error_at(self->failure, &self->cause, where);
}

stampede_status ranks_meet(rank_group *self, uint64_t value, stampede_error *error) {
    if (self->failure == STAMPEDE_OK)
        exchange_words(self, (rank_word){value, STAMPEDE_OK}, error);
    if (self->failure != STAMPEDE_OK)
        *error = self->cause;
    return self->failure;
}

stampede_status ranks_settle(rank_group *self, stampede_status status, stampede_error *error) {
    if (self->failure == STAMPEDE_OK)
        exchange_words(self, (rank_word){0, status}, error);
    status = self->failure;
    if (status != STAMPEDE_OK)
        *error = self->cause;
    self->failure = STAMPEDE_OK;
    return status;
}

stampede_status ranks_join_bytes(rank_group *self, text *bytes, stampede_error *error) {
    TRY(text_status(bytes, error));
    if (self->link.count == 1)
        return STAMPEDE_OK;
    TRY(ranks_meet(self, bytes->length, error));
    size_t total = 0, before = 0;
    for (int rank = 0; rank < self->link.count; rank++) {
        before = rank == self->link.rank ? total : before;
        total += self->words[rank].value;
    }
    text all = {calloc(total + 1, 1), total, total + 1};
    if (!all.chars)
        return NO_MEMORY(error);
    const size_t own = bytes->length;
    memcpy(all.chars + before, text_string(bytes), own);
    text_destroy(bytes);
    *bytes = all;
    TRY(ranks_meet(self, own, error)); // all have found the room
    for (int rank = 0; rank < self->link.count; rank++)
        self->sizes[rank] = self->words[rank].value;
    ranks_gather(self, all.chars);
    return STAMPEDE_OK;
}

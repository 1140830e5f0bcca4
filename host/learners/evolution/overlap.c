#include "host/learners/evolution/overlap.h"

#include "host/base/os.h"

typedef struct {
    const slice_breeder *breeder;
    size_t first, count;
} slice;

static void make_slice(void *context) {
    const slice *own = context;
    own->breeder->breed(own->breeder->context, own->first, own->count);
}

stampede_status score_while_breeding(rollout *episodes, const rollout_request *request,
                                     const slice_breeder *breeder, rollout_score *scores,
                                     stampede_error *error) {
    const size_t size = rollout_slice(episodes, request->individuals, request->episodes);
    slice next = {breeder, 0, size};
    make_slice(&next);
    while (next.count > 0) {
        rollout_request part = *request;
        part.genes += next.first * breeder->gene_count;
        part.individuals = next.count;
        rollout_score *part_scores = scores + next.first;

        next.first += next.count;
        const size_t left = request->individuals - next.first;
        next.count = left < size ? left : size;
        os_thread *beside = left > 0 ? os_thread_start(make_slice, &next, 0) : NULL;
        const stampede_status status = rollout_score_all(episodes, &part, part_scores, error);
        if (beside)
            os_thread_join(beside);
        else if (left > 0)
            make_slice(&next);
        TRY(status);
    }
    return STAMPEDE_OK;
}

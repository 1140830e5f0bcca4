// Shares work among the workers, which are all the devices of all the ranks. Each takes a run of
// items whose length follows its measured speed. An item's result depends on nothing but the item,
// so the deal never shows in a result.
#ifndef HOST_ENGINE_WORKERS_SHARE_H
#define HOST_ENGINE_WORKERS_SHARE_H

#include "host/engine/engine.h"

// Who takes which items, of work that recurs. It is the same on every rank. Starts as {0}.
typedef struct {
    engine *device;
    size_t *starts;  // of each worker's items, then their end
    double *speeds;  // in items a second; 0 until measured
    double *seconds; // in the last run
    bool *warm;      // whether it has worked before; drivers compile in a first launch
} deal;

// Makes the workers of `ranks` the engine's. All ranks call it, before any rollout is created.
stampede_status share_join(engine *device, rank_group *ranks, stampede_error *error);

// `device` must outlive the deal.
stampede_status deal_create(deal *self, engine *device, stampede_error *error);
void deal_destroy(deal *self);
// Deals so many items by the latest speeds, and gives whether any worker's have changed.
bool deal_items(deal *self, size_t items);

// The items of one of this process's devices, as engine_device numbers them.
typedef struct {
    int device;
    size_t first, count;
} deal_part;

deal_part deal_part_of(const deal *self, int device);

typedef stampede_status deal_work(void *context, deal_part part, stampede_error *error);

// Calls `work` for each of this process's parts that has items, all at once, each on a thread of
// its own. Then waits for the other ranks, and gives any worker's failure.
stampede_status deal_run(deal *self, deal_work *work, void *context, stampede_error *error);
// The same, for work whose time says nothing about a device's speed.
stampede_status deal_run_untimed(deal *self, deal_work *work, void *context, stampede_error *error);
// `items` is an array in which the last run has filled this process's parts. Fills the rest.
// Nothing that can fail may come between that run and this.
void deal_gather(const deal *self, void *items, size_t item_bytes);

#endif

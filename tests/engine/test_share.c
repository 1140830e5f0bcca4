// Work is dealt by speed, and every item goes to one worker.
#include "tests/support.h"

#include "host/engine/workers/share.h"
#include "host/learners/q/rows.h"

enum {
    WORKERS = 3
};

static void assert_dealt(deal *dealt, size_t items, const size_t counts[WORKERS]) {
    deal_items(dealt, items);
    for (size_t worker = 0, first = 0; worker < WORKERS; first += counts[worker++]) {
        assert_int_equal(deal_part_of(dealt, (int)worker).first, first);
        assert_int_equal(deal_part_of(dealt, (int)worker).count, counts[worker]);
    }
    assert_false(deal_items(dealt, items));
}

static void items_follow_the_speeds(void **state) {
    (void)state;
    engine devices = {.device_count = WORKERS, .worker_count = WORKERS};
    deal dealt;
    assert_ok(deal_create(&dealt, &devices, &last_error));
    assert_dealt(&dealt, 100, (size_t[]){33, 34, 33});
    dealt.speeds[0] = 7000;
    dealt.speeds[2] = 1000;
    assert_dealt(&dealt, 120, (size_t[]){70, 40, 10}); // the second counts as their mean
    dealt.speeds[1] = 1;
    assert_dealt(&dealt, 80, (size_t[]){70, 0, 10});
    assert_dealt(&dealt, 1, (size_t[]){1, 0, 0});
    deal_destroy(&dealt);
}

static stampede_status fail_on_the_last(void *context, deal_part part, stampede_error *error) {
    for (size_t item = part.first; item < part.first + part.count; item++)
        ((int *)context)[item]++;
    if (part.device == 0)
        return error_write(error, "interrupted."), STAMPEDE_INTERRUPTED;
    return part.device == WORKERS - 1 ? BAD_INPUT(error, "the last one failed.") : STAMPEDE_OK;
}

static void each_item_is_worked_once_and_a_failure_outranks_an_interruption(void **state) {
    (void)state;
    engine devices = {.device_count = WORKERS, .worker_count = WORKERS};
    deal dealt;
    int worked[10] = {0};
    assert_ok(deal_create(&dealt, &devices, &last_error));
    deal_items(&dealt, COUNT_OF(worked));
    assert_refused(deal_run(&dealt, fail_on_the_last, worked, &last_error), "the last one");
    for (int item = 0; item < COUNT_OF(worked); item++)
        assert_int_equal(worked[item], 1);
    deal_destroy(&dealt);
}

// For a table of one row and one choice.
typedef struct {
    tally_header header;
    uint32_t newcomers[2];
    cell_tally cells[3];
} small_tallies;

static void workers_tallies_add_up_whichever_slots_their_newcomers_took(void **state) {
    (void)state;
    const q_rows table = {.choices = 1, .rows = 1};
    small_tallies first = {{2}, {8, 5}, {{2, 0xfffffff0U, 0}, {1, 7, 0}, {1, 9, 0}}};
    const small_tallies second = {
        {2, .large = 1}, {5, 0}, {{3, 0x20, 1}, {4, 0xffffffffU, 0xffffffffU}}};
    text packed = {0};
    tally_header *sum = NULL;
    tallies_pack(&table, &first.header, &packed);
    tallies_pack(&table, &second.header, &packed);
    assert_ok(tallies_sum(&table, &packed, &sum, &last_error));
    const uint32_t wanted[] = {3, 0, 1, /* newcomers */ 5, 8, 0, /* cells */ 5, 0x10, 2, 5, 8, 0,
                               1, 7, 0};
    assert_memory_equal(sum, wanted, sizeof wanted);

    first.header.homeless = 1;
    tallies_pack(&table, &first.header, &packed);
    assert_ok(tallies_sum(&table, &packed, &sum, &last_error));
    assert_int_equal(sum->homeless, 1);
    free(sum);
    text_destroy(&packed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_follow_the_speeds),
        cmocka_unit_test(each_item_is_worked_once_and_a_failure_outranks_an_interruption),
        cmocka_unit_test(workers_tallies_add_up_whichever_slots_their_newcomers_took),
    };
    return RUN_TESTS(tests);
}

// Which device is the default.
#include "tests/support.h"

#include "host/device/opencl.h"

static void the_best_gpu_comes_before_any_cpu(void **state) {
    (void)state;
    static device_list list = {
        .facts = {
            {.type = DEVICE_OTHER, .compute_units = 999, .clock_mhz = 999},
            {.type = DEVICE_CPU, .compute_units = 128, .clock_mhz = 4000, .shares_memory = true},
            {.type = DEVICE_GPU, .compute_units = 96, .clock_mhz = 1400, .shares_memory = true},
            {.type = DEVICE_GPU, .compute_units = 20, .clock_mhz = 1500},
            {.type = DEVICE_GPU, .compute_units = 80, .clock_mhz = 1400},
            {.type = DEVICE_GPU, .compute_units = 30, .clock_mhz = 1500}}};
    static const int best[] = {0, 1, 2, 3, 4, 4};
    for (list.count = 1; list.count <= COUNT_OF(best); list.count++)
        assert_int_equal(devices_best(&list), best[list.count - 1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_gpu_comes_before_any_cpu),
    };
    return RUN_TESTS(tests);
}

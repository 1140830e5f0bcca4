// `stampede devices`: each device, with a fresh self-test.
#include <stdio.h>

#include "host/cli/commands.h"
#include "host/device/opencl.h"
#include "host/engine/self_test.h"

static const char *const type_names[] = {
    [DEVICE_CPU] = "CPU", [DEVICE_GPU] = "GPU", [DEVICE_OTHER] = "other"};

// Writes "passed", or what went wrong: one broken device must not hide the others.
static void test_device(const device_list *list, int device, char *verdict, size_t size) {
    backend *on = NULL;
    self_test_result result = {0};
    stampede_error error;
    stampede_status status = opencl_open(list, device, &on, &error);
    if (status == STAMPEDE_OK) {
        status = self_test_run(on, "", false, &result, &error);
        on->call->destroy(on);
    }
    char kinds[256];
    self_test_name_wrong(result.wrong_answers, kinds, sizeof kinds);
    if (status != STAMPEDE_OK)
        format_into(verdict, size, "could not run: %s", error.message);
    else
        format_into(verdict, size, "%s%s",
                    result.wrong_answers   ? "differs in "
                    : result.soft_division ? "passed, with division in software"
                                           : "passed",
                    kinds);
}

stampede_status command_devices(cli_options *options, stampede_error *error) {
    device_list *list = arena_take(&options->pool, 1, sizeof *list);
    TRY(list ? devices_find(list, options->compute.threads, error) : NO_MEMORY(error));
    json_t *devices = options->json ? json_array() : NULL;
    for (int device = 0; device < list->count; device++) {
        const device_facts *facts = &list->facts[device];
        char verdict[1024];
        test_device(list, device, verdict, sizeof verdict);
        if (options->json)
            json_array_append_new(
                devices,
                json_pack("{si so so so ss si sI ss}", "index", device, "name",
                          json_text(facts->name), "platform", json_text(facts->platform), "driver",
                          json_text(facts->driver), "type", type_names[facts->type],
                          "compute_units", facts->compute_units, "memory_bytes",
                          (json_int_t)facts->memory_bytes, "self_test", verdict));
        else
            printf("%d: %s%s\n   %s, %d compute units, %.1f GiB; %s %s\n   self-test %s\n", device,
                   facts->name, device == devices_best(list) ? " (default)" : "",
                   type_names[facts->type], facts->compute_units,
                   (double)facts->memory_bytes / 0x1p30, facts->platform, facts->driver, verdict);
    }
    if (!options->json)
        return STAMPEDE_OK;
    return print_json(json_pack("{so si}", "devices", devices, "default", devices_best(list)),
                      error);
}

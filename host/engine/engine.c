#include "host/engine/engine.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/busy.h"
#include "host/base/file.h"
#include "host/base/suggest.h"
#include "host/device/opencl.h"
#include "host/device/twin.h"
#include "host/engine/self_test.h"

static stampede_status check_forms(const char *forms, stampede_error *error) {
    static const char *const families[] = {"episode", "seat", "tile", "crew", "spread", "staged"};
    for (const char *name = forms; name; name = strchr(name, ',') ? strchr(name, ',') + 1 : NULL) {
        char family[64];
        format_into(family, sizeof family, "%.*s", (int)strcspn(name, "-,"), name);
        suggestion hint = {.wanted = family};
        bool is_known = false;
        for (int i = 0; i < COUNT_OF(families); i++) {
            is_known |= strcmp(families[i], family) == 0;
            suggestion_offer(&hint, families[i]);
        }
        if (!is_known)
            return BAD_INPUT(error, "--form %s: there is no family of forms '%s'. %s", forms,
                             family, suggestion_remedy(&hint));
    }
    return STAMPEDE_OK;
}

static stampede_status check_compute(const stampede_compute *compute, stampede_error *error) {
    const int lanes = compute->lanes;
    if (lanes < 0 || lanes > 16 || (lanes & (lanes - 1)) != 0)
        return BAD_INPUT(error, "--lanes %d: no vector has that width. Give 1, 2, 4, 8 or 16.",
                         lanes);
    TRY(check_forms(compute->form, error));
    if (compute->threads < 0 || compute->launch_ticks < 0)
        return BAD_INPUT(error, "threads and launch_ticks cannot be negative. Give 0 to let "
                                "Stampede choose.");
    if (compute->more_device_count < 0 || compute->more_device_count >= STAMPEDE_MAX_DEVICES)
        return BAD_INPUT(error, "a process uses at most %d devices. List fewer.",
                         STAMPEDE_MAX_DEVICES);
    if (compute->more_device_count > 0 && compute->backend == STAMPEDE_BACKEND_C)
        return BAD_INPUT(error, "--backend c uses no device, so it cannot share among several. "
                                "Leave out one of the options.");
    return STAMPEDE_OK;
}

static stampede_status open_device(engine *self, stampede_error *error) {
    device_list *list = malloc(sizeof *list);
    if (!list)
        return NO_MEMORY(error);
    stampede_status status = devices_find(list, self->compute.threads, error);
    if (status == STAMPEDE_OK) {
        if (self->compute.device == STAMPEDE_BEST_DEVICE)
            self->compute.device = devices_best(list);
        status = opencl_open(list, self->compute.device, &self->on, error);
    }
    free(list);
    return status;
}

static stampede_status open_one(engine *self, const stampede_compute *compute,
                                stampede_error *error) {
    *self = (engine){.compute = *compute, .lanes = 1, .device_count = 1, .worker_count = 1};
    self->tuning_turn = &self->own_turn;
    if (compute->backend == STAMPEDE_BACKEND_C)
        return twin_open(compute->threads, &self->on, error);
    TRY(open_device(self, error));
    self_test_result result;
    // Forms are a GPU's, which has one lane.
    const int lanes = compute->lanes == 0 && compute->form ? 1 : compute->lanes;
    TRY(self_test_cached(self->on, lanes == 0, &result, error));
    self->wrong_answers = result.wrong_answers;
    self->soft_division = result.soft_division;
    if (self->wrong_answers && !compute->allow_inexact) {
        char kinds[256];
        self_test_name_wrong(self->wrong_answers, kinds, sizeof kinds);
        return FAILED(
            error,
            "%s differs from the known answers in %s, so its results would not match "
            "other devices' or a game's. Update its driver and take away any fast-math "
            "flags, or pick another with --device. To use it anyway, pass --allow-inexact.",
            self->on->facts.name, kinds);
    }
    self->lanes = lanes > 0 ? lanes : result.best_lanes;
    self->wide = self->lanes == 1;
    return STAMPEDE_OK;
}

stampede_status engine_open(engine *self, const stampede_compute *compute, stampede_error *error) {
    TRY(check_compute(compute, error));
    TRY(open_one(self, compute, error));
    if (compute->more_device_count == 0)
        return STAMPEDE_OK;
    self->more = calloc((size_t)compute->more_device_count, sizeof *self->more);
    if (!self->more)
        return NO_MEMORY(error);
    for (int i = 0; i < compute->more_device_count; i++) {
        stampede_compute own = *compute;
        own.device = compute->more_devices[i];
        for (int earlier = 0; earlier <= i; earlier++) {
            if (engine_device(self, earlier)->compute.device == own.device)
                return BAD_INPUT(error, "--device: %d is listed twice. Keep one.", own.device);
        }
        self->worker_count = ++self->device_count;
        TRY(open_one(&self->more[i], &own, error));
    }
    return STAMPEDE_OK;
}

stampede_status engine_open_beside(engine *self, engine *first, stampede_error *error) {
    *self = (engine){.compute = first->compute,
                     .lanes = first->lanes,
                     .wide = first->wide,
                     .wrong_answers = first->wrong_answers,
                     .soft_division = first->soft_division,
                     .tuning_turn = first->tuning_turn,
                     .device_count = 1,
                     .worker_count = 1};
    self->compute.more_device_count = 0;
    if (self->compute.backend == STAMPEDE_BACKEND_C) // on as many threads as `compute` now says
        return twin_open(self->compute.threads, &self->on, error);
    return first->on->call->open_beside(first->on, &self->on, error);
}

void engine_close(engine *self) {
    for (int i = 0; i < self->device_count; i++) {
        backend *on = engine_device(self, i)->on;
        if (on)
            on->call->destroy(on);
    }
    free(self->more);
    free(self->first_workers);
    *self = (engine){0};
}

stampede_status engine_show_source(const text *source, const char *suffix, stampede_error *error) {
    const char *copy = getenv("STAMPEDE_KERNEL_FILE");
    if (copy && copy[0]) {
        char path[OS_PATH_SIZE];
        format_into(path, sizeof path, "%s%s", copy, suffix);
        static os_mutex writing; // engines beside each other would share its temporary file
        os_mutex_lock(&writing);
        const stampede_status status = file_replace_text(path, source, error);
        os_mutex_unlock(&writing);
        TRY(status);
    }
    return STAMPEDE_OK;
}

stampede_status engine_build(engine *self, const text *source, const char *suffix,
                             backend_program **program, stampede_error *error) {
    TRY(text_status(source, error));
    if (suffix)
        TRY(engine_show_source(source, suffix, error));
    busy_begin(BUSY_COMPILING);
    const stampede_status status =
        self_test_build(self->on, self->soft_division, text_string(source), program, error);
    busy_end(BUSY_COMPILING);
    return status;
}

void engine_describe(const engine *self, char *out, size_t size) {
    const device_facts *facts = &self->on->facts;
    if (self->compute.backend == STAMPEDE_BACKEND_C)
        format_into(out, size, "%s, %d thread%s", facts->name, facts->compute_units,
                    facts->compute_units == 1 ? "" : "s");
    else
        format_into(out, size, "device %d: %s (%s), %d lane%s%s", self->compute.device, facts->name,
                    facts->platform, self->lanes, self->lanes == 1 ? "" : "s",
                    self->soft_division ? ", division in software" : "");
}

bool engine_warning(const engine *self, char *out, size_t size) {
    char kinds[256];
    self_test_name_wrong(self->wrong_answers, kinds, sizeof kinds);
    format_into(out, size,
                "%s differs from the known answers in %s. It still works, but its results will "
                "not match other devices' or a game's bit for bit.",
                self->on->facts.name, kinds);
    return self->wrong_answers != 0;
}

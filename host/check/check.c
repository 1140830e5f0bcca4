#include "host/check/check.h"

#include <string.h>
#include <sys/mman.h>

#include "host/base/file.h"

source_place place_of_function(const checker *self, const char *name) {
    const task_function *found = outline_find(&self->outline, name);
    return found ? place_of(found->name) : (source_place){self->outline.list.tokens->file, 1};
}

// Whether the token is the member's name, without the [3] of an array's element.
static bool names_member(const token *at, const char *member) {
    return tokens_match(at, &(token){.start = member, .length = (int)strcspn(member, "[")});
}

source_place place_of_member(const checker *self, const char *structure, const char *member) {
    const token *at = self->outline.list.tokens;
    while (at->length > 0 && !(token_is(at, structure) && token_is(at + 1, "{")))
        at++;
    while (at->length > 0 && member && !(names_member(at, member) && token_is(at - 1, "(")))
        at++;
    return at->length > 0 ? place_of(at) : place_of_function(self, "");
}

const token *find_member_use(const task_function *function, const char *member) {
    for (const token *at = function->open; at && at < function->close; at++) {
        if (names_member(at, member) && token_is_member(at))
            return at;
    }
    return NULL;
}

// A message that starts with a place in the task is a finding. One about the config is not.
static stampede_status read_config(checker *self, stampede_error *error) {
    const stampede_status status =
        experiment_read(&self->plan, self->options.config, self->options.settings, error);
    if (status != STAMPEDE_BAD_INPUT)
        return status;
    source_place place;
    stampede_error copy = *error;
    const char *message = cut_place(copy.message, &place);
    if (!message || !(path_ends_with(place.file, ".c") || path_ends_with(place.file, ".h")))
        return status;
    report_add(self->report, FOUND_COMPILE, place, NULL, "%s", message);
    return STAMPEDE_OK;
}

static stampede_status read_text(checker *self, stampede_error *error) {
    const scenario *world = &self->plan.world;
    const char *path = arena_format(
        &self->source.pool, world->task.built_in ? "kernels/tasks/%s.c" : "%s", world->task_name);
    if (!path)
        return NO_MEMORY(error);
    TRY(source_add_task(&self->source, path, world->task.built_in, error));
    return outline_read(&self->source.pool, text_string(&self->source.joined), &self->outline,
                        error);
}

// Only the pages that are written take memory.
static void *share(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

stampede_status check_task(checker *self, const check_options *options, stampede_error *error) {
    self->options = *options;
    self->report = share(sizeof *self->report);
    self->progress = share(sizeof *self->progress);
    if (!self->report || !self->progress)
        return NO_MEMORY(error);
    check_report *report = self->report;
    for (check_part part = 0; part < PART_COUNT; part++)
        report_part(report, part, false, "the errors come first");
    TRY(read_config(self, error));
    if (report->errors > 0)
        return STAMPEDE_OK;
    TRY(read_text(self, error));
    TRY(player_open(self, error));
    check_text(self);
    if (report->errors == 0)
        TRY(check_isolated(self, PART_EPISODES, check_episodes, error));
    if (report->errors == 0 && options->compute.backend == STAMPEDE_BACKEND_C)
        report_part(report, PART_DEVICE, false, "--backend c leaves the device out");
    else if (report->errors == 0)
        TRY(check_isolated(self, PART_DEVICE, check_device, error));
    return report->errors == 0 ? check_vectors(self, error) : STAMPEDE_OK;
}

void checker_destroy(checker *self) {
    if (self->report)
        munmap(self->report, sizeof *self->report);
    if (self->progress)
        munmap(self->progress, sizeof *self->progress);
    controller_destroy(&self->player);
    source_destroy(&self->source);
    experiment_destroy(&self->plan);
}

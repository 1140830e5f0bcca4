// Whether the lane loops vectorise. PoCL is built on clang, so clang is given the kernel as PoCL
// is.
#include <stdlib.h>
#include <string.h>

#include "host/base/file.h"
#include "host/check/obstacles.h"
#include "host/check/parts.h"
#include "host/device/compiler.h"

enum {
    LANES_CHECKED = 8,
    MOST_SPREAD_BYTES = 384, // MOST_SPREAD_WORDS in kernels/engine/team.cl
    NEWEST_CLANG = 30,
    OLDEST_CLANG = 11,
};

#define SLOWER "so on a CPU the task runs as scalar code, several times slower."

static const char *const clang_flags[] = {
    "-cl-std=CL1.2",
    "-Xclang",
    "-finclude-default-header",
    "-D__OPENCL_VERSION__=120",
    "-DSTAMPEDE_CLANG_BUILTINS",
    "-O2",
    "-fno-builtin", // as PoCL, which makes no memmove of a loop
#ifdef __x86_64__
    "-march=native",
#endif
    "-gline-tables-only",
    "-fdebug-compilation-dir=/",
    "-S",
    "-emit-llvm",
    NULL};

// Tries $CLANG alone; or else each version from the newest down, as PoCL brings its own; or
// `clang`.
static stampede_status run_clang(const char *source, compiler_job *job, char *name, size_t size,
                                 stampede_error *error) {
    const char *chosen = getenv("CLANG");
    for (int version = NEWEST_CLANG; version >= OLDEST_CLANG - 1; version--) {
        if (chosen && chosen[0])
            format_into(name, size, "%s", chosen);
        else
            format_into(name, size, version < OLDEST_CLANG ? "clang" : "clang-%d", version);
        if (!os_program_exists(name))
            continue;
        job->ending = ".cl";
        return compiler_run(job, name, source, (const char *const *const[]){clang_flags, NULL},
                            error);
    }
    job->start_errno = -1;
    return STAMPEDE_OK;
}

static bool line_has(const checker *self, source_place place, const char *words) {
    for (const token *at = self->code->tokens; at->length > 0; at++) {
        if (at->line == place.line && token_is_among(at, words) &&
            strcmp(at->file, place.file) == 0)
            return true;
    }
    return false;
}

// A `while` keeps the task's other code from being rewritten, and a loop that stays keeps its
// indices variable. So only the obstacles of the lowest rank are worth telling.
static int rank_of(const checker *self, const obstacle *found) {
    if (found->kind != OBSTACLE_LOOP)
        return 2;
    return line_has(self, found->place, "for STAMPEDE_FOR") ? 1 : 0;
}

static void explain(checker *self, const obstacle *found) {
    static const char *const messages[] = {
        [OBSTACLE_CALL] =
            "this call is not inlined, " SLOWER " Start the function with STAMPEDE_FUNCTION.",
        [OBSTACLE_SWITCH] = "this becomes a jump table, " SLOWER
                            " Look the values up in a constant array, or use ?:. In a macro, or in "
                            "a function with an #if, a switch is not rewritten for you.",
        [OBSTACLE_INDEX] =
            "this index is known only while playing, " SLOWER
            " Write array[index] itself, not a pointer to it; keep to two "
            "dimensions and 64 elements in all; or loop over all of it, and test each index.",
    };
    const char *loop =
        rank_of(self, found) == 1
            ? "this loop was not unrolled, " SLOWER
              " Count to a constant or a parameter, and `break` early if you need to. If it does, "
              "it is too long to unroll unasked: shorten it, or write STAMPEDE_FOR."
        : line_has(self, found->place, "while do goto")
            ? "this loop has no fixed count, " SLOWER
              " Write it as `for (int i = 0; i < MOST; i++)` with a `break`, or work the result "
              "out directly."
            : "this runs a loop whose count is not constant, " SLOWER
              " Pass constants or parameters for counts and reaches.";
    report_add(self->report, FOUND_SCALAR, found->place, NULL, "%s",
               found->kind == OBSTACLE_LOOP ? loop : messages[found->kind]);
}

static stampede_status explain_all(checker *self, const char *product, stampede_error *error) {
    check_report *report = self->report;
    const bool seats = report->state_bytes > MOST_SPREAD_BYTES;
    if (seats || report->prop_bytes > MOST_SPREAD_BYTES) {
        report_add(report, FOUND_SCALAR,
                   place_of_member(self->code, seats ? "stampede_state" : "stampede_prop", NULL),
                   NULL,
                   "this takes %u bytes, which is more than %d, " SLOWER
                   " Use smaller types, or move what never changes into a constant or a grid.",
                   seats ? report->state_bytes : report->prop_bytes, MOST_SPREAD_BYTES);
        return STAMPEDE_OK;
    }
    text ir = {0};
    obstacle_list found = {0};
    stampede_status status = file_read(product, MEBIBYTES(1024), &ir, error);
    if (status == STAMPEDE_OK)
        status = obstacles_find(&self->pool, ir.chars, &found, error);
    const int warnings = report->warnings;
    for (int rank = 0; rank <= 2 && report->warnings == warnings; rank++) {
        for (int i = 0; i < found.count; i++) {
            if (rank_of(self, &found.items[i]) == rank)
                explain(self, &found.items[i]);
        }
    }
    if (report->warnings == warnings)
        report_add(
            report, FOUND_SCALAR, place_of_function(self->code, "stampede_step"), NULL,
            "clang does not vectorise a lane loop, " SLOWER
            " No one line is to blame: look for a union, a bit field, or a seat or prop that "
            "is chosen by a variable.");
    text_destroy(&ir);
    return status;
}

static stampede_status judge(checker *self, const compiler_job *job, const char *name,
                             stampede_error *error) {
    check_report *report = self->report;
    if (job->start_errno != 0) {
        report_part(report, PART_VECTORS, false,
                    "that needs clang. Install it, or name it in CLANG");
        return STAMPEDE_OK;
    }
    if (!job->succeeded) {
        // Where no device has compiled the task, these may be the first errors that OpenCL finds.
        if (!report->parts[PART_DEVICE].checked && strstr(text_string(&job->log), ": error: "))
            check_read_log(self, text_string(&job->log), true);
        else
            report_part(report, PART_VECTORS, false, "%s cannot compile the kernel", name);
        return STAMPEDE_OK;
    }
    const bool scalar = strstr(text_string(&job->log), "warning: loop not vectorized") != NULL;
    report_part(report, PART_VECTORS, true, "%s, according to %s",
                scalar ? "a lane loop stays scalar" : "the lane loops vectorise", name);
    return scalar ? explain_all(self, job->product, error) : STAMPEDE_OK;
}

stampede_status check_vectors(checker *self, stampede_error *error) {
    rollout_program program = {LANES_CHECKED, controller_suits_lanes(&self->player)};
    compiler_job job = {0};
    char name[OS_PATH_SIZE];
    stampede_status status = rollout_source(&program, &self->plan.world, &self->player, error);
    if (status == STAMPEDE_OK)
        status = run_clang(text_string(&program.source.joined), &job, name, sizeof name, error);
    if (status == STAMPEDE_OK)
        status = judge(self, &job, name, error);
    compiler_finish(&job);
    source_destroy(&program.source);
    return status;
}

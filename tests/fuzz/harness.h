// What the fuzzer and the test that replays its inputs share: targets, their seeds, and the scratch
// folder that they cannot leave.
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "host/base/archive.h"
#include "host/base/file.h"

typedef struct {
    const char *name;
    const char *file; // that holds the input while `read` runs
    // Reads it, and goes on as the product does. Gives whether the reader accepted it.
    bool (*read)(const char *file);
    const char *words; // patterns under host/, of sources whose short strings make a dictionary
    // Patterns from the project's root, with blanks between them. The files in
    // tests/fuzz/inputs/NAME/ are seeds too, as they are.
    const char *seeds;
    // Null, or makes a seed out of one of those files, which is in the scratch folder.
    void (*make_seed)(const char *file, text *seed);
    // Null, or mends the checks that would turn nearly every mutation away.
    void (*mend)(char *bytes, size_t size);
} fuzz_target;

// Ends with a null name.
extern const fuzz_target fuzz_targets[];

// Makes a scratch folder with the files that inputs may name, and goes there. It is removed at
// exit.
void harness_start(void);
bool harness_run(const fuzz_target *target, const void *bytes, size_t size);
void harness_each_seed(const fuzz_target *target,
                       void (*visit)(const fuzz_target *target, const char *path,
                                     const text *seed));
void harness_write(const char *path, const void *bytes, size_t size);
void harness_copy(const char *path, const char *name);
// With the files in it.
void harness_remove_folder(const char *folder);

// Targets pass this to whatever wants an error.
extern stampede_error fuzz_error;

// A finding aborts, which is how libFuzzer learns of it.
_Noreturn void finding(const char *what, const char *file, int line);
#define REQUIRE(condition) ((condition) ? (void)0 : finding(#condition, __FILE__, __LINE__))
#define MUST(call) REQUIRE((call) == STAMPEDE_OK)
// Whether a call succeeded. Its only other right result is bad input, with a message.
bool accepted(stampede_status status);

// sealed.c: controller files with nothing but the seal and the arrays.
void sealed_pack(const archive *store, text *out);
void sealed_mend(char *bytes, size_t size);

// stored.c: the targets for files that runs and games share.
void make_stored(const char *file, text *seed);
bool read_experience(const char *file);
bool read_generation(const char *file);

#endif

// libFuzzer's side: runs the target that FUZZ_TARGET names, or else lists them. Its limits are on
// CPU time, so that a busy machine changes nothing. tests/fuzz/run starts it.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "tests/fuzz/harness.h"

// An input that takes longer is a finding. The sanitizers and the counters slow code about 20-fold.
#define SLOW_SECONDS 5

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static const fuzz_target *chosen = fuzz_targets;
static const char *corpus;

static void on_signal(int number) {
    if (number == SIGPROF)
        abort();
    raise(SIGUSR1); // libFuzzer ends after this input
}

static void save_seed(const fuzz_target *target, const char *path, const text *seed) {
    (void)target;
    static int number;
    text name = {0};
    text_add(&name, "%s/seed-%d-%s", corpus, number++, path_name(path));
    harness_write(name.chars, seed->chars, seed->length);
    text_destroy(&name);
}

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    const char *name = getenv("FUZZ_TARGET");
    for (; chosen->name && (!name || strcmp(name, chosen->name) != 0); chosen++) {
        if (!name)
            printf("%s %s\n", chosen->name, chosen->words);
    }
    if (!chosen->name)
        exit(name ? 2 : 0);
    harness_start();
    corpus = (*arguments)[*count - 1];
    if (path_is_folder(corpus))
        harness_each_seed(chosen, save_seed);
    signal(SIGPROF, on_signal);
    signal(SIGXCPU, on_signal);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {SLOW_SECONDS}}, NULL);
    harness_run(chosen, bytes, size);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    return 0;
}

// Changes one array: a text as a whole, and of numbers one, or how many there are.
static void mutate_array(named_array *array, arena *pool, unsigned *seed) {
    const size_t size = array_bytes(array);
    const size_t width = stampede_type_size(array->type);
    uint8_t *data = arena_take(pool, 2 * size + 4096, 1);
    REQUIRE(data);
    array->data = memcpy(data, array->data, size);
    const int choice = rand_r(seed) % 8;
    if (array->type == ARRAY_TEXT && array->rank == 1) {
        array->shape[0] = LLVMFuzzerMutate(data, size, size + 64);
    } else if (size > 0 && choice == 0 && array->rank > 0) {
        uint64_t *length = &array->shape[rand_r(seed) % array->rank];
        *length = rand_r(seed) % 2 ? *length + 1 : (uint64_t)rand_r(seed) % *length;
    } else if (size > 0) {
        uint8_t *item = data + (size_t)rand_r(seed) % (size / width) * width;
        const int64_t small = rand_r(seed) % (choice < 3 ? 8 : 200) - 2;
        if (choice > 4)
            LLVMFuzzerMutate(item, width, width);
        else
            memcpy(item, array->type == ARRAY_FLOAT32 ? (void *)&(float){(float)small} : &small,
                   width);
    }
}

// Most of a sealed file is its index, which one byte more or less puts out of step. So such a file
// is mostly taken apart, changed, and packed again.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    seal_header header;
    if (rand_r(&seed) % 8 == 0 || stampede_seal_check(bytes, size, &header) != SEAL_WHOLE ||
        header.entry_count == 0)
        return LLVMFuzzerMutate(bytes, size, room);
    archive store = {0};
    for (size_t i = 0; i < header.entry_count; i++)
        archive_add_array(&store, "", stampede_seal_array(bytes, i));
    mutate_array(&store.arrays[rand_r(&seed) % store.count], &store.pool, &seed);
    text packed = {0};
    sealed_pack(&store, &packed);
    if (packed.length <= room) {
        size = packed.length;
        memcpy(bytes, packed.chars, size);
    }
    text_destroy(&packed);
    archive_destroy(&store);
    return size;
}

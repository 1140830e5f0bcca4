// Sealed files: what is written comes back, and nothing that is damaged does.
#include "tests/support.h"

#include "host/store/store.h"

static const float weights[] = {1, -2.5f, 3e-9f, 4, 5, 6};

static void write_sample(const char *path, text *bytes) {
    archive store = {0};
    archive_add_text(&store, "a", "empty", "");
    archive_add_integer(&store, "a", "steps", 5000000000);
    archive_add_text(&store, "a/b", "name", "caf\xc3\xa9");
    archive_add_matrix(&store, "a/b", "weights", ARRAY_FLOAT32, weights, 2, 3);
    archive_add_real(&store, "", "rate", 0.1);
    assert_ok(store_write(&store, path, &last_error));
    archive_destroy(&store);
    assert_ok(file_read(path, MEBIBYTES(1), bytes, &last_error));
}

static void both_readers_give_back_what_was_written(void **state) {
    (void)state;
    text first = {0};
    text second = {0};
    write_sample("a.h5", &first);
    write_sample("b.h5", &second);
    assert_int_equal(first.length, second.length);
    assert_memory_equal(first.chars, second.chars, first.length);
    for (int import = 0; import < 2; import++) {
        archive store = {0};
        assert_ok((import ? store_import : store_read)(&store, "a.h5", &last_error));
        int64_t steps;
        double rate;
        char *name;
        named_array matrix = {"weights", ARRAY_FLOAT32, 2, {2, 3}, NULL};
        assert_ok(archive_get_integer(&store, "a", "steps", 0, INT64_MAX, &steps, &last_error));
        assert_ok(archive_get_real(&store, "", "rate", &rate, &last_error));
        assert_true(steps == 5000000000 && rate == 0.1);
        assert_ok(archive_get_text(&store, "a/b", "name", &store.pool, &name, &last_error));
        assert_string_equal(name, "caf\xc3\xa9");
        assert_ok(archive_get_text(&store, "a", "empty", &store.pool, &name, &last_error));
        assert_string_equal(name, "");
        assert_ok(archive_get(&store, "a/b", &matrix, &last_error));
        assert_memory_equal(matrix.data, weights, sizeof weights);

        matrix = (named_array){"weights", ARRAY_FLOAT32, 2, {3, 2}, NULL};
        assert_refused(archive_get(&store, "a/b", &matrix, &last_error), "a.h5", "a/b/weights",
                       "shape");
        assert_refused(archive_get_real(&store, "a", "steps", &rate, &last_error), "holds int64");
        assert_refused(archive_get_real(&store, "a", "gone", &rate, &last_error), "missing");
        archive_destroy(&store);
    }
    text_destroy(&first);
    text_destroy(&second);
}

static void every_flipped_byte_and_every_cut_is_caught(void **state) {
    (void)state;
    text file = {0};
    seal_header header;
    write_sample("a.h5", &file);
    assert_int_equal(stampede_seal_check(file.chars, file.length, &header), SEAL_WHOLE);
    for (size_t at = 0; at < file.length; at++) {
        file.chars[at] ^= 0x10;
        assert_int_not_equal(stampede_seal_check(file.chars, file.length, &header), SEAL_WHOLE);
        file.chars[at] ^= 0x10;
        assert_int_equal(stampede_seal_check(file.chars, at, &header), SEAL_CUT_SHORT);
    }
    text_destroy(&file);
}

// Changes one field of the seal, mends the checksum as a stranger could, and reads the file.
static stampede_status read_forged(size_t offset, uint64_t value, size_t size) {
    text file = {0};
    archive store = {0};
    write_sample("a.h5", &file);
    memcpy(file.chars + offset, &value, size);
    const uint32_t checksum =
        stampede_seal_checksum(0, file.chars + SEAL_CHECKED_FROM, file.length - SEAL_CHECKED_FROM);
    memcpy(file.chars + offsetof(seal_header, checksum), &checksum, sizeof checksum);
    write_bytes("a.h5", file.chars, file.length);
    const stampede_status status = store_read(&store, "a.h5", &last_error);
    archive_destroy(&store);
    text_destroy(&file);
    return status;
}

static void a_good_checksum_does_not_make_the_index_trusted(void **state) {
    (void)state;
    const size_t matrix = sizeof(seal_header) + 3 * sizeof(seal_entry);
    assert_ok(read_forged(matrix + offsetof(seal_entry, shape), 2, 8));
    assert_refused(read_forged(matrix + offsetof(seal_entry, shape), 1ULL << 62, 8), "damaged");
    assert_refused(read_forged(matrix + offsetof(seal_entry, offset), UINT64_MAX - 7, 8),
                   "damaged");
    assert_refused(read_forged(matrix + offsetof(seal_entry, offset), 3, 8), "damaged");
    assert_refused(read_forged(matrix + offsetof(seal_entry, type), 9, 4), "damaged");
    assert_refused(read_forged(matrix + offsetof(seal_entry, rank), 0, 4), "damaged");
    assert_refused(read_forged(offsetof(seal_header, entry_count), 1ULL << 60, 8), "damaged");
    assert_refused(read_forged(offsetof(seal_header, format_version), 99, 4), "format version 99",
                   "newer");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_readers_give_back_what_was_written),
        cmocka_unit_test(every_flipped_byte_and_every_cut_is_caught),
        cmocka_unit_test(a_good_checksum_does_not_make_the_index_trusted),
    };
    return RUN_TESTS(tests);
}

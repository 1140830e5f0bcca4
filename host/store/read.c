// Reads a sealed file through its index.
#include <string.h>

#include "host/base/file.h"
#include "host/store/library.h"
#include "host/store/store.h"

static stampede_status explain(seal_verdict verdict, const archive *store, stampede_error *error) {
    const char *path = store->name;
    const bool is_hdf5 = strncmp(text_string(&store->file), "\x89HDF", 4) == 0;
    if (verdict == SEAL_ABSENT && !is_hdf5)
        return BAD_INPUT(error, "%s: this is not a Stampede .h5 file. Check the path.", path);
    return BAD_INPUT(error,
                     "%s: %s. If you edited or repacked it, run 'stampede "
                     "export %s -o NEW.h5 --reseal'; otherwise use another copy.",
                     path,
                     verdict == SEAL_ABSENT      ? "this HDF5 file has no Stampede seal"
                     : verdict == SEAL_CUT_SHORT ? "it is cut short"
                                                 : "it is damaged (its checksum or index is wrong)",
                     path);
}

stampede_status store_read(archive *store, const char *path, stampede_error *error) {
    store->name = arena_copy(&store->pool, path, strlen(path));
    if (!store->name)
        return NO_MEMORY(error);
    TRY(file_read(path, MEBIBYTES(1 << 16), &store->file, error));
    seal_header header;
    const seal_verdict verdict =
        stampede_seal_check(store->file.chars, store->file.length, &header);
    if (verdict == SEAL_NEWER)
        return refuse_newer(store, header.format_version, error);
    if (verdict != SEAL_WHOLE)
        return explain(verdict, store, error);
    for (size_t index = 0; index < header.entry_count; index++)
        archive_add_array(store, "", stampede_seal_array(store->file.chars, index));
    return store->failed ? NO_MEMORY(error) : STAMPEDE_OK;
}

// Builds an HDF5 file in memory, puts the seal in front, and replaces the file on disk. A full disk
// is then a plain write error, and the old file stays whole.
#include <stdlib.h>
#include <string.h>

#include "host/base/file.h"
#include "host/store/library.h"
#include "host/store/store.h"

// Times in the file would make equal content differ.
static hid_t timeless(hid_t class) {
    const hid_t list = H5Pcreate(class);
    H5Pset_obj_track_times(list, 0);
    return list;
}

static bool make_groups(hid_t file, const char *name) {
    const hid_t options = timeless(H5P_GROUP_CREATE);
    bool made = true;
    for (const char *slash = name; made && (slash = strchr(slash, '/')); slash++) {
        char path[SEAL_NAME_SIZE];
        format_into(path, sizeof path, "%.*s", (int)(slash - name), name);
        if (H5Lexists(file, path, H5P_DEFAULT) > 0)
            continue;
        const hid_t group = H5Gcreate2(file, path, H5P_DEFAULT, options, H5P_DEFAULT);
        made = group >= 0;
        library_close(group);
    }
    library_close(options);
    return made;
}

// Writes one dataset, and fills its entry in the index.
static bool write_array(hid_t file, const named_array *array, size_t seal_size, seal_entry *entry) {
    if (strlen(array->name) >= SEAL_NAME_SIZE || !make_groups(file, array->name))
        return false;
    const hsize_t shape[2] = {array->shape[0], array->shape[1]};
    const hid_t space = H5Screate_simple(array->type == ARRAY_TEXT ? 0 : array->rank, shape, NULL);
    const hid_t type = library_type(array);
    const hid_t options = timeless(H5P_DATASET_CREATE);
    const hid_t dataset =
        H5Dcreate2(file, array->name, type, space, H5P_DEFAULT, options, H5P_DEFAULT);
    const bool empty = array_bytes(array) == 0;
    const bool written = dataset >= 0 && (empty || H5Dwrite(dataset, type, H5S_ALL, H5S_ALL,
                                                            H5P_DEFAULT, array->data) >= 0);
    *entry = (seal_entry){.type = array->type,
                          .rank = (uint32_t)array->rank,
                          .shape = {shape[0], shape[1]},
                          .offset = written && !empty ? seal_size + H5Dget_offset(dataset) : 0};
    format_into(entry->name, sizeof entry->name, "%s", array->name);
    library_close(dataset);
    library_close(options);
    library_close(type);
    library_close(space);
    return written;
}

static bool write_version(hid_t file) {
    const int version = FORMAT_VERSION;
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute =
        H5Acreate2(file, VERSION_ATTRIBUTE, H5T_STD_I32LE, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = attribute >= 0 && H5Awrite(attribute, H5T_NATIVE_INT, &version) >= 0;
    library_close(attribute);
    library_close(space);
    return written;
}

// Gives the HDF5 part of the file, for the caller to free, or null.
static void *build_image(const archive *store, size_t seal_size, seal_entry *entries,
                         size_t *size) {
    size_t expected = MEBIBYTES(1) / 16;
    for (int i = 0; i < store->count; i++)
        expected += array_bytes(&store->arrays[i]) + 1024;
    const hid_t creation = timeless(H5P_FILE_CREATE);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, expected, 0);
    H5Pset_alignment(access, 1, SEAL_ALIGNMENT);
    H5Pset_small_data_block_size(access, 0); // or small datasets are packed, unaligned
    // The library tries to open this name first, so it is one that cannot exist.
    const hid_t file = H5Fcreate("/dev/null/stampede", H5F_ACC_TRUNC, creation, access);

    bool written = file >= 0 && write_version(file);
    for (int i = 0; written && i < store->count; i++)
        written = write_array(file, &store->arrays[i], seal_size, &entries[i]);
    written = written && H5Fflush(file, H5F_SCOPE_LOCAL) >= 0;
    const ssize_t length = written ? H5Fget_file_image(file, NULL, 0) : 0;
    void *image = length > 0 ? malloc((size_t)length) : NULL;
    if (image && H5Fget_file_image(file, image, (size_t)length) != length) {
        free(image);
        image = NULL;
    }
    *size = (size_t)length;
    library_close(file);
    library_close(access);
    library_close(creation);
    return image;
}

stampede_status store_write(const archive *store, const char *path, stampede_error *error) {
    // HDF5 looks for its own start at 512 bytes, and at each power of two above.
    size_t seal_size = 512;
    while (seal_size < sizeof(seal_header) + (size_t)store->count * sizeof(seal_entry))
        seal_size *= 2;
    seal_header *seal = store->failed ? NULL : calloc(1, seal_size);
    if (!seal)
        return NO_MEMORY(error);

    // HDF5 may be built without locks, and all files in memory go by one name.
    static os_mutex library;
    os_mutex_lock(&library);
    library_start();
    size_t image_size = 0;
    void *image = build_image(store, seal_size, (seal_entry *)(seal + 1), &image_size);
    os_mutex_unlock(&library);
    stampede_status status;
    if (image) {
        memcpy(seal->magic, SEAL_MAGIC, sizeof seal->magic);
        seal->format_version = FORMAT_VERSION;
        seal->file_size = seal_size + image_size;
        seal->entry_count = (uint64_t)store->count;
        const uint32_t front = stampede_seal_checksum(0, (char *)seal + SEAL_CHECKED_FROM,
                                                      seal_size - SEAL_CHECKED_FROM);
        seal->checksum = stampede_seal_checksum(front, image, image_size);
        const byte_span parts[] = {{seal, seal_size}, {image, image_size}};
        status = file_replace(path, parts, COUNT_OF(parts), error);
    } else {
        status = FAILED(error,
                        "%s: HDF5 could not build the file, most likely for lack of memory. "
                        "Close other programs, or make the population smaller.",
                        path);
    }
    free(image);
    free(seal);
    return status;
}

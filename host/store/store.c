#include "host/store/store.h"

#include <hdf5.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/archive.h"
#include "host/base/file.h"

#define VERSION_ATTRIBUTE "format_version"

static stampede_status refuse_newer(archive *store, uint32_t version, stampede_error *error) {
    store->is_newer = true;
    return BAD_INPUT(error,
                     "%s: it has format version %u, and this program reads up to %d. Use a newer "
                     "Stampede.",
                     store->name, version, FORMAT_VERSION);
}

// Call before anything else. The library must not print, and its exit handler crashes after a
// failed close.
static void library_start(void) {
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

// Closes any kind of object, or nothing if it never opened.
static void library_close(hid_t object) {
    if (object >= 0)
        H5Idec_ref(object);
}

// The caller closes it.
static hid_t library_type(const named_array *array) {
    switch (array->type) {
    case ARRAY_FLOAT32:
        return H5Tcopy(H5T_IEEE_F32LE);
    case ARRAY_FLOAT64:
        return H5Tcopy(H5T_IEEE_F64LE);
    case ARRAY_INT64:
        return H5Tcopy(H5T_STD_I64LE);
    default: {
        const hid_t type = H5Tcopy(H5T_C_S1);
        H5Tset_size(type, array->shape[0]);
        H5Tset_strpad(type, H5T_STR_NULLPAD);
        H5Tset_cset(type, H5T_CSET_UTF8);
        return type;
    }
    }
}

// ---- Builds an HDF5 file in memory, puts the seal in front, and replaces the file on disk. A full
// disk is then a plain write error, and the old file stays whole.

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

// An older reader would pass over these datasets, and then act otherwise.
static int version_needed(const archive *store) {
    static const char *const marks[FORMAT_VERSION + 1] = {
        [2] = "/actions/" MASK_DATASET, [3] = "/" TEMPERATURE_DATASET, [4] = "/" LIMITS_DATASET};
    for (int version = FORMAT_VERSION; version > 1; version--) {
        for (int i = 0; i < store->count; i++) {
            if (strstr(store->arrays[i].name, marks[version]))
                return version;
        }
    }
    return 1;
}

static bool write_version(hid_t file, int version) {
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

    bool written = file >= 0 && write_version(file, version_needed(store));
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
        seal->format_version = (uint32_t)version_needed(store);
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

// ---- Reads a sealed file through its index.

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

// ---- Reads a file that h5py or h5repack has changed, through the HDF5 library. It follows only
// hard links and reads only data inside the file: the library would silently open other files.

enum {
    MAX_DATASETS = 100000
};
#define MAX_IMPORT_BYTES MEBIBYTES(1024)

typedef struct {
    archive *store;
    size_t bytes; // so far
    stampede_status status;
    stampede_error *error;
} importer;

static bool stays_inside(hid_t dataset) {
    const hid_t options = H5Dget_create_plist(dataset);
    const H5D_layout_t layout = H5Pget_layout(options);
    const bool inside =
        layout != H5D_VIRTUAL && layout != H5D_LAYOUT_ERROR && H5Pget_external_count(options) == 0;
    library_close(options);
    return inside;
}

// h5py writes a str as a string of variable length.
static bool import_variable_text(importer *in, hid_t dataset, hid_t type, const char *name) {
    char *string = NULL;
    if (H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &string) < 0)
        return false;
    archive_add_text(in->store, "", name, string ? string : "");
    H5free_memory(string);
    return true;
}

static bool import_array(importer *in, hid_t dataset, hid_t type, hid_t space, const char *name) {
    hsize_t shape[2] = {1, 1};
    const int rank = H5Sget_simple_extent_ndims(space);
    if (rank < 0 || rank > 2 || H5Sget_simple_extent_dims(space, shape, NULL) < 0)
        return false;
    named_array array = {name, ARRAY_INT64, rank, {shape[0], shape[1]}, NULL};
    const H5T_class_t class = H5Tget_class(type);
    if (class == H5T_STRING && rank == 0) {
        if (H5Tis_variable_str(type) > 0)
            return import_variable_text(in, dataset, type, name);
        array = (named_array){name, ARRAY_TEXT, 1, {H5Tget_size(type), 1}, NULL};
    } else if (class == H5T_FLOAT) {
        array.type = rank == 0 || H5Tget_size(type) > 4 ? ARRAY_FLOAT64 : ARRAY_FLOAT32;
    } else if (class != H5T_INTEGER) {
        return false;
    }
    if (array.shape[0] > MAX_IMPORT_BYTES || array.shape[1] > MAX_IMPORT_BYTES ||
        array_bytes(&array) > MAX_IMPORT_BYTES - in->bytes)
        return false;
    in->bytes += array_bytes(&array);

    void *data = arena_take(&in->store->pool, array_bytes(&array), 1);
    const hid_t wanted = class == H5T_STRING ? H5Tcopy(type) : library_type(&array);
    const bool read = data && H5Dread(dataset, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0;
    library_close(wanted);
    array.data = data;
    archive_add_array(in->store, "", array);
    return read;
}

static herr_t import_link(hid_t root, const char *name, const H5L_info_t *link, void *context) {
    importer *in = context;
    const char *problem = NULL;
    const hid_t object = link->type == H5L_TYPE_HARD ? H5Oopen(root, name, H5P_DEFAULT) : -1;
    if (object < 0 || (H5Iget_type(object) == H5I_DATASET && !stays_inside(object))) {
        problem = "is a link, or keeps its data in another file";
    } else if (H5Iget_type(object) == H5I_DATASET) {
        const hid_t type = H5Dget_type(object);
        const hid_t space = H5Dget_space(object);
        if (in->store->count == MAX_DATASETS || !import_array(in, object, type, space, name))
            problem = "is too large, or is not text or numbers with at most two axes";
        library_close(space);
        library_close(type);
    }
    library_close(object);
    if (problem)
        in->status = archive_refuse(in->store, "", name, problem, in->error);
    return problem ? 1 : 0;
}

static int read_version(hid_t file) {
    int version = 0;
    const hid_t attribute = H5Aopen(file, VERSION_ATTRIBUTE, H5P_DEFAULT);
    const hid_t space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) != 1 ||
        H5Aread(attribute, H5T_NATIVE_INT, &version) < 0)
        version = 0;
    library_close(space);
    library_close(attribute);
    return version;
}

stampede_status store_import(archive *store, const char *path, stampede_error *error) {
    store->name = arena_copy(&store->pool, path, strlen(path));
    if (!store->name)
        return NO_MEMORY(error);
    TRY(file_read(path, MAX_IMPORT_BYTES, &store->file, error));

    library_start();
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, MEBIBYTES(1), 0);
    H5Pset_file_image(access, store->file.chars, store->file.length);
    const hid_t file = H5Fopen("/dev/null/stampede", H5F_ACC_RDONLY, access);
    const int version = file >= 0 ? read_version(file) : 0;
    importer in = {.store = store, .error = error};
    if (version > FORMAT_VERSION)
        in.status = refuse_newer(store, (uint32_t)version, error);
    else if (version < 1 || H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, import_link, &in) < 0)
        in.status = BAD_INPUT(error,
                              "%s: HDF5 cannot read it, or its root has no " VERSION_ATTRIBUTE
                              " attribute. Use another copy.",
                              path);
    library_close(file);
    library_close(access);
    return in.status == STAMPEDE_OK && store->failed ? NO_MEMORY(error) : in.status;
}

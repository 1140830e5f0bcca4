// Reads a file that h5py or h5repack has changed, through the HDF5 library. It follows only hard
// links and reads only data inside the file: the library would silently open other files.
#include <string.h>

#include "host/base/file.h"
#include "host/store/library.h"
#include "host/store/store.h"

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

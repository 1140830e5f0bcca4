// What the store's writer and readers share.
#ifndef HOST_STORE_LIBRARY_H
#define HOST_STORE_LIBRARY_H

#include <hdf5.h>

#include "host/base/archive.h"

#define VERSION_ATTRIBUTE "format_version"

static inline stampede_status refuse_newer(archive *store, uint32_t version,
                                           stampede_error *error) {
    store->is_newer = true;
    return BAD_INPUT(error,
                     "%s: it has format version %u, and this program reads up to %d. Use a newer "
                     "Stampede.",
                     store->name, version, FORMAT_VERSION);
}

// Call before anything else. The library must not print, and its exit handler crashes after a
// failed close.
static inline void library_start(void) {
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

// Closes any kind of object, or nothing if it never opened.
static inline void library_close(hid_t object) {
    if (object >= 0)
        H5Idec_ref(object);
}

// The caller closes it.
static inline hid_t library_type(const named_array *array) {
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

#endif

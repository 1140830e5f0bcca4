// The seal at the front of every .h5 file, in HDF5's user block: a checksum of the whole file and a
// flat index of its datasets. It lets a file be checked and read with nothing but libc.
// docs/reference/files.md gives the layout. All numbers are little-endian.
#ifndef HOST_RUNTIME_SEAL_H
#define HOST_RUNTIME_SEAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SEAL_MAGIC "STAMPEDE"

// With an action's number, the dataset that names its mask. Only version 2 has these.
#define MASK_DATASET "mask_"
#define MASK_FAULT "needs an action that is a choice, and a C name of at most 63 characters"
// Of a network that draws its choices. Only version 3 has it.
#define TEMPERATURE_DATASET "temperature"
// Of a controller with human limits. Only version 4 has it.
#define LIMITS_DATASET "human_limits"
#define LIMITS_FAULT "has a setting out of range, or needs more than 4096 words of memory"

enum {
    FORMAT_VERSION = 4, // the newest. A file has the oldest that can hold it.
    SEAL_NAME_SIZE = 96,
    SEAL_CHECKED_FROM = 12, // the checksum covers every byte after itself
    SEAL_ALIGNMENT = 8,     // of each dataset's offset
};

typedef enum {
    ARRAY_TEXT,
    ARRAY_FLOAT32,
    ARRAY_FLOAT64,
    ARRAY_INT64,
    ARRAY_TYPE_COUNT,
} array_type;

typedef struct {
    const char *name; // "controller/layer_0/weights"
    array_type type;
    int rank;          // 0 to 2; text has rank 1, and its length counts bytes
    uint64_t shape[2]; // 1 where the rank has no such axis
    const void *data;
} named_array;

// In the shape of an array that is asked for.
#define ANY_LENGTH UINT64_MAX

typedef struct {
    char magic[8];
    uint32_t checksum; // CRC-32, as zlib computes it
    uint32_t format_version;
    uint64_t file_size;
    uint64_t entry_count;
} seal_header;

// entry_count of these follow the header.
typedef struct {
    char name[SEAL_NAME_SIZE]; // padded with NULs
    uint32_t type, rank;
    uint64_t shape[2];
    uint64_t offset; // from the start of the file
} seal_entry;

typedef enum {
    SEAL_WHOLE,
    SEAL_ABSENT,
    SEAL_NEWER,
    SEAL_CUT_SHORT,
    SEAL_BROKEN, // the checksum differs, or the index points outside the file
} seal_verdict;

size_t stampede_type_size(array_type type);
bool stampede_is_mask_name(const char *name);

// Continues a checksum, which starts at 0.
uint32_t stampede_seal_checksum(uint32_t checksum, const void *bytes, size_t size);

// Checks a file's bytes, and gives its header. After SEAL_WHOLE every entry is safe to follow.
seal_verdict stampede_seal_check(const void *file, size_t size, seal_header *header);
// It points into the file.
named_array stampede_seal_array(const void *file, size_t index);

#endif

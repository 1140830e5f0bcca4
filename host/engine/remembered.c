#include "host/engine/remembered.h"

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/device/opencl.h"

static bool find_path(const backend *on, const char *topic, uint64_t key, char path[OS_PATH_SIZE]) {
    char folder[OS_PATH_SIZE];
    if (!cache_folder(folder, sizeof folder))
        return false;
    format_into(path, OS_PATH_SIZE, "%s/%s-%s", folder, topic,
                show_digest(digest_add(on->facts.identity, &key, sizeof key)).chars);
    return true;
}

int64_t remembered_read(const backend *on, const char *topic, uint64_t key) {
    char path[OS_PATH_SIZE];
    stampede_error ignored;
    text note = {0};
    int64_t number;
    if (!find_path(on, topic, key, path) || file_read(path, 32, &note, &ignored) != STAMPEDE_OK ||
        !parse_integer(text_string(&note), &number))
        number = -1;
    text_destroy(&note);
    return number;
}

void remembered_write(const backend *on, const char *topic, uint64_t key, int64_t number) {
    char path[OS_PATH_SIZE];
    stampede_error ignored;
    text note = {0};
    text_add(&note, "%" PRId64, number);
    if (find_path(on, topic, key, path))
        file_replace_text(path, &note, &ignored);
    text_destroy(&note);
}

#include "bench/cases/peer.h"

#include "host/base/file.h"

bool peer_start(peer *self, const char *name) {
    char own[OS_PATH_SIZE], path[OS_PATH_SIZE];
    if (!os_own_path(own))
        return false;
    format_into(path, sizeof path, "%.*s%s", (int)(path_name(own) - own), own, name);
    self->name = name;
    return os_process_start(&self->process, (const char *[]){path, NULL}, true, NULL);
}

static stampede_status stopped(const peer *self, stampede_error *error) {
    return FAILED(error, "%s: this baseline stopped. Build it again, or remove it.", self->name);
}

stampede_status peer_send(const peer *self, const void *bytes, size_t size, stampede_error *error) {
    return os_process_send(&self->process, bytes, size) ? STAMPEDE_OK : stopped(self, error);
}

stampede_status peer_receive(const peer *self, void *bytes, size_t size, stampede_error *error) {
    return os_process_receive(&self->process, bytes, size) ? STAMPEDE_OK : stopped(self, error);
}

void peer_stop(peer *self) {
    os_process_wait(&self->process);
    *self = (peer){0};
}

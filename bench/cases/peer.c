#include "bench/cases/peer.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/base/text.h"

extern char **environ;

bool peer_start(peer *self, const char *name) {
    char path[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
    int ends[2]; // a pipe would raise SIGPIPE if the peer died
    if (!slash || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    format_into(slash, sizeof path - (size_t)(slash - path), "/%s", name);
    posix_spawn_file_actions_t redirection;
    posix_spawn_file_actions_init(&redirection);
    posix_spawn_file_actions_adddup2(&redirection, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&redirection, ends[1], STDOUT_FILENO);
    pid_t process;
    const bool started =
        posix_spawn(&process, path, &redirection, NULL, (char *[]){path, NULL}, environ) == 0;
    posix_spawn_file_actions_destroy(&redirection);
    close(ends[1]);
    if (started)
        *self = (peer){name, process, ends[0]};
    else
        close(ends[0]);
    return started;
}

static stampede_status count_moved(const peer *self, ssize_t moved, size_t *done,
                                   stampede_error *error) {
    *done += moved > 0 ? (size_t)moved : 0;
    if (moved > 0 || (moved < 0 && errno == EINTR))
        return STAMPEDE_OK;
    return FAILED(error, "%s: this baseline stopped. Build it again, or remove it.", self->name);
}

stampede_status peer_send(const peer *self, const void *bytes, size_t size, stampede_error *error) {
    for (size_t done = 0; done < size;)
        TRY(count_moved(self,
                        send(self->channel, (const char *)bytes + done, size - done, MSG_NOSIGNAL),
                        &done, error));
    return STAMPEDE_OK;
}

stampede_status peer_receive(const peer *self, void *bytes, size_t size, stampede_error *error) {
    for (size_t done = 0; done < size;)
        TRY(count_moved(self, read(self->channel, (char *)bytes + done, size - done), &done,
                        error));
    return STAMPEDE_OK;
}

void peer_stop(peer *self) {
    if (self->process == 0)
        return;
    close(self->channel);
    while (waitpid(self->process, NULL, 0) < 0 && errno == EINTR)
        ;
    *self = (peer){0};
}

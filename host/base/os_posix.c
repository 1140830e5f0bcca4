// os.h for Linux. What POSIX lacks is in os_own_path, os_become_helper and container_limit.
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <locale.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "host/base/os.h"

extern char **environ;

const os_customs os_custom = {
    .home_variable = "HOME",
    .cache_in_home = "/.cache",
    .temporary_variable = "TMPDIR",
    .temporary_folder = "/tmp",
    .compiler = "cc",
    .library_flag = "-fPIC",
    .c_libraries = {"-lc"},
    .get_compiler = "apt install gcc",
    .get_opencl = "Install your GPU's OpenCL driver, or PoCL to use the CPU (apt install "
                  "pocl-opencl-icd)",
    .get_mpi = "Install Open MPI (apt install libopenmpi-dev), and run 'cmake -B build' again",
    .shell_special = " \t\n'\"\\$`&|;<>()*?[]{}#~!",
    .shell_quote = '\'',
};

static struct timespec timespec_of(double seconds) {
    return (struct timespec){(time_t)seconds, (long)(1e9 * (seconds - floor(seconds)))};
}

static double seconds_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// ---- Files and folders

size_t os_root_length(const char *path) {
    return path[0] == '/';
}

void os_use_slashes(char *path) {
    (void)path;
}

bool os_disk_is_full(int cause) {
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}

os_file_facts os_facts(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return (os_file_facts){0};
    return (os_file_facts){true,
                           S_ISDIR(facts.st_mode),
                           S_ISREG(facts.st_mode),
                           (uint64_t)facts.st_size,
                           facts.st_dev,
                           facts.st_ino,
                           (int64_t)facts.st_mtim.tv_sec * 1000000000 + facts.st_mtim.tv_nsec,
                           (int64_t)facts.st_ctim.tv_sec * 1000000000 + facts.st_ctim.tv_nsec};
}

bool os_name_is_taken(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

bool os_may(const char *path, int uses) {
    return access(path, (uses & OS_READ ? R_OK : 0) | (uses & OS_WRITE ? W_OK : 0) |
                            (uses & OS_RUN ? X_OK : 0)) == 0;
}

bool os_is_held(const char *path, bool to_replace) {
    (void)path;
    (void)to_replace;
    return false;
}

bool os_real_path(const char *path, char out[OS_PATH_SIZE]) {
    return realpath(path, out);
}

uint64_t os_disk_room(const char *path) {
    struct statvfs disk;
    return statvfs(path, &disk) == 0 && disk.f_blocks > 0 ? disk.f_bavail * disk.f_frsize
                                                          : UINT64_MAX;
}

// Closes `file`, and keeps the errno of an earlier failure.
static bool close_after(int file, bool succeeded) {
    const int cause = errno;
    const bool closed = close(file) == 0;
    if (!succeeded)
        errno = cause;
    return succeeded && closed;
}

bool os_read_file(const char *path, bool (*take)(void *context, byte_span piece), void *context) {
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    // A named pipe that nobody opens would be waited on for ever. A slow writer is waited for.
    const int patience_ms = 750;
    bool unheard = poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, patience_ms) == 0;
    if (fcntl(file, F_SETFL, 0) != 0)
        return close_after(file, false);
    for (char piece[1 << 16];;) {
        const ssize_t got = read(file, piece, sizeof piece);
        if (got < 0 && errno == EINTR)
            continue;
        if (got == 0 && unheard)
            errno = EPIPE;
        if (got <= 0)
            return close_after(file, got == 0 && !unheard);
        unheard = false;
        if (!take(context, (byte_span){piece, (size_t)got}))
            return close_after(file, true);
    }
}

static bool write_all(int file, bool is_socket, byte_span part) {
    const char *at = part.bytes;
    for (size_t left = part.size; left > 0;) {
        const ssize_t put = is_socket ? send(file, at, left, MSG_NOSIGNAL) : write(file, at, left);
        if (put < 0 && errno == EINTR)
            continue;
        if (put < 0)
            return false;
        at += put;
        left -= (size_t)put;
    }
    return true;
}

bool os_write_file(const char *path, const byte_span *parts, int part_count) {
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool written = file >= 0;
    for (int part = 0; written && part < part_count; part++)
        written = write_all(file, false, parts[part]);
    return file >= 0 && close_after(file, written);
}

bool os_append_file(const char *path, byte_span bytes) {
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    const off_t size = lseek(file, 0, SEEK_END);
    if (close_after(file, write_all(file, false, bytes)))
        return true;
    const int cause = errno;
    (void)!truncate(path, size);
    errno = cause;
    return false;
}

static bool flush(const char *path, int mode) {
    const int file = open(path, mode | O_CLOEXEC);
    return file >= 0 && close_after(file, fsync(file) == 0);
}

bool os_replace_file(const char *from, const char *to) {
    if (!flush(from, O_RDONLY) || rename(from, to) != 0)
        return false;
    // This makes the rename durable. Some file systems cannot, and the file is whole either way.
    const char *slash = strrchr(to, '/');
    char folder[OS_PATH_SIZE];
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - to) : 0, to);
    flush(folder, O_RDONLY | O_DIRECTORY);
    return true;
}

bool os_remove_file(const char *path) {
    return unlink(path) == 0;
}

bool os_make_folder(const char *path) {
    return os_facts(path).exists || mkdir(path, 0777) == 0 || errno == EEXIST;
}

bool os_make_private_folder(const char *path) {
    mkdir(path, 0700);
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == getuid() &&
           (facts.st_mode & 077) == 0;
}

bool os_make_unique_folder(char *path) {
    return mkdtemp(path);
}

void os_remove_folder(const char *path) {
    for (os_listing each = {path}; os_list_next(&each);)
        unlink(each.path);
    rmdir(path);
}

bool os_list_next(os_listing *listing) {
    const char *folder = listing->folder[0] ? listing->folder : ".";
    if (!listing->handle && !(listing->handle = opendir(folder)))
        return false;
    for (const struct dirent *entry; (entry = readdir(listing->handle));) {
        listing->name = entry->d_name;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            snprintf(listing->path, OS_PATH_SIZE, "%s/%s", folder, entry->d_name) < OS_PATH_SIZE)
            return true;
    }
    closedir(listing->handle);
    listing->handle = NULL;
    return false;
}

// ---- Locks

static bool take_lock(os_lock *lock, int file, int how) {
    if (file < 0)
        return false;
    int result;
    while ((result = flock(file, how)) != 0 && errno == EINTR)
        continue;
    if (result != 0 && errno == EWOULDBLOCK) {
        errno = EBUSY;
        return close_after(file, false);
    }
    *lock = (os_lock){true, file};
    return true;
}

// Linux's locks of an open file, which the C library names only with _GNU_SOURCE.
#ifndef F_OFD_GETLK
#define F_OFD_GETLK 36
#define F_OFD_SETLK 37
#endif

// The only way to ask about a flock is to take it. So its holder also has a shared lock of the
// other family, which can be asked about.
bool os_lock_folder(os_lock *lock, const char *path) {
    if (!take_lock(lock, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), LOCK_EX | LOCK_NB))
        return false;
    fcntl((int)lock->handle, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    return true;
}

bool os_folder_is_locked(const char *path) {
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct flock asked = {.l_type = F_WRLCK};
    return folder >= 0 &&
           close_after(folder, fcntl(folder, F_OFD_GETLK, &asked) == 0 && asked.l_type != F_UNLCK);
}

bool os_lock_file(os_lock *lock, const char *path) {
    return take_lock(lock, open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666), LOCK_EX);
}

bool os_lock_is_on(const os_lock *lock, const char *path) {
    const os_file_facts named = os_facts(path);
    struct stat held;
    return lock->is_held && fstat((int)lock->handle, &held) == 0 && held.st_dev == named.disk &&
           held.st_ino == named.number;
}

void os_unlock(os_lock *lock) {
    if (lock->is_held)
        close((int)lock->handle);
    *lock = (os_lock){0};
}

// ---- Other processes

static void close_channel(os_process *process) {
    if (process->has_channel)
        close((int)process->channel[0]);
    process->has_channel = false;
}

bool os_process_start(os_process *process, const char *const *arguments, bool has_channel,
                      const char *errors_path) {
    int ends[2] = {-1, -1}; // a pipe would raise SIGPIPE if the other side died
    *process = (os_process){0};
    if (has_channel && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    posix_spawn_file_actions_t redirection;
    posix_spawn_file_actions_init(&redirection);
    if (has_channel) {
        posix_spawn_file_actions_adddup2(&redirection, ends[1], STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&redirection, ends[1], STDOUT_FILENO);
    }
    if (errors_path)
        posix_spawn_file_actions_addopen(&redirection, STDERR_FILENO, errors_path,
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    const int cause =
        posix_spawnp(&child, arguments[0], &redirection, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&redirection);
    *process = (os_process){cause == 0 ? child : 0, {ends[0], ends[0]}, has_channel};
    if (has_channel)
        close(ends[1]);
    if (cause != 0)
        close_channel(process);
    errno = cause;
    return cause == 0;
}

bool os_process_send(const os_process *process, const void *bytes, size_t size) {
    return write_all((int)process->channel[0], true, (byte_span){bytes, size});
}

bool os_process_receive(const os_process *process, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = read((int)process->channel[1], (char *)bytes + done, size - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

void os_process_wait(os_process *process) {
    close_channel(process);
    int result = 0;
    while (process->id && waitpid((pid_t)process->id, &result, 0) < 0 && errno == EINTR)
        continue;
    *process = (os_process){.exit_status = WIFEXITED(result) ? WEXITSTATUS(result) : -1,
                            .crash = WIFSIGNALED(result) ? strsignal(WTERMSIG(result)) : NULL};
}

bool os_program_exists(const char *name_or_path) {
    if (strchr(name_or_path, '/'))
        return os_may(name_or_path, OS_RUN);
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        char path[OS_PATH_SIZE];
        const int length = (int)strcspn(rest, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, rest, name_or_path);
        if (os_may(path, OS_RUN))
            return true;
        rest += length;
    }
    return false;
}

// ---- This process

// The first four are faults.
static const int signals[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL, SIGINT,
                              SIGTERM, SIGPIPE, SIGXFSZ, SIGHUP};
enum {
    FAULTS = 4,
    SIGNALS = sizeof signals / sizeof *signals,
};

// Signal handlers and stderr belong to the whole process, and so does this.
static struct {
    os_mutex mutex;
    int inside;
    struct sigaction handlers[SIGNALS];
    volatile sig_atomic_t errors; // where stderr really leads
} driver = {.errors = STDERR_FILENO};

void os_begin_program(char **arguments) {
    (void)arguments;
}

bool os_own_path(char out[OS_PATH_SIZE]) {
    return realpath("/proc/self/exe", out);
}

FILE *os_become_helper(void) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    for (int i = 0; i < FAULTS; i++)
        signal(signals[i], SIG_DFL);
    const int channel = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return channel < 0 ? NULL : fdopen(channel, "wb");
}

const char *const *os_variables(void) {
    return (const char *const *)environ;
}

void os_set_variable(const char *name, const char *value, bool replaces) {
    const char *present = getenv(name); // other threads may be reading, so change only what must be
    if (!present || (replaces && strcmp(present, value) != 0))
        setenv(name, value, 1);
}

unsigned os_user_number(void) {
    return getuid();
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t resource_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

// Past this the kernel kills the process, and no allocation fails first.
static uint64_t container_limit(void) {
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "re");
    if (!file)
        return UINT64_MAX;
    char line[32];
    const uint64_t bytes = fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0;
    fclose(file);
    return bytes > 0 ? bytes : UINT64_MAX;
}

uint64_t os_memory_bytes(void) {
    const uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return least(least(machine, container_limit()),
                 least(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA)));
}

bool os_address_space_is_limited(void) {
    return resource_limit(RLIMIT_AS) != RLIM_INFINITY;
}

void *os_allocate_aligned(size_t alignment, size_t size) {
    return aligned_alloc(alignment, size);
}

void os_free_aligned(void *memory) {
    free(memory);
}

double os_seconds(void) {
    return seconds_on(CLOCK_MONOTONIC);
}

double os_cpu_seconds(void) {
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

void os_sleep(double seconds) {
    const struct timespec length = timespec_of(seconds);
    nanosleep(&length, NULL);
}

void *os_enter_c_locale(void) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : NULL;
}

void os_leave_c_locale(void *previous) {
    if (previous)
        freelocale(uselocale(previous));
}

bool os_decode_utf16(byte_span bytes, bool (*take)(void *context, byte_span piece), void *context) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)bytes.bytes;
    for (bool moving = true; bytes.size > 0 && moving;) {
        char piece[1 << 16], *end = piece;
        size_t room = sizeof piece;
        iconv(converter, &in, &bytes.size, &end, &room);
        moving = end > piece && take(context, (byte_span){piece, (size_t)(end - piece)});
    }
    iconv_close(converter);
    return bytes.size == 0;
}

int os_terminal_columns(void) {
    struct winsize size = {0};
    if (isatty(STDERR_FILENO) != 1)
        return 0;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void os_print_error(const char *message) {
    const int interrupted_errno = errno;
    write_all(driver.errors, false, (byte_span){message, strlen(message)});
    errno = interrupted_errno;
}

static bool mute(int stream) {
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    return nowhere >= 0 && close_after(nowhere, dup2(nowhere, stream) >= 0);
}

bool os_mute_stdout(void) {
    return mute(STDOUT_FILENO);
}

void os_on_stop(void (*handler)(int), bool once) {
    const struct sigaction stop = {.sa_handler = handler,
                                   .sa_flags = (int)(SA_RESTART | (once ? SA_RESETHAND : 0))};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
}

void os_on_fault(void (*handler)(int)) {
    static max_align_t spare[(1 << 17) / sizeof(max_align_t)]; // for when the stack has overflowed
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    signal(SIGXFSZ, SIG_IGN);
    for (int i = 0; i < FAULTS; i++) {
        struct sigaction present;
        if (sigaction(signals[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    }
}

void os_enter_driver(bool mutes) {
    os_mutex_lock(&driver.mutex);
    for (int i = 0; driver.inside == 0 && i < SIGNALS; i++)
        sigaction(signals[i], NULL, &driver.handlers[i]);
    driver.inside++;
    const int copy = mutes && driver.errors == STDERR_FILENO
                         ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                         : -1;
    if (copy >= 0) {
        driver.errors = copy;
        mute(STDERR_FILENO);
    }
    os_mutex_unlock(&driver.mutex);
}

void os_leave_driver(void) {
    os_mutex_lock(&driver.mutex);
    for (int i = 0; i < SIGNALS; i++)
        sigaction(signals[i], &driver.handlers[i], NULL);
    const int copy = driver.errors;
    if (--driver.inside == 0 && copy != STDERR_FILENO) {
        dup2(copy, STDERR_FILENO);
        driver.errors = STDERR_FILENO;
        close(copy);
    }
    os_mutex_unlock(&driver.mutex);
}

// ---- Dynamic libraries

void *os_library_open(const char *path) {
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

const char *os_library_error(void) {
    return dlerror();
}

void *os_library_find(void *library, const char *name) {
    return dlsym(library, name);
}

void os_library_close(void *library) {
    dlclose(library);
}

// ---- Mutexes

// The static initialisers of both are all zeros, in glibc and in musl.
typedef struct __attribute__((may_alias)) {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
} monitor;
_Static_assert(sizeof(monitor) <= sizeof(os_mutex), "os_mutex is too small");

void os_mutex_lock(os_mutex *mutex) {
    pthread_mutex_lock(&((monitor *)mutex)->mutex);
}

void os_mutex_unlock(os_mutex *mutex) {
    pthread_mutex_unlock(&((monitor *)mutex)->mutex);
}

bool os_mutex_wait(os_mutex *mutex, double seconds) {
    monitor *own = (monitor *)mutex;
    if (seconds < 0)
        return pthread_cond_wait(&own->condition, &own->mutex) == 0;
    const struct timespec deadline = timespec_of(seconds_on(CLOCK_REALTIME) + seconds);
    return pthread_cond_timedwait(&own->condition, &own->mutex, &deadline) == 0;
}

void os_mutex_wake(os_mutex *mutex) {
    pthread_cond_broadcast(&((monitor *)mutex)->condition);
}

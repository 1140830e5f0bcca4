// The only door to the operating system: everything else in host/ but the runtime is ISO C. A port
// is one more file beside os_posix.c and os_windows.c.
//
// Paths are UTF-8, with '/' between their parts. A function that gives false, or null, leaves the
// cause in errno. Each struct starts as {0}. For the errors that users read, see file.h.
#ifndef HOST_BASE_OS_H
#define HOST_BASE_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
    OS_PATH_SIZE = 4096, // of a buffer that holds any path
    OS_FOREVER = -1,     // as a number of seconds to wait
};

// Where a system keeps things, what it calls them, and how its users get them.
typedef struct {
    const char *home_variable, *cache_in_home;         // joined, the folder for a user's caches
    const char *temporary_variable, *temporary_folder; // the second, if the first is not set
    const char *opencl_library; // loaded at its first use, so may be missing; otherwise null
    const char *compiler;
    const char *library_flag;   // that the compiler needs for a dynamic library
    const char *c_libraries[6]; // the least that such a library links, null-ended
    const char *get_compiler, *get_opencl, *get_mpi; // advice, for messages
    const char *shell_special;                       // a word with one of these needs quotes
    char shell_quote;
} os_customs;
extern const os_customs os_custom;

// ---- Files and folders

// Of the "/", "C:/" or "//server/share/" that a path starts with; 0 if it is relative.
size_t os_root_length(const char *path);
// Where a backslash parts a path, turns each into '/'.
void os_use_slashes(char *path);

typedef struct {
    const void *bytes;
    size_t size;
} byte_span;

typedef struct {
    bool exists, is_folder, is_regular;
    uint64_t size;
    uint64_t disk, number;          // together, they tell one file from another
    int64_t written_ns, changed_ns; // of its bytes; of anything about it
} os_file_facts;

// Follows links. All is 0 for what does not exist.
os_file_facts os_facts(const char *path);
// A broken link counts too.
bool os_name_is_taken(const char *path);

enum {
    OS_READ = 1,
    OS_WRITE = 2,
    OS_RUN = 4, // of a folder, to reach into it
};
bool os_may(const char *path, int uses);
// Whether another program has the file open in a way that bars adding to it or, with `to_replace`,
// replacing it. Only Windows allows that, and the attempt then fails with EBUSY.
bool os_is_held(const char *path, bool to_replace);
// From the root, without links. The file must exist.
bool os_real_path(const char *path, char out[OS_PATH_SIZE]);
// The bytes that this user may add to the disk; UINT64_MAX if that is not known.
uint64_t os_disk_room(const char *path);
// Whether this errno says that a disk, or the user's share of it, is full.
bool os_disk_is_full(int cause);

// Passes the file to `take` piece by piece, until that gives false. A pipe that nobody writes to
// fails with EPIPE.
bool os_read_file(const char *path, bool (*take)(void *context, byte_span piece), void *context);
// Writes the file afresh, and not through a link.
bool os_write_file(const char *path, const byte_span *parts, int part_count);
// A failure leaves none of the bytes in the file.
bool os_append_file(const char *path, byte_span bytes);
// Flushes `from` to disk and renames it. A reader, or a crash, finds the old `to` or the new one.
bool os_replace_file(const char *from, const char *to);
bool os_remove_file(const char *path);

// Succeeds if the name is taken already.
bool os_make_folder(const char *path);
// Makes the folder if it is missing, and tells whether this user alone can reach into it.
bool os_make_private_folder(const char *path);
// Makes a private folder with a new name, by replacing the XXXXXX that `path` ends with.
bool os_make_unique_folder(char *path);
// Removes a folder that holds only files, and those files.
void os_remove_folder(const char *path);

// for (os_listing each = {folder}; os_list_next(&each);) visits all but "." and "..", in no order.
// The loop must run to its end. A folder that cannot be read is empty.
typedef struct {
    const char *folder;
    const char *name;
    char path[OS_PATH_SIZE];
    void *handle;
} os_listing;
bool os_list_next(os_listing *listing);

// ---- Locks between processes, which end with their holder. A file system that has none grants
// all.

typedef struct {
    bool is_held;
    intptr_t handle;
} os_lock;

// Fails with EBUSY if another holds it.
bool os_lock_folder(os_lock *lock, const char *path);
// Whether some process holds it. Asking takes no lock, and so cannot keep anyone from it.
bool os_folder_is_locked(const char *path);
// Makes the file if it is missing, and waits for its turn.
bool os_lock_file(os_lock *lock, const char *path);
// Whether the lock is on what now has that name.
bool os_lock_is_on(const os_lock *lock, const char *path);
void os_unlock(os_lock *lock);

// ---- Other processes

typedef struct {
    intptr_t id;         // 0 unless it runs
    intptr_t channel[2]; // to it, and from it
    bool has_channel;
    int exit_status;   // once it has ended; -1 after a crash or a kill
    const char *crash; // how it crashed or was killed, in words; otherwise null
} os_process;

// `arguments` is null-ended, and its first is a path or a name on PATH. With `has_channel`, the
// process's stdin and stdout lead to os_process_send and os_process_receive. Its stderr goes to the
// file `errors_path`, or to ours if that is null.
bool os_process_start(os_process *process, const char *const *arguments, bool has_channel,
                      const char *errors_path);
bool os_process_send(const os_process *process, const void *bytes, size_t size);
// Fails if the process ends first.
bool os_process_receive(const os_process *process, void *bytes, size_t size);
// Closes the channel, and waits for the process to end.
void os_process_wait(os_process *process);
bool os_program_exists(const char *name_or_path);

// ---- This process

// A program calls this first. Its output is then UTF-8 as written, and its arguments, which are
// null-ended, have been through os_use_slashes.
void os_begin_program(char **arguments);
bool os_own_path(char out[OS_PATH_SIZE]);
// For one that os_process_start began: it now ends with its parent, a fault ends it without a word
// or a core file, and its stdout joins its stderr. Gives what was its stdout.
FILE *os_become_helper(void);
// Each as "NAME=value", and null-ended.
const char *const *os_variables(void);
// getenv reads one.
void os_set_variable(const char *name, const char *value, bool replaces);
unsigned os_user_number(void);
// What this process may use: the machine's memory, or less under `ulimit` or in a container.
uint64_t os_memory_bytes(void);
bool os_address_space_is_limited(void);
// As aligned_alloc and free. Windows has no such pair.
void *os_allocate_aligned(size_t alignment, size_t size);
void os_free_aligned(void *memory);

// Only differences mean anything. Safe in a signal handler.
double os_seconds(void);
// That all of this process's threads have run for. On Windows, `clock` gives the time that passed.
double os_cpu_seconds(void);
// A signal may cut it short.
void os_sleep(double seconds);

// Switches this thread to the C locale, and back to what the first gave.
void *os_enter_c_locale(void);
void os_leave_c_locale(void *previous);

// Passes `take` the UTF-8 of text that starts with a UTF-16 byte order mark.
bool os_decode_utf16(byte_span bytes, bool (*take)(void *context, byte_span piece), void *context);

// The width of the terminal that stderr leads to (80 if it does not say), or 0 if it is none.
int os_terminal_columns(void);
// Writes to stderr, even while that is muted. Safe in a signal handler.
void os_print_error(const char *message);
bool os_mute_stdout(void);

// Calls `handler`, as a signal handler or on a thread of its own, on Ctrl-C or a request to end.
// With `once`, a second signal has its usual effect.
void os_on_stop(void (*handler)(int), bool once);
// The same for a bad memory access, an integer division by zero (SIGFPE), or the trap that a
// compiler puts in the place of either (SIGILL). A sanitizer's handler stays. It also makes a limit
// on file size an ordinary write error.
void os_on_fault(void (*handler)(int));

// Put these round a call into a driver. Those built on LLVM replace signal handlers, which are put
// back; `mutes` also silences stderr, except on Windows. Threads may be inside at once.
void os_enter_driver(bool mutes);
void os_leave_driver(void);

// ---- Dynamic libraries

// After a null, os_library_error says why.
void *os_library_open(const char *path);
const char *os_library_error(void);
void *os_library_find(void *library, const char *name);
void os_library_close(void *library);

// ---- Threads. Parallel loops are OpenMP's: see threads.h.

typedef struct os_thread os_thread;

// `stack_bytes` may be 0, for the system's default.
os_thread *os_thread_start(void (*run)(void *context), void *context, size_t stack_bytes);
// Waits for its end, and frees it.
void os_thread_join(os_thread *thread);

// A mutex with one condition. It needs no creating or destroying, and must not move while in use.
typedef struct {
    max_align_t storage[128 / sizeof(max_align_t)];
} os_mutex;

void os_mutex_lock(os_mutex *mutex);
void os_mutex_unlock(os_mutex *mutex);
// Unlocks, sleeps until os_mutex_wake, and locks again. Gives false if the time ran out. It may
// wake without cause, so call it in a loop.
bool os_mutex_wait(os_mutex *mutex, double seconds);
// Wakes all that wait.
void os_mutex_wake(os_mutex *mutex);

#endif

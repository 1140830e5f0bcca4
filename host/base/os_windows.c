// os.h for Windows 10, version 1903 and later. The program's manifest makes UTF-8 its code page, so
// that arguments, getenv and fopen agree with the paths here.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/os.h"

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define LOCK_NAME ".stampede-lock"
// A virus scanner, an indexer or a reader may have a file open for a moment, which bars a writer.
#define PATIENCE_SECONDS 3.0

const os_customs os_custom = {
    .home_variable = "LOCALAPPDATA",
    .cache_in_home = "",
    .temporary_variable = "TEMP",
    .temporary_folder = ".",
    .opencl_library = "OpenCL.dll",
    .compiler = "gcc",
    // gcc aligns the stack for no more than 16 bytes, whatever its vectors need.
    .library_flag = "-mprefer-vector-width=128",
    .c_libraries = {"-lmingw32", "-lgcc", "-lmingwex", "-lmsvcrt", "-lkernel32"},
    .get_compiler = "MinGW-w64's gcc, on PATH",
    .get_opencl = "Install your GPU's latest driver from NVIDIA, AMD or Intel, or Intel's CPU "
                  "Runtime for OpenCL",
    .get_mpi = "Train on several machines under Linux",
    .shell_special = " \t'$`&|;,<>(){}#@^",
    .shell_quote = '"',
};

// Sets errno from the last call's error, and gives false.
static bool fail(void) {
    static const struct {
        DWORD code;
        int cause;
    } causes[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},   {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_INVALID_DRIVE, ENOENT},    {ERROR_BAD_NETPATH, ENOENT},
        {ERROR_BAD_NET_NAME, ENOENT},     {ERROR_INVALID_NAME, EINVAL},
        {ERROR_ACCESS_DENIED, EACCES},    {ERROR_WRITE_PROTECT, EROFS},
        {ERROR_SHARING_VIOLATION, EBUSY}, {ERROR_LOCK_VIOLATION, EBUSY},
        {ERROR_USER_MAPPED_FILE, EBUSY},  {ERROR_DISK_FULL, ENOSPC},
        {ERROR_HANDLE_DISK_FULL, ENOSPC}, {ERROR_NOT_READY, ENODEV},
        {ERROR_FILE_TOO_LARGE, EFBIG},    {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
        {ERROR_ALREADY_EXISTS, EEXIST},   {ERROR_FILE_EXISTS, EEXIST},
        {ERROR_DIRECTORY, ENOTDIR},       {ERROR_BAD_EXE_FORMAT, ENOEXEC},
        {ERROR_BROKEN_PIPE, EPIPE},       {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
    };
    const DWORD code = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        errno = causes[i].code == code ? causes[i].cause : errno;
    return false;
}

// Closes `handle`, and keeps the errno of an earlier failure.
static bool close_after(HANDLE handle, bool succeeded) {
    const bool closed = CloseHandle(handle);
    return succeeded && (closed || fail());
}

// os.h keeps handles as numbers.
static HANDLE handle_of(intptr_t number) {
    return (HANDLE)number; // NOLINT(performance-no-int-to-ptr)
}

static bool is_open(HANDLE handle) {
    return handle && handle != handle_of(-1);
}

// ---- Files and folders

typedef struct {
    wchar_t chars[OS_PATH_SIZE];
} wide_path;

// A path that is too long becomes "", which names nothing.
static wide_path widen(const char *path) {
    wide_path wide;
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide.chars, OS_PATH_SIZE))
        wide.chars[0] = L'\0';
    for (wchar_t *at = wide.chars; (at = wcschr(at, L'/'));)
        *at = L'\\';
    return wide;
}

static bool narrow(const wchar_t *wide, char *out, size_t size) {
    if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, out, (int)size, NULL, NULL))
        return fail();
    os_use_slashes(out);
    return true;
}

void os_use_slashes(char *path) {
    while ((path = strchr(path, '\\')))
        *path = '/';
}

static bool is_slash(char character) {
    return character == '/' || character == '\\';
}

size_t os_root_length(const char *path) {
    size_t length = 0;
    if (is_slash(path[0]) && is_slash(path[1])) { // a server and its share
        length = 2 + strcspn(path + 2, "/\\");
        length += path[length] ? 1 + strcspn(path + length + 1, "/\\") : 0;
    } else if ((path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z' && path[1] == ':') {
        length = 2;
    }
    return length + is_slash(path[length]);
}

bool os_disk_is_full(int cause) {
    return cause == ENOSPC || cause == EFBIG;
}

// Gives null after a failure.
static HANDLE open_shared(const char *path, DWORD access, DWORD sharing, DWORD how, DWORD flags) {
    HANDLE file = CreateFileW(widen(path).chars, access, sharing, NULL, how, flags, NULL);
    return is_open(file) || fail() ? file : NULL;
}

// A file or a folder, without barring anyone else.
static HANDLE open_existing(const char *path, DWORD access) {
    return open_shared(path, access, SHARE_ALL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

// After a failure: if it may pass, and there is time left since `start`, waits a little.
static bool tries_again(double start) {
    if (errno != EBUSY || os_seconds() - start > PATIENCE_SECONDS)
        return false;
    Sleep(10);
    return true;
}

static HANDLE open_patiently(const char *path, DWORD access, DWORD how) {
    HANDLE file;
    const double start = os_seconds();
    while (!(file = open_shared(path, access, SHARE_ALL, how, 0)) && tries_again(start))
        continue;
    if (!file && errno == EACCES)
        errno = os_facts(path).is_folder ? EISDIR : EACCES;
    return file;
}

// Windows counts in steps of 100 ns from 1601.
static int64_t nanoseconds_of(LARGE_INTEGER time) {
    return (int64_t)((uint64_t)(time.QuadPart - 116444736000000000) * 100);
}

static os_file_facts facts_of(HANDLE file) {
    BY_HANDLE_FILE_INFORMATION facts;
    FILE_BASIC_INFO times;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &facts) ||
        !GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times))
        return (os_file_facts){.exists = true};
    const bool is_folder = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    return (os_file_facts){true,
                           is_folder,
                           !is_folder,
                           (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
                           facts.dwVolumeSerialNumber,
                           (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow,
                           nanoseconds_of(times.LastWriteTime),
                           nanoseconds_of(times.ChangeTime)};
}

os_file_facts os_facts(const char *path) {
    HANDLE file = open_existing(path, FILE_READ_ATTRIBUTES);
    if (!file)
        return (os_file_facts){0};
    const os_file_facts facts = facts_of(file);
    CloseHandle(file);
    return facts;
}

bool os_name_is_taken(const char *path) {
    return GetFileAttributesW(widen(path).chars) != INVALID_FILE_ATTRIBUTES;
}

bool os_may(const char *path, int uses) {
    HANDLE file = open_existing(path, (uses & OS_READ ? FILE_READ_DATA : 0U) |
                                          (uses & OS_WRITE ? FILE_WRITE_DATA : 0U) |
                                          (uses & OS_RUN ? FILE_EXECUTE : 0U));
    return file ? CloseHandle(file) : errno == EBUSY;
}

bool os_is_held(const char *path, bool to_replace) {
    HANDLE file = open_existing(path, to_replace ? DELETE : FILE_WRITE_DATA);
    return file ? !CloseHandle(file) : errno == EBUSY;
}

bool os_real_path(const char *path, char out[OS_PATH_SIZE]) {
    HANDLE file = open_existing(path, FILE_READ_ATTRIBUTES);
    if (!file)
        return false;
    wchar_t real[OS_PATH_SIZE] = L"";
    const DWORD length = GetFinalPathNameByHandleW(file, real, OS_PATH_SIZE, VOLUME_NAME_DOS);
    if (!close_after(file, (length > 0 && length < OS_PATH_SIZE) || fail()))
        return false;
    // It gives "\\?\C:\folder", or "\\?\UNC\server\share".
    const bool is_shared = wcsncmp(real, L"\\\\?\\UNC\\", 8) == 0;
    if (is_shared)
        real[6] = L'\\';
    return narrow(real + (is_shared ? 6 : 4), out, OS_PATH_SIZE);
}

uint64_t os_disk_room(const char *path) {
    ULARGE_INTEGER room;
    return GetDiskFreeSpaceExW(widen(path).chars, &room, NULL, NULL) ? room.QuadPart : UINT64_MAX;
}

bool os_read_file(const char *path, bool (*take)(void *context, byte_span piece), void *context) {
    HANDLE file = open_patiently(path, GENERIC_READ, OPEN_EXISTING);
    if (!file)
        return false;
    for (char piece[1 << 16];;) {
        DWORD got = 0;
        if (!ReadFile(file, piece, sizeof piece, &got, NULL))
            return close_after(file, GetLastError() == ERROR_BROKEN_PIPE || fail());
        if (got == 0 || !take(context, (byte_span){piece, got}))
            return close_after(file, true);
    }
}

// What one call may move.
static DWORD portion_of(size_t size) {
    return size < 1U << 24 ? (DWORD)size : 1U << 24;
}

static bool write_all(HANDLE file, byte_span part) {
    DWORD put = 0;
    for (size_t done = 0; done < part.size; done += put) {
        if (!WriteFile(file, (const char *)part.bytes + done, portion_of(part.size - done), &put,
                       NULL))
            return fail();
    }
    return true;
}

bool os_write_file(const char *path, const byte_span *parts, int part_count) {
    const DWORD kind = GetFileAttributesW(widen(path).chars);
    if (kind != INVALID_FILE_ATTRIBUTES && (kind & FILE_ATTRIBUTE_REPARSE_POINT) &&
        !os_remove_file(path))
        return false;
    HANDLE file = open_patiently(path, GENERIC_WRITE, CREATE_ALWAYS);
    bool written = file;
    for (int part = 0; written && part < part_count; part++)
        written = write_all(file, parts[part]);
    return file && close_after(file, written);
}

bool os_append_file(const char *path, byte_span bytes) {
    HANDLE file = open_patiently(path, GENERIC_WRITE, OPEN_ALWAYS);
    if (!file)
        return false;
    LARGE_INTEGER size;
    if (!SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = 0}, &size, FILE_END))
        return close_after(file, fail());
    const bool written = write_all(file, bytes);
    if (!written && SetFilePointerEx(file, size, NULL, FILE_BEGIN))
        SetEndOfFile(file);
    return close_after(file, written);
}

static bool move_over(const char *from, const char *to) {
    if (MoveFileExW(widen(from).chars, widen(to).chars,
                    MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return true;
    fail();
    // A file that is open gives the same error as one that is read-only, or a folder.
    if (errno == EACCES)
        errno = os_facts(to).is_folder ? EISDIR : os_may(to, OS_WRITE) ? EBUSY : EACCES;
    return false;
}

bool os_replace_file(const char *from, const char *to) {
    HANDLE file = open_patiently(from, GENERIC_WRITE, OPEN_EXISTING);
    if (!file || !close_after(file, FlushFileBuffers(file) || fail()))
        return false;
    for (const double start = os_seconds(); !move_over(from, to);) {
        if (!tries_again(start))
            return false;
    }
    return true;
}

bool os_remove_file(const char *path) {
    return DeleteFileW(widen(path).chars) || fail();
}

static bool make_new_folder(const char *path) {
    return CreateDirectoryW(widen(path).chars, NULL) || fail();
}

bool os_make_folder(const char *path) {
    return os_facts(path).exists || make_new_folder(path) || errno == EEXIST;
}

// A new folder has its parent's permissions, and both folders of os_custom are the user's own.
bool os_make_private_folder(const char *path) {
    make_new_folder(path);
    const DWORD kinds = FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT;
    return (GetFileAttributesW(widen(path).chars) & kinds) == FILE_ATTRIBUTE_DIRECTORY;
}

bool os_make_unique_folder(char *path) {
    char *ending = path + strlen(path) - 6;
    for (unsigned long number = GetCurrentProcessId() << 8;; number++) {
        snprintf(ending, 7, "%06lx", number & 0xffffff);
        if (make_new_folder(path))
            return true;
        // A folder that is being removed denies its name to the next.
        if (errno != EEXIST && !(errno == EACCES && (number & 0xf) < 0xf))
            return false;
    }
}

void os_remove_folder(const char *path) {
    for (os_listing each = {path}; os_list_next(&each);)
        os_remove_file(each.path);
    RemoveDirectoryW(widen(path).chars);
}

bool os_list_next(os_listing *listing) {
    const char *folder = listing->folder[0] ? listing->folder : ".";
    const int start = snprintf(listing->path, OS_PATH_SIZE, "%s/*", folder) - 1;
    WIN32_FIND_DATAW entry;
    bool found = listing->handle && FindNextFileW(listing->handle, &entry);
    if (!listing->handle && start + 1 < OS_PATH_SIZE) {
        listing->handle = FindFirstFileW(widen(listing->path).chars, &entry);
        found = is_open(listing->handle);
    }
    for (; found; found = FindNextFileW(listing->handle, &entry)) {
        char *name = listing->path + start;
        listing->name = name;
        if (narrow(entry.cFileName, name, (size_t)(OS_PATH_SIZE - start)) &&
            strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            return true;
    }
    if (is_open(listing->handle))
        FindClose(listing->handle);
    listing->handle = NULL;
    return false;
}

// ---- Locks

// A folder cannot be locked, so it gets a file that nobody else may open, and that goes with its
// holder, even after a kill.
static void name_lock(const char *folder, char out[OS_PATH_SIZE]) {
    snprintf(out, OS_PATH_SIZE, "%s/" LOCK_NAME, folder);
}

bool os_lock_folder(os_lock *lock, const char *path) {
    char name[OS_PATH_SIZE];
    name_lock(path, name);
    HANDLE file = open_shared(name, GENERIC_WRITE, FILE_SHARE_DELETE, OPEN_ALWAYS,
                              FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE);
    if (file)
        *lock = (os_lock){true, (intptr_t)file};
    return file;
}

bool os_folder_is_locked(const char *path) {
    char name[OS_PATH_SIZE];
    name_lock(path, name);
    return os_name_is_taken(name);
}

bool os_lock_file(os_lock *lock, const char *path) {
    HANDLE file = open_patiently(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
    if (!file)
        return false;
    LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &(OVERLAPPED){0});
    *lock = (os_lock){true, (intptr_t)file};
    return true;
}

bool os_lock_is_on(const os_lock *lock, const char *path) {
    char name[OS_PATH_SIZE];
    name_lock(path, name);
    if (!lock->is_held)
        return false;
    const os_file_facts named = os_facts(os_facts(path).is_folder ? name : path);
    const os_file_facts held = facts_of(handle_of(lock->handle));
    return named.exists && held.disk == named.disk && held.number == named.number;
}

void os_unlock(os_lock *lock) {
    if (lock->is_held) {
        UnlockFile(handle_of(lock->handle), 0, 0, 1, 0); // closing may take its time over this
        CloseHandle(handle_of(lock->handle));
    }
    *lock = (os_lock){0};
}

// ---- Other processes

enum {
    COMMAND_SIZE = 32768, // the most that Windows takes
    STREAMS = 3,          // stdin, stdout and stderr
};

// A bare name is sought on PATH alone, where Windows would first try the current folder.
static bool find_program(const char *name, wide_path *found) {
    const wchar_t *folders = strpbrk(name, "/\\") ? L"." : _wgetenv(L"PATH");
    const DWORD length =
        folders ? SearchPathW(folders, widen(name).chars, L".exe", OS_PATH_SIZE, found->chars, NULL)
                : 0;
    errno = ENOENT;
    return length > 0 && length < OS_PATH_SIZE;
}

bool os_program_exists(const char *name_or_path) {
    wide_path found;
    return find_program(name_or_path, &found);
}

// Quotes each, as the C library's start-up reads them: backslashes are doubled before a quote.
static bool join_arguments(const char *const *arguments, wchar_t command[COMMAND_SIZE]) {
    char joined[COMMAND_SIZE];
    size_t length = 0;
    for (; *arguments; arguments++) {
        errno = E2BIG;
        if (length + 2 * strlen(*arguments) + 4 > sizeof joined)
            return false;
        joined[length++] = '"';
        for (const char *at = *arguments; *at; at++) {
            const char after = at[strspn(at, "\\")];
            if (after == '"' || after == '\0')
                joined[length++] = '\\';
            joined[length++] = *at;
        }
        joined[length++] = '"';
        joined[length++] = arguments[1] ? ' ' : '\0';
    }
    return MultiByteToWideChar(CP_UTF8, 0, joined, (int)length, command, COMMAND_SIZE) || fail();
}

// A process in this job ends when this one does.
static HANDLE own_job(void) {
    static HANDLE job;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    if (!job && (job = CreateJobObjectW(NULL, NULL)))
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

// A null stream is this process's own. A child gets every handle that can be inherited, so such
// handles exist only under the mutex.
static bool spawn(os_process *process, const wide_path *program, wchar_t *command,
                  HANDLE const streams[STREAMS]) {
    static const DWORD own[STREAMS] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    static os_mutex mutex;
    os_mutex_lock(&mutex);
    HANDLE self = GetCurrentProcess(), given[STREAMS] = {0};
    for (int i = 0; i < STREAMS; i++)
        DuplicateHandle(self, streams[i] ? streams[i] : GetStdHandle(own[i]), self, &given[i], 0,
                        TRUE, DUPLICATE_SAME_ACCESS);
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = given[0],
                          .hStdOutput = given[1],
                          .hStdError = given[2]};
    PROCESS_INFORMATION child;
    const bool started = CreateProcessW(program->chars, command, NULL, NULL, TRUE, CREATE_SUSPENDED,
                                        NULL, NULL, &start, &child) ||
                         fail();
    if (started) {
        if (process->has_channel)
            AssignProcessToJobObject(own_job(), child.hProcess);
        ResumeThread(child.hThread);
        CloseHandle(child.hThread);
        process->id = (intptr_t)child.hProcess;
    }
    for (int i = 0; i < STREAMS; i++) {
        if (given[i])
            CloseHandle(given[i]);
    }
    os_mutex_unlock(&mutex);
    return started;
}

static void close_channel(os_process *process) {
    for (int i = 0; process->has_channel && i < 2; i++) {
        if (process->channel[i])
            CloseHandle(handle_of(process->channel[i]));
    }
    process->has_channel = false;
}

bool os_process_start(os_process *process, const char *const *arguments, bool has_channel,
                      const char *errors_path) {
    *process = (os_process){0};
    wide_path program;
    wchar_t command[COMMAND_SIZE];
    if (!find_program(arguments[0], &program) || !join_arguments(arguments, command))
        return false;
    HANDLE streams[STREAMS] = {0}, sender = NULL, receiver = NULL;
    const bool ready =
        (!has_channel ||
         (CreatePipe(&streams[0], &sender, NULL, 1 << 16) &&
          CreatePipe(&receiver, &streams[1], NULL, 1 << 16)) ||
         fail()) &&
        (!errors_path || (streams[2] = open_patiently(errors_path, GENERIC_WRITE, CREATE_ALWAYS)));
    *process = (os_process){0, {(intptr_t)sender, (intptr_t)receiver}, has_channel};
    const bool started = ready && spawn(process, &program, command, streams);
    for (int i = 0; i < STREAMS; i++) {
        if (streams[i])
            CloseHandle(streams[i]);
    }
    if (!started)
        close_channel(process);
    return started;
}

bool os_process_send(const os_process *process, const void *bytes, size_t size) {
    return write_all(handle_of(process->channel[0]), (byte_span){bytes, size});
}

bool os_process_receive(const os_process *process, void *bytes, size_t size) {
    DWORD got = 0;
    for (size_t done = 0; done < size; done += got) {
        if (!ReadFile(handle_of(process->channel[1]), (char *)bytes + done, portion_of(size - done),
                      &got, NULL))
            return fail();
    }
    return true;
}

// The status of a process that an exception ended is that exception's code.
static const char *crash_of(DWORD status) {
    switch (status) {
    case STATUS_ACCESS_VIOLATION:
        return "Access violation";
    case STATUS_STACK_OVERFLOW:
        return "Stack overflow";
    case STATUS_ILLEGAL_INSTRUCTION:
        return "Illegal instruction";
    case STATUS_CONTROL_C_EXIT:
        return "Interrupt";
    default:
        return status >> 28 == 0xc ? "Unhandled exception" : NULL;
    }
}

void os_process_wait(os_process *process) {
    close_channel(process);
    DWORD status = 0;
    if (process->id) {
        WaitForSingleObject(handle_of(process->id), INFINITE);
        GetExitCodeProcess(handle_of(process->id), &status);
        CloseHandle(handle_of(process->id));
    }
    const char *crash = crash_of(status);
    *process = (os_process){.exit_status = crash ? -1 : (int)status, .crash = crash};
}

// ---- This process

// The console outlives the program, and so would its code page.
static UINT console_page;

static void restore_console(void) {
    fflush(stdout);
    SetConsoleOutputCP(console_page);
}

void os_begin_program(char **arguments) {
    for (; *arguments; arguments++)
        os_use_slashes(*arguments);
    // Lines end in "\n", as in the files that it writes.
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    console_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
    SetErrorMode(SEM_FAILCRITICALERRORS); // an error, and no dialog box
    SetDllDirectoryW(L"");                // no library comes from the current folder
}

bool os_own_path(char out[OS_PATH_SIZE]) {
    wchar_t own[OS_PATH_SIZE];
    char named[OS_PATH_SIZE];
    return (GetModuleFileNameW(NULL, own, OS_PATH_SIZE) || fail()) &&
           narrow(own, named, sizeof named) && os_real_path(named, out);
}

FILE *os_become_helper(void) {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    const int channel = _dup(_fileno(stdout));
    if (channel < 0)
        return NULL;
    SetHandleInformation(handle_of(_get_osfhandle(channel)), HANDLE_FLAG_INHERIT, 0);
    _dup2(_fileno(stderr), _fileno(stdout));
    return _fdopen(channel, "wb");
}

const char *const *os_variables(void) {
    return (const char *const *)_environ;
}

void os_set_variable(const char *name, const char *value, bool replaces) {
    const char *present = getenv(name); // other threads may be reading, so change only what must be
    if (!present || (replaces && strcmp(present, value) != 0))
        _putenv_s(name, value);
}

// Each user has a temporary folder, so no name in it needs to tell them apart.
unsigned os_user_number(void) {
    return 0;
}

uint64_t os_memory_bytes(void) {
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    return GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : UINT64_MAX;
}

bool os_address_space_is_limited(void) {
    return false;
}

void *os_allocate_aligned(size_t alignment, size_t size) {
    return _aligned_malloc(size, alignment);
}

void os_free_aligned(void *memory) {
    _aligned_free(memory);
}

double os_seconds(void) {
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (double)now.QuadPart / (double)rate.QuadPart;
}

static double seconds_in(FILETIME time) {
    return 1e-7 * (double)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

double os_cpu_seconds(void) {
    FILETIME start, end, system = {0}, own = {0};
    GetProcessTimes(GetCurrentProcess(), &start, &end, &system, &own);
    return seconds_in(system) + seconds_in(own);
}

// Rounded up, so that no wait is too short.
static DWORD milliseconds_of(double seconds) {
    return seconds < 0 || seconds > 4e6 ? INFINITE : (DWORD)(1e3 * seconds + 0.999);
}

void os_sleep(double seconds) {
    Sleep(seconds > 0 ? milliseconds_of(seconds) : 0);
}

// The trainer is no library here, and the program never leaves the C locale.
void *os_enter_c_locale(void) {
    return NULL;
}

void os_leave_c_locale(void *previous) {
    (void)previous;
}

bool os_decode_utf16(byte_span bytes, bool (*take)(void *context, byte_span piece), void *context) {
    const unsigned char *in = bytes.bytes;
    const size_t low = in[0] == 0xfe; // which byte of a pair
    for (size_t at = 2; at + 1 < bytes.size;) {
        wchar_t wide[1 << 12];
        char piece[3 << 12];
        int count = 0;
        // The last place is for the second half of a surrogate pair.
        for (const int most = sizeof wide / sizeof *wide - 1;
             at + 1 < bytes.size &&
             (count < most || (count == most && IS_HIGH_SURROGATE(wide[count - 1])));
             at += 2)
            wide[count++] = (wchar_t)(in[at + low] | in[at + 1 - low] << 8);
        const int length = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, count, piece,
                                               sizeof piece, NULL, NULL);
        if (length == 0 || !take(context, (byte_span){piece, (size_t)length}))
            return false;
    }
    return bytes.size % 2 == 0;
}

// A console takes a terminal's escape sequences only when asked to.
int os_terminal_columns(void) {
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleMode(errors, &mode) ||
        !SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING))
        return 0;
    return GetConsoleScreenBufferInfo(errors, &screen)
               ? screen.srWindow.Right - screen.srWindow.Left + 1
               : 80;
}

void os_print_error(const char *message) {
    write_all(GetStdHandle(STD_ERROR_HANDLE), (byte_span){message, strlen(message)});
}

bool os_mute_stdout(void) {
    return freopen("NUL", "wb", stdout);
}

// As signal handlers do, these belong to the whole process.
static void (*_Atomic stop_handler)(int);
static void (*_Atomic fault_handler)(int);
static atomic_bool stops_once;

// This runs on a thread of its own.
static BOOL WINAPI on_console_event(DWORD event) {
    void (*handler)(int) = stops_once ? atomic_exchange(&stop_handler, NULL) : stop_handler;
    if (!handler)
        return FALSE;
    const bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    handler(is_key ? SIGINT : SIGTERM);
    // When its window closes the process ends as this returns, or else 5 seconds later.
    if (!is_key)
        Sleep(INFINITE);
    return TRUE;
}

void os_on_stop(void (*handler)(int), bool once) {
    stops_once = once;
    if (!atomic_exchange(&stop_handler, handler))
        SetConsoleCtrlHandler(on_console_event, TRUE);
    SetConsoleCtrlHandler(NULL, FALSE); // or a parent's choice to ignore Ctrl-C would stand
}

static LONG WINAPI on_exception(EXCEPTION_POINTERS *what) {
    const DWORD code = what->ExceptionRecord->ExceptionCode;
    if (code == STATUS_INTEGER_DIVIDE_BY_ZERO || code == STATUS_INTEGER_OVERFLOW)
        fault_handler(SIGFPE);
    if (code == STATUS_ACCESS_VIOLATION || code == STATUS_STACK_OVERFLOW ||
        code == STATUS_IN_PAGE_ERROR)
        fault_handler(SIGSEGV);
    if (code == STATUS_ILLEGAL_INSTRUCTION)
        fault_handler(SIGILL);
    return EXCEPTION_CONTINUE_SEARCH;
}

void os_on_fault(void (*handler)(int)) {
    SetThreadStackGuarantee(&(ULONG){1 << 17}); // for when the stack has overflowed
    fault_handler = handler;
    SetUnhandledExceptionFilter(on_exception);
}

// A driver has a C library of its own, whose stderr cannot be muted from here.
void os_enter_driver(bool mutes) {
    (void)mutes;
}

void os_leave_driver(void) {
    if (fault_handler)
        SetUnhandledExceptionFilter(on_exception);
}

// ---- Dynamic libraries

void *os_library_open(const char *path) {
    return LoadLibraryW(widen(path).chars);
}

const char *os_library_error(void) {
    static _Thread_local char words[512];
    if (!FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                            FORMAT_MESSAGE_MAX_WIDTH_MASK,
                        NULL, GetLastError(), 0, words, sizeof words, NULL))
        return "the library cannot be loaded";
    return words;
}

void *os_library_find(void *library, const char *name) {
    const FARPROC found = GetProcAddress(library, name);
    void *address;
    memcpy(&address, &found, sizeof address);
    return address;
}

void os_library_close(void *library) {
    FreeLibrary(library);
}

// ---- Mutexes

// Both start as zeros.
typedef struct __attribute__((may_alias)) {
    SRWLOCK lock;
    CONDITION_VARIABLE condition;
} monitor;
_Static_assert(sizeof(monitor) <= sizeof(os_mutex), "os_mutex is too small");

void os_mutex_lock(os_mutex *mutex) {
    AcquireSRWLockExclusive(&((monitor *)mutex)->lock);
}

void os_mutex_unlock(os_mutex *mutex) {
    ReleaseSRWLockExclusive(&((monitor *)mutex)->lock);
}

bool os_mutex_wait(os_mutex *mutex, double seconds) {
    monitor *own = (monitor *)mutex;
    return SleepConditionVariableSRW(&own->condition, &own->lock, milliseconds_of(seconds), 0);
}

void os_mutex_wake(os_mutex *mutex) {
    WakeAllConditionVariable(&((monitor *)mutex)->condition);
}

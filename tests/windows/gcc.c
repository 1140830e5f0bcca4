// Stands in for a Windows gcc under Wine, by running the cross compiler with the same arguments,
// and then any in the variable LAST_FLAGS.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <stdio.h>

enum {
    MOST_ARGUMENTS = 100
};

// Wine's own functions.
static char *(*unix_name)(const wchar_t *path);
static LONG (*run_unix)(char *const *arguments, int waits);

static char *for_unix(char *argument) {
    wchar_t wide[4096];
    MultiByteToWideChar(CP_ACP, 0, argument, -1, wide, 4096);
    return argument[0] && argument[1] == ':' ? unix_name(wide) : argument;
}

int main(int count, char **arguments) {
    *(FARPROC *)&unix_name =
        GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
    *(FARPROC *)&run_unix = GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    // A Unix program does not get this one's stderr, so its words go through a file.
    char folder[MAX_PATH], said[MAX_PATH];
    if (count > MOST_ARGUMENTS || !GetTempPathA(MAX_PATH, folder) ||
        !GetTempFileNameA(folder, "gcc", 0, said))
        return 2;
    char *command[MOST_ARGUMENTS + 4] = {
        "/bin/sh", "-c", "x86_64-w64-mingw32-gcc \"$@\" $LAST_FLAGS 2>\"$0\"", for_unix(said)};
    for (int i = 1; i < count; i++)
        command[3 + i] = for_unix(arguments[i]);
    const LONG status = run_unix(command, 1);
    FILE *words = fopen(said, "rb");
    if (!words)
        return 2;
    for (int byte; (byte = getc(words)) != EOF;)
        putc(byte, stderr);
    fclose(words);
    remove(said);
    return (int)status;
}

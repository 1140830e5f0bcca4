// Keeps files open until its stdin ends, as a spreadsheet does: others may only read them.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <stdio.h>

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) {
        // It waits until the file exists, and nobody is writing it.
        while ((intptr_t)CreateFileA(arguments[i], GENERIC_READ, FILE_SHARE_READ, NULL,
                                     OPEN_EXISTING, 0, NULL) == -1)
            Sleep(1);
    }
    puts("held");
    fflush(stdout);
    getchar();
    return 0;
}

// Loads each file that is named, which checks its known answers, and prints how many it loaded.
#include <stampede/runtime.h>
#include <stdio.h>

int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        stampede_controller *loaded;
        stampede_error error;
        if (stampede_load(paths[i], NULL, &loaded, &error) != STAMPEDE_OK)
            return fprintf(stderr, "%s\n", error.message), 1;
        stampede_unload(loaded);
    }
    printf("%d\n", count - 1);
    return 0;
}

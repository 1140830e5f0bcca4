// Loads NAME.h5 for each name, which checks its known answers, and replays NAME.rows.
#include <stampede/runtime.h>

#include "tests/portable/replay.h"

static stampede_controller *loaded;

static void act(const float *senses, float *memory, float *actions) {
    stampede_act(loaded, senses, memory, actions);
}

int main(int count, char **names) {
    for (int i = 1; i < count; i++) {
        char path[256];
        snprintf(path, sizeof path, "%s.h5", names[i]);
        stampede_error error;
        if (stampede_load(path, NULL, &loaded, &error) != STAMPEDE_OK)
            return fprintf(stderr, "%s\n", error.message), 1;
        replay(names[i], stampede_sense_count(loaded), stampede_action_count(loaded), act);
        stampede_unload(loaded);
    }
    return 0;
}

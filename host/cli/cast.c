// `stampede cast`.
#include "host/cast/cast.h"

#include <stdio.h>

#include "host/cli/commands.h"

static void print_row(const char *title, const json_t *levels, const char *group, const char *key) {
    printf("%-22s", title);
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        const json_t *value = json_object_get(group ? json_object_get(level, group) : level, key);
        if (json_is_number(value))
            printf(" %10.4g", json_number_value(value));
        else
            printf(" %10s", json_is_string(value) ? json_string_value(value) : "no value");
    }
    printf("\n");
}

static void print_levels(const json_t *levels) {
    print_row("", levels, NULL, "name");
    print_row("wanted", levels, NULL, "wanted");
    print_row("success rate", levels, NULL, "success_rate");
    print_row("mean return", levels, NULL, "mean_return");
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(json_array_get(levels, 0), "metrics"), name, value) {
        print_row(name, levels, "metrics", name);
    }
    printf("\n");
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        printf("wrote %s%s, with human limits: %s\n",
               json_string_value(json_object_get(level, "file")),
               json_is_true(json_object_get(level, "trained_on")) ? ", trained on" : "",
               json_string_value(json_object_get(level, "description")));
    }
}

stampede_status command_cast(cli_options *options, stampede_error *error) {
    const cast_options cast = {options_play(options, stampede_default_eval_options().episodes),
                               options->levels.items,
                               options->at_most.items,
                               options->at_least.items,
                               options->out,
                               options->iterations == NOT_GIVEN ? CAST_ITERATIONS
                                                                : (int)options->iterations};
    json_t *levels;
    stampede_status status = cast_levels(&cast, &levels, error);
    if (status == STAMPEDE_OK && options->json)
        status = print_json(
            json_pack("{sI sO}", "episodes", (json_int_t)cast.play.episodes, "levels", levels),
            error);
    else if (status == STAMPEDE_OK)
        print_levels(levels);
    json_decref(levels);
    return status;
}

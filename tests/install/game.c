// A game that is built outside the checkout. It loads a controller, and with it the known answers,
// and compiles a built-in task.
#include <stampede/runtime.h>
#include <stampede/tasks/runner.c>
#include <stdio.h>

int main(int count, char **arguments) {
    stampede_controller *controller;
    stampede_error error = {"name a controller"};
    if (count < 2 || stampede_load(arguments[1], NULL, &controller, &error) != STAMPEDE_OK)
        return fprintf(stderr, "%s\n", error.message), 1;
    printf("%s %s %s\n", STAMPEDE_VERSION, stampede_version(), stampede_kind(controller));
    stampede_unload(controller);
    return 0;
}

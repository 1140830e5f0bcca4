// The header that lets a game play a task as it was trained: its parameters' values, its sizes, and
// its senses and actions as rows. include/stampede/world.h does the rest.
#include <inttypes.h>
#include <string.h>

#include "host/export/formats.h"
#include "host/task/parameter_source.h"

static void write_sizes(const scenario *world, text *out) {
    const task_spec *task = &world->task;
    text_add(out,
             "// Define these two first for a world of another size or length.\n"
             "#ifndef STAMPEDE_WORLD_SEATS\n#define STAMPEDE_WORLD_SEATS %d\n#endif\n"
             "#ifndef STAMPEDE_WORLD_MAX_TICKS\n#define STAMPEDE_WORLD_MAX_TICKS %d\n#endif\n",
             (int)world->seats, (int)world->max_ticks);
    text_add(out,
             "#define STAMPEDE_WORLD_PROPS %d\n#define STAMPEDE_WORLD_PROPS_MOVE %d\n"
             "#define STAMPEDE_WORLD_SENSES %d\n#define STAMPEDE_WORLD_ACTIONS %d\n"
             "#define STAMPEDE_WORLD_TICK_SECONDS ((float)%s)\n\n",
             task->props, task->props_move, task->ports.senses.count, task->ports.actions.count,
             show_float(task->ports.tick_seconds).chars);
    // The structs that the task leaves out are those that the trainer has added.
    text_add(out, "%s", task->code.missing_structs);
}

static void write_names(const port_list *ports, const char *what, text *out) {
    text_add(out, "STAMPEDE_WORLD_DATA char *const stampede_world_%s[] = {", what);
    for (int i = 0; i < ports->count; i++)
        text_add(out, "\"%s\", ", ports->items[i].name);
    text_add(out, "NULL};\n");
}

static void write_rows(const task_ports *ports, text *out) {
    text_add(out,
             "#ifdef __GNUC__\n#define STAMPEDE_WORLD_DATA __attribute__((unused)) static const\n"
             "#else\n#define STAMPEDE_WORLD_DATA static const\n#endif\n\n"
             "// The order of a row, for stampede_load_options.\n");
    write_names(&ports->senses, "senses", out);
    write_names(&ports->actions, "actions", out);
    text_add(out, "\nSTAMPEDE_FUNCTION void stampede_senses_to_row(const stampede_senses *senses, "
                  "float *row) {\n");
    for (int i = 0; i < ports->senses.count; i++)
        text_add(out, "    row[%d] = senses->%s;\n", i, ports->senses.items[i].field);
    text_add(out, "}\n\nSTAMPEDE_FUNCTION void stampede_actions_from_row(const float *row, "
                  "stampede_actions *actions) {\n");
    for (int i = 0; i < ports->actions.count; i++)
        text_add(out, "    actions->%s = row[%d];\n", ports->actions.items[i].field, i);
    text_add(out, "}\n\n");
}

static void write_grid(const task_parameter *parameter, int index, text *out) {
    const number_grid *grid = &parameter->grids[index];
    const char *name = parameter->key.name;
    text_add(out, "    static const float %s_cells[] = {", name);
    for (size_t cell = 0; cell < (size_t)grid->width * (size_t)grid->height; cell++)
        text_add(out, "%s%s,", cell % 8 == 0 ? "\n        " : " ",
                 show_literal(grid->cells[cell]).chars);
    text_add(out,
             "\n    };\n    p.%s.cells = %s_cells;\n    p.%s.width = %d;\n    p.%s.height = %d;\n",
             name, name, name, grid->width, name, grid->height);
}

static void write_parameters(const task_spec *task, text *out) {
    text_add(out, "// A parameter that was trained over a range is at its middle, and one with a "
                  "list has its first.\n"
                  "STAMPEDE_FUNCTION stampede_parameters stampede_trained_parameters(void) {\n"
                  "    stampede_parameters p;\n    memset(&p, 0, sizeof p);\n");
    for (int i = 0; i < task->parameter_count; i++) {
        const task_parameter *parameter = &task->parameters[i];
        const char *name = parameter->key.name;
        if (parameter->key.type == KEY_REAL)
            text_add(out, "    p.%s = %s; // %s\n", name, show_literal(parameter->value.real).chars,
                     show_float(parameter->value.real).chars);
        else if (parameter->key.type == KEY_INTEGER)
            text_add(out, "    p.%s = %" PRId64 ";\n", name, parameter->value.integer);
        else if (parameter->key.type == KEY_SWITCH)
            text_add(out, "    p.%s = %s;\n", name, parameter->value.on ? "true" : "false");
        else if (parameter->paths.count > 0)
            write_grid(parameter, 0, out);
    }
    text_add(out, "    return p;\n}\n\n");
}

static void write_draw(const task_spec *task, int place, text *out) {
    const task_parameter *parameter = &task->parameters[place];
    const char *name = parameter->key.name;
    const double *range = parameter->range;
    if (parameter->key.type == KEY_REAL) {
        text_add(out, "    p.%s = stampede_ranged_(key, %d, %s, %s); // %s to %s\n", name, place,
                 show_literal((float)range[0]).chars, show_literal((float)range[1]).chars,
                 show_float((float)range[0]).chars, show_float((float)range[1]).chars);
        return;
    }
    char draw[96];
    format_into(draw, sizeof draw, "stampede_ranged_integer_(key, %d, %d, %d)",
                parameter_draw(task, place), (int)range[0], (int)range[1]);
    if (parameter->listed.count + parameter->paths.count == 0) {
        text_add(out, "    p.%s = %s;\n", name, draw);
        return;
    }
    text_add(out, "    switch (%s) {\n", draw);
    for (int i = 1; i <= (int)range[1]; i++) {
        text_add(out, "    case %d: {\n", i);
        if (parameter->key.type == KEY_PATH)
            write_grid(parameter, i, out);
        else
            text_add(out, "    p.%s = %d;\n", name, (int)parameter->listed.values[i]);
        text_add(out, "    break;\n    }\n");
    }
    text_add(out, "    default:\n    break;\n    }\n");
}

static void write_ranges(const task_spec *task, text *out) {
    text_add(out, "// The parameters of the episode that stampede_world_reset starts with this "
                  "seed and number.\n"
                  "STAMPEDE_FUNCTION stampede_parameters stampede_episode_parameters(uint64_t "
                  "seed, uint32_t number) {\n"
                  "    stampede_parameters p = stampede_trained_parameters();\n"
                  "    uint32_t key[2];\n    stampede_world_key_(seed, number, key);\n");
    for (int i = 0; i < task->parameter_count; i++) {
        if (task->parameters[i].range[0] < task->parameters[i].range[1])
            write_draw(task, i, out);
    }
    text_add(out, "    return p;\n}\n\n");
}

// A parameter, sense or action that is added later would silently stay 0.
static void write_staleness_check(const task_spec *task, text *out) {
    text_add(out, "struct stampede_exported_parameters {\n");
    for (int i = 0; i < task->parameter_count; i++) {
        const key_type type = task->parameters[i].key.type;
        text_add(out, "    %s %s;\n",
                 type == KEY_REAL      ? "float"
                 : type == KEY_INTEGER ? "int"
                 : type == KEY_SWITCH  ? "bool"
                                       : "stampede_grid",
                 task->parameters[i].key.name);
    }
    text_add(
        out,
        "%s};\ntypedef char the_task_has_changed_so_export_its_world_again[\n"
        "    sizeof(stampede_parameters) == sizeof(struct stampede_exported_parameters) &&\n"
        "    sizeof(stampede_senses) == STAMPEDE_WORLD_SENSES * sizeof(float) &&\n"
        "    sizeof(stampede_actions) == STAMPEDE_WORLD_ACTIONS * sizeof(float) ? 1 : -1];\n\n",
        task->parameter_count == 0 ? "    float unused;\n" : "");
}

static stampede_status write_world(const subject *source, const char *path, text *out,
                                   stampede_error *error) {
    (void)path;
    const scenario *world = &source->plan.world;
    text_add(out, "// Include it after the task's source, in one translation unit.\n"
                  "#ifndef STAMPEDE_EXPORTED_WORLD_H\n#define STAMPEDE_EXPORTED_WORLD_H\n\n");
    write_sizes(world, out);
    write_staleness_check(&world->task, out);
    write_rows(&world->task.ports, out);
    write_parameters(&world->task, out);
    text_add(out, "#include <stampede/world.h>\n\n");
    write_ranges(&world->task, out);
    text_add(out, "#endif\n");
    return text_status(out, error);
}

const export_format world_format = {
    .mark = "// A task's settings from `stampede export --world`, which "
            "replaces this file: do not edit it.\n",
    write_world};

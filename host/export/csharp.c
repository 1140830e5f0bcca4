// A network as one C# class: its numbers as tables, and then network.cs and human.cs, which read
// them.
#include <string.h>

#include "host/base/characters.h"
#include "host/base/embedded.h"
#include "host/base/file.h"
#include "host/controllers/human.h"
#include "host/controllers/mlp/mlp.h"
#include "host/controllers/ship.h"
#include "host/export/formats.h"
#include "host/export/identifiers.h"
#include "host/runtime/model.h"

typedef struct {
    const controller *controller;
    const char *class_name;
    port_list senses; // a game's row
    archive answers;
    arena pool;
    text *out;
} class_writer;

static bool code_has_word(const char *code, const char *word) {
    for (size_t length; *code; code += length + (length == 0)) {
        const bool comment = strncmp(code, "//", 2) == 0;
        length = comment ? strcspn(code, "\n") : strspn(code, NAME_CHARACTERS);
        if (length == strlen(word) && strncmp(code, word, length) == 0)
            return true;
    }
    return false;
}

static stampede_status refuse_name(const char *path, stampede_error *error) {
    return BAD_INPUT(
        error, "%s: the class is named after it, and uses that name itself. Choose another name.",
        path);
}

static void write_string(const char *string, text *out) {
    text_add(out, "\"");
    while (*string) {
        const unsigned code = take_character(&string);
        if (code > 0 && code < 0x80 && strchr(NAME_CHARACTERS, (int)code))
            text_add(out, "%c", (int)code);
        else
            text_add(out, code > 0xffff ? "\\U%08X" : "\\u%04X", code > 0x10ffff ? 0xfffdU : code);
    }
    text_add(out, "\"");
}

// `what` is "Sense" or "Action".
static stampede_status write_places(class_writer *self, const port_list *ports, const char *what,
                                    const char *path, stampede_error *error) {
    const char **names;
    TRY(identifiers_of_ports(&self->pool, self->controller, ports, CASE_PASCAL, &names, error));
    text_add(self->out, "    // Places in a row of %ss.\n", what[0] == 'S' ? "sense" : "action");
    for (int i = 0; i < ports->count; i++) {
        if (strncmp(self->class_name, what, strlen(what)) == 0 &&
            strcmp(self->class_name + strlen(what), names[i]) == 0)
            return refuse_name(path, error);
        text_add(self->out, "    public const int %s%s = %d; // %s to %s\n", what, names[i], i,
                 show_float(ports->items[i].low).chars, show_float(ports->items[i].high).chars);
    }
    text_add(self->out, "    public static readonly string[] %ss = {", what);
    for (int i = 0; i < ports->count; i++) {
        text_add(self->out, i % 4 == 0 ? "\n        " : " ");
        write_string(ports->items[i].name, self->out);
        text_add(self->out, ",");
    }
    text_add(self->out, "\n    };\n\n");
    return STAMPEDE_OK;
}

// As bits, which every compiler reads alike.
static void write_floats(const float *values, size_t count, text *out) {
    text_add(out, "FloatsOf(");
    for (size_t i = 0; i < count; i++)
        text_add(out, "%s%s0x%08x", i > 0 ? "," : "", i % 7 == 0 ? "\n        " : " ",
                 stampede_float_bits(values[i]));
    text_add(out, ")");
}

static void write_table(const char *name, const float *values, size_t count, text *out) {
    text_add(out, "    static readonly float[] %s = ", name);
    write_floats(values, count, out);
    text_add(out, ";\n");
}

static void write_ports(const port_list *ports, const char *ranges_name, const char *points_name,
                        text *out) {
    float ranges[2 * MAX_PORTS] = {0};
    for (size_t i = 0; i < (size_t)ports->count; i++) {
        ranges[2 * i] = ports->items[i].low;
        ranges[2 * i + 1] = ports->items[i].high;
    }
    write_table(ranges_name, ranges, 2 * (size_t)ports->count, out);
    text_add(out, "    static readonly float[][] %s = {", points_name);
    for (int i = 0; i < ports->count; i++) {
        text_add(out, "\n        ");
        write_floats(ports->items[i].points, (size_t)ports->items[i].point_count, out);
        text_add(out, ",");
    }
    text_add(out, "\n    };\n");
}

// For each action, the senses that forbid its choices.
static void write_flags(const class_writer *self) {
    const port_list *actions = &self->controller->actions;
    text_add(self->out, "    static readonly int[][] flags = {");
    for (const port *action = actions->items; action < actions->items + actions->count; action++) {
        text_add(self->out, "\n        new int[] { ");
        for (int choice = 0; action->mask && choice < action->point_count; choice++)
            text_add(self->out, "%d, ",
                     port_find(&self->senses, mask_flag_name(action, choice).chars));
        text_add(self->out, "},");
    }
    text_add(self->out, "\n    };\n");
}

static void write_network(const class_writer *self) {
    const controller *control = self->controller;
    const mlp_shape shape = mlp_shape_of(control);
    text *out = self->out;
    text_add(out,
             "    public const int MemoryCount = %d, DecisionTicks = %d;\n"
             "    public const float TickSeconds = %sf;\n\n"
             "    static readonly int activation = %d, words = %d, knownCharacters = %d;\n"
             "    static readonly float temperature = FloatOf(0x%08x);\n"
             "    static readonly int[] widths = { ",
             controller_memory(control), (int)control->decision_ticks,
             show_float(control->tick_seconds).chars, shape.activation, mlp_words(control),
             BLOCK_ROWS, stampede_float_bits(shape.temperature));
    for (int layer = 0; layer <= shape.layer_count; layer++)
        text_add(out, "%d, ", shape.widths[layer]);
    text_add(out, "};\n    static readonly int[] forms = { ");
    for (int i = 0; i < control->senses.count; i++)
        text_add(out, "%d, ", (int)shape.forms[i]);
    text_add(out, "};\n");
    write_ports(&control->senses, "senseRanges", "edges", out);
    write_ports(&control->actions, "actionRanges", "choices", out);
    write_flags(self);
    write_table("limits", control->limits,
                control->limits ? (size_t)human_setting_count(control) : 0, out);
    write_table("weights", control->genes, (size_t)control->gene_count, out);
    static const char *const known[][2] = {
        {"senses", "knownSenses"}, {"outputs", "knownOutputs"}, {"actions", "knownActions"}};
    for (int i = 0; i < COUNT_OF(known); i++) {
        const named_array *rows = archive_find(&self->answers, "controller/answers", known[i][0]);
        write_table(known[i][1], rows->data, rows->shape[0] * rows->shape[1], out);
    }
}

static stampede_status write_parts(class_writer *self, const char *path, stampede_error *error) {
    const controller *control = self->controller;
    const char *name = path_name(path);
    const char *code = arena_format(&self->pool, "%s%s", embedded_find("host/export/network.cs"),
                                    embedded_find("host/export/human.cs"));
    if (!is_letter(name[0]) || name[0] == '_')
        return BAD_INPUT(error, "%s: the class is named after it, so start its name with a letter.",
                         path);
    self->class_name = identifier_of(&self->pool, name, strlen(name) - strlen(".cs"), CASE_PASCAL);
    if (!self->class_name || !code)
        return NO_MEMORY(error);
    if (code_has_word(code, self->class_name))
        return refuse_name(path, error);
    task_ports own;
    TRY(controller_own_ports(control, &self->pool, &own, error));
    self->senses = own.senses;
    controller_save(control, control->genes, &self->answers, "controller");
    TRY(ship_prepare(&self->answers, error));

    text_add(self->out,
             "// <auto-generated/>\n// It needs no library. Make one, and call Act.\n"
             "public sealed class %s\n{\n",
             self->class_name);
    TRY(write_places(self, &self->senses, "Sense", path, error));
    TRY(write_places(self, &control->actions, "Action", path, error));
    write_network(self);
    text_add(self->out, "%s}\n", code);
    return STAMPEDE_OK;
}

static stampede_status write_class(const subject *source, const char *path, text *out,
                                   stampede_error *error) {
    class_writer self = {&source->controller, .answers.name = source->controller.name, .out = out};
    const stampede_status status = write_parts(&self, path, error);
    archive_destroy(&self.answers);
    arena_destroy(&self.pool);
    return status;
}

const export_format csharp_format = {
    &mlp_kind, "network for a C# class",
    "// A network from `stampede export`, which replaces this file: do not edit it.\n",
    write_class};

// A controller as one C header: the very source that a kernel runs for it, with its numbers, under
// names that start with the file's own so that a game can include several.
#include <string.h>

#include "host/base/characters.h"
#include "host/base/file.h"
#include "host/controllers/kinds.h"
#include "host/controllers/ship.h"
#include "host/engine/player_source.h"
#include "host/export/formats.h"
#include "host/export/identifiers.h"
#include "host/runtime/model.h"

#define ANSWERS "controller/answers"

typedef struct {
    const controller *controller;
    const char *lower, *upper; // the prefix of functions, and of constants
    source_text source;
    archive answers;
    text *out;
} header_writer;

// All but the plainest characters are written in octal, so that the bytes reach the game as they
// are.
static void write_string(const char *string, text *out) {
    text_add(out, "\"");
    for (; *string; string++)
        text_add(out, strchr(NAME_CHARACTERS " /", *string) ? "%c" : "\\%03o",
                 (unsigned char)*string);
    text_add(out, "\"");
}

static stampede_status choose_prefix(header_writer *self, const char *path, stampede_error *error) {
    const char *name = path_name(path);
    arena *pool = &self->source.pool;
    if (!is_letter(name[0]) || name[0] == '_')
        return BAD_INPUT(error,
                         "%s: the header's functions are named after it, so start its name with a "
                         "letter.",
                         path);
    self->lower = identifier_of(pool, name, strlen(name) - strlen(".h"), CASE_LOWER);
    self->upper = identifier_of(pool, name, strlen(name) - strlen(".h"), CASE_UPPER);
    if (!self->lower || !self->upper)
        return NO_MEMORY(error);
    if (strcmp(self->lower, "stampede") == 0)
        return BAD_INPUT(
            error, "%s: its functions would have the runtime's names. Choose another name.", path);
    return STAMPEDE_OK;
}

static stampede_status write_places(header_writer *self, const port_list *ports, const char *what,
                                    stampede_error *error) {
    const char **names;
    TRY(identifiers_of_ports(&self->source.pool, self->controller, ports, CASE_UPPER, &names,
                             error));
    text_add(self->out, "enum {\n");
    for (int i = 0; i < ports->count; i++) {
        text_add(self->out, "    %s_%s_%s, // ", self->upper, what, names[i]);
        for (const char *at = ports->items[i].name; *at; at++)
            text_add(self->out, "%c", is_letter(*at) || is_digit(*at) ? *at : '_');
        text_add(self->out, ": %s to %s\n", show_float(ports->items[i].low).chars,
                 show_float(ports->items[i].high).chars);
    }
    text_add(self->out, "    %s_%sS\n};\n", self->upper, what);
    return STAMPEDE_OK;
}

static bool is_of_family(const char *name, const char *family) {
    char start[32];
    const size_t length = strlen(family);
    format_into(start, sizeof start, "%.*s", (int)length, name);
    return same_name(start, family) &&
           (name[length] == '_' || (name[0] < 'a' && strspn(name, NAME_CHARACTERS) == length));
}

// Whether the name is one that the kernels' headers may define at file scope.
static bool is_kernel_name(const char *name) {
    static const char *const families[] = {"stampede", "lane",   "lanes",   "for_lanes", "sense",
                                           "action",   "player", "machine", "dice",      "human"};
    bool found = false;
    for (int i = 0; i < COUNT_OF(families); i++)
        found = found || is_of_family(name, families[i]);
    // One kind may use another's arithmetic.
    for (const controller_kind *const *kind = controller_kinds; *kind; kind++)
        found = found || is_of_family(name, (*kind)->name);
    return found;
}

// Copies the source without its comments, and with a prefix on its names.
static void write_renamed(const header_writer *self, char *source) {
    for (const char *line; (line = next_line(&source));) {
        const char *comment = strstr(line, "//");
        const char *end = comment ? comment : line + strlen(line);
        if (strncmp(line, "#line ", 6) == 0 || line + strspn(line, " ") == end)
            continue;
        for (size_t length; line < end; line += length) {
            length = strspn(line, NAME_CHARACTERS);
            if (length > 0 && is_kernel_name(line))
                text_add(self->out, "%s_own_", self->lower);
            length += length == 0;
            text_add_bytes(self->out, line, length);
        }
        text_add(self->out, "\n");
    }
}

// As bits, since NaN is no constant, and some kinds keep integers among their floats.
static void write_floats(const header_writer *self, const char *name, const float *values,
                         size_t count) {
    text_add(self->out,
             "static const union { uint32_t bits[%zu]; float floats[%zu]; } %s_own_%s = {{",
             count + 1, count + 1, self->lower, name);
    for (size_t i = 0; i < count; i++)
        text_add(self->out, "%s%#xU,", i % 8 == 0 ? "\n" : "", stampede_float_bits(values[i]));
    text_add(self->out, "0U}};\n");
}

// In a template, '$' stands for the prefix of functions, and '@' for that of constants.
static void write_template(const header_writer *self, const char *pattern) {
    for (const char *at = pattern; *at; at++) {
        if (*at == '$' || *at == '@')
            text_add(self->out, "%s", *at == '$' ? self->lower : self->upper);
        else
            text_add_bytes(self->out, at, 1);
    }
}

static const char opening[] =
    "// It is C99 or C++17, and needs only libm.\n"
    "//\n"
    "//   void $_act(const float *senses, float *memory, float *actions)\n"
    "//       Decides for one character. The rows are indexed by the constants below. `memory` is\n"
    "//       @_MEMORY floats that start as zeros, or null. Hold the actions for "
    "@_DECISION_TICKS.\n"
    "//   bool $_check(void)\n"
    "//       Whether this build gives the known answers.\n"
    "#ifndef @_EXPORTED_H\n#define @_EXPORTED_H\n\n"
    "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n#include <string.h>\n\n";

static const char guard[] =
    "\n#if defined(__GNUC__) || defined(__clang__)\n#pragma GCC system_header\n#endif\n"
    "#if defined(__GNUC__) && !defined(__clang__)\n#pragma GCC push_options\n#endif\n\n";

// A function that is inlined takes on its caller's flags, so the arithmetic is kept apart. Most
// errors in it change no choice, so the check also compares the outputs that choices are made from.
static const char closing[] =
    "\nstatic $_own_STAMPEDE_APART void $_own_decide(const float *senses, float *memory,\n"
    "                                              float *actions, float *outputs) {\n"
    "    $_own_lane_row in[@_SENSES], kept[@_MEMORY + 1], out[@_ACTIONS];\n"
    "    for (int i = 0; i < @_SENSES; i++)\n        in[i].all = senses[i];\n"
    "    for (int i = 0; i < @_MEMORY; i++)\n        kept[i].all = memory ? memory[i] : 0.0f;\n"
    "    $_own_player_0($_own_values.floats, in, kept, out, outputs);\n"
    "    for (int i = 0; memory && i < @_MEMORY; i++)\n        memory[i] = kept[i].all;\n"
    "    for (int i = 0; i < @_ACTIONS; i++)\n        actions[i] = out[i].all;\n}\n\n"
    "static inline void $_own_act(const float *senses, float *memory, float *actions,\n"
    "                             float *outputs) {\n"
    "    const $_own_stampede_float_mode mode = $_own_stampede_pause_flushing();\n"
    "    $_own_decide(senses, memory, actions, outputs);\n"
    "    $_own_stampede_resume_flushing(mode);\n}\n\n"
    "static inline void $_act(const float *senses, float *memory, float *actions) {\n"
    "    float outputs[@_OWN_OUTPUTS];\n"
    "    $_own_act(senses, memory, actions, outputs);\n}\n\n"
    "static $_own_STAMPEDE_APART bool $_check(void) {\n"
    "    float memory[@_OWN_CHARACTERS][@_MEMORY + 1] = {{0.0f}};\n"
    "    float actions[@_ACTIONS], outputs[@_OWN_OUTPUTS];\n"
    "    for (int row = 0; row < @_OWN_ANSWERS; row++) {\n"
    "        $_own_act($_own_senses.floats + row * @_SENSES, memory[row % @_OWN_CHARACTERS],\n"
    "                  actions, outputs);\n"
    "        if (memcmp(actions, $_own_actions.floats + row * @_ACTIONS, sizeof actions) != 0)\n"
    "            return false;\n"
    "        for (int i = 0; i < @_OWN_OUTPUTS; i++) {\n"
    "            const uint32_t got = $_own_stampede_is_nan(outputs[i])\n"
    "                ? 0x7fc00000U : $_own_stampede_float_bits(outputs[i]);\n"
    "            if (got != $_own_outputs.bits[row * @_OWN_OUTPUTS + i])\n"
    "                return false;\n        }\n    }\n    return true;\n}\n\n"
    "#ifdef $_own_STAMPEDE_UNOPTIMISED_\n#pragma clang optimize on\n#endif\n"
    "#ifdef $_own_STAMPEDE_FLOAT_CONTROL_\n#pragma float_control(pop)\n#endif\n"
    "#if defined(__GNUC__) && !defined(__clang__)\n#pragma GCC pop_options\n#endif\n#endif\n";

// As stampede_state_name.
static void write_state_names(const header_writer *self) {
    write_template(self,
                   "\n// What the character is doing; \"\" before its first decision.\n"
                   "static $_own_STAMPEDE_APART const char *$_state_name(const float *memory) {\n"
                   "    static const char *const names[] = {\"\"");
    int count = 0;
    for (const char *path; (path = self->controller->kind->state_path(self->controller, count));
         count++) {
        text_add(self->out, ",\n        ");
        write_string(path, self->out);
    }
    text_add(self->out,
             "};\n    const float number = memory ? memory[%d] : 0.0f;\n"
             "    return names[number >= 1.0f && number <= %d.0f ? (int)number : 0];\n}\n",
             self->controller->kind->state_word, count);
}

static stampede_status write_parts(header_writer *self, const char *path, stampede_error *error) {
    const controller *control = self->controller;
    TRY(choose_prefix(self, path, error));
    float *values = arena_take(&self->source.pool, (size_t)control->value_count, sizeof *values);
    if (!values)
        return NO_MEMORY(error);
    controller_express(control, control->genes, values);
    task_ports own;
    TRY(controller_own_ports(control, &self->source.pool, &own, error));
    self->answers.name = control->name;
    controller_save(control, control->genes, &self->answers, "controller");
    TRY(ship_prepare(&self->answers, error));
    const int shown = (int)archive_find(&self->answers, ANSWERS, "outputs")->shape[1];
    TRY(player_source(&self->source, &(kernel_player){.controller = control, .shown = shown}, &own,
                      error));

    write_template(self, opening);
    TRY(write_places(self, &own.senses, "SENSE", error));
    TRY(write_places(self, &control->actions, "ACTION", error));
    text_add(
        self->out,
        "enum { %s_MEMORY = %d, %s_DECISION_TICKS = %d };\n#define %s_TICK_SECONDS ((float)%s)\n",
        self->upper, controller_memory(control), self->upper, (int)control->decision_ticks,
        self->upper, show_float(control->tick_seconds).chars);
    write_template(self, guard);
    write_renamed(self, self->source.joined.chars);
    write_floats(self, "values", values, (size_t)control->value_count);
    text_add(self->out,
             "enum { %s_OWN_ANSWERS = %d, %s_OWN_CHARACTERS = %d, %s_OWN_OUTPUTS = %d };\n",
             self->upper, KNOWN_ANSWERS, self->upper, BLOCK_ROWS, self->upper, shown);
    const char *const names[] = {"senses", "outputs", "actions"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        const named_array *rows = archive_find(&self->answers, ANSWERS, names[i]);
        write_floats(self, names[i], rows->data, rows->shape[0] * rows->shape[1]);
    }
    if (control->kind->state_path)
        write_state_names(self);
    write_template(self, closing);
    return STAMPEDE_OK;
}

static stampede_status write_header(const subject *source, const char *path, text *out,
                                    stampede_error *error) {
    header_writer self = {&source->controller, .out = out};
    const stampede_status status = write_parts(&self, path, error);
    source_destroy(&self.source);
    archive_destroy(&self.answers);
    return status;
}

const export_format header_format = {
    .mark = "// A controller from `stampede export`, which replaces this file: do not edit it.\n",
    write_header};

// A controller as one C header: the very source that a kernel runs for it, with its numbers, under
// names that start with the file's own so that a game can include several.
#include <string.h>

#include "host/base/characters.h"
#include "host/base/file.h"
#include "host/controllers/kinds.h"
#include "host/controllers/ship.h"
#include "host/engine/player_source.h"
#include "host/export/formats.h"
#include "host/runtime/model.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME_CHARACTERS LETTERS "0123456789_"

typedef struct {
    const controller *controller;
    const char *lower, *upper; // the prefix of functions, and of constants
    source_text source;
    archive answers;
    text *out;
} header_writer;

// A character beyond ASCII becomes its code, as in U901F, since compilers differ on which of them a
// name may hold. Anything else that cannot be in a C name becomes '_'.
static char *c_name(arena *pool, const char *name, size_t length, bool upper) {
    text made = {0};
    for (const char *at = name; at < name + length;) {
        unsigned code = (unsigned char)*at++;
        const char *letter = strchr(LETTERS, (int)code);
        if (code < 0x80) {
            text_add(&made, "%c",
                     letter                 ? LETTERS[(letter - LETTERS) % 26 + (upper ? 26 : 0)]
                     : is_digit((char)code) ? (int)code
                                            : '_');
            continue;
        }
        code &= code < 0xe0 ? 0x1fU : code < 0xf0 ? 0x0fU : 0x07U;
        for (; (*at & 0xc0) == 0x80; at++)
            code = code << 6 | ((unsigned)*at & 0x3fU);
        text_add(&made, upper ? "U%04X" : "u%04x", code);
    }
    char *copy = made.failed ? NULL : arena_copy(pool, text_string(&made), made.length);
    text_destroy(&made);
    return copy;
}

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
    self->lower = c_name(pool, name, strlen(name) - strlen(".h"), false);
    self->upper = c_name(pool, name, strlen(name) - strlen(".h"), true);
    if (!self->lower || !self->upper)
        return NO_MEMORY(error);
    if (strcmp(self->lower, "stampede") == 0)
        return BAD_INPUT(
            error, "%s: its functions would have the runtime's names. Choose another name.", path);
    return STAMPEDE_OK;
}

static stampede_status write_places(header_writer *self, const port_list *ports, const char *what,
                                    stampede_error *error) {
    const char **names = arena_take(&self->source.pool, (size_t)ports->count, sizeof *names);
    text_add(self->out, "enum {\n");
    for (int i = 0; names && i < ports->count; i++) {
        names[i] =
            c_name(&self->source.pool, ports->items[i].name, strlen(ports->items[i].name), true);
        if (!names[i])
            return NO_MEMORY(error);
        for (int earlier = 0; earlier < i; earlier++) {
            if (strcmp(names[earlier], names[i]) == 0)
                return BAD_INPUT(error, "%s: '%s' and '%s' would have one name in C. Rename one.",
                                 self->controller->name, ports->items[earlier].name,
                                 ports->items[i].name);
        }
        text_add(self->out, "    %s_%s_%s, // ", self->upper, what, names[i]);
        for (const char *at = ports->items[i].name; *at; at++)
            text_add(self->out, "%c", is_letter(*at) || is_digit(*at) ? *at : '_');
        text_add(self->out, ": %s to %s\n", show_float(ports->items[i].low).chars,
                 show_float(ports->items[i].high).chars);
    }
    text_add(self->out, "    %s_%sS\n};\n", self->upper, what);
    return names ? STAMPEDE_OK : NO_MEMORY(error);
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
    static const char *const families[] = {"stampede", "lane",   "lanes",  "for_lanes",
                                           "sense",    "action", "player", "machine"};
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

// A function that gcc inlines takes on its caller's contraction, so the outermost is kept apart.
static const char guard[] =
    "\n#if defined(__FAST_MATH__) || defined(_M_FP_FAST)\n"
    "#error \"Fast maths changes the actions. Build this file without it.\"\n#endif\n"
    "#ifdef __GNUC__\n#pragma GCC system_header\n"
    "#define @_OWN_APART __attribute__((noinline, unused))\n"
    "#else\n#define @_OWN_APART inline\n#endif\n"
    "#if defined(__GNUC__) && !defined(__clang__)\n#pragma GCC push_options\n#endif\n\n";

static const char closing[] =
    "\nstatic @_OWN_APART void $_act(const float *senses, float *memory, float *actions) {\n"
    "    $_own_lane_row in[@_SENSES], kept[@_MEMORY + 1], out[@_ACTIONS];\n"
    "    for (int i = 0; i < @_SENSES; i++)\n        in[i].all = senses[i];\n"
    "    for (int i = 0; i < @_MEMORY; i++)\n        kept[i].all = memory ? memory[i] : 0.0f;\n"
    "    $_own_player_0($_own_values.floats, in, kept, out);\n"
    "    for (int i = 0; memory && i < @_MEMORY; i++)\n        memory[i] = kept[i].all;\n"
    "    for (int i = 0; i < @_ACTIONS; i++)\n        actions[i] = out[i].all;\n}\n\n"
    "static @_OWN_APART bool $_check(void) {\n"
    "    float memory[@_OWN_CHARACTERS][@_MEMORY + 1] = {{0.0f}}, actions[@_ACTIONS];\n"
    "    for (int row = 0; row < @_OWN_ANSWERS; row++) {\n"
    "        $_act($_own_senses.floats + row * @_SENSES, memory[row % @_OWN_CHARACTERS], "
    "actions);\n"
    "        if (memcmp(actions, $_own_actions.floats + row * @_ACTIONS, sizeof actions) != 0)\n"
    "            return false;\n    }\n    return true;\n}\n\n"
    "#if defined(__GNUC__) && !defined(__clang__)\n#pragma GCC pop_options\n#endif\n#endif\n";

// As stampede_state_name.
static void write_state_names(const header_writer *self) {
    write_template(self, "\n// What the character is doing; \"\" before its first decision.\n"
                         "static @_OWN_APART const char *$_state_name(const float *memory) {\n"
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
    TRY(player_source(&self->source, &(kernel_player){.controller = control}, &own, error));
    self->answers.name = control->name;
    controller_save(control, control->genes, &self->answers, "controller");
    TRY(ship_prepare(&self->answers, error));

    write_template(self, opening);
    TRY(write_places(self, &own.senses, "SENSE", error));
    TRY(write_places(self, &control->actions, "ACTION", error));
    text_add(
        self->out,
        "enum { %s_MEMORY = %d, %s_DECISION_TICKS = %d };\n#define %s_TICK_SECONDS ((float)%s)\n",
        self->upper, control->memory_count, self->upper, (int)control->decision_ticks, self->upper,
        show_float(control->tick_seconds).chars);
    write_template(self, guard);
    write_renamed(self, self->source.joined.chars);
    write_floats(self, "values", values, (size_t)control->value_count);
    text_add(self->out, "enum { %s_OWN_ANSWERS = %d, %s_OWN_CHARACTERS = %d };\n", self->upper,
             KNOWN_ANSWERS, self->upper, BLOCK_ROWS);
    const char *const names[] = {"senses", "actions"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        const named_array *rows = archive_find(&self->answers, "controller/answers", names[i]);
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

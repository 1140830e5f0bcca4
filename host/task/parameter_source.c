#include "host/task/parameter_source.h"

#include <inttypes.h>
#include <string.h>

// A grid's rows.
enum {
    GRID_OFFSET, // from the parameter's first grid
    GRID_WIDTH,
    GRID_HEIGHT,
    GRID_ROWS,
};

static size_t cell_count(const number_grid *grid) {
    return (size_t)grid->width * (size_t)grid->height;
}

static bool has_fans(const task_parameter *parameter, bool fans) {
    return fans && parameter->origin == GRID_FROM_FILE && parameter->paths.count > 0;
}

// Of the parameter's first so many grids.
static size_t words_before(const task_parameter *parameter, int grids, bool fans) {
    size_t cells = 0;
    for (int i = 0; i < grids; i++)
        cells += cell_count(&parameter->grids[i]);
    return has_fans(parameter, fans) ? 5 * cells : cells;
}

size_t grids_word_count(const task_spec *task, bool fans) {
    size_t count = 0;
    for (int i = 0; i < task->parameter_count; i++)
        count += words_before(&task->parameters[i], task->parameters[i].paths.count, fans);
    return count;
}

void grids_write_words(const task_spec *task, bool fans, float *words) {
    for (int i = 0; i < task->parameter_count; i++) {
        const task_parameter *parameter = &task->parameters[i];
        for (int k = 0; k < parameter->paths.count; k++) {
            const number_grid *grid = &parameter->grids[k];
            memcpy(words, grid->cells, cell_count(grid) * sizeof *words);
            words += cell_count(grid);
            if (!has_fans(parameter, fans))
                continue;
            level_fans(grid, words);
            words += 4 * cell_count(grid);
        }
    }
}

static int rows_of(const task_parameter *parameter) {
    return !parameter->ranged ? 0 : parameter->key.type == KEY_PATH ? GRID_ROWS : 1;
}

int parameters_row_count(const task_spec *task) {
    int count = 0;
    for (int i = 0; i < task->parameter_count; i++)
        count += rows_of(&task->parameters[i]);
    return count;
}

// `fields` are its cells, width and height.
static void emit_grid(const char *fields, bool fanned, text *out) {
    text_add(out, "(stampede_grid){%s%s%s};\n", fields, fanned ? ", " : "", fanned ? fields : "");
}

static void emit_constants(const task_spec *task, bool fans, text *out) {
    text_add(out, "STAMPEDE_FUNCTION void parameters_get(STAMPEDE_GLOBAL const float *fixed, "
                  "stampede_parameters *out) {\n");
    size_t start = 0;
    for (int i = 0; i < task->parameter_count; i++) {
        const task_parameter *parameter = &task->parameters[i];
        text_add(out, "    out->%s = ", parameter->key.name);
        if (parameter->key.type == KEY_REAL) {
            text_add(out, "%s;\n", show_literal(parameter->value.real).chars);
        } else if (parameter->key.type == KEY_INTEGER) {
            text_add(out, "%" PRId64 ";\n", parameter->value.integer);
        } else if (parameter->key.type == KEY_SWITCH) {
            text_add(out, "%d;\n", parameter->value.on);
        } else {
            const number_grid first =
                parameter->paths.count > 0 ? parameter->grids[0] : (number_grid){0};
            char fields[64];
            format_into(fields, sizeof fields, "fixed + %zu, %d, %d", start, first.width,
                        first.height);
            emit_grid(fields, has_fans(parameter, fans), out);
        }
        start += words_before(parameter, parameter->paths.count, fans);
    }
    text_add(out, "}\n");
}

// What goes into the parameter's rows, for each place in its list.
static void emit_list(const task_parameter *parameter, int place, bool fans, text *out) {
    if (!parameter->ranged || parameter->listed.count + parameter->paths.count == 0)
        return;
    text_add(out, "STAMPEDE_TABLE int ranged_list_%d[][%d] = {", place, rows_of(parameter));
    for (int i = 0; i < parameter->listed.count; i++)
        text_add(out, "{%" PRId64 "}, ", parameter->listed.values[i]);
    for (int i = 0; i < parameter->paths.count; i++)
        text_add(out, "{%zu, %d, %d}, ", words_before(parameter, i, fans),
                 parameter->grids[i].width, parameter->grids[i].height);
    text_add(out, "};\n");
}

static void emit_draw(const task_spec *task, int place, text *out) {
    const task_parameter *parameter = &task->parameters[place];
    const bool is_real = parameter->key.type == KEY_REAL;
    text_add(out, "stampede_ranged_%s(key, %d", is_real ? "" : "integer_",
             parameter_draw(task, place));
    for (int end = 0; end < 2; end++) {
        const double start = parameter->start[end], last = parameter->range[end];
        if (is_real)
            text_add(out, ", eased_real(ease, %s, %s)", show_literal((float)start).chars,
                     show_literal((float)last).chars);
        else
            text_add(out, ", eased_integer(ease, %d, %d)", (int)start, (int)last);
    }
    text_add(out, ")");
}

// A row holds an integer in a float's bits.
static void emit_choose(const task_spec *task, text *out) {
    text_add(out, "STAMPEDE_FUNCTION void ranged_choose(const uint32_t *key, float ease, "
                  "STAMPEDE_TEAM lane_row *rows, int lane) {\n");
    for (int i = 0, row = 0; i < task->parameter_count; i++) {
        const task_parameter *parameter = &task->parameters[i];
        if (!parameter->ranged)
            continue;
        const bool is_real = parameter->key.type == KEY_REAL;
        text_add(out, "    const %s drawn_%d = ", is_real ? "float" : "int", i);
        emit_draw(task, i, out);
        text_add(out, ";\n");
        for (int own = 0; own < rows_of(parameter); own++) {
            text_add(out, "    rows[%d].of[lane] = ", row++);
            if (is_real)
                text_add(out, "drawn_%d;\n", i);
            else if (parameter->listed.count + parameter->paths.count == 0)
                text_add(out, "stampede_bits_float((uint32_t)drawn_%d);\n", i);
            else
                text_add(out, "stampede_bits_float((uint32_t)ranged_list_%d[drawn_%d][%d]);\n", i,
                         i, own);
        }
    }
    text_add(out, "}\n");
}

#define ROW_INTEGER "(int)stampede_float_bits(rows[%d].of[lane])"

// A size that all the grids share stays a constant, so that loops over it can be unrolled.
static void emit_own_grid(const task_parameter *parameter, int row, bool fans, text *out) {
    const number_grid *grids = parameter->grids;
    bool same_width = true, same_height = true;
    for (int i = 1; i < parameter->paths.count; i++) {
        same_width &= grids[i].width == grids[0].width;
        same_height &= grids[i].height == grids[0].height;
    }
    char width[64], height[64], fields[320];
    format_into(width, sizeof width, same_width ? "%d" : ROW_INTEGER,
                same_width ? grids[0].width : row + GRID_WIDTH);
    format_into(height, sizeof height, same_height ? "%d" : ROW_INTEGER,
                same_height ? grids[0].height : row + GRID_HEIGHT);
    format_into(fields, sizeof fields, "out->%s.cells + " ROW_INTEGER ", %s, %s",
                parameter->key.name, row + GRID_OFFSET, width, height);
    emit_grid(fields, has_fans(parameter, fans), out);
}

static void emit_get(const task_spec *task, bool fans, text *out) {
    text_add(out, "STAMPEDE_FUNCTION void ranged_get(STAMPEDE_TEAM const lane_row *rows, int lane, "
                  "stampede_parameters *out) {\n");
    for (int i = 0, row = 0; i < task->parameter_count; row += rows_of(&task->parameters[i++])) {
        const task_parameter *parameter = &task->parameters[i];
        if (!parameter->ranged)
            continue;
        text_add(out, "    out->%s = ", parameter->key.name);
        if (parameter->key.type == KEY_REAL)
            text_add(out, "rows[%d].of[lane];\n", row);
        else if (parameter->key.type == KEY_PATH)
            emit_own_grid(parameter, row, fans, out);
        else
            text_add(out, ROW_INTEGER ";\n", row);
    }
    text_add(out, "}\n");
}

void parameters_emit(const task_spec *task, bool fans, text *out) {
    emit_constants(task, fans, out);
    if (task->ranged_count == 0)
        return;
    for (int i = 0; i < task->parameter_count; i++)
        emit_list(&task->parameters[i], i, fans, out);
    emit_choose(task, out);
    emit_get(task, fans, out);
}

// Reading, copying and writing a rule base as a whole.
#include <string.h>

#include "host/base/file.h"
#include "host/rules/syntax.h"

// The first word decides, and failing that the file's ending.
static bool is_fcl(const char *file, const char *content) {
    static const char *const starts[] = {"FUNCTION_BLOCK", "VAR_", "Engine", "InputVariable",
                                         "OutputVariable"};
    content += strspn(content, " \t\r\n");
    for (int i = 0; i < COUNT_OF(starts); i++) {
        if (starts_with_name(content, starts[i], strlen(starts[i])))
            return i < 2;
    }
    return path_ends_with(file, ".fcl");
}

static stampede_status check_sides(const rule_base *base, stampede_error *error) {
    static const char *const sections[2][2] = {{"InputVariable", "OutputVariable"},
                                               {"VAR_INPUT", "VAR_OUTPUT"}};
    int outputs = 0;
    for (int i = 0; i < base->variable_count; i++)
        outputs += base->variables[i].is_output ? 1 : 0;
    if (outputs == 0 || outputs == base->variable_count)
        return BAD_INPUT(error, "the file ends with no %s. Add one.",
                         sections[base->is_fcl][outputs == 0]);
    return STAMPEDE_OK;
}

stampede_status rule_base_read(arena *pool, const char *file, const char *content,
                               fuzzy_dialect dialect, rule_base *base, stampede_error *error) {
    *base = (rule_base){.file = file, .name = "", .place.line = 1, .dialect = dialect};
    char *copy = arena_copy(pool, content, strlen(content));
    comment_list comments = {0};
    TRY(copy ? comments_cut(pool, copy, base, &comments, error) : NO_MEMORY(error));
    base->is_fcl = is_fcl(file, copy);
    if (!base->is_fcl && dialect > DIALECT_FUZZYLITE)
        return BAD_INPUT(error, "%s: this is FLL, which has no dialect %s. Leave the dialect out.",
                         file, dialect_names[dialect]);
    if (!base->is_fcl)
        base->dialect = DIALECT_FUZZYLITE;
    const rule_token start = {"", 1};
    rule_reader in = {pool, base, &start, .error = error};
    stampede_status status = base->is_fcl ? fcl_read(&in, copy) : fll_read(&in, copy);
    if (status == STAMPEDE_BAD_INPUT && in.at->by_comma) {
        const stampede_error cause = *error;
        error_write(error, "%s Decimals take a point, and not a comma.", cause.message);
    }
    if (status == STAMPEDE_OK)
        status = check_sides(base, error);
    if (status == STAMPEDE_OK)
        status = notes_take(&in, &comments);
    TRY(rule_base_at(status, error, base, in.at->line));
    TRY(rule_base_finish(base, error));
    return comments_place(pool, &comments, base, error);
}

void rule_base_write(const rule_base *base, text *out) {
    if (base->is_fcl)
        fcl_write(base, out);
    else
        fll_write(base, out);
    comment_write(base, "", base->end.above, out);
}

void rule_base_export(const rule_base *base, text *out) {
    notes_write_ticks(base, out);
    rule_base_write(base, out);
    text_add(out, "\n");
    comment_write(base, "", stamp_for(out).chars, out);
}

// With room for ARENA_APPEND, which takes a capacity to be a power of two.
static void *duplicate(arena *pool, const void *items, int count, size_t size) {
    size_t capacity = 1;
    while (capacity < (size_t)count)
        capacity *= 2;
    void *copy = arena_take(pool, capacity, size);
    return copy && count > 0 ? memcpy(copy, items, (size_t)count * size) : copy;
}

#define DUPLICATE(items, count)                                                                    \
    TRY(((items) = duplicate(pool, items, count, sizeof *(items))) ? STAMPEDE_OK : NO_MEMORY(error))

stampede_status rule_base_copy(arena *pool, const rule_base *original, rule_base *copy,
                               stampede_error *error) {
    *copy = *original;
    DUPLICATE(copy->variables, copy->variable_count);
    for (int i = 0; i < copy->variable_count; i++) {
        fuzzy_variable *variable = &copy->variables[i];
        DUPLICATE(variable->terms, variable->term_count);
        for (int k = 0; k < variable->term_count; k++)
            DUPLICATE(variable->terms[k].numbers, variable->terms[k].number_count);
    }
    DUPLICATE(copy->blocks, copy->block_count);
    for (int i = 0; i < copy->block_count; i++) {
        fuzzy_block *block = &copy->blocks[i];
        DUPLICATE(block->rules, block->rule_count);
        for (fuzzy_rule *rule = block->rules; rule < block->rules + block->rule_count; rule++) {
            DUPLICATE(rule->conditions, rule->condition_count);
            DUPLICATE(rule->conclusions, rule->conclusion_count);
        }
    }
    return STAMPEDE_OK;
}

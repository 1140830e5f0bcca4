// Which rules and sets training must leave alone: those that the config names, and those that a
// comment marks. Those marks are the only comments that a controller file keeps.
#include <string.h>

#include "host/base/name_index.h"
#include "host/base/suggest.h"
#include "host/controllers/fuzzy/genes.h"
#include "host/rules/syntax.h"

enum {
    NAME_SIZE = 2 * MAX_FUZZY_NAME + 2,
    NO_TERM = -1,
    EACH_TERM = -2,
};

// By the comment "locked" or "locked: why" beside it.
static bool is_marked(const fuzzy_place *place) {
    return place->beside &&
           (same_name(place->beside, "locked") || starts_with_name(place->beside, "locked:", 7));
}

void fuzzy_name_rule(const rule_base *base, int block, int rule, bool in_block, char *out,
                     size_t size) {
    const char *label = base->blocks[block].rules[rule].label;
    for (int i = 0; !in_block && i < block; i++)
        rule += base->blocks[i].rule_count;
    format_into(out, size, "%s%s%s", in_block ? base->blocks[block].name : "", in_block ? "." : "",
                label ? label : show_double(rule + 1).chars);
}

// What lock_rules may call a rule: its block, or one of its names. FCL's 07 is also 7.
typedef struct {
    char of[5][NAME_SIZE];
} rule_names;

static void list_names(const rule_base *base, int block, int rule, rule_names *names) {
    for (int in_block = 0; in_block < 2; in_block++) {
        char *name = names->of[in_block];
        fuzzy_name_rule(base, block, rule, in_block, name, NAME_SIZE);
        const size_t whole = in_block ? strlen(base->blocks[block].name) + 1 : 0;
        const size_t label = whole < NAME_SIZE - 1 ? whole : NAME_SIZE - 1;
        format_into(names->of[2 + in_block], NAME_SIZE, "%.*s%s", (int)label, name,
                    name + label + strspn(name + label, "0"));
    }
    format_into(names->of[4], NAME_SIZE, "%s", base->blocks[block].name);
}

// The term that an entry of lock_sets names in this variable; or EACH_TERM, or NO_TERM.
static int named_term(const char *entry, const fuzzy_variable *variable) {
    const size_t length = strlen(variable->name);
    if (variable->term_count == 0 || !starts_with_name(entry, variable->name, length))
        return NO_TERM;
    if (entry[length] == '\0')
        return EACH_TERM;
    return entry[length] == '.' ? term_find(variable, entry + length + 1) : NO_TERM;
}

static stampede_status refuse_rule(const rule_base *base, const char *entry,
                                   stampede_error *error) {
    char example[NAME_SIZE] = "1";
    const int last = base->block_count - 1;
    if (last >= 0 && base->blocks[last].rule_count > 0)
        fuzzy_name_rule(base, last, base->blocks[last].rule_count - 1,
                        base->blocks[last].name[0] != '\0', example, sizeof example);
    return BAD_INPUT(error,
                     "%s has no rule '%.80s'. Give a rule's number, a block's name, or both; the "
                     "last rule is %s.",
                     base->file, entry, example);
}

stampede_status fuzzy_lock_rules(arena *pool, const tuning_choices *choices, const rule_base *base,
                                 bool *locked, stampede_error *error) {
    const name_list *locks = &choices->lock_rules;
    if (locks->count > 0 && (choices->grid || choices->combs))
        return BAD_INPUT(error, "grid and combs replace the file's rules, so none can be "
                                "locked. Leave out lock_rules, or that key.");
    name_index index = {0};
    bool *used = arena_take(pool, (size_t)locks->count, sizeof *used);
    TRY(used ? STAMPEDE_OK : NO_MEMORY(error));
    for (int i = 0; i < locks->count; i++)
        TRY(name_index_add(pool, &index, 0, locks->values[i], i, error));
    for (int block = 0; block < base->block_count; block++) {
        const fuzzy_block *owner = &base->blocks[block];
        for (int rule = 0; rule < owner->rule_count; rule++, locked++) {
            *locked =
                owner->disabled || is_marked(&owner->place) || is_marked(&owner->rules[rule].place);
            if (locks->count == 0)
                continue;
            rule_names names;
            list_names(base, block, rule, &names);
            for (int i = 0; i < COUNT_OF(names.of); i++) {
                const int lock = name_index_find(&index, 0, names.of[i]);
                if (lock >= 0)
                    used[lock] = *locked = true;
            }
        }
    }
    for (int i = 0; i < locks->count; i++) {
        if (!used[name_index_find(&index, 0, locks->values[i])])
            return refuse_rule(base, locks->values[i], error);
    }
    return STAMPEDE_OK;
}

stampede_status fuzzy_check_set_lock(arena *pool, const rule_base *base, const char *entry,
                                     stampede_error *error) {
    for (int i = 0; i < base->variable_count; i++) {
        if (named_term(entry, &base->variables[i]) != NO_TERM)
            return STAMPEDE_OK;
    }
    suggestion hint = {.wanted = entry};
    for (int i = 0; i < base->variable_count; i++) {
        const fuzzy_variable *variable = &base->variables[i];
        suggestion_offer(&hint, variable->name);
        for (int term = 0; term < variable->term_count; term++) {
            const char *name =
                arena_format(pool, "%s.%s", variable->name, variable->terms[term].name);
            suggestion_offer(&hint, name ? name : "");
        }
    }
    return BAD_INPUT(error, "%s has no set '%.80s'. %s", base->file, entry,
                     suggestion_remedy(&hint));
}

void fuzzy_lock_sets(const tuning_choices *choices, const fuzzy_variable *variable, bool *locked) {
    bool all = is_marked(&variable->place) || is_marked(&variable->body);
    for (int i = 0; i < choices->lock_sets.count; i++) {
        const int term = named_term(choices->lock_sets.values[i], variable);
        all |= term == EACH_TERM;
        if (term >= 0)
            locked[term] = true;
    }
    for (int term = 0; term < variable->term_count; term++)
        locked[term] |= all || is_marked(&variable->terms[term].place);
}

// `locked` is null, or has a flag for each line.
static void keep_mark(fuzzy_place *place, bool *locked) {
    *place = (fuzzy_place){place->line, .beside = is_marked(place) ? "locked" : NULL};
    if (locked && place->beside)
        locked[place->line] = true;
}

static void keep_marks(rule_base *base, bool *locked) {
    base->names_dialect = false;
    base->place = (fuzzy_place){base->place.line};
    base->end = (fuzzy_place){base->end.line};
    for (int i = 0; i < base->variable_count; i++) {
        fuzzy_variable *variable = &base->variables[i];
        keep_mark(&variable->place, locked);
        keep_mark(&variable->body, locked);
        for (int term = 0; term < variable->term_count; term++)
            keep_mark(&variable->terms[term].place, locked);
    }
    for (int i = 0; i < base->block_count; i++) {
        keep_mark(&base->blocks[i].place, locked);
        for (int rule = 0; rule < base->blocks[i].rule_count; rule++)
            keep_mark(&base->blocks[i].rules[rule].place, locked);
    }
}

void fuzzy_drop_comments(rule_base *base) {
    keep_marks(base, NULL);
}

void fuzzy_write_uncommented(const rule_base *base, const char *content, text *out) {
    arena pool = {0};
    rule_base copy;
    stampede_error ignored;
    char *rest = arena_copy(&pool, content, strlen(content));
    bool *locked = arena_take(&pool, strlen(content) + 2, sizeof *locked);
    if (rest && locked && rule_base_copy(&pool, base, &copy, &ignored) == STAMPEDE_OK &&
        comments_cut(&pool, rest, &copy, &(comment_list){0}, &ignored) == STAMPEDE_OK) {
        keep_marks(&copy, locked);
        int number = 1;
        for (const char *line; (line = next_line(&rest)); number++) {
            size_t length = strlen(line);
            while (length > 0 && strchr(" \t", line[length - 1]))
                length--;
            text_add_bytes(out, line, length);
            if (length > 0)
                comment_end_line(base, &(fuzzy_place){.beside = locked[number] ? "locked" : NULL},
                                 out);
        }
        for (int i = 0; base->is_fcl && i < base->variable_count; i++)
            notes_write_variable(base, &base->variables[i], out);
    } else {
        out->failed = true;
    }
    arena_destroy(&pool);
}

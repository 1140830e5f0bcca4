// A rule base's comments are kept, so that a tuned or converted file still reads as its author's.
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "host/formats/rule_syntax.h"

typedef struct {
    arena *pool;
    rule_base *base;
    comment_list *comments;
    int line;
    bool alone;
    stampede_error *error;
} comment_cutter;

// Keeps one line of a comment, and blanks it.
static stampede_status keep(comment_cutter *in, char *start, size_t length) {
    char *words = arena_copy(in->pool, start, length);
    if (!words)
        return NO_MEMORY(in->error);
    memset(start, ' ', length);
    words = trim(words);
    if (strncasecmp(words, "dialect:", 8) == 0) {
        stampede_error ignored;
        fuzzy_dialect named;
        if (dialect_find(words + 8 + strspn(words + 8, " \t"), &named, &ignored) == STAMPEDE_OK) {
            in->base->dialect = in->base->dialect == DIALECT_DETECT ? named : in->base->dialect;
            in->base->names_dialect = true;
            return STAMPEDE_OK;
        }
    }
    if (!words[0] || strncmp(words, EXPORT_STAMP, strlen(EXPORT_STAMP)) == 0)
        return STAMPEDE_OK;
    rule_comment *added;
    ARENA_APPEND(in->pool, in->comments->items, in->comments->count, added, in->error);
    *added = (rule_comment){words, in->line, in->alone};
    return STAMPEDE_OK;
}

// Leaves *at on the comment's last character.
static stampede_status cut_enclosed(comment_cutter *in, char **at) {
    const char *closer = **at == '(' ? "*)" : "*/";
    char *end = strstr(*at + 2, closer);
    if (!end)
        return BAD_INPUT(in->error, "this comment never ends. Close it with %s.", closer);
    memset(*at, ' ', 2);
    memset(end, ' ', 2);
    for (;; ++*at, in->line++, in->alone = true) {
        const char *line_end = memchr(*at, '\n', (size_t)(end - *at));
        const size_t length = (size_t)((line_end ? line_end : end) - *at);
        TRY(keep(in, *at, length));
        *at += length;
        if (!line_end)
            return STAMPEDE_OK;
    }
}

static stampede_status cut_all(comment_cutter *in, char *content) {
    for (char *at = content; *at; at++) {
        if (*at == '\n') {
            in->line++;
            in->alone = true;
        } else if (strncmp(at, "\xc2\xa0", 2) == 0) { // a blank pasted from a web page
            memset(at, ' ', 2);
        } else if (*at == '#' || strncmp(at, "//", 2) == 0) {
            const size_t mark = *at == '#' ? 1 : 2;
            memset(at, ' ', mark);
            TRY(keep(in, at, strcspn(at, "\n")));
        } else if (strncmp(at, "/*", 2) == 0 || strncmp(at, "(*", 2) == 0) {
            TRY(cut_enclosed(in, &at));
        } else if (in->alone && strncasecmp(at, "description:", 12) == 0) { // free text, in FLL
            at += strcspn(at, "#\n") - 1;
            in->alone = false;
        } else {
            in->alone &= *at == ' ' || *at == '\t';
        }
    }
    return STAMPEDE_OK;
}

stampede_status comments_cut(arena *pool, char *content, rule_base *base, comment_list *comments,
                             stampede_error *error) {
    comment_cutter in = {pool, base, comments, 1, true, error};
    const stampede_status status = cut_all(&in, content);
    return rule_base_at(status, error, base, in.line);
}

typedef struct {
    fuzzy_place *place;
    bool is_section;
    int order;
} anchor;

typedef struct {
    anchor *items;
    int count;
} anchor_list;

static stampede_status add_anchor(arena *pool, anchor_list *list, fuzzy_place *place,
                                  bool is_section, stampede_error *error) {
    if (place->line == 0)
        return STAMPEDE_OK;
    anchor *added;
    ARENA_APPEND(pool, list->items, list->count, added, error);
    *added = (anchor){place, is_section, list->count};
    return STAMPEDE_OK;
}

static int by_line(const void *first, const void *second) {
    const anchor *a = first;
    const anchor *b = second;
    return a->place->line != b->place->line ? a->place->line - b->place->line : a->order - b->order;
}

static stampede_status list_anchors(arena *pool, rule_base *base, anchor_list *list,
                                    stampede_error *error) {
    TRY(add_anchor(pool, list, &base->place, true, error));
    for (int i = 0; i < base->variable_count; i++) {
        fuzzy_variable *variable = &base->variables[i];
        TRY(add_anchor(pool, list, &variable->place, true, error));
        TRY(add_anchor(pool, list, &variable->body, true, error));
        for (int term = 0; term < variable->term_count; term++)
            TRY(add_anchor(pool, list, &variable->terms[term].place, false, error));
    }
    for (int i = 0; i < base->block_count; i++) {
        TRY(add_anchor(pool, list, &base->blocks[i].place, true, error));
        for (int rule = 0; rule < base->blocks[i].rule_count; rule++)
            TRY(add_anchor(pool, list, &base->blocks[i].rules[rule].place, false, error));
    }
    if (list->count > 0)
        qsort(list->items, (size_t)list->count, sizeof *list->items, by_line);
    return STAMPEDE_OK;
}

// Joins comments `first` up to `end`, and adds them to *kept.
static stampede_status join(arena *pool, const rule_comment *first, const rule_comment *end,
                            const char *between, const char **kept, stampede_error *error) {
    text joined = {0};
    text_add(&joined, "%s", *kept ? *kept : "");
    for (; first < end; first++)
        text_add(&joined, "%s%s", joined.length > 0 ? between : "", first->words);
    *kept = joined.failed ? NULL : arena_copy(pool, text_string(&joined), joined.length);
    text_destroy(&joined);
    return *kept ? STAMPEDE_OK : NO_MEMORY(error);
}

stampede_status comments_place(arena *pool, const comment_list *comments, rule_base *base,
                               stampede_error *error) {
    anchor_list anchors = {0};
    TRY(list_anchors(pool, base, &anchors, error));
    fuzzy_place *section = &base->place;
    fuzzy_place *last = section;
    bool last_is_rule = false;
    for (int i = 0, next = 0; i < comments->count;) {
        const rule_comment *first = &comments->items[i];
        for (; next < anchors.count && anchors.items[next].place->line < first->line; next++) {
            last = anchors.items[next].place;
            last_is_rule = !anchors.items[next].is_section && base->block_count > 0 &&
                           last->line >= base->blocks[0].place.line;
            section = anchors.items[next].is_section ? last : section;
        }
        while (next + 1 < anchors.count && anchors.items[next + 1].place->line == first->line)
            next++;
        fuzzy_place *coming = next < anchors.count ? anchors.items[next].place : &base->end;
        // An FLL rule has one line, so a later comment is not beside it.
        const bool beside =
            coming->line == first->line || (!first->alone && (base->is_fcl || !last_is_rule));
        for (i++; i < comments->count; i++) {
            const rule_comment *more = &comments->items[i];
            if (beside ? more->line != first->line
                       : !more->alone || (coming != &base->end && more->line >= coming->line))
                break;
        }
        // One beside a setting goes to the head of its section; a rule may have several lines.
        const char **kept = !beside                       ? &coming->above
                            : coming->line == first->line ? &coming->beside
                            : last_is_rule                ? &last->beside
                                                          : &section->above;
        const bool one_line = kept == &coming->beside || kept == &last->beside;
        TRY(join(pool, first, &comments->items[i], one_line ? " " : "\n", kept, error));
    }
    return STAMPEDE_OK;
}

static void write_one(const rule_base *base, const char *words, size_t length, text *out) {
    const char *closer = strstr(words, "*)");
    if (base->dialect == DIALECT_IEC && (!closer || closer >= words + length))
        text_add(out, "(* %.*s *)", (int)length, words);
    else
        text_add(out, "%s %.*s", base->is_fcl ? "//" : "#", (int)length, words);
}

void comment_write(const rule_base *base, const char *indent, const char *words, text *out) {
    while (words && *words) {
        const size_t length = strcspn(words, "\n");
        text_add(out, "%s", indent);
        write_one(base, words, length, out);
        text_add(out, "\n");
        words += length + (words[length] ? 1 : 0);
    }
}

void comment_end_line(const rule_base *base, const fuzzy_place *place, text *out) {
    if (place->beside) {
        text_add(out, "  ");
        write_one(base, place->beside, strlen(place->beside), out);
    }
    text_add(out, "\n");
}

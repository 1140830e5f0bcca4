// A rule base's comments are kept, so that a tuned or converted file still reads as its author's.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/encoding.h"
#include "host/rules/syntax.h"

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
    const char *named = starts_with_name(words, "dialect:", 8) ? trim(words + 8) : NULL;
    for (int i = 0; named && dialect_names[i]; i++) {
        if (!same_name(named, dialect_names[i]))
            continue;
        if (in->base->dialect == DIALECT_DETECT)
            in->base->dialect = (fuzzy_dialect)i;
        in->base->names_dialect = true;
        return STAMPEDE_OK;
    }
    if (!words[0] || strncmp(words, EXPORT_STAMP, strlen(EXPORT_STAMP)) == 0)
        return STAMPEDE_OK;
    ARENA_ADD(in->pool, in->comments->items, in->comments->count, in->error,
              (rule_comment){words, in->line, in->alone});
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
        } else if (*at == '#' || strncmp(at, "//", 2) == 0) {
            const size_t mark = *at == '#' ? 1 : 2;
            memset(at, ' ', mark);
            TRY(keep(in, at, strcspn(at, "\n")));
        } else if (strncmp(at, "/*", 2) == 0 || strncmp(at, "(*", 2) == 0) {
            TRY(cut_enclosed(in, &at));
        } else if (in->alone && starts_with_name(at, "description:", 12)) { // free text, in FLL
            at += strcspn(at, "#\n") - 1;
            in->alone = false;
        } else if (strncmp(at, NOT_UTF8, strlen(NOT_UTF8)) == 0) {
            while (at > content && at[-1] != '\n')
                at--;
            return check_utf8(at, in->error);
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
    text above, beside;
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
    anchor *last;
    ARENA_APPEND(pool, list->items, list->count, last, error);
    last->place = &base->end;
    return STAMPEDE_OK;
}

// Adds each comment to an anchor's texts. The last anchor is the end of the file.
static void share_out(const comment_list *comments, const rule_base *base, anchor_list anchors) {
    const anchor *end = &anchors.items[anchors.count - 1];
    anchor *coming = anchors.items;
    anchor *section = coming;
    anchor *last = coming;
    bool last_is_rule = false;
    for (const rule_comment *each = comments->items; each < comments->items + comments->count;
         each++) {
        for (; coming < end && coming->place->line < each->line; coming++) {
            last = coming;
            last_is_rule = !last->is_section && base->block_count > 0 &&
                           last->place->line >= base->blocks[0].place.line;
            section = last->is_section ? last : section;
        }
        while (coming + 1 < end && coming[1].place->line == each->line)
            coming++;
        // One beside a setting goes to the head of its section. A rule may have several lines in
        // FCL, but in FLL a later comment is not beside it.
        text *kept = coming->place->line == each->line                ? &coming->beside
                     : each->alone || (last_is_rule && !base->is_fcl) ? &coming->above
                     : last_is_rule                                   ? &last->beside
                                                                      : &section->above;
        if (kept->length > 0)
            text_add_bytes(kept, kept == &coming->beside || kept == &last->beside ? " " : "\n", 1);
        text_add_bytes(kept, each->words, strlen(each->words));
    }
}

// Gives false if memory ran out.
static bool move_text(arena *pool, text *from, const char **to) {
    *to = from->length > 0 ? arena_copy(pool, from->chars, from->length) : NULL;
    const bool whole = !from->failed && (*to || from->length == 0);
    text_destroy(from);
    return whole;
}

stampede_status comments_place(arena *pool, const comment_list *comments, rule_base *base,
                               stampede_error *error) {
    if (comments->count == 0)
        return STAMPEDE_OK;
    anchor_list anchors = {0};
    TRY(list_anchors(pool, base, &anchors, error));
    share_out(comments, base, anchors);
    bool whole = true;
    for (anchor *each = anchors.items; each < anchors.items + anchors.count; each++) {
        whole &= move_text(pool, &each->above, &each->place->above);
        whole &= move_text(pool, &each->beside, &each->place->beside);
    }
    return whole ? STAMPEDE_OK : NO_MEMORY(error);
}

static void write_one(const rule_base *base, const char *words, size_t length, text *out) {
    bool closes = false;
    for (size_t i = 1; i < length; i++)
        closes |= words[i - 1] == '*' && words[i] == ')';
    if (base->dialect == DIALECT_IEC && !closes)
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

// ---- Settings that a language has no words for stand in comments, which only Stampede reads:
//
//     decision_ticks: 2
//     lock-range: NAME LOW HIGH    in FCL
//     default: NAME VALUE          in FCL, beside DEFAULT := NC

static bool take_number(rule_reader *in, double *number) {
    return word_number(in, number) == STAMPEDE_OK;
}

static stampede_status take_ticks(rule_reader *in, bool *taken) {
    double ticks;
    *taken = take_number(in, &ticks) && !in->at->word[0];
    if (!*taken)
        return STAMPEDE_OK;
    if (!(ticks >= 1 && ticks <= MAX_RULE_TICKS && ticks == floor(ticks)))
        return BAD_INPUT(in->error,
                         "decision_ticks cannot be %g. Give a whole number from 1 to %d.", ticks,
                         MAX_RULE_TICKS);
    in->base->decision_ticks = (int)ticks;
    return STAMPEDE_OK;
}

// A comment that is not wholly in one of the forms is an ordinary one.
static stampede_status take_note(rule_reader *in, const rule_comment *comment, bool *taken) {
    TRY(words_read(in, comment->words, comment->line, true));
    if (word_accept(in, "decision_ticks:"))
        return take_ticks(in, taken);
    const bool locks = word_accept(in, "lock-range:");
    const int found =
        locks || word_accept(in, "default:") ? variable_find(in->base, in->at->word) : -1;
    if (!in->base->is_fcl || found < 0)
        return STAMPEDE_OK;
    fuzzy_variable *variable = &in->base->variables[found];
    double numbers[2];
    in->at++;
    *taken = take_number(in, &numbers[0]) &&
             (locks ? take_number(in, &numbers[1]) : variable->lock_previous) && !in->at->word[0];
    if (!*taken)
        return STAMPEDE_OK;
    if (!locks) {
        variable->fallback = numbers[0];
        return STAMPEDE_OK;
    }
    variable->lock_range = true;
    return range_set(in, variable, numbers[0], numbers[1]);
}

stampede_status notes_take(rule_reader *in, comment_list *comments) {
    int kept = 0;
    for (int i = 0; i < comments->count; i++) {
        bool taken = false;
        TRY(take_note(in, &comments->items[i], &taken));
        if (!taken)
            comments->items[kept++] = comments->items[i];
    }
    comments->count = kept;
    return STAMPEDE_OK;
}

void notes_write_ticks(const rule_base *base, text *out) {
    char words[32];
    format_into(words, sizeof words, "decision_ticks: %d", base->decision_ticks);
    comment_write(base, "", base->decision_ticks > 1 ? words : NULL, out);
}

void notes_write_variable(const rule_base *base, const fuzzy_variable *variable, text *out) {
    char words[2 * MAX_FUZZY_NAME + 64];
    if (variable->lock_range && !(variable->is_output && base->dialect == DIALECT_FUZZYLITE)) {
        format_into(words, sizeof words, "lock-range: %s %s %s", variable->name,
                    show_double(variable->low).chars, show_double(variable->high).chars);
        comment_write(base, "  ", words, out);
    }
    if (variable->lock_previous && !isnan(variable->fallback) &&
        base->dialect == DIALECT_JFUZZYLOGIC) {
        format_into(words, sizeof words, "default: %s %s", variable->name,
                    show_double(variable->fallback).chars);
        comment_write(base, "  ", words, out);
    }
}

#include "host/config/yaml_tree.h"

#include <string.h>
#include <yaml.h>

#include "host/base/characters.h"
#include "host/base/encoding.h"
#include "host/base/file.h"
#include "host/base/name_index.h"

enum {
    MAX_TAG_LINES = 64
};

typedef struct {
    arena *pool;
    const char *name, *content;
    bool is_file; // so messages give lines
    yaml_parser_t parser;
    yaml_event_t event;
    size_t line, column, offset; // of the last place that was looked up
    name_index anchors;          // gives places in `anchored`
    yaml_entry *anchored;
    int anchor_count;
    stampede_error *error;
} tree_reader;

bool yaml_means_null(const char *plain) {
    return plain[0] == '\0' || same_name(plain, "~") || same_name(plain, "null");
}

bool yaml_are_glued(const yaml_item *left, const yaml_item *right) {
    return left->type == ITEM_SCALAR && right->type == ITEM_SCALAR &&
           left->inner.end + 1 == right->inner.start;
}

static bool is_null(const yaml_event_t *event) {
    return event->type == YAML_SCALAR_EVENT &&
           event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           yaml_means_null((const char *)event->data.scalar.value);
}

stampede_status yaml_read_text(const char *path, text *out, stampede_error *error) {
    text content = {0};
    const stampede_status status = file_read_text(path, MEBIBYTES(1), &content, error);
    char *rest = status == STAMPEDE_OK ? content.chars : NULL;
    for (const char *line; rest && (line = next_line(&rest));) {
        for (; *line == ' ' || *line == '\t'; line++)
            text_add_bytes(out, "    ", *line == '\t' ? 4 : 1);
        text_add(out, "%s\n", line);
    }
    text_destroy(&content);
    return status == STAMPEDE_OK ? text_status(out, error) : status;
}

static stampede_status at_line(tree_reader *self, size_t from_zero, stampede_status status) {
    return self->is_file ? error_at_line(status, self->error, self->name, (int)from_zero + 1)
                         : error_at(status, self->error, self->name);
}

#define REFUSE(self, ...)                                                                          \
    (at_line(self, (self)->event.start_mark.line, BAD_INPUT((self)->error, __VA_ARGS__)),          \
     (stampede_status)STAMPEDE_BAD_INPUT)

// Where a parser that has failed went wrong, from 0.
static size_t fault_line(const tree_reader *self) {
    const yaml_parser_t *parser = &self->parser;
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 0;
        for (size_t i = 0; i < parser->problem_offset && self->content[i]; i++)
            line += self->content[i] == '\n';
        return line;
    }
    const bool unclosed =
        parser->context && (strstr(parser->context, "flow") || strstr(parser->context, "quoted") ||
                            strstr(parser->context, "simple key"));
    return unclosed ? parser->context_mark.line : parser->problem_mark.line;
}

static stampede_status advance(tree_reader *self) {
    yaml_event_delete(&self->event);
    if (yaml_parser_parse(&self->parser, &self->event))
        return STAMPEDE_OK;
    const char *problem = self->parser.problem;
    if (!problem)
        return NO_MEMORY(self->error);
    const char *remedy =
        strstr(problem, "escape") || strstr(problem, "hexdecimal") ? YAML_ESCAPE_REMEDY
        : self->parser.error == YAML_READER_ERROR
            ? "Remove that character."
            : "Write 'key: value', indent with spaces, and close every bracket and quote.";
    return at_line(self, fault_line(self),
                   BAD_INPUT(self->error, "this is not valid YAML (%s). %s", problem, remedy));
}

// libyaml counts columns in characters, and knows three line ends besides "\n". Marks are asked for
// in their order.
static size_t offset_of(tree_reader *self, yaml_mark_t mark) {
    const char *at = self->content + self->offset;
    while (*at &&
           (self->line < mark.line || (self->line == mark.line && self->column < mark.column))) {
        const bool ends_line = *at == '\n' || strncmp(at, "\xc2\x85", 2) == 0 ||
                               strncmp(at, "\xe2\x80\xa8", 3) == 0 ||
                               strncmp(at, "\xe2\x80\xa9", 3) == 0;
        self->line += ends_line;
        self->column = ends_line ? 0 : self->column + 1;
        do
            at++;
        while ((*at & 0xc0) == 0x80);
    }
    return self->offset = (size_t)(at - self->content);
}

static stampede_status read_scalar(tree_reader *self, yaml_item *item) {
    const yaml_event_t *event = &self->event;
    if (event->data.scalar.tag && event->data.scalar.tag[0] == '!')
        return REFUSE(self, "YAML takes '!' for the start of a tag. Write 'not', or remove it.");
    if (strlen((const char *)event->data.scalar.value) != event->data.scalar.length)
        return REFUSE(self, "this holds the character \\0. " YAML_ESCAPE_REMEDY);
    char *value =
        arena_copy(self->pool, (const char *)event->data.scalar.value, event->data.scalar.length);
    if (!value)
        return NO_MEMORY(self->error);
    if (check_utf8(value, self->error) != STAMPEDE_OK)
        return at_line(self, event->start_mark.line, STAMPEDE_BAD_INPUT);
    item->type = ITEM_SCALAR;
    item->value = trim(value);
    const char *content = self->content;
    size_t start = offset_of(self, event->start_mark);
    const size_t end = offset_of(self, event->end_mark);
    // An anchor or a tag comes first.
    while (start < end && strchr("&!#", content[start])) {
        start += strcspn(content + start, content[start] == '#' ? "\n" : " \t\n");
        start += strspn(content + start, " \t\n");
    }
    item->whole = item->inner = (text_span){start < end ? start : end, end};
    if (start < end && strchr("|>", content[start])) {
        const size_t below = start + strcspn(content + start, "\n");
        item->inner.start = below < end ? below : end;
        while (item->whole.end > item->inner.start && strchr(" \n", content[item->whole.end - 1]))
            item->inner.end = --item->whole.end;
    } else if (start + 1 < end && strchr("\"'", content[start])) {
        item->inner = (text_span){start + 1, end - 1};
    }
    return STAMPEDE_OK;
}

static stampede_status new_item(tree_reader *self, yaml_item **item) {
    *item = arena_take(self->pool, 1, sizeof **item);
    if (!*item)
        return NO_MEMORY(self->error);
    **item = (yaml_item){.line = (int)self->event.start_mark.line + 1, .value = "", .size = 1};
    return STAMPEDE_OK;
}

static stampede_status read_item(tree_reader *self, int depth, const yaml_item **read);

static stampede_status read_key(tree_reader *self, name_index *keys, const yaml_item **read) {
    if (self->event.type != YAML_SCALAR_EVENT || self->event.data.scalar.length == 0)
        return REFUSE(self, "a key must be a plain name. Write 'key: value'.");
    yaml_item *key;
    TRY(new_item(self, &key));
    TRY(read_scalar(self, key));
    *read = key;
    if (name_index_find(keys, 0, key->value) >= 0)
        return REFUSE(self, "'%.100s' is set twice. Keep one.", key->value);
    TRY(name_index_add(self->pool, keys, 0, key->value, 0, self->error));
    return advance(self);
}

static stampede_status add_entry(tree_reader *self, yaml_item *item, yaml_entry entry) {
    ARENA_ADD(self->pool, item->entries, item->count, self->error, entry);
    return STAMPEDE_OK;
}

// `<<` names a map or a list of maps, and the earliest that has a key gives its value.
static stampede_status add_merged(tree_reader *self, yaml_item *map, name_index *keys,
                                  yaml_entry merge) {
    const bool is_list = merge.value->type == ITEM_LIST;
    for (int i = 0; i < (is_list ? merge.value->count : 1); i++) {
        const yaml_item *from = is_list ? merge.value->entries[i].value : merge.value;
        if (from->type != ITEM_MAP)
            return at_line(self, (size_t)merge.key->line - 1,
                           BAD_INPUT(self->error,
                                     "'<<' takes keys, not a value. Write '<<: *name', "
                                     "and mark a section with &name."));
        for (int k = 0; k < from->count; k++) {
            const char *key = from->entries[k].key->value;
            if (name_index_find(keys, 0, key) >= 0)
                continue;
            TRY(name_index_add(self->pool, keys, 0, key, 0, self->error));
            TRY(add_entry(self, map, from->entries[k]));
        }
    }
    return STAMPEDE_OK;
}

// Puts in the place of `<<` those of its entries whose keys are not among the map's own `keys`.
static stampede_status merge_entries(tree_reader *self, yaml_item *map, name_index *keys) {
    const yaml_item written = *map;
    map->entries = NULL;
    map->count = 0;
    for (int i = 0; i < written.count; i++) {
        const yaml_entry entry = written.entries[i];
        TRY(strcmp(entry.key->value, "<<") == 0 ? add_merged(self, map, keys, entry)
                                                : add_entry(self, map, entry));
    }
    return STAMPEDE_OK;
}

static stampede_status read_entries(tree_reader *self, yaml_item *item, int depth) {
    if (depth == MAX_YAML_DEPTH)
        return REFUSE(self, "this nests more than %d deep. Check the indentation.", MAX_YAML_DEPTH);
    const bool is_map = item->type == ITEM_MAP;
    name_index keys = {0};
    for (;;) {
        TRY(advance(self));
        if (self->event.type == YAML_MAPPING_END_EVENT ||
            self->event.type == YAML_SEQUENCE_END_EVENT)
            return is_map && name_index_find(&keys, 0, "<<") >= 0 ? merge_entries(self, item, &keys)
                                                                  : STAMPEDE_OK;
        yaml_entry entry = {0};
        if (is_map)
            TRY(read_key(self, &keys, &entry.key));
        if (entry.key && item->count == 0)
            item->whole = entry.key->whole;
        TRY(read_item(self, depth + 1, &entry.value));
        const yaml_item *before = item->count > 0 ? item->entries[item->count - 1].value : NULL;
        if (entry.key && before && entry.value->type == ITEM_EMPTY &&
            is_digit(entry.key->value[0]) && yaml_are_glued(before, entry.key))
            return REFUSE(self,
                          "in braces, the comma in '%.40s,%.40s' ends the value. Write numbers "
                          "like 1024 and 0.5.",
                          before->value, entry.key->value);
        item->size += entry.value->size;
        if (item->size > MAX_YAML_ITEMS)
            return REFUSE(self,
                          "there are more than %d values, counting what aliases stand for. "
                          "Use fewer.",
                          MAX_YAML_ITEMS);
        TRY(add_entry(self, item, entry));
    }
}

static stampede_status read_alias(tree_reader *self, const yaml_item **read) {
    const char *name = (const char *)self->event.data.alias.anchor;
    const int anchor = name_index_find_exact(&self->anchors, name, strlen(name));
    if (anchor < 0)
        return REFUSE(self, "*%.100s names no earlier value. Mark one with &%.100s.", name, name);
    *read = self->anchored[anchor].value;
    return STAMPEDE_OK;
}

// Reads the value that starts at the current event. Its anchor counts only once it has ended, so
// nothing can hold itself.
static stampede_status read_item(tree_reader *self, int depth, const yaml_item **read) {
    const yaml_event_t *event = &self->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(self, read);
    const bool is_scalar = event->type == YAML_SCALAR_EVENT;
    const bool is_map = event->type == YAML_MAPPING_START_EVENT;
    const yaml_char_t *mark = is_scalar ? event->data.scalar.anchor
                              : is_map  ? event->data.mapping_start.anchor
                                        : event->data.sequence_start.anchor;
    const char *anchor = mark ? arena_format(self->pool, "%s", (const char *)mark) : NULL;
    if (mark && !anchor)
        return NO_MEMORY(self->error);
    yaml_item *item;
    TRY(new_item(self, &item));
    *read = item;
    if (!is_scalar) {
        item->type = is_map ? ITEM_MAP : ITEM_LIST;
        item->is_flow = is_map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                               : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    }
    if (!is_null(event))
        TRY(is_scalar ? read_scalar(self, item) : read_entries(self, item, depth));
    if (!anchor)
        return STAMPEDE_OK;
    TRY(name_index_set_exact(self->pool, &self->anchors, anchor, strlen(anchor), self->anchor_count,
                             self->error));
    yaml_entry *added;
    ARENA_APPEND(self->pool, self->anchored, self->anchor_count, added, self->error);
    added->value = item;
    return STAMPEDE_OK;
}

static stampede_status read_stream(tree_reader *self, const yaml_item **root) {
    static const yaml_item nothing = {.line = 1, .value = ""};
    *root = &nothing;
    for (;;) {
        TRY(advance(self));
        const yaml_event_type_t type = self->event.type;
        if (type == YAML_STREAM_END_EVENT)
            return STAMPEDE_OK;
        if (type == YAML_STREAM_START_EVENT || type == YAML_DOCUMENT_START_EVENT ||
            type == YAML_DOCUMENT_END_EVENT || is_null(&self->event))
            continue;
        if (*root != &nothing)
            return REFUSE(self, "a second YAML document starts here. Remove the '---' above it.");
        TRY(read_item(self, 0, root));
    }
}

static stampede_status read_root(tree_reader *self, const yaml_item **root) {
    // libyaml compares each of these with all the others.
    int directives = 0;
    for (const char *at = self->content; (at = strchr(at, '%')); at++)
        directives += strncmp(at, "%TAG", 4) == 0;
    if (directives > MAX_TAG_LINES)
        return REFUSE(self, "there are more than %d %%TAG lines. Remove them.", MAX_TAG_LINES);
    if (!yaml_parser_initialize(&self->parser))
        return NO_MEMORY(self->error);
    yaml_parser_set_input_string(&self->parser, (const unsigned char *)self->content,
                                 strlen(self->content));
    // Told the encoding, it does not skip a byte order mark unseen, which would shift the columns.
    yaml_parser_set_encoding(&self->parser, YAML_UTF8_ENCODING);
    const stampede_status status = read_stream(self, root);
    yaml_event_delete(&self->event);
    yaml_parser_delete(&self->parser);
    return status;
}

stampede_status yaml_read_tree(arena *pool, const char *name, const char *content,
                               const yaml_item **root, stampede_error *error) {
    return read_root(&(tree_reader){pool, name, content, .is_file = true, .error = error}, root);
}

stampede_status yaml_read_option(arena *pool, const char *name, const char *content,
                                 const yaml_item **root, stampede_error *error) {
    return read_root(&(tree_reader){pool, name, content, .error = error}, root);
}

const yaml_entry *yaml_find(const yaml_item *map, const char *key) {
    for (int i = 0; map->type == ITEM_MAP && i < map->count; i++) {
        if (same_name(map->entries[i].key->value, key))
            return map->entries[i].value->type == ITEM_EMPTY ? NULL : &map->entries[i];
    }
    return NULL;
}

// Adds a stretch in which every '#' starts a comment. A line with nothing else on it goes too.
static void add_uncommented(const char *at, const char *end, text *out) {
    for (const char *mark; (mark = memchr(at, '#', (size_t)(end - at)));) {
        text_add_bytes(out, at, (size_t)(mark - at));
        while (out->length > 0 && strchr(" \t", out->chars[out->length - 1]))
            out->chars[--out->length] = '\0';
        const bool alone = out->length == 0 || out->chars[out->length - 1] == '\n';
        const char *line_end = memchr(mark, '\n', (size_t)(end - mark));
        at = line_end ? line_end + alone : end;
    }
    text_add_bytes(out, at, (size_t)(end - at));
}

void yaml_drop_comments(const char *content, text *out) {
    tree_reader self = {.content = content};
    if (!yaml_parser_initialize(&self.parser)) {
        out->failed = true;
        return;
    }
    yaml_parser_set_input_string(&self.parser, (const unsigned char *)content, strlen(content));
    yaml_parser_set_encoding(&self.parser, YAML_UTF8_ENCODING);
    const char *done = content;
    for (bool more = true; more;) {
        yaml_token_t found;
        out->failed |= !yaml_parser_scan(&self.parser, &found);
        more = !out->failed && found.type != YAML_STREAM_END_TOKEN;
        if (more && (found.type == YAML_SCALAR_TOKEN || found.type == YAML_TAG_TOKEN)) {
            const char *start = content + offset_of(&self, found.start_mark);
            const char *end = content + offset_of(&self, found.end_mark);
            if (*start == '|' || *start == '>') // a block's heading may have a comment
                start += strcspn(start, "\n");
            add_uncommented(done, start, out);
            text_add_bytes(out, start, (size_t)(end - start));
            done = end;
        }
        yaml_token_delete(&found);
    }
    add_uncommented(done, done + strlen(done), out);
    yaml_parser_delete(&self.parser);
}

// Reads conditions and formulas, such as "seen and stamina > 0.5 (0.2..0.9)". It reads the file's
// own bytes, so that each range knows where its tuned value goes.
#include "host/base/characters.h"
#include "host/base/suggest.h"
#include "host/controllers/behaviour/reader.h"

#define BLANKS " \t\n"

enum {
    MAX_NESTING = 32,
    MAX_NAME_LENGTH = 200,
    FALSE = 0, // the first two parts
    TRUE = 1,
};

typedef struct {
    behaviour_reader *in;
    const yaml_entry *entry;
    expression_use use;
    int state;
    const char *start; // of a copy of the value as it is written
    const char *at;
    int nesting;
} parser;

static const struct {
    const char *name;
    int operation, operand_count;
} functions[] = {
    {"abs", MACHINE_ABS, 1},     {"min", MACHINE_MIN, 2},     {"max", MACHINE_MAX, 2},
    {"clamp", MACHINE_CLAMP, 3}, {"floor", MACHINE_FLOOR, 1}, {"sqrt", MACHINE_SQRT, 1},
    {"sin", MACHINE_SIN, 1},     {"cos", MACHINE_COS, 1},     {"atan2", MACHINE_ATAN2, 2},
    {"if", MACHINE_CHOOSE, 3},
};

static const char *const reserved[] = {"seconds", "done", "true", "false", "and", "or", "not"};

static size_t offset_here(const parser *self, const char *at) {
    return self->entry->value->inner.start + (size_t)(at - self->start);
}

static const char *content_of(const behaviour_reader *in) {
    return in->own->files[in->file].content;
}

static int line_here(const parser *self) {
    const yaml_item *item = self->entry->value;
    const char *content = content_of(self->in);
    int line = item->line;
    for (size_t i = item->whole.start; i < offset_here(self, self->at); i++)
        line += content[i] == '\n';
    return line;
}

#define REFUSE_HERE(self, ...) REFUSE((self)->in, line_here(self), __VA_ARGS__)

// As word processors put them: the dashes, quotes and operators from U+2000 to U+2FFF, and the
// signs of multiplication and division. With no task, each would pass for a letter of a sense's
// name.
static bool is_typeset_sign(const char *at) {
    return *at == '\xe2' || strncmp(at, "×", 2) == 0 || strncmp(at, "÷", 2) == 0;
}

static stampede_status unexpected(parser *self, const char *remedy) {
    if (is_typeset_sign(self->at))
        remedy = "Type signs as - * / <= >= and !=.";
    const int length = (int)strcspn(self->at, BLANKS);
    if (length == 0)
        return REFUSE_HERE(self, "'%.200s' ends too soon. %s", self->entry->value->value, remedy);
    return REFUSE_HERE(self, "'%.*s' is out of place in '%.200s'. %s", length < 40 ? length : 40,
                       self->at, self->entry->value->value, remedy);
}

static stampede_status check_room(behaviour_reader *in, int line) {
    if (in->own->part_count + in->name_uses == MAX_EXPRESSION_PARTS)
        return REFUSE(in, line,
                      "the expressions have more than %d numbers, names and operators in all. "
                      "Name what repeats under 'let'.",
                      MAX_EXPRESSION_PARTS);
    return STAMPEDE_OK;
}

stampede_status expression_add(behaviour_reader *in, int line, expression_part part,
                               int *expression) {
    behaviour *own = in->own;
    TRY(check_room(in, line));
    expression_part *added;
    *expression = own->part_count;
    ARENA_APPEND(&in->self->pool, own->parts, own->part_count, added, in->error);
    *added = part;
    return STAMPEDE_OK;
}

static stampede_status add(parser *self, int operation, int a, int b, int c, int *made) {
    return expression_add(self->in, self->entry->value->line,
                          (expression_part){operation, {a, b, c}}, made);
}

static stampede_status add_number(parser *self, float number, int *made) {
    return expression_add(self->in, self->entry->value->line,
                          (expression_part){PART_NUMBER, .number = number}, made);
}

static size_t name_length(const char *at) {
    size_t length = 0;
    while ((is_letter(at[length]) && !is_typeset_sign(at + length)) ||
           (length > 0 && is_digit(at[length])))
        length++;
    return length;
}

static void skip(parser *self, size_t length) {
    self->at += length;
    self->at += strspn(self->at, BLANKS);
}

static bool take(parser *self, const char *sign) {
    const bool there = strncmp(self->at, sign, strlen(sign)) == 0;
    if (there)
        skip(self, strlen(sign));
    return there;
}

static bool take_word(parser *self, const char *word) {
    const size_t length = name_length(self->at);
    char found[8] = "";
    memcpy(found, self->at, length < sizeof found ? length : 0);
    const bool there = same_name(found, word);
    if (there)
        skip(self, length);
    return there;
}

// ---- Numbers and ranges

// An underscore may stand between two of them.
static const char *skip_digits(const char *at) {
    while (is_digit(*at))
        at += at[1] == '_' && is_digit(at[2]) ? 2 : 1;
    return at;
}

static size_t number_length(const char *start) {
    const char *at = start + (*start == '-' || *start == '+');
    if (!is_digit(at[0]) && !(at[0] == '.' && is_digit(at[1])))
        return 0;
    at = skip_digits(at);
    if (at[0] == '.' && at[1] != '.')
        at = skip_digits(at + 1);
    if (*at == 'e' || *at == 'E') {
        const char *power = at + 1 + (at[1] == '-' || at[1] == '+');
        at = is_digit(*power) ? skip_digits(power) : at;
    }
    return (size_t)(at - start);
}

// `written` is where it stands in the file.
static stampede_status read_number(parser *self, float *number, text_span *written) {
    const size_t length = number_length(self->at);
    char chars[100];
    double value = 0.0;
    if (length == 0)
        return unexpected(self, "Write a range as 0.3 (0.1..0.9), or as 0.1..0.9.");
    format_into(chars, sizeof chars, "%.*s", (int)length, self->at);
    if (length >= sizeof chars || !parse_real(chars, &value) || fabs(value) > 1e30 ||
        (value != 0.0 && fabs(value) < 1e-30))
        return REFUSE_HERE(self, "%.40s is out of range. Give 0, or a size from 1e-30 to 1e30.",
                           chars);
    if (!self->in->origins[self->in->file].store)
        TRY(reader_at(self->in, line_here(self),
                      check_whole_in_float(chars, value, self->in->error)));
    *number = (float)value;
    *written = (text_span){offset_here(self, self->at), offset_here(self, self->at + length)};
    skip(self, length);
    return STAMPEDE_OK;
}

// From the dots on.
static stampede_status read_high_end(parser *self, number_range *range) {
    text_span written;
    if (strncmp(self->at, "...", 3) == 0 || !take(self, ".."))
        return unexpected(self, "Write a range with two dots, as in 0.3 (0.1..0.9).");
    TRY(read_number(self, &range->high, &written));
    range->end = written.end;
    if (!(range->high - range->low >= 1e-20f))
        return REFUSE_HERE(self, "the range %s..%s is empty. Put the lower end first.",
                           show_float(range->low).chars, show_float(range->high).chars);
    return STAMPEDE_OK;
}

// A range that an alias repeats, or whose file is used twice, is still one gene.
static stampede_status add_range(parser *self, number_range range, int *made) {
    behaviour *own = self->in->own;
    int index = 0;
    while (index < own->range_count && (own->ranges[index].file != range.file ||
                                        own->ranges[index].written.start != range.written.start))
        index++;
    if (index == MAX_RANGES)
        return REFUSE_HERE(self, "there are more than %d ranges. Fix some numbers.", MAX_RANGES);
    if (index == own->range_count) {
        ARENA_ADD(&self->in->self->pool, own->ranges, own->range_count, self->in->error, range);
    }
    return add(self, PART_RANGE, index, 0, 0, made);
}

static stampede_status read_number_or_range(parser *self, int *made) {
    number_range range = {.file = self->in->file,
                          .state = self->in->own->states[self->state].path,
                          .key = self->entry->key->value};
    TRY(read_number(self, &range.start, &range.written));
    if (*self->at == '.') {
        range.low = range.start;
        range.written.end = range.written.start;
        TRY(read_high_end(self, &range));
        range.start = range.low; // so that range_value rounds the middle
        range.start = range_value(&range, 0.5f * range.low + 0.5f * range.high);
        return add_range(self, range, made);
    }
    if (!take(self, "("))
        return add_number(self, range.start, made);
    text_span low;
    TRY(read_number(self, &range.low, &low));
    TRY(read_high_end(self, &range));
    if (range.start < range.low || range.start > range.high)
        return REFUSE_HERE(self, "%s is outside its range, %s..%s. Move it, or widen the range.",
                           show_float(range.start).chars, show_float(range.low).chars,
                           show_float(range.high).chars);
    range.end = offset_here(self, self->at + 1);
    return take(self, ")") ? add_range(self, range, made) : unexpected(self, "Close the range.");
}

// ---- Names

static bool is_reserved(const char *name) {
    bool found = false;
    for (int i = 0; i < COUNT_OF(reserved); i++)
        found |= same_name(name, reserved[i]);
    return found;
}

stampede_status expression_check_name(behaviour_reader *in, const yaml_item *name) {
    const size_t length = name_length(name->value);
    if (length == 0 || length > MAX_NAME_LENGTH || name->value[length] || is_reserved(name->value))
        return REFUSE(in, name->line,
                      "'%.100s' cannot be a name here. Use letters, digits and '_', start with a "
                      "letter, and avoid seconds, done, true, false, and, or and not.",
                      name->value);
    return STAMPEDE_OK;
}

stampede_status expression_read_names(behaviour_reader *in, const yaml_entry *entry) {
    TRY(reader_expect(in, entry, ITEM_MAP, "'name: formula' for each name"));
    const yaml_item *map = entry->value;
    arena *pool = &in->self->pool;
    name_table *names = &in->names;
    *names = (name_table){map, .expressions = arena_take(pool, (size_t)map->count, sizeof(int))};
    if (!names->expressions)
        return NO_MEMORY(in->error);
    for (int i = 0; i < map->count; i++) {
        const yaml_item *name = map->entries[i].key;
        TRY(expression_check_name(in, name));
        if (in->has_task && port_find(&in->senses, name->value) >= 0)
            return REFUSE(in, name->line, "'%s' is a sense already. Choose another name.",
                          name->value);
        TRY(name_index_add(pool, &names->places, 0, name->value, i, in->error));
    }
    for (; names->count < map->count; names->count++)
        TRY(expression_read(in, &map->entries[names->count], TIMELESS, 0,
                            &names->expressions[names->count]));
    return STAMPEDE_OK;
}

static bool has_script(const behaviour *own, int state) {
    bool found = false;
    for (int inner = state; inner < own->states[state].end; inner++)
        found |= own->states[inner].step_count > 0;
    return found;
}

static stampede_status read_time(parser *self, const char *name, int *made) {
    behaviour_reader *in = self->in;
    if (in->has_task && port_find(&in->senses, name) >= 0)
        return REFUSE_HERE(self,
                           "'%s' has a meaning of its own here, and is also a sense of the "
                           "task. Rename the sense.",
                           name);
    in->reads_time = true;
    if (same_name(name, "seconds") && self->use != TIMELESS)
        return add(self, self->use == TO_ACT ? PART_SECONDS : PART_SECONDS_BEFORE, self->state, 0,
                   0, made);
    if (same_name(name, "seconds"))
        return REFUSE_HERE(self, "'seconds' is the time in a state, and has no meaning here. Use "
                                 "it under 'go_to', 'do' or 'weight'.");
    if (self->use != TO_LEAVE || !has_script(in->own, self->state))
        return REFUSE_HERE(self, "'done' says that a script has ended, so it belongs under the "
                                 "'go_to' of a state that has one, or holds one. Use 'seconds'.");
    return add(self, PART_DONE, self->state, 0, 0, made);
}

static stampede_status refuse_name(parser *self, const char *name) {
    const behaviour_reader *in = self->in;
    suggestion hint = {.wanted = name};
    for (int i = 0; i < in->senses.count; i++)
        suggestion_offer(&hint, in->senses.items[i].name);
    for (int i = 0; i < in->names.count; i++)
        suggestion_offer(&hint, in->names.map->entries[i].key->value);
    suggestion_offer(&hint, "seconds");
    return REFUSE_HERE(self, "the task has no sense '%s'. %s", name, suggestion_remedy(&hint));
}

static stampede_status read_name(parser *self, const char *name, int *made) {
    behaviour_reader *in = self->in;
    if (same_name(name, "seconds") || same_name(name, "done"))
        return read_time(self, name, made);
    const int place = name_index_find(&in->names.places, 0, name);
    if (place >= in->names.count)
        return REFUSE_HERE(self, "'%s' is used before 'let' has defined it. Move it up.", name);
    if (place >= 0 || same_name(name, "true") || same_name(name, "false")) {
        *made = place >= 0 ? in->names.expressions[place] : same_name(name, "true") ? TRUE : FALSE;
        TRY(check_room(in, self->entry->value->line));
        in->name_uses++;
        return STAMPEDE_OK;
    }
    if (is_reserved(name))
        return unexpected(self, "Put a sense, a number or a bracket here.");
    if (in->has_task && port_find(&in->senses, name) < 0)
        return refuse_name(self, name);
    int sense;
    const stampede_status status = reader_sense(in, UNLIMITED_PORT(name), &sense);
    return status == STAMPEDE_OK ? add(self, PART_SENSE, sense, 0, 0, made)
                                 : reader_at(in, line_here(self), status);
}

// ---- Operators, from the tightest to the loosest

static stampede_status read_either(parser *self, int *made);

static stampede_status read_call(parser *self, const char *name, int *made) {
    int function = 0;
    while (function < COUNT_OF(functions) && !same_name(functions[function].name, name))
        function++;
    if (function == COUNT_OF(functions)) {
        suggestion hint = {.wanted = name};
        for (int i = 0; i < COUNT_OF(functions); i++)
            suggestion_offer(&hint, functions[i].name);
        return REFUSE_HERE(self, "there is no function '%s'. %s", name, suggestion_remedy(&hint));
    }
    int operands[3] = {0};
    const int count = functions[function].operand_count;
    for (int i = 0; i < count; i++) {
        TRY(read_either(self, &operands[i]));
        if (!take(self, i + 1 < count ? "," : ")"))
            return REFUSE_HERE(self,
                               "'%s' takes %d value%s in brackets. Between { and }, put quotes "
                               "round a formula that has a comma.",
                               name, count, count > 1 ? "s" : "");
    }
    return add(self, functions[function].operation, operands[0], operands[1], operands[2], made);
}

static stampede_status read_atom(parser *self, int *made) {
    *made = FALSE;
    if (number_length(self->at) > 0)
        return read_number_or_range(self, made);
    if (take(self, "(")) {
        TRY(read_either(self, made));
        return take(self, ")") ? STAMPEDE_OK : unexpected(self, "Close the bracket.");
    }
    const size_t length = name_length(self->at);
    if (length == 0 || length > MAX_NAME_LENGTH)
        return unexpected(self, *self->at == '!' ? "Write 'not'."
                                                 : "Put a sense, a number or a bracket here.");
    char name[MAX_NAME_LENGTH + 1];
    format_into(name, sizeof name, "%.*s", (int)length, self->at);
    if (self->at[length + strspn(self->at + length, BLANKS)] == '(' && !is_reserved(name)) {
        skip(self, length);
        take(self, "(");
        return read_call(self, name, made);
    }
    TRY(read_name(self, name, made));
    skip(self, length);
    return STAMPEDE_OK;
}

static stampede_status read_signed(parser *self, int *made) {
    if (number_length(self->at) > 0 || !take(self, "-"))
        return read_atom(self, made);
    TRY(read_atom(self, made));
    return add(self, MACHINE_SUBTRACT, FALSE, *made, 0, made);
}

static stampede_status read_product(parser *self, int *made) {
    TRY(read_signed(self, made));
    for (bool times; (times = take(self, "*")) || take(self, "/");) {
        int right = 0;
        TRY(read_signed(self, &right));
        TRY(add(self, times ? MACHINE_MULTIPLY : MACHINE_DIVIDE, *made, right, 0, made));
    }
    return STAMPEDE_OK;
}

static stampede_status read_sum(parser *self, int *made) {
    TRY(read_product(self, made));
    for (bool plus; (plus = take(self, "+")) || take(self, "-");) {
        int right = 0;
        TRY(read_product(self, &right));
        TRY(add(self, plus ? MACHINE_ADD : MACHINE_SUBTRACT, *made, right, 0, made));
    }
    return STAMPEDE_OK;
}

// Every comparison with NaN is false.
static stampede_status read_comparison(parser *self, int *made) {
    static const struct {
        const char *sign;
        int operation;
        bool forwards, backwards;
    } comparisons[] = {
        {">=", MACHINE_AT_LEAST, true, false}, {"<=", MACHINE_AT_LEAST, false, true},
        {"==", MACHINE_AT_LEAST, true, true},  {"=", MACHINE_AT_LEAST, true, true},
        {"!=", MACHINE_ABOVE, true, true},     {">", MACHINE_ABOVE, true, false},
        {"<", MACHINE_ABOVE, false, true},
    };
    int left = 0;
    int right = 0;
    TRY(read_sum(self, &left));
    *made = left;
    int i = 0;
    while (i < COUNT_OF(comparisons) && !take(self, comparisons[i].sign))
        i++;
    if (i == COUNT_OF(comparisons))
        return STAMPEDE_OK;
    TRY(read_sum(self, &right));
    const int operation = comparisons[i].operation;
    if (comparisons[i].forwards)
        TRY(add(self, operation, left, right, 0, made));
    const int forwards = *made;
    if (comparisons[i].backwards)
        TRY(add(self, operation, right, left, 0, made));
    if (!comparisons[i].forwards || !comparisons[i].backwards)
        return STAMPEDE_OK;
    return operation == MACHINE_AT_LEAST ? add(self, MACHINE_CHOOSE, forwards, *made, FALSE, made)
                                         : add(self, MACHINE_CHOOSE, forwards, TRUE, *made, made);
}

static stampede_status read_negation(parser *self, int *made) {
    int count = 0;
    while (take_word(self, "not"))
        count++;
    TRY(read_comparison(self, made));
    if (count == 0)
        return STAMPEDE_OK;
    return add(self, MACHINE_CHOOSE, *made, count % 2 ? FALSE : TRUE, count % 2 ? TRUE : FALSE,
               made);
}

static stampede_status read_both(parser *self, int *made) {
    TRY(read_negation(self, made));
    while (take_word(self, "and")) {
        int right = 0;
        TRY(read_negation(self, &right));
        TRY(add(self, MACHINE_ABOVE, right, FALSE, 0, &right));
        TRY(add(self, MACHINE_CHOOSE, *made, right, FALSE, made));
    }
    return STAMPEDE_OK;
}

static stampede_status read_either(parser *self, int *made) {
    if (++self->nesting > MAX_NESTING)
        return REFUSE_HERE(self, "brackets nest more than %d deep. Name a part under 'let'.",
                           MAX_NESTING);
    TRY(read_both(self, made));
    while (take_word(self, "or")) {
        int right = 0;
        TRY(read_both(self, &right));
        TRY(add(self, MACHINE_ABOVE, right, FALSE, 0, &right));
        TRY(add(self, MACHINE_CHOOSE, *made, TRUE, right, made));
    }
    self->nesting--;
    return STAMPEDE_OK;
}

static stampede_status read_whole(parser *self, int *expression) {
    skip(self, 0);
    TRY(read_either(self, expression));
    if (!*self->at)
        return STAMPEDE_OK;
    return unexpected(self, strchr("&|<>=", *self->at) ? "Join conditions with 'and' or 'or'."
                            : *self->at == ',' ? "Write decimals as 0.5, and join conditions with "
                                                 "'and' or 'or'."
                                               : "Put an operator before it, or remove it.");
}

stampede_status expression_read(behaviour_reader *in, const yaml_entry *entry, expression_use use,
                                int state, int *expression) {
    TRY(reader_expect(in, entry, ITEM_SCALAR,
                      "a number, a condition such as 'seen and stamina > 0.5', or a range such as "
                      "'0.3 (0.1..0.9)'"));
    const text_span inner = entry->value->inner;
    text copy = {0};
    text_add_bytes(&copy, content_of(in) + inner.start, inner.end - inner.start);
    parser self = {in, entry, use, state, text_string(&copy), text_string(&copy)};
    const stampede_status status =
        copy.failed ? NO_MEMORY(in->error) : read_whole(&self, expression);
    text_destroy(&copy);
    return status;
}

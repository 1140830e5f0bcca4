#include "host/export/identifiers.h"

#include <string.h>

#include "host/base/characters.h"

unsigned take_character(const char **at) {
    unsigned code = (unsigned char)*(*at)++;
    if (code < 0x80)
        return code;
    code &= code < 0xe0 ? 0x1fU : code < 0xf0 ? 0x0fU : 0x07U;
    for (; (**at & 0xc0) == 0x80; ++*at)
        code = code << 6 | ((unsigned)**at & 0x3fU);
    return code;
}

char *identifier_of(arena *pool, const char *name, size_t length, identifier_case style) {
    text made = {0};
    bool starts_word = true;
    for (const char *at = name; at < name + length;) {
        const unsigned code = take_character(&at);
        const char *letter = code < 0x80 ? strchr(LETTERS, (int)code) : NULL;
        const bool parts = code < 0x80 && !letter && !is_digit((char)code);
        const bool between_digits =
            made.length > 0 && is_digit(made.chars[made.length - 1]) && is_digit(*at);
        if (code >= 0x80)
            text_add(&made, style == CASE_LOWER ? "u%04x" : "U%04X", code);
        else if (letter && (style != CASE_PASCAL || starts_word))
            text_add(&made, "%c",
                     LETTERS[(letter - LETTERS) % 26 + (style == CASE_LOWER ? 0 : 26)]);
        else if (!parts || style != CASE_PASCAL || between_digits)
            text_add(&made, "%c", parts ? '_' : (int)code);
        starts_word = parts;
    }
    char *copy = made.failed ? NULL : arena_copy(pool, text_string(&made), made.length);
    text_destroy(&made);
    return copy;
}

stampede_status identifiers_of_ports(arena *pool, const controller *owner, const port_list *ports,
                                     identifier_case style, const char ***names,
                                     stampede_error *error) {
    const char **made = *names = arena_take(pool, (size_t)ports->count, sizeof *made);
    for (int i = 0; made && i < ports->count; i++) {
        made[i] = identifier_of(pool, ports->items[i].name, strlen(ports->items[i].name), style);
        if (!made[i])
            return NO_MEMORY(error);
        for (int earlier = 0; earlier < i; earlier++) {
            if (strcmp(made[earlier], made[i]) == 0)
                return BAD_INPUT(error, "%s: '%s' and '%s' would have one name in %s. Rename one.",
                                 owner->name, ports->items[earlier].name, ports->items[i].name,
                                 style == CASE_PASCAL ? "C#" : "C");
        }
    }
    return made ? STAMPEDE_OK : NO_MEMORY(error);
}

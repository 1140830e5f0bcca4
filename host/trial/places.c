#include "host/trial/places.h"

#include <string.h>

source_place place_of_function(const task_code *code, const char *name) {
    const task_function *found = code_find(code, name);
    return found ? place_of(found->name) : (source_place){code->tokens->file, 1};
}

// Whether the token is the member's name, without the [3] of an array's element.
static bool names_member(const token *at, const char *member) {
    return tokens_match(at, &(token){.start = member, .length = (int)strcspn(member, "[")});
}

source_place place_of_member(const task_code *code, const char *structure, const char *member) {
    const token *at = code->tokens;
    while (at->length > 0 && !(token_is(at, structure) && token_is(at + 1, "{")))
        at++;
    while (at->length > 0 && member &&
           !(names_member(at, member) && token_is_among(at - 1, "( float")))
        at++;
    return at->length > 0 ? place_of(at) : place_of_function(code, "");
}

const token *find_member_use(const task_function *function, const char *member) {
    for (const token *at = function->open; at && at < function->close; at++) {
        if (names_member(at, member) && token_is_member(at))
            return at;
    }
    return NULL;
}

source_place place_of_use(const task_code *code, const char *function, const char *member) {
    const task_function *found = code_find(code, function);
    const token *use = member && found ? find_member_use(found, member) : NULL;
    return use ? place_of(use) : place_of_function(code, function);
}

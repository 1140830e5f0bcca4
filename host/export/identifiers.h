// Users' names as identifiers in generated code.
#ifndef HOST_EXPORT_IDENTIFIERS_H
#define HOST_EXPORT_IDENTIFIERS_H

#include "host/controllers/controller.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME_CHARACTERS LETTERS "0123456789_"

typedef enum {
    CASE_LOWER,  // ray_left_1
    CASE_UPPER,  // RAY_LEFT_1
    CASE_PASCAL, // RayLeft1
} identifier_case;

// Gives the character of UTF-8 at *at, and moves past it.
unsigned take_character(const char **at);
// A character beyond ASCII becomes its code, as in U901F, since compilers differ on which of them a
// name may hold. Anything else that cannot be in a name parts two words. Null if there is no
// memory.
char *identifier_of(arena *pool, const char *name, size_t length, identifier_case style);
// Gives one for each port, and refuses two that are the same.
stampede_status identifiers_of_ports(arena *pool, const controller *owner, const port_list *ports,
                                     identifier_case style, const char ***names,
                                     stampede_error *error);

#endif

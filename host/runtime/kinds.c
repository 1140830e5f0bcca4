#include "host/runtime/model.h"

// One row for each kind of controller, which defines stampede_NAME_kind.
#define KINDS(ROW) ROW(mlp) ROW(fuzzy) ROW(qtable) ROW(vector) ROW(tree) ROW(behaviour)

#define DECLARE(name) extern const runtime_kind stampede_##name##_kind;
#define ADDRESS(name) &stampede_##name##_kind,
KINDS(DECLARE)
const runtime_kind *const stampede_kinds[] = {KINDS(ADDRESS) NULL};

// What the two readers of YAML share: config.c, and yaml_tree.c, which defines these.
#ifndef HOST_BASE_YAML_SYNTAX_H
#define HOST_BASE_YAML_SYNTAX_H

#include <yaml.h>

#include "host/base/yaml_tree.h"

// Where a parser that has failed went wrong.
yaml_mark_t syntax_fault_mark(const yaml_parser_t *parser);
// The message for it, which does not say where.
stampede_status syntax_refuse(const yaml_parser_t *parser, stampede_error *error);
bool syntax_is_null(const yaml_event_t *scalar);

#endif

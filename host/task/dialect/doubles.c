// Spells out each operation on a double, and each conversion, for kernels/base/doubles.h.
#include "host/task/dialect/write.h"

static const char *operation_name(const token *sign) {
    static const char *const names[][2] = {
        {"+ +=", "ADD"}, {"- -=", "SUBTRACT"}, {"* *=", "MULTIPLY"}, {"/ /=", "DIVIDE"},
        {"<", "LESS"},   {">", "MORE"},        {"<=", "AT_MOST"},    {">=", "AT_LEAST"},
        {"==", "SAME"},  {"!=", "DIFFERENT"}};
    for (int i = 0; i < COUNT_OF(names); i++) {
        if (token_is_among(sign, names[i][0]))
            return names[i][1];
    }
    return "NEEDS_INTEGERS";
}

// Gives "(" if no double is made or unmade.
static const char *conversion(task_writer *self, const c_type *from, const c_type *to) {
    if (!type_is_arithmetic(from) || !type_is_arithmetic(to) ||
        (from->kind == TYPE_DOUBLE) == (to->kind == TYPE_DOUBLE))
        return "(";
    const c_type *other = to->kind == TYPE_DOUBLE ? from : to;
    return edit_format(self, "STAMPEDE_DOUBLE_%s_%s(", other == from ? "OF" : "TO",
                       other->kind == TYPE_FLOAT                 ? "FLOAT"
                       : other->kind == TYPE_BOOL && other == to ? "BOOL"
                       : other->is_unsigned                      ? "UNSIGNED"
                                                                 : "SIGNED");
}

void edit_double_conversion(task_writer *self, const c_node *node) {
    const char *opening = node->wanted ? conversion(self, node->type, node->wanted) : "(";
    if (opening[1])
        edit_wrap(self, RANGE(node), edit_format(self, "%s(", opening), "))");
}

static void edit_assignment(task_writer *self, const c_node *node) {
    const c_type *type = node->left->type;
    const char *target = edit_read(self, RANGE(node->left));
    const char *value = edit_read(self, RANGE(node->right));
    const bool once = node->left->has_effect;
    const char *place = once ? "*stampede_place_" : target;
    const char *change =
        edit_format(self, "%s = %sSTAMPEDE_DOUBLE_%s(%s%s), (%s)))", place,
                    conversion(self, node->working, type), operation_name(node->sign),
                    conversion(self, type, node->working), place, value);
    edit_replace(self, RANGE(node),
                 once ? edit_format(self, "({ __typeof__(&%s) stampede_place_ = &%s; %s; })",
                                    target, target, change)
                      : change);
}

void edit_double_operation(task_writer *self, const c_node *node) {
    const bool works_in_double = node->working && node->working->kind == TYPE_DOUBLE;
    if (node->kind == EXPR_BINARY && works_in_double) {
        edit_respell(self, node->sign, "), (");
        edit_wrap(self, RANGE(node),
                  edit_format(self, "STAMPEDE_DOUBLE_%s((", operation_name(node->sign)), "))");
    } else if (node->kind == EXPR_ASSIGN && works_in_double) {
        edit_assignment(self, node);
    } else if (node->kind == EXPR_STEP && node->type->kind == TYPE_DOUBLE) {
        edit_respell(self, node->sign, "");
        edit_wrap(self, RANGE(node), "stampede_double_step_(&(",
                  edit_format(self, "), %c1, %d)", node->sign->start[0], node->sign == node->last));
    } else if (node->kind == EXPR_UNARY && node->type->kind == TYPE_DOUBLE &&
               token_is(node->sign, "-")) {
        edit_respell(self, node->sign, "");
        edit_wrap(self, RANGE(node), "STAMPEDE_DOUBLE_NEGATE((", "))");
    }
}

#include "host/controllers/fuzzy_program.h"

#include "kernels/controllers/fuzzy.h"

// Register 0 is an input, so 0 also serves as "not worked out yet" and as an unused operand.
typedef struct {
    arena *pool;
    const rule_base *base;
    fuzzy_program *program;
    bool failed;
    int zero;
    int next_value;
    int inputs[MAX_FUZZY_VARIABLES];  // by variable
    int weights[MAX_FUZZY_VARIABLES]; // an output's sum of degrees so far
    int sums[MAX_FUZZY_VARIABLES];    // and of degrees times constants
    int (*memberships)[MAX_FUZZY_TERMS];
} fuzzy_compiler;

// Adds an instruction, and gives its register.
static int add(fuzzy_compiler *out, fuzzy_instruction instruction) {
    fuzzy_program *program = out->program;
    fuzzy_instruction *grown =
        arena_grow(out->pool, program->instructions, program->instruction_count, sizeof *grown);
    if (!grown) {
        out->failed = true;
        return 0;
    }
    program->instructions = grown;
    grown[program->instruction_count] = instruction;
    return program->input_count + program->value_count + program->instruction_count++;
}

static int combine(fuzzy_compiler *out, int operation, int a, int b) {
    return add(out, (fuzzy_instruction){operation, .a = a, .b = b});
}

static int apply(fuzzy_compiler *out, int operation, int a, float p, float q) {
    return add(out, (fuzzy_instruction){operation, .a = a, .p = p, .q = q});
}

// One side of a set: 0 at `foot` and 1 at `top`, and not held within those.
static int side(fuzzy_compiler *out, int input, float foot, float top, bool rises) {
    if (isinf(foot))
        return apply(out, rises ? FUZZY_AT_LEAST : FUZZY_AT_MOST, input, foot, 0.0f);
    const float slope = 1.0f / (top - foot);
    if (!isfinite(slope))
        return apply(out, rises ? FUZZY_AT_LEAST : FUZZY_AT_MOST, input, top, 0.0f);
    return apply(out, FUZZY_SLOPE, input, foot, slope);
}

static int membership(fuzzy_compiler *out, int input, const fuzzy_term *term) {
    const float *at = term->points;
    int degree;
    if (term->shape == TERM_RAMP) {
        degree = side(out, input, at[0], at[1], at[0] < at[1]);
    } else {
        const bool box = term->shape == TERM_RECTANGLE;
        const int last = box ? 1 : term->shape == TERM_TRIANGLE ? 2 : 3;
        const int left = side(out, input, at[0], at[box ? 0 : 1], true);
        const int right = side(out, input, at[last], at[box ? last : last - 1], false);
        degree = combine(out, FUZZY_MINIMUM, left, right);
    }
    return apply(out, FUZZY_CLAMP, degree, 0.0f, 1.0f);
}

static int condition_degree(fuzzy_compiler *out, const fuzzy_block *block, const fuzzy_rule *rule,
                            int index) {
    const fuzzy_condition *condition = &rule->conditions[index];
    if (condition->kind != CONDITION_IS) {
        const int left = condition_degree(out, block, rule, condition->left);
        const int right = condition_degree(out, block, rule, condition->right);
        if (condition->kind == CONDITION_AND)
            return combine(out, block->product_and ? FUZZY_PRODUCT : FUZZY_MINIMUM, left, right);
        return combine(out, block->algebraic_or ? FUZZY_EITHER : FUZZY_MAXIMUM, left, right);
    }
    if (condition->term == ANY_TERM)
        return apply(out, FUZZY_CONSTANT, 0, condition->negated ? 0.0f : 1.0f, 0.0f);
    int *degree = &out->memberships[condition->variable][condition->term];
    if (*degree == 0)
        *degree = membership(out, out->inputs[condition->variable],
                             &out->base->variables[condition->variable].terms[condition->term]);
    return condition->negated ? combine(out, FUZZY_NOT, *degree, 0) : *degree;
}

static void compile_block(fuzzy_compiler *out, const fuzzy_block *block) {
    int able = out->zero;
    for (int i = 0; i < block->rule_count; i++) {
        const fuzzy_rule *rule = &block->rules[i];
        int degree = condition_degree(out, block, rule, rule->condition_count - 1);
        if (rule->weight != 1.0f)
            degree = apply(out, FUZZY_SLOPE, degree, 0.0f, rule->weight);
        if (block->first_count > 0) {
            // Counting the rules that could fire, not those that did, keeps the rules independent.
            const float least = fmaxf(block->first_degree, FUZZY_LEAST_DEGREE);
            const int before = able;
            able = add(out, (fuzzy_instruction){FUZZY_COUNT, degree, before, .p = least});
            degree = add(out, (fuzzy_instruction){FUZZY_IF_FIRST, degree, .c = before, .p = least,
                                                  .q = (float)block->first_count});
        }
        for (int k = 0; k < rule->conclusion_count; k++) {
            const int output = rule->conclusions[k].variable;
            out->weights[output] = combine(out, FUZZY_SUM, out->weights[output], degree);
            out->sums[output] =
                add(out, (fuzzy_instruction){FUZZY_ADD_SCALED, .a = degree, .b = out->next_value++,
                                             .c = out->sums[output]});
        }
    }
}

// A default of NaN must not reach a task, so it stands for the middle of the range.
static float fallback_of(const fuzzy_variable *output) {
    const float middle = 0.5f * output->low + 0.5f * output->high;
    return !isnan(output->fallback) ? output->fallback : isfinite(middle) ? middle : 0.0f;
}

static int locked(fuzzy_compiler *out, const fuzzy_variable *variable, int value) {
    return variable->lock_range ? apply(out, FUZZY_CLAMP, value, variable->low, variable->high)
                                : value;
}

stampede_status fuzzy_compile(arena *pool, const rule_base *base, fuzzy_program *program,
                              stampede_error *error) {
    fuzzy_compiler out = {.pool = pool, .base = base, .program = program};
    out.memberships = arena_take(pool, (size_t)base->variable_count, sizeof *out.memberships);
    if (!out.memberships)
        return NO_MEMORY(error);
    *program = (fuzzy_program){0};
    for (int i = 0; i < base->variable_count; i++)
        out.inputs[i] = base->variables[i].is_output ? 0 : program->input_count++;
    for (int i = 0; i < base->block_count; i++) {
        for (int rule = 0; rule < base->blocks[i].rule_count; rule++)
            program->value_count += base->blocks[i].rules[rule].conclusion_count;
    }
    out.next_value = program->input_count;
    out.zero = apply(&out, FUZZY_CONSTANT, 0, 0.0f, 0.0f);
    for (int i = 0; i < base->variable_count; i++) {
        out.weights[i] = out.sums[i] = out.zero;
        if (!base->variables[i].is_output)
            out.inputs[i] = locked(&out, &base->variables[i], out.inputs[i]);
    }
    for (int i = 0; i < base->block_count; i++)
        compile_block(&out, &base->blocks[i]);
    for (int i = 0, output = 0; i < base->variable_count; i++) {
        const fuzzy_variable *variable = &base->variables[i];
        if (!variable->is_output)
            continue;
        const int average =
            add(&out, (fuzzy_instruction){FUZZY_AVERAGE, .a = out.sums[i], .b = out.weights[i],
                                          .p = fallback_of(variable)});
        program->outputs[output++] = locked(&out, variable, average);
    }
    return out.failed ? NO_MEMORY(error) : STAMPEDE_OK;
}

#include "host/task/task.h"

#include <string.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/task/dialect/write.h"
#include "host/task/parameters.h"
#include "host/task/ranges.h"

// Where a declaration may stand.
typedef enum {
    AT_FILE_SCOPE,
    IN_PARAMETERS,
    IN_SENSES,
    IN_ACTIONS,
    IN_METRICS,
    SCOPE_COUNT,
} scope;

static const char *const scope_structs[SCOPE_COUNT] = {"", "stampede_parameters", "stampede_senses",
                                                       "stampede_actions", "stampede_metrics"};

static stampede_status add_port(task_reader *in, const declaration *found, port_list *ports,
                                const port *added) {
    if (port_fault(added))
        return token_refuse(found->start, in->error, "'%s' %s. Mend the declaration.", added->name,
                            port_fault(added));
    if (ports->count == MAX_PORTS || port_find(ports, added->name) >= 0)
        return token_refuse(found->start, in->error,
                            "a task has at most %d senses and as many actions, with different "
                            "names. Rename or remove '%s'.",
                            MAX_PORTS, added->name);
    return port_add(&in->task->pool, ports, added, in->error);
}

// The numbers are a range and then points, or only points if `ranged` is false.
static stampede_status add_single(task_reader *in, const declaration *found, port_list *ports,
                                  bool ranged) {
    float points[COUNT_OF(found->numbers)] = {0};
    for (int i = 0; i < found->count; i++)
        points[i] = (float)found->numbers[i];
    const int skipped = ranged ? 2 : 0;
    const port added = {found->name,
                        points[0],
                        points[ranged ? 1 : found->count - 1],
                        points + skipped,
                        found->count - skipped,
                        .field = found->name};
    return add_port(in, found, ports, &added);
}

static stampede_status add_array(task_reader *in, const declaration *found, port_list *ports) {
    int count = 0;
    TRY(declared_whole_number(in, found, 0, 1, MAX_PORTS, &count));
    for (int i = 0; i < count; i++) {
        char name[96];
        char field[96];
        format_into(name, sizeof name, "%s_%d", found->name, i);
        format_into(field, sizeof field, "%s[%d]", found->name, i);
        const port added = {name, (float)found->numbers[1], (float)found->numbers[2],
                            .field = field};
        TRY(add_port(in, found, ports, &added));
    }
    in->array_length = count;
    text_add(&in->array_lengths, "#define %s_LENGTH_%s %d\n",
             ports == &in->task->ports.senses ? "STAMPEDE_SENSE" : "STAMPEDE_ACTION", found->name,
             count);
    return STAMPEDE_OK;
}

static stampede_status declare_sense(task_reader *in, const declaration *found) {
    return add_single(in, found, &in->task->ports.senses, true);
}

static stampede_status declare_senses(task_reader *in, const declaration *found) {
    return add_array(in, found, &in->task->ports.senses);
}

static stampede_status declare_mask(task_reader *in, const declaration *found) {
    task_spec *task = in->task;
    port_list *senses = &task->ports.senses;
    const declaration flags = {found->start, found->name, .numbers = {found->numbers[0], 0.0, 1.0}};
    TRY(add_array(in, &flags, senses));
    for (int i = senses->count - in->array_length; i < senses->count; i++)
        senses->items[i].is_flag = true;
    ARENA_ADD(&task->pool, task->masks, task->mask_count, in->error,
              (task_mask){found->name, found->words.values[0], senses->count - in->array_length,
                          in->array_length, found->start});
    return STAMPEDE_OK;
}

// The actions may be declared after the senses.
static stampede_status attach_mask(task_reader *in, const task_mask *mask) {
    const port_list *actions = &in->task->ports.actions;
    const int place = port_find(actions, mask->action);
    if (place < 0) {
        char where[1024];
        format_into(where, sizeof where, "%s:%d", mask->declared->file, mask->declared->line);
        return error_at(port_refuse(actions, "action", mask->action, in->error), in->error, where);
    }
    port *action = &actions->items[place];
    if (action->point_count == 0)
        return token_refuse(mask->declared, in->error,
                            "'%s' is a range, and only choices can be forbidden. Declare it with "
                            "STAMPEDE_CHOICE, or remove this mask.",
                            action->name);
    if (action->point_count != mask->flag_count)
        return token_refuse(mask->declared, in->error,
                            "'%s' has %d choices, and this mask has %d flags. Give it %d.",
                            action->name, action->point_count, mask->flag_count,
                            action->point_count);
    if (action->mask)
        return token_refuse(mask->declared, in->error, "'%s' already has the mask '%s'. Keep one.",
                            action->name, action->mask);
    action->mask = mask->name;
    return STAMPEDE_OK;
}

static stampede_status declare_action(task_reader *in, const declaration *found) {
    return add_single(in, found, &in->task->ports.actions, true);
}

static stampede_status declare_actions(task_reader *in, const declaration *found) {
    return add_array(in, found, &in->task->ports.actions);
}

static stampede_status declare_choice(task_reader *in, const declaration *found) {
    return add_single(in, found, &in->task->ports.actions, false);
}

static stampede_status declare_metric(task_reader *in, const declaration *found) {
    name_list *metrics = &in->task->metrics;
    if (metrics->count == MAX_METRICS)
        return token_refuse(found->start, in->error, "there are more than %d metrics. Remove some.",
                            MAX_METRICS);
    ARENA_ADD(&in->task->pool, metrics->values, metrics->count, in->error, found->name);
    return STAMPEDE_OK;
}

static stampede_status declare_seats(task_reader *in, const declaration *found) {
    task_spec *task = in->task;
    TRY(declared_whole_number(in, found, 1, 1, MAX_SEATS, &task->fewest_seats));
    TRY(declared_whole_number(in, found, 2, task->fewest_seats, MAX_SEATS, &task->most_seats));
    return declared_whole_number(in, found, 0, task->fewest_seats, task->most_seats, &task->seats);
}

static stampede_status declare_max_ticks(task_reader *in, const declaration *found) {
    return declared_whole_number(in, found, 0, 1, MAX_TICKS, &in->task->max_ticks);
}

static stampede_status declare_props(task_reader *in, const declaration *found) {
    return declared_whole_number(in, found, 0, 0, MAX_PROPS, &in->task->props);
}

static stampede_status declare_tick_seconds(task_reader *in, const declaration *found) {
    in->task->ports.tick_seconds = (float)found->numbers[0];
    if (in->task->ports.tick_seconds <= 0.0f)
        return token_refuse(found->start, in->error, "a tick takes time. Give a number above 0.");
    return STAMPEDE_OK;
}

// What becomes of a declaration's number if it uses a parameter that has a range.
typedef enum {
    RANGE_REFUSED, // it shapes the kernel or the controller's actions, so it cannot vary
    RANGE_LEAST,
    RANGE_MOST,
    RANGE_MIDDLE,
    RANGE_UNUSED, // it is a default, and is refused unless the config sets the parameter
} range_rule;

typedef struct {
    const char *macro, *arguments;
    const char *type; // of the member that it declares
    declare_function *declare;
    scope where;
    int fewest, most;             // numbers after the name
    int fewest_words, most_words; // names between its own and the numbers
    range_rule rules[3];          // for its numbers; the third also serves those after it
} declaration_form;

// A parameter's limits must hold in every episode, and a sense's range must cover them all.
#define LIMIT_RULES .rules = {RANGE_UNUSED, RANGE_MOST, RANGE_LEAST}
#define SENSE_RULES .rules = {RANGE_LEAST, RANGE_MOST, RANGE_MIDDLE}

static const declaration_form forms[] = {
    {"STAMPEDE_PARAMETER", "name, initial, low, high", "float", declare_real, IN_PARAMETERS, 3, 3,
     LIMIT_RULES},
    {"STAMPEDE_INTEGER", "name, initial, low, high", "int", declare_integer, IN_PARAMETERS, 3, 3,
     LIMIT_RULES},
    {"STAMPEDE_SWITCH", "name, initial", "bool", declare_switch, IN_PARAMETERS, 1, 1, LIMIT_RULES},
    {"STAMPEDE_OPTION", "name, word, word, ...", "int", declare_option, IN_PARAMETERS, 0, 0, 2,
     MAX_POINTS},
    {"STAMPEDE_GRID", "name", "stampede_grid", declare_grid, IN_PARAMETERS, 0, 0},
    {"STAMPEDE_WALLS", "name, grid", "stampede_grid", declare_walls, IN_PARAMETERS, 0, 0, 1, 1},
    {"STAMPEDE_ROUTE", "name, grid, clearance, trip_length", "stampede_grid", declare_route,
     IN_PARAMETERS, 2, 2, 1, 1},
    {"STAMPEDE_SENSE", "name, low, high", "float", declare_sense, IN_SENSES, 2, 2, SENSE_RULES},
    {"STAMPEDE_BINNED_SENSE", "name, low, high, edge, ...", "float", declare_sense, IN_SENSES, 3,
     MAX_POINTS + 2, SENSE_RULES},
    {"STAMPEDE_SENSE_ARRAY", "name, count, low, high", "float", declare_senses, IN_SENSES, 3, 3,
     .rules = {RANGE_REFUSED, RANGE_LEAST, RANGE_MOST}},
    {"STAMPEDE_FORBIDDEN", "name, choice, count", "float", declare_mask, IN_SENSES, 1, 1, 1, 1},
    {"STAMPEDE_ACTION", "name, low, high", "float", declare_action, IN_ACTIONS, 2, 2},
    {"STAMPEDE_ACTION_ARRAY", "name, count, low, high", "float", declare_actions, IN_ACTIONS, 3, 3},
    {"STAMPEDE_CHOICE", "name, value, value, ...", "float", declare_choice, IN_ACTIONS, 2,
     MAX_POINTS},
    {"STAMPEDE_METRIC", "name", "float", declare_metric, IN_METRICS, 0, 0},
    {"STAMPEDE_SEATS", "initial, fewest, most", NULL, declare_seats, AT_FILE_SCOPE, 3, 3},
    {"STAMPEDE_MAX_TICKS", "initial", NULL, declare_max_ticks, AT_FILE_SCOPE, 1, 1},
    {"STAMPEDE_TICK_SECONDS", "seconds", NULL, declare_tick_seconds, AT_FILE_SCOPE, 1, 1,
     .rules = {RANGE_MIDDLE}},
    {"STAMPEDE_PROPS", "count", NULL, declare_props, AT_FILE_SCOPE, 1, 1},
};

static const declaration_form *find_form(const token *at) {
    for (int i = 0; i < COUNT_OF(forms); i++) {
        if (token_is(at, forms[i].macro))
            return &forms[i];
    }
    return NULL;
}

static stampede_status misformed(task_reader *in, const declaration_form *form, const token *at) {
    return token_refuse(at, in->error, "this declaration is not well formed. Write %s(%s);",
                        form->macro, form->arguments);
}

// Reads the name after *at, and leaves *at after that.
static stampede_status read_name(task_reader *in, const declaration_form *form, const token *start,
                                 const token **at, const char **name) {
    const token *word = ++*at;
    bool is_ascii = true;
    for (int i = 0; i < word->length; i++)
        is_ascii &= (unsigned char)word->start[i] <= 127;
    if (word->length > 63 || !is_ascii)
        return token_refuse(
            start, in->error,
            "a name has at most 63 of the characters A-Z, a-z, 0-9 and _. Rename this one.");
    if (!token_is_name(word))
        return misformed(in, form, start);
    ++*at;
    *name = arena_copy(&in->task->pool, word->start, (size_t)word->length);
    return *name ? STAMPEDE_OK : NO_MEMORY(in->error);
}

// Reads the number after *at, and leaves *at after that.
static stampede_status read_number(task_reader *in, const declaration_form *form, const token **at,
                                   declaration *found) {
    number_span span;
    ++*at;
    TRY(span_evaluate(in, at, &span));
    const range_rule rule = form->rules[found->count < 2 ? found->count : 2];
    found->numbers[found->count++] = rule == RANGE_LEAST  ? span.least
                                     : rule == RANGE_MOST ? span.most
                                                          : span.middle;
    if (!span.ranged)
        return STAMPEDE_OK;
    const char *name = span.ranged->key.name;
    const bool is_drawn = span.ranged->range[0] < span.ranged->range[1];
    const char *section = is_drawn ? "parameters" : CURRICULUM_START;
    const char *where = config_where(in->config, section, name);
    if (rule == RANGE_UNUSED && !config_find(in->config, "parameters", found->name))
        return BAD_INPUT(in->error,
                         "%s: '%s.%s' makes it vary, but the default of '%s' is worked out "
                         "from it, at %s:%d. Set parameters.%s too.",
                         where, section, name, found->name, found->start->file, found->start->line,
                         found->name);
    if (rule == RANGE_REFUSED)
        return BAD_INPUT(
            in->error,
            "%s: '%s.%s' cannot %s, because it shapes the %s at %s:%d, "
            "which is the same in every episode. %s%s.",
            where, section, name, is_drawn ? "have a range" : "be set", form->macro,
            found->start->file, found->start->line, is_drawn ? "Give one value" : "Remove it",
            form->where == IN_ACTIONS
                ? ", or declare the action with plain numbers and scale it in stampede_step"
                : "");
    return STAMPEDE_OK;
}

// Reads from the macro's name to its ';', and leaves *at there.
static stampede_status read_arguments(task_reader *in, const declaration_form *form,
                                      const token **at, declaration *found) {
    const token *start = found->start = (*at)++;
    if (!token_is(*at, "("))
        return misformed(in, form, start);
    found->name_token = *at + 1;
    if (form->type)
        TRY(read_name(in, form, start, at, &found->name));
    // The name is also in configs and in the engine's glue, so it cannot get another.
    if (form->type && opencl_reserves(found->name_token))
        return token_refuse(start, in->error, "OpenCL reserves the name '%s'. Choose another.",
                            found->name);
    while (found->words.count < form->most_words && token_is(*at, ",")) {
        const char **word;
        ARENA_APPEND(&in->task->pool, found->words.values, found->words.count, word, in->error);
        TRY(read_name(in, form, start, at, word));
    }
    while (found->count < form->most && token_is(*at, form->type || found->count > 0 ? "," : "("))
        TRY(read_number(in, form, at, found));
    if (token_is(*at, ",") && (found->count >= MAX_POINTS || found->words.count == MAX_POINTS))
        return token_refuse(start, in->error, "this lists more than %d values. Use fewer.",
                            MAX_POINTS);
    if (found->words.count < form->fewest_words || found->count < form->fewest ||
        !token_is(*at, ")") || !token_is(*at + 1, ";"))
        return misformed(in, form, start);
    ++*at;
    return STAMPEDE_OK;
}

static const c_type *member_type(task_reader *in, const declaration_form *form) {
    const c_type *type = strcmp(form->type, "float") == 0 ? &type_float
                         : strcmp(form->type, "int") == 0 ? &type_int
                         : strcmp(form->type, "bool") == 0
                             ? &type_bool
                             : parser_find_type(&in->parser, form->type);
    return in->array_length > 0 ? type_array(&in->parser, type, in->array_length) : type;
}

// Takes the declaration in, and says what a device gets in its place.
static stampede_status read_declaration(task_reader *in, const declaration_form *form, scope where,
                                        c_member *added) {
    const token *start = in->parser.at;
    const token *end = start;
    if (form->where != where)
        return token_refuse(start, in->error, "%s does not belong here. Move it %s%s.", form->macro,
                            form->type ? "into struct " : "to file scope",
                            scope_structs[form->where]);
    declaration found = {0};
    in->array_length = 0;
    TRY(read_arguments(in, form, &end, &found));
    TRY(form->declare(in, &found));
    in->parser.at = end + 1;
    for (const token *at = start; at <= end; at++)
        *facts_of(&in->task->code, at) = (token_facts){.instead = ""};
    if (!form->type)
        return STAMPEDE_OK;
    *added = (c_member){found.name_token, member_type(in, form)};
    const char *member =
        in->array_length > 0
            ? arena_format(&in->task->pool, "%s %s[%d];", form->type, found.name, in->array_length)
            : arena_format(&in->task->pool, "%s %s;", form->type, found.name);
    facts_of(&in->task->code, start)->instead = member;
    return member ? STAMPEDE_OK : NO_MEMORY(in->error);
}

static bool take_declaration(void *context, parser *from, const token *structure, c_member *added) {
    scope where = structure ? SCOPE_COUNT : AT_FILE_SCOPE;
    for (scope each = IN_PARAMETERS; structure && each < SCOPE_COUNT; each++)
        where = token_is(structure, scope_structs[each]) ? each : where;
    const declaration_form *form = find_form(from->at);
    if (form) {
        reader_try(from->reader, read_declaration(context, form, where, added));
        return true;
    }
    if (where == AT_FILE_SCOPE || where == SCOPE_COUNT)
        return false;
    form = forms;
    while (form->where != where)
        form++;
    reader_stop(from->reader, from->at,
                "struct %s holds only declarations, not '%.*s'. Write them like %s(%s);",
                scope_structs[where], SPELLING(from->at), form->macro, form->arguments);
}

static bool defines(const task_reader *in, const char *name) {
    return code_find(&in->task->code, name) || parser_find_type(&in->parser, name);
}

static stampede_status check_complete(task_reader *in, const char *path) {
    task_spec *task = in->task;
    const struct {
        bool present;
        const char *part;
    } parts[] = {
        {task->ports.senses.count > 0, "struct stampede_senses with a sense in it"},
        {task->ports.actions.count > 0, "struct stampede_actions with an action in it"},
        {defines(in, "stampede_state"), "'struct stampede_state { ... };'"},
        {defines(in, "stampede_reset"), "function stampede_reset"},
        {defines(in, "stampede_observe"), "function stampede_observe"},
        {defines(in, "stampede_step"), "function stampede_step"},
        {defines(in, "stampede_judge"), "function stampede_judge"},
        {task->props == 0 || defines(in, "stampede_prop"), "struct stampede_prop"},
        {task->props == 0 || defines(in, "stampede_reset_prop"), "function stampede_reset_prop"},
    };
    for (int i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i].present)
            return BAD_INPUT(in->error,
                             "%s:1: this task has no %s. Add it; docs/guide/tasks.md shows how.",
                             path, parts[i].part);
    }
    for (int i = 0; i < task->mask_count; i++)
        TRY(attach_mask(in, &task->masks[i]));
    task->props_move = task->props > 0 && defines(in, "stampede_step_prop");

    // The engine needs every struct.
    const char *const optional[] = {"stampede_parameters", "stampede_metrics", "stampede_prop"};
    const char *missing = "";
    for (int i = 0; missing && i < COUNT_OF(optional); i++) {
        if (!defines(in, optional[i]))
            missing =
                arena_format(&task->pool, "%sstruct %s { float unused; };\n", missing, optional[i]);
    }
    task->code.missing_structs = missing;
    return missing ? STAMPEDE_OK : NO_MEMORY(in->error);
}

static stampede_status check_parameter_keys(task_reader *in) {
    const task_spec *task = in->task;
    config_key *keys = arena_take(&in->task->pool, (size_t)task->parameter_count + 1, sizeof *keys);
    if (!keys)
        return NO_MEMORY(in->error);
    for (int i = 0, count = 0; i < task->parameter_count; i++) {
        if (task->parameters[i].origin == GRID_FROM_FILE)
            keys[count++] = task->parameters[i].key;
    }
    const config_key *const tables[] = {keys, NULL};
    TRY(config_check_keys(in->config, "parameters", tables, in->error));
    return config_check_keys(in->config, CURRICULUM_START, tables, in->error);
}

static const char *keep_text(reader *from, const text *kept) {
    reader_try(from, text_status(kept, from->error));
    return reader_need(from, arena_copy(from->pool, text_string(kept), kept->length));
}

static void read_task(reader *from, void *context) {
    task_reader *in = context;
    task_spec *task = in->task;
    in->parser = (parser){from, &task->code, .hook = take_declaration, .context = in};
    parse_task(&in->parser, in->path, task->built_in, &in->untouched);
    for (const task_file *file = task->code.files; file < task->code.files + task->code.file_count;
         file++)
        task->digest = digest_add(task->digest, file->content, strlen(file->content));
    task->code.untouched = keep_text(from, &in->untouched);
    task->code.array_lengths = keep_text(from, &in->array_lengths);
    reader_try(from, check_complete(in, in->path));
    reader_try(from, check_parameter_keys(in));
}

stampede_status task_read(task_spec *task, const char *name, config_file *config,
                          stampede_error *error) {
    for (int i = 0; built_in_tasks[i]; i++)
        task->built_in |= strcmp(built_in_tasks[i], name) == 0;
    const char *path =
        arena_format(&task->pool, task->built_in ? "kernels/tasks/%s.c" : "%s", name);
    if (!path)
        return NO_MEMORY(error);
    task->name = task->built_in ? name : path_name(path);
    task->seats = task->fewest_seats = task->most_seats = 1;
    task->max_ticks = 1000;
    task_reader in = {task, config, path, .error = error};
    const stampede_status status = reader_run(&task->pool, read_task, &in, error);
    text_destroy(&in.untouched);
    text_destroy(&in.array_lengths);
    return status;
}

void task_destroy(task_spec *task) {
    arena_destroy(&task->pool);
    *task = (task_spec){0};
}

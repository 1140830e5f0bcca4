// Reads a behaviour's states from its YAML.
#include "host/controllers/behaviour/reader.h"

enum {
    MAX_STATE_NAME = 63
};

#define STATE_KEYS                                                                                 \
    "do", "script", "loop", "use", "states", "start", "go_to", "ties", "choose", "rules", "goal",  \
        "facts", "operators", "otherwise"
static const char *const inner_keys[] = {STATE_KEYS, "min_seconds", "weight", NULL};
static const char *const top_keys[] = {STATE_KEYS, "let", "decision_ticks", "tick_seconds", NULL};
#define UNDER_DO "Put actions under 'do'."

// Pairs of keys, and why a state cannot have both, or the first without the second.
typedef struct {
    const char *key, *other, *remedy;
} key_rule;

#define ONE_WAY "A state has one of 'script', 'use' and 'states'."
#define CHOSEN "Name the state that acts when nothing is chosen with 'otherwise'."
static const key_rule clashes[] = {
    {"script", "use", ONE_WAY},      {"script", "states", ONE_WAY},  {"use", "states", ONE_WAY},
    {"goal", "choose", "Keep one."}, {"goal", "rules", "Keep one."}, {"start", "goal", CHOSEN},
    {"start", "choose", CHOSEN},     {"start", "rules", CHOSEN},
};

#define TO_CHOOSE_FROM "Add the states to choose from."
#define TO_PLAN "A plan has 'facts', a 'goal' and 'operators'."
static const key_rule needs[] = {
    {"loop", "script", "Add one, or remove this."},
    {"start", "states", TO_CHOOSE_FROM},
    {"otherwise", "states", TO_CHOOSE_FROM},
    {"choose", "states", TO_CHOOSE_FROM},
    {"rules", "states", TO_CHOOSE_FROM},
    {"goal", "states", TO_CHOOSE_FROM},
    {"goal", "facts", TO_PLAN},
    {"goal", "operators", TO_PLAN},
    {"facts", "goal", TO_PLAN},
    {"operators", "goal", TO_PLAN},
};

static stampede_status check_pairs(behaviour_reader *in, const yaml_item *map) {
    for (const key_rule *rule = clashes; rule < clashes + COUNT_OF(clashes); rule++) {
        if (yaml_find(map, rule->key) && yaml_find(map, rule->other))
            return REFUSE(in, yaml_find(map, rule->key)->key->line, "'%s' cannot go with '%s'. %s",
                          rule->key, rule->other, rule->remedy);
    }
    for (const key_rule *rule = needs; rule < needs + COUNT_OF(needs); rule++) {
        if (yaml_find(map, rule->key) && !yaml_find(map, rule->other))
            return REFUSE(in, yaml_find(map, rule->key)->key->line, "'%s' needs '%s' beside it. %s",
                          rule->key, rule->other, rule->remedy);
    }
    return STAMPEDE_OK;
}

// ---- What a state does

static stampede_status read_settings(behaviour_reader *in, int state, const yaml_entry *entry,
                                     script_step *step) {
    const bool timed = !entry->key;
    TRY(reader_expect(in, entry, ITEM_MAP,
                      timed ? "'{seconds: 2, action: value}'" : "'action: value' for each action"));
    step->seconds = NO_EXPRESSION;
    for (int i = 0; i < entry->value->count; i++) {
        const yaml_entry *each = &entry->value->entries[i];
        if (timed && same_name(each->key->value, "seconds")) {
            TRY(expression_read(in, each, TIMELESS, state, &step->seconds));
            continue;
        }
        action_setting *added;
        ARENA_APPEND(&in->self->pool, step->settings, step->count, added, in->error);
        TRY(expression_read(in, each, TO_ACT, state, &added->expression));
        if (!in->has_task)
            TRY(expression_check_name(in, each->key));
        TRY(reader_at(in, each->key->line,
                      reader_action(in, UNLIMITED_PORT(each->key->value), &added->action)));
    }
    if (timed && step->seconds == NO_EXPRESSION)
        return REFUSE(in, entry->value->line, "this step has no length. Add 'seconds: 1'.");
    return STAMPEDE_OK;
}

// Refuses a time that is written as below 0.
static stampede_status check_time(behaviour_reader *in, int line, int expression) {
    const expression_part *part = &in->own->parts[expression];
    const float least =
        part->operation == PART_RANGE ? in->own->ranges[part->operands[0]].low : part->number;
    in->reads_time = true;
    return least < 0.0f
               ? REFUSE(in, line, "%s seconds is below 0. Give 0 or more.", show_float(least).chars)
               : STAMPEDE_OK;
}

static stampede_status read_script(behaviour_reader *in, int index, const yaml_item *map) {
    static const char *const switches[] = {"false", "true", "no", "yes", "off", "on", NULL};
    behaviour_state *state = &in->own->states[index];
    const yaml_entry *entry = yaml_find(map, "script");
    TRY(reader_expect(in, entry, ITEM_LIST, "steps, such as '- {seconds: 2, action: value}'"));
    if (entry->value->count > MAX_STEPS)
        return REFUSE(in, entry->key->line, "a script has at most %d steps. Split it into states.",
                      MAX_STEPS);
    for (int i = 0; i < entry->value->count; i++) {
        script_step *added;
        ARENA_APPEND(&in->self->pool, state->script, state->step_count, added, in->error);
        TRY(read_settings(in, index, &entry->value->entries[i], added));
        TRY(check_time(in, entry->value->entries[i].value->line, added->seconds));
    }
    int word = 0;
    TRY(reader_word(in, map, "loop", switches, &word));
    state->loops = word % 2 == 1;
    return STAMPEDE_OK;
}

static stampede_status read_file(behaviour_reader *in, int file, int parent, int line);

static stampede_status read_use(behaviour_reader *in, int index, const yaml_entry *entry) {
    behaviour *own = in->own;
    int file;
    TRY(files_open(in, entry, &file));
    own->states[index].uses = true;
    if (!own->files[file].content) {
        own->states[index].part = own->files[file].part;
        return STAMPEDE_OK;
    }
    for (int outer = index; outer != NO_STATE; outer = own->states[outer].parent) {
        if (own->states[outer].file == file)
            return REFUSE(in, entry->key->line,
                          "%s would include itself%s. Use another file, or remove this.",
                          own->files[file].name, file == in->file ? "" : ", through this file");
    }
    return read_file(in, file, index, entry->key->line);
}

// ---- States

static stampede_status add_state(behaviour_reader *in, const char *name, int parent, int line,
                                 int *index) {
    behaviour *own = in->own;
    const behaviour_state *outer = parent == NO_STATE ? NULL : &own->states[parent];
    if (own->state_count == MAX_STATES)
        return REFUSE(in, line,
                      "there are more than %d states, counting each file's top level as one. Use "
                      "fewer.",
                      MAX_STATES);
    if (outer && outer->depth == MAX_STATE_DEPTH)
        return REFUSE(in, line, "states nest more than %d deep. Use fewer levels.",
                      MAX_STATE_DEPTH);
    *index = own->state_count++;
    const char *above = outer ? outer->path : "";
    own->states[*index] = (behaviour_state){
        name,
        arena_format(&in->self->pool, "%s%s%s", above, above[0] && name[0] ? "/" : "", name),
        in->file,
        line,
        parent,
        .end = *index + 1,
        .depth = outer ? outer->depth + 1 : 0,
        .top = outer && name[0] ? outer->top : *index,
        .part = -1,
        .random_ties = outer && name[0] && outer->random_ties,
        .draw = -1,
        .min_seconds = NO_EXPRESSION,
        .weight = NO_EXPRESSION,
        .choice = BY_TRANSITIONS,
        .first = *index + 1,
        .rules = -1,
    };
    return own->states[*index].path ? STAMPEDE_OK : NO_MEMORY(in->error);
}

static stampede_status check_state_name(behaviour_reader *in, const yaml_item *name) {
    bool plain = name->value[0] && strlen(name->value) <= MAX_STATE_NAME;
    for (const char *at = name->value; *at; at++)
        plain = plain && *at != '/' && *at != '\x7f' && (unsigned char)*at >= ' ';
    return plain ? STAMPEDE_OK
                 : REFUSE(in, name->line,
                          "'%.100s' cannot name a state. Use 1 to %d characters, and no '/'.",
                          name->value, MAX_STATE_NAME);
}

static stampede_status read_state(behaviour_reader *in, int index, const yaml_item *map);

static stampede_status read_children(behaviour_reader *in, int index, const yaml_entry *entry) {
    TRY(reader_expect(in, entry, ITEM_MAP, "a name for each state, with no '-' before it"));
    for (int i = 0; i < entry->value->count; i++) {
        const yaml_entry *each = &entry->value->entries[i];
        int child;
        TRY(check_state_name(in, each->key));
        TRY(add_state(in, each->key->value, index, each->key->line, &child));
        if (each->value->type == ITEM_SCALAR || each->value->type == ITEM_LIST)
            TRY(reader_expect(in, each, ITEM_MAP, "keys such as 'do', 'use' and 'go_to'"));
        TRY(reader_check_keys(in, each->value, inner_keys, UNDER_DO));
        TRY(read_state(in, child, each->value));
    }
    return STAMPEDE_OK;
}

static stampede_status read_transitions(behaviour_reader *in, int index, const yaml_entry *entry) {
    behaviour_state *state = &in->own->states[index];
    TRY(reader_expect(in, entry, ITEM_MAP, "'state: condition' for each way out"));
    for (int i = 0; i < entry->value->count; i++) {
        transition *added;
        ARENA_APPEND(&in->self->pool, state->transitions, state->transition_count, added,
                     in->error);
        added->written = entry->value->entries[i];
        if (++in->transition_count > MAX_TRANSITIONS)
            return REFUSE(in, added->written.key->line,
                          "there are more than %d transitions. Give those that states share to a "
                          "state around them.",
                          MAX_TRANSITIONS);
        TRY(expression_read(in, &added->written, TO_LEAVE, index, &added->condition));
    }
    if (state->random_ties && state->transition_count > 1)
        state->draw = in->own->draw_count++;
    return STAMPEDE_OK;
}

static stampede_status read_choice(behaviour_reader *in, int index, const yaml_item *map) {
    behaviour_state *state = &in->own->states[index];
    const yaml_entry *otherwise = yaml_find(map, "otherwise");
    const yaml_entry *first = otherwise ? otherwise : yaml_find(map, "start");
    if (first) {
        TRY(reader_expect(in, first, ITEM_SCALAR, "the name of a state"));
        TRY(reader_child(in, index, first->value, &state->first));
    }
    if (yaml_find(map, "goal"))
        return read_goal(in, index, map);
    if (yaml_find(map, "choose") || yaml_find(map, "rules"))
        return read_commitments(in, index, map);
    if (otherwise)
        return REFUSE(in, otherwise->key->line,
                      "'otherwise' goes with 'choose', 'rules' or 'goal'. Use 'start'.");
    return STAMPEDE_OK;
}

static stampede_status read_state(behaviour_reader *in, int index, const yaml_item *map) {
    static const char *const ties[] = {"first", "random", NULL};
    behaviour_state *state = &in->own->states[index];
    const yaml_entry *entry;
    TRY(check_pairs(in, map));
    int random = state->random_ties;
    TRY(reader_word(in, map, "ties", ties, &random));
    state->random_ties = random;
    if ((entry = yaml_find(map, "min_seconds"))) {
        TRY(expression_read(in, entry, TIMELESS, index, &state->min_seconds));
        TRY(check_time(in, entry->key->line, state->min_seconds));
    }
    if ((entry = yaml_find(map, "weight")))
        TRY(expression_read(in, entry, TO_CHOOSE, index, &state->weight));
    if ((entry = yaml_find(map, "do")))
        TRY(read_settings(in, index, entry, &state->doing));
    if (yaml_find(map, "script"))
        TRY(read_script(in, index, map));
    if ((entry = yaml_find(map, "use")))
        TRY(read_use(in, index, entry));
    if ((entry = yaml_find(map, "states")))
        TRY(read_children(in, index, entry));
    state->end = in->own->state_count;
    TRY(read_choice(in, index, map));
    return (entry = yaml_find(map, "go_to")) ? read_transitions(in, index, entry) : STAMPEDE_OK;
}

// ---- Files

// What the task or the config says comes first, and so does an outer file.
static stampede_status read_interval(behaviour_reader *in, const yaml_item *map, bool outermost) {
    controller *self = in->self;
    const yaml_entry *entry;
    int64_t ticks = 1;
    double seconds = 0.0;
    if ((entry = yaml_find(map, "decision_ticks")) &&
        (!parse_integer(entry->value->value, &ticks) || ticks < 1 || ticks > MAX_DECISION_TICKS))
        return REFUSE(in, entry->key->line, "'decision_ticks' cannot be '%.100s'. Give 1 to %d.",
                      entry->value->value, MAX_DECISION_TICKS);
    if ((entry = yaml_find(map, "tick_seconds")) &&
        (!parse_real(entry->value->value, &seconds) || seconds < 1e-6 || seconds > 1e6))
        return REFUSE(in, entry->key->line, "'tick_seconds' cannot be '%.100s'. Give 1e-6 to 1e6.",
                      entry->value->value);
    if (outermost && self->decision_ticks == 0)
        self->decision_ticks = ticks;
    if (self->tick_seconds == 0.0f)
        self->tick_seconds = (float)seconds;
    return STAMPEDE_OK;
}

static stampede_status read_top_level(behaviour_reader *in, int index, const yaml_item *map) {
    if (map->type != ITEM_MAP || map->count == 0)
        return REFUSE(in, map->line,
                      "a behaviour is made of keys such as 'states:'. Check that this is the right "
                      "file, and that a space follows each colon.");
    if (yaml_find(map, "task"))
        return REFUSE(in, yaml_find(map, "task")->key->line,
                      "this is a config, and not a behaviour. Name a controller: a run folder, or "
                      "the file that holds the states.");
    TRY(reader_check_keys(in, map, top_keys, UNDER_DO));
    TRY(read_interval(in, map, index == 0));
    if (yaml_find(map, "let"))
        TRY(expression_read_names(in, yaml_find(map, "let")));
    return read_state(in, index, map);
}

// `line` is that of the `use`.
static stampede_status read_file(behaviour_reader *in, int file, int parent, int line) {
    const int outer_file = in->file;
    const name_table outer_names = in->names;
    int index;
    TRY(add_state(in, "", parent, line, &index));
    in->file = in->own->states[index].file = file;
    in->names = (name_table){0};
    const stampede_status status = read_top_level(in, index, in->own->files[file].tree);
    in->file = outer_file;
    in->names = outer_names;
    return status;
}

stampede_status behaviour_read(behaviour_reader *in) {
    for (int number = 0, part; number <= 1; number++)
        TRY(expression_add(in, 1, (expression_part){PART_NUMBER, .number = (float)number}, &part));
    TRY(read_file(in, 0, NO_STATE, 1));
    return behaviour_link(in);
}

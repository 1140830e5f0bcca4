// Reads how a state picks among those inside it by their commitments: weights, or a rule base's.
#include "host/controllers/behaviour/reader.h"
#include "host/controllers/fuzzy/fuzzy.h"

// The output that shares most names with the states; the last, on a tie.
static const fuzzy_variable *naming_output(const behaviour *own, int state, const rule_base *base) {
    const fuzzy_variable *best = NULL;
    for (int i = 0, most = 0; i < base->variable_count; i++) {
        int shared = 0;
        FOR_CHILDREN(child, own, state)
        shared += term_find(&base->variables[i], own->states[child].name) >= 0;
        if (base->variables[i].is_output && shared >= most) {
            best = &base->variables[i];
            most = shared;
        }
    }
    return best;
}

static stampede_status match_terms(behaviour_reader *in, int state, int line,
                                   const controller *rules) {
    behaviour *own = in->own;
    const rule_base *base = fuzzy_start(rules);
    const fuzzy_variable *output = naming_output(own, state, base);
    if (!output)
        return REFUSE(in, line, "%s has no output. Add one, with a term for each state.",
                      base->file);
    for (int i = 0, child; i < output->term_count; i++) {
        const yaml_item name = {.line = line, .value = output->terms[i].name};
        TRY(rule_base_at(reader_child(in, state, &name, &child), in->error, base,
                         output->terms[i].place.line));
    }
    FOR_CHILDREN(child, own, state) {
        behaviour_state *each = &own->states[child];
        char name[256];
        format_into(name, sizeof name, "%s_%s", output->name, each->name);
        each->commitment = port_find(&rules->actions, name);
        if (each->commitment < 0 && each->weight == NO_EXPRESSION &&
            child != own->states[state].first)
            return REFUSE(in, each->line,
                          "no rule can commit to '%s'. Add a term of that name to '%s' in %s.",
                          each->name, output->name, base->file);
    }
    return STAMPEDE_OK;
}

stampede_status read_commitments(behaviour_reader *in, int state, const yaml_item *map) {
    static const char *const ways[] = {[BY_STRONGEST] = "strongest", [BY_BLEND] = "blend", NULL};
    behaviour *own = in->own;
    int way = BY_STRONGEST;
    TRY(reader_word(in, map, "choose", ways, &way));
    own->states[state].choice = (state_choice)way;
    const yaml_entry *rules = yaml_find(map, "rules");
    if (rules) {
        int file;
        TRY(files_open(in, rules, &file));
        own->states[state].rules = own->files[file].part;
        return match_terms(in, state, rules->key->line, &in->self->parts[own->files[file].part]);
    }
    FOR_CHILDREN(child, own, state) {
        behaviour_state *each = &own->states[child];
        each->commitment = -1;
        if (each->weight == NO_EXPRESSION && child != own->states[state].first)
            return REFUSE(in, each->line,
                          "'%s' has no commitment. Give it a 'weight', or name a rule base with "
                          "'rules'.",
                          each->name);
    }
    return STAMPEDE_OK;
}

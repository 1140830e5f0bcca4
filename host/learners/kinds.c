#include "host/learners/kinds.h"

// One row for each learner, which defines NAME_kind. The first is the default.
#define LEARNERS(ROW)                                                                              \
    ROW(ga)                                                                                        \
    ROW(es)                                                                                        \
    ROW(cma)                                                                                       \
    ROW(qlearn)                                                                                    \
    ROW(qnet)                                                                                      \
    ROW(ppo)                                                                                       \
    ROW(gp)                                                                                        \
    ROW(imitate)                                                                                   \
    ROW(elites)

#define DECLARE(name) extern const learner_kind name##_kind;
#define ADDRESS(name) &name##_kind,
LEARNERS(DECLARE)
const learner_kind *const learner_kinds[] = {LEARNERS(ADDRESS) NULL};

static bool can_train(const learner_kind *kind, const controller *trainee) {
    return kind->trains ? kind->trains == trainee->kind
                        : !trainee->kind->length && trainee->gene_specs;
}

static stampede_status check_pairing(const learner *self, stampede_error *error) {
    if (can_train(self->kind, self->trainee))
        return STAMPEDE_OK;
    const learner_kind *const *able = learner_kinds;
    while (able[1] && !can_train(*able, self->trainee))
        able++;
    char reason[128] = "it has no fixed set of genes";
    if (self->kind->trains)
        format_into(reason, sizeof reason, "it trains only the kind %s", self->kind->trains->name);
    return BAD_INPUT(error,
                     "%s: the learner %s cannot train the controller %s: %s. Use the learner %s, "
                     "or change controller.kind.",
                     self->where, self->kind->name, self->trainee->kind->name, reason,
                     (*able)->name);
}

const config_default *learner_defaults(const config_file *config, bool in_league) {
    const config_entry *named = config_find(config, "learner", "kind");
    named = named ? named : config_find(config, "", "learner");
    const char *name = named && named->count > 0 ? named->values[0] : learner_kinds[0]->name;
    for (const learner_kind *const *kind = learner_kinds; *kind; kind++) {
        if (same_name((*kind)->name, name))
            return in_league ? (*kind)->league_defaults : (*kind)->defaults;
    }
    return NULL;
}

stampede_status learner_create(learner *self, config_file *config, controller *trainee,
                               stampede_error *error) {
    const char *names[COUNT_OF(learner_kinds)] = {0};
    for (int i = 0; learner_kinds[i]; i++)
        names[i] = learner_kinds[i]->name;
    int chosen;
    TRY(config_take_kind(config, "learner", names, &chosen, error));
    self->kind = learner_kinds[chosen];
    self->trainee = trainee;
    self->group = "learner";
    self->where = config_find(config, "learner", "kind") ? config_where(config, "learner", "kind")
                                                         : config_where(config, "", "learner");
    TRY(check_pairing(self, error));
    TRY(config_check_keys(config, "learner",
                          (const config_key *const[]){config_kind_keys, self->kind->keys, NULL},
                          error));
    self->detail = arena_take(&self->pool, 1, self->kind->detail_size);
    if (!self->detail)
        return NO_MEMORY(error);
    TRY(config_take_all(config, "learner", self->kind->keys, self->detail, error));
    if (self->kind->take_sections)
        TRY(self->kind->take_sections(self, config, trainee, error));
    return self->kind->create(self, config, error);
}

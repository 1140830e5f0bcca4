// Which parts of a rule base are genes, and what a set of genes makes of it.
#ifndef HOST_CONTROLLERS_FUZZY_GENES_H
#define HOST_CONTROLLERS_FUZZY_GENES_H

#include "host/controllers/controller.h"
#include "host/rules/rule_base.h"

// As the config gives them.
typedef struct {
    bool grid, combs;
    name_list tune, lock_rules, lock_sets;
} tuning_choices;

// Neighbouring corners of one variable, which stay in order between two that do not move.
typedef struct {
    int first, count; // genes
    double low, high;
    double range; // the variable's
} corner_run;

// A conclusion's gene is its term. Any other is a shift from the start: of a corner, as a share of
// the variable's range, or of a weight.
typedef struct {
    gene_spec *specs;
    float *starts; // the term, corner or weight that each gene stands for, before tuning
    int count;
    corner_run *runs;
    int run_count;
} fuzzy_genes;

// Replaces the rules with a grid's or with Combs', if the choices ask for that.
stampede_status fuzzy_make_rules(arena *pool, const tuning_choices *choices, rule_base *base,
                                 stampede_error *error);

// Numbers the genes in `base`. On failure *key is the config key at fault.
stampede_status fuzzy_genes_find(arena *pool, const tuning_choices *choices, rule_base *base,
                                 fuzzy_genes *found, const char **key, stampede_error *error);

// Turns any legal genes into the terms, corners and weights that they stand for.
// Those are round numbers, so that the file that holds them is easy to read, and acts the same.
void fuzzy_settle(const fuzzy_genes *self, const float *genes, float *settled);
// Makes `tuned`, a copy of `start` with the genes' values.
stampede_status fuzzy_apply(arena *pool, const rule_base *start, const fuzzy_genes *self,
                            const float *genes, rule_base *tuned, stampede_error *error);

// changes.c: sets the genes that make `start` most like `before`, and notes what they cannot.
stampede_status fuzzy_adopt_genes(arena *pool, const rule_base *start, const fuzzy_genes *layout,
                                  const rule_base *before, float *genes, text *notes,
                                  stampede_error *error);

// locks.c: these drop every comment, but leave "locked" where one marks a lock. `content` is the
// text that `base` was read from.
void fuzzy_drop_comments(rule_base *base);
void fuzzy_write_uncommented(const rule_base *base, const char *content, text *out);

// changes.c: says in comments how `tuned` differs from `start`.
void fuzzy_describe_changes(const rule_base *start, const rule_base *tuned, bool random_start,
                            text *out);

// locks.c
// Sets `locked` for each rule, counted through all blocks. Refuses a lock that names none.
stampede_status fuzzy_lock_rules(arena *pool, const tuning_choices *choices, const rule_base *base,
                                 bool *locked, stampede_error *error);
// Refuses an entry of `lock_sets` that names no set.
stampede_status fuzzy_check_set_lock(arena *pool, const rule_base *base, const char *entry,
                                     stampede_error *error);
// Sets `locked`, which starts as all false, for each of the variable's terms.
void fuzzy_lock_sets(const tuning_choices *choices, const fuzzy_variable *variable, bool *locked);
// Writes what `lock_rules` calls a rule: BLOCK.NUMBER or, if `in_block` is false, NUMBER.
void fuzzy_name_rule(const rule_base *base, int block, int rule, bool in_block, char *out,
                     size_t size);

#endif

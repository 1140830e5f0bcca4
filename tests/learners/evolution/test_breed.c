// Each breeding operator against the statistics that define it.
#include "tests/support.h"

#include "host/learners/evolution/breed.h"
#include "host/learners/evolution/child_stream.h"

enum {
    POPULATION = 20000,
    GENES = 40,
    CLASSES = 4
};

static float parents[POPULATION][GENES];
static float children[POPULATION][GENES];
static float fitness[POPULATION];
static ranked_individual ranking[POPULATION];
static gene_spec specs[GENES];
static float own_genes[GENES];
static controller trainee = {.gene_specs = specs, .genes = own_genes, .gene_count = GENES};

// Individuals fall into equal classes, whose genes and fitness are all the class's number.
static int make_classes(void **state) {
    (void)state;
    for (int i = 0; i < POPULATION; i++) {
        fitness[i] = (float)(i % CLASSES);
        for (int gene = 0; gene < GENES; gene++) {
            parents[i][gene] = fitness[i];
            specs[gene] = (gene_spec){.low = -100, 100, 2};
        }
    }
    return 0;
}

static void breed(breeding_rules rules, int threads) {
    rules.population = POPULATION;
    const size_t fit = breed_rank(fitness, POPULATION, ranking);
    breed_next(&(breeding){&rules, &trainee, 7, 1, threads}, parents[0], ranking, fit, children[0]);
}

// Of all the children's genes.
static double share_of(float value) {
    int count = 0;
    for (int i = 0; i < POPULATION * GENES; i++)
        count += children[i / GENES][i % GENES] == value;
    return (double)count / (POPULATION * GENES);
}

static void selection_favours_the_fit_by_its_own_law(void **state) {
    (void)state;
    breed((breeding_rules){.selection = SELECT_TOURNAMENT, .tournament_size = 3}, 0);
    for (int class = 0; class < CLASSES; class ++)
        assert_near(share_of((float)class), (pow(class + 1, 3) - pow(class, 3)) / 64, 0.01);
    breed((breeding_rules){.selection = SELECT_ROULETTE}, 0);
    for (int class = 0; class < CLASSES; class ++)
        assert_near(share_of((float)class), class / 6.0, 0.01);
    breed((breeding_rules){.selection = SELECT_TRUNCATION, .parents = POPULATION / 2}, 0);
    for (int class = 0; class < CLASSES; class ++)
        assert_near(share_of((float)class), class >= 2 ? 0.5 : 0, class >= 2 ? 0.01 : 0);
}

static void a_scaled_wheel_doubles_a_share_with_each_lead(void **state) {
    (void)state;
    const size_t fit = breed_rank(fitness, POPULATION, ranking);
    breeding_rules rules = {POPULATION, .selection = SELECT_ROULETTE};
    const breeding how = {&rules, &trainee, 7, 1};
    breed_scale_wheel(ranking, fit, 1);
    breed_next(&how, parents[0], ranking, fit, children[0]);
    for (int class = 0; class < CLASSES; class ++)
        assert_near(share_of((float)class), pow(2, class) / 15, 0.01);
    rules.parents = POPULATION / 2;
    breed_next(&how, parents[0], ranking, fit, children[0]);
    assert_near(share_of(3) + share_of(2), 1, 1e-9);
    assert_near(share_of(2), 1 / 3.0, 0.01);
    breed_scale_wheel(ranking, fit, 1e-30f); // 2^(fitness / this) is far beyond any float
    breed_next(&how, parents[0], ranking, fit, children[0]);
    assert_near(share_of(3), 1, 0);
}

static void random_parents_are_chosen_as_often_as_the_others(void **state) {
    (void)state;
    breed((breeding_rules){.selection = SELECT_TRUNCATION, .parents = 6, .random_parents = 2}, 0);
    assert_near(share_of(3), 0.75, 0.01);
    breed(
        (breeding_rules){
            .selection = SELECT_TRUNCATION, .parents = 6, .random_parents = 2, .crossover_rate = 1},
        0);
    assert_near(share_of(3), 0.875, 0.01);
}

static void what_is_not_finite_never_breeds(void **state) {
    (void)state;
    for (int i = 0; i < POPULATION; i++)
        fitness[i] = (float[]){NAN, -5, INFINITY, -5}[i % CLASSES];
    for (int selection = SELECT_TOURNAMENT; selection <= SELECT_TRUNCATION; selection++) {
        breed((breeding_rules){.elites = POPULATION - 1,
                               .selection = selection,
                               .tournament_size = 1,
                               .parents = POPULATION},
              0);
        assert_near(share_of(0) + share_of(2), 0, 0);
        assert_near(share_of(1), 0.5, 0.02);
    }
}

static void elites_pass_unchanged(void **state) {
    (void)state;
    fitness[8] = 9;
    fitness[5] = 8;
    breed((breeding_rules){.elites = 2,
                           .tournament_size = 2,
                           .crossover_rate = 1,
                           .mutation_rate = 1,
                           .mutation_size = 1},
          0);
    assert_memory_equal(children[0], parents[8], sizeof children[0]);
    assert_memory_equal(children[1], parents[5], sizeof children[0]);
    assert_true(children[2][0] != floorf(children[2][0]));
}

// How often neighbouring genes of a child differ, for each child.
static double mean_changes(void) {
    int changes = 0;
    for (int i = 0; i < POPULATION; i++) {
        for (int gene = 1; gene < GENES; gene++)
            changes += children[i][gene] != children[i][gene - 1];
    }
    return (double)changes / POPULATION;
}

static void crossover_mixes_two_parents(void **state) {
    (void)state;
    // Three in four pairs of parents differ.
    breed(
        (breeding_rules){.tournament_size = 1, .crossover = CROSS_UNIFORM, .crossover_rate = 0.4f},
        0);
    assert_near(mean_changes(), 0.4 * 0.75 * (GENES - 1) / 2, 0.2);
    breed((breeding_rules){.tournament_size = 1, .crossover = CROSS_ONE_POINT, .crossover_rate = 1},
          0);
    assert_near(mean_changes(), 0.75, 0.01);
    specs[0].is_integer = true;
    breed((breeding_rules){.tournament_size = 1, .crossover = CROSS_BLEND, .crossover_rate = 1}, 0);
    int between = 0;
    for (int i = 0; i < POPULATION; i++) {
        assert_true(children[i][0] == floorf(children[i][0]) && children[i][1] >= 0 &&
                    children[i][1] <= 3);
        between += children[i][1] != floorf(children[i][1]);
    }
    assert_near((double)between / POPULATION, 0.75, 0.01);
}

static void two_parents_both_give_to_every_child(void **state) {
    (void)state;
    fitness[0] = fitness[1] = 9;
    breed((breeding_rules){.selection = SELECT_TRUNCATION, .parents = 2, .crossover_rate = 1}, 0);
    assert_near(share_of(0) + share_of(1), 1, 1e-12);
    assert_near(mean_changes(), (GENES - 1) / 2.0, 0.1);
}

static void real_genes_mutate_at_the_rate_and_size(void **state) {
    (void)state;
    static const float rates[] = {0.0005f, 0.2f, 1};
    for (int i = 0; i < COUNT_OF(rates); i++) {
        breed((breeding_rules){.selection = SELECT_TRUNCATION,
                               .parents = 1,
                               .mutation_rate = rates[i],
                               .mutation_size = 0.5f},
              0);
        const double tolerance = 4 * sqrt((double)rates[i] / (POPULATION * GENES));
        assert_near(1 - share_of(3), rates[i], tolerance);
        double variance = 0;
        for (int k = 0; k < POPULATION * GENES; k++)
            variance += pow(children[k / GENES][k % GENES] - 3, 2) / (POPULATION * GENES);
        assert_near(variance, rates[i] * 0.25, tolerance / 2);
    }
}

static void integer_genes_move_to_other_levels_within_reach(void **state) {
    (void)state;
    for (int gene = 0; gene < GENES; gene++)
        specs[gene] = (gene_spec){true, .low = 0, 4};
    breed((breeding_rules){.selection = SELECT_TRUNCATION,
                           .parents = 1,
                           .mutation_rate = 0.6f,
                           .mutation_levels = 2},
          0);
    static const double shares[] = {0, 0.2, 0.2, 0.4, 0.2, 0};
    for (int level = 0; level < COUNT_OF(shares); level++)
        assert_near(share_of((float)level), shares[level], shares[level] > 0 ? 0.005 : 0);

    breeding_rules rules = {.population = POPULATION, .mutation_rate = 0.1f, .mutation_levels = 1};
    breed_first(&(breeding){&rules, &trainee, .seed = 7}, children[0]);
    for (int level = 0; level <= 4; level++)
        assert_near(share_of((float)level), 0.2, 0.005);
    // A controller that has genes of its own is the first individual, and the others' start.
    controller given = trainee;
    given.genes_are_set = true;
    breed_first(&(breeding){&rules, &given, .seed = 7}, children[0]);
    assert_memory_equal(children[0], own_genes, sizeof own_genes);
    assert_near(share_of(1), 0.1, 0.005);
}

static void threads_do_not_change_the_children(void **state) {
    (void)state;
    static float alone[POPULATION][GENES];
    const breeding_rules rules = {
        .tournament_size = 2, .crossover_rate = 0.5f, .mutation_rate = 0.1f, .mutation_size = 1};
    breed(rules, 1);
    memcpy(alone, children, sizeof alone);
    breed(rules, 7);
    assert_memory_equal(children, alone, sizeof alone);
}

static void a_stream_has_the_bits_of_single_draws(void **state) {
    (void)state;
    child_random single = random_for(1ULL << 40, 3, 5);
    child_stream stream;
    stream_start(&stream, 1ULL << 40, 3, 5);
    for (int round = 0; round < 1000; round++) { // five words, so pairs straddle the blocks
        assert_int_equal(stream_word(&stream), next_word(&single));
        assert_true(stream_normal(&stream) == next_normal(&single));
        assert_true(stream_log(&stream) == stampede_log(1.0f - next_uniform(&single)));
        assert_int_equal(stream_below(&stream, 77), next_below(&single, 77));
    }
}

static void a_ranking_is_best_first_with_ties_in_order_on_any_threads(void **state) {
    (void)state;
    enum {
        MANY = 200003 // enough for threads
    };
    static float values[MANY];
    static ranked_individual ranked[MANY];
    const float odd[] = {0.0f, -0.0f, NAN, INFINITY, -INFINITY, 1e-42f, -1e-42f, 3e38f, -3e38f, 1};
    child_random random = random_for(1, 0, 0);
    size_t finite = 0;
    for (size_t i = 0; i < MANY; i++) {
        values[i] = i % 2 ? next_normal(&random) : odd[next_below(&random, COUNT_OF(odd))];
        finite += isfinite(values[i]) ? 1 : 0;
    }
    for (int threads = 1; threads <= 3; threads += 2) {
        assert_int_equal(breed_rank_on(threads, values, MANY, ranked), finite);
        for (size_t rank = 0; rank < MANY; rank++) {
            const ranked_individual *at = &ranked[rank];
            assert_true(at->fitness == (rank < finite ? values[at->individual] : -INFINITY));
            assert_true(rank == 0 || at[-1].fitness > at->fitness ||
                        (at[-1].fitness == at->fitness && at[-1].individual < at->individual));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(selection_favours_the_fit_by_its_own_law, make_classes),
        cmocka_unit_test_setup(what_is_not_finite_never_breeds, make_classes),
        cmocka_unit_test_setup(elites_pass_unchanged, make_classes),
        cmocka_unit_test_setup(a_scaled_wheel_doubles_a_share_with_each_lead, make_classes),
        cmocka_unit_test_setup(random_parents_are_chosen_as_often_as_the_others, make_classes),
        cmocka_unit_test_setup(crossover_mixes_two_parents, make_classes),
        cmocka_unit_test_setup(two_parents_both_give_to_every_child, make_classes),
        cmocka_unit_test_setup(real_genes_mutate_at_the_rate_and_size, make_classes),
        cmocka_unit_test_setup(integer_genes_move_to_other_levels_within_reach, make_classes),
        cmocka_unit_test_setup(threads_do_not_change_the_children, make_classes),
        cmocka_unit_test(a_stream_has_the_bits_of_single_draws),
        cmocka_unit_test(a_ranking_is_best_first_with_ties_in_order_on_any_threads),
    };
    return RUN_TESTS(tests);
}

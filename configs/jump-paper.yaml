# Wan and Tang's experiment: 9 attempts a generation, until one reaches the target.
# `--set learner.experience=jumps.h5` gives it their memory. bench/studies/jump_attempts.py runs both.
task: jump

# The paper starts from a planned pattern. This one crouches, and then stretches from the hips down,
# with the other genes in the middle of their ranges.
controller:
  kind: vector
  start: {
    constraint_0: 0.4, constraint_1: 0.25, constraint_2: 0.45, constraint_3: 0.2,
    constraint_4: 0.25, constraint_5: 0.45, constraint_6: 0.2,
    period_s_0: 0.05, period_s_1: 0.05, period_s_2: 0.15, period_s_3: 0.2,
    period_s_4: 0.05, period_s_5: 0.15, period_s_6: 0.2,
    position_0: 0.9, position_1: 0.9, position_2: 0.9, position_3: 0.9,
    position_4: 0.9, position_5: 0.9, position_6: 0.9,
    state_0: 1, state_1: 1, state_2: 1, state_3: 1,
    state_4: 1, state_5: 1, state_6: 1}

learner:
  kind: ga
  population: 9
  episodes: 1
  elites: 0
  hall_of_fame: 3 # the run's best attempts stay among the parents
  selection: roulette
  roulette_doubling: 1 # 2^raw, since a balanced jump's return is its rise over the target
  parents: 6
  random_parents: 1
  crossover_rate: 0.9
  mutation_rate: 0.1
  mutation_size: 0.3
  target_fitness: 1

validation:
  episodes: 8

iterations: 300

task: steering
controller:
  kind: fuzzy
  rule_base: steering-start.fll
learner:
  kind: ga
  population: 48
  episodes: 4
  elites: 2
  crossover_rate: 0.7
  mutation_rate: 0.08
  mutation_levels: 2
validation:
  episodes: 32
iterations: 40

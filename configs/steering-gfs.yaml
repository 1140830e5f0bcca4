# Tunes the conclusions and the sets of steering-start.fll, for 40 cars in generated worlds.
# `stampede inspect` prints what changed. To fit the same rules to something else, try
# `--set parameters.vehicle=bus` or `--set parameters.level=configs/town.map`.
task: steering
parameters:
  # Without these two the fastest driver jitters, and brushes past everything.
  collision_cost: 3
  reversal_cost: 0.1

controller:
  kind: fuzzy
  file: steering-start.fll
  tune: [conclusions, sets]

learner:
  kind: ga
  population: 64
  episodes: 4
  elites: 2
  crossover_rate: 0.7
  mutation_rate: 0.05
  mutation_levels: 2
  mutation_size: 0.04

validation:
  episodes: 32
iterations: 100

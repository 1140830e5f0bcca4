# Evolves the conclusions of a full grid of fuzzy rules, against two pace-setters.
# `stampede inspect` prints the result as rules that you can read.
task: runner
parameters:
  margin_reward: true
opponents: pacesetter.fll

controller:
  kind: fuzzy
  file: runner-grid.fll
  grid: true

learner:
  kind: ga
  population: 256
  episodes: 64
  crossover_rate: 0.7
  mutation_rate: 0.02

iterations: 150

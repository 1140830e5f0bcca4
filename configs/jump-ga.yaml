# A figure learns to jump from random genes, for as much height as it can land.
task: jump
controller: vector

learner:
  kind: ga
  population: 192
  episodes: 1
  elites: 2
  crossover_rate: 0.9
  mutation_rate: 0.15
  mutation_size: 0.3
  mutation_half_life: 60

validation:
  episodes: 16
  candidates: 1

iterations: 100

# A figure learns to jump from random genes, for as much height as it can land.
task: jump

# With joints that may be off, more runs settle on a lower jump from one leg.
controller:
  kind: vector
  start: {state_0: 1, state_1: 1, state_2: 1, state_3: 1, state_4: 1, state_5: 1, state_6: 1}
  lock_actions: [state_0, state_1, state_2, state_3, state_4, state_5, state_6]

learner:
  kind: ga
  population: 320
  episodes: 1
  elites: 2
  crossover_rate: 0.9
  mutation_rate: 0.15
  mutation_size: 0.3
  mutation_half_life: 60

validation:
  episodes: 16

iterations: 90

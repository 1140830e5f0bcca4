# Evolves a 6-16-5 network that beats two pace-setters in the reference race (docs/tasks/runner.md).
task: runner
parameters:
  margin_reward: true
opponents: pacesetter.fll

controller:
  kind: mlp
  senses: [distance_left_m, speed_mps, gap_m, adp_j, glycogen_j, efficiency]
  hidden: [16]
  activation: relu

# Many individuals with few races each, and little crossover, keep the population varied. A small
# one can settle on a strategy that wins only 0.7 of its races.
learner:
  kind: ga
  population: 1024
  episodes: 16
  crossover_rate: 0.2
  mutation_size: 0.3
  mutation_half_life: 50

validation:
  episodes: 2048
  candidates: 2

iterations: 300

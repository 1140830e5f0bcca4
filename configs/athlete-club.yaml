# A club runner, fitted to a few personal bests (docs/tasks/athlete.md).
task: athlete
race_times: athlete-club.csv

controller:
  kind: mlp
  senses: [log_time_left, lactate, glycogen]
  hidden: [24]
  activation: relu

learner:
  kind: ga
  population: 160
  episodes: 12
  crossover_rate: 0
  mutation_size: 0.2
  mutation_half_life: 30

validation:
  episodes: 128
  candidates: 2

iterations: 300

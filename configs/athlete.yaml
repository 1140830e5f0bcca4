# Fits an athlete to five world records, and teaches one network to pace every race from 60 m to
# 100 km (docs/tasks/athlete.md). Name a file of your own times to get your own athlete.
task: athlete
race_times: athlete-records.csv

# A network that also reads its speed or phosphocreatine leans on the exact course of its own start,
# and can settle into a jog when the wind or the tick is not the one that it trained in.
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

# Fits an athlete to five world records, and teaches one network to pace every race from 60 m to
# the marathon (docs/athlete.md). Name a file of your own times to get your own athlete.
task: athlete
race_times: athlete-records.csv

controller:
  kind: mlp
  senses: [log_time_left, speed_mps, phosphocreatine, lactate, glycogen]
  hidden: [12]
  activation: relu

learner:
  kind: ga
  population: 128
  episodes: 16
  crossover_rate: 0
  mutation_size: 0.2
  mutation_half_life: 30

validation:
  episodes: 128
  candidates: 2

iterations: 300

# The race of runner-ga.yaml with a million runners in a generation, to keep a whole GPU busy. It
# needs 4 GB of the host's memory, and its checkpoint is 0.8 GB.
task: runner
parameters:
  margin_reward: true
opponents: pacesetter.fll

controller:
  kind: mlp
  senses: [distance_left_m, speed_mps, gap_m, adp_j, glycogen_j, efficiency]
  hidden: [16]
  activation: relu

# With so many runners, the best of a tournament of 4 is far from the best of all, so tournaments
# are large. The best of a million in 16 races is mostly lucky, so many are validated.
learner:
  kind: ga
  population: 1000000
  episodes: 16
  tournament_size: 32
  crossover_rate: 0.2
  mutation_size: 0.3
  mutation_half_life: 50

validation:
  episodes: 2048
  candidates: 64

iterations: 100

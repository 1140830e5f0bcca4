# Runners of different styles who all beat two pace-setters (docs/kinds/elites.md). The cell RUN@0-0
# is a front-runner, RUN@3-2 an even pacer, and RUN@5-3 a late kicker.
task: runner
parameters:
  margin_reward: true
  time_halves: true
  min_distance_m: 150 # in a shorter race every winner sprints all the way
opponents: pacesetter.fll

controller:
  kind: mlp
  senses: [distance_left_m, speed_mps, gap_m, adp_j, glycogen_j, efficiency]
  hidden: [16]
  activation: relu

learner:
  kind: elites
  # The share of its time that the first half takes, and its speed at the line over its mean speed.
  metrics: [first_half, kick]
  low: [0.44, 0.6]
  high: [0.56, 1.4]
  cells: [6, 4]
  population: 1024

iterations: 300

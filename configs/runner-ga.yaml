# Evolves a 6-16-5 network that beats two pace-setters in the reference race (docs/runner.md).
task: runner
parameters:
  margin_reward: true
opponents: pacesetter.fll

controller:
  kind: mlp
  senses: [distance_left_m, speed_mps, gap_m, adp_j, glycogen_j, efficiency]
  hidden: [16]
  activation: relu

learner:
  kind: ga
  population: 256
  episodes: 64

iterations: 400

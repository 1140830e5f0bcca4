# Learns a Q-table on the thesis's binned senses that beats two pace-setters (docs/q-learning.md).
task: runner
parameters:
  margin_reward: true
opponents: pacesetter.fll

controller:
  kind: qtable
  senses: [distance_left_m, speed_mps, gap_m, adp_j, glycogen_j, efficiency]

learner:
  kind: qlearn
  episodes: 16384
  self_play: 0.5
  discount: 0.999
  cooling_iterations: 400

validation:
  episodes: 8192

iterations: 500

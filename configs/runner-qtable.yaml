# Learns a Q-table on the runner's binned senses that beats two pace-setters
# (docs/kinds/q-learning.md).
task: runner
parameters:
  margin_reward: true
opponents: pacesetter.fll

controller:
  kind: qtable
  senses: [distance_left_m, speed_mps, gap_m, adp_j, glycogen_j, efficiency]

# The bins hide much of a race, so targets lean on what really followed: lambda is high.
learner:
  kind: qlearn
  episodes: 16384
  self_play: 0.25
  discount: 0.999
  lambda: 0.9
  temperature: 0.2
  final_temperature: 0.04
  cooling_iterations: 250

validation:
  episodes: 2048

iterations: 300

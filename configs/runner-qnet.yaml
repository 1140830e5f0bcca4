# Trains a Q-network by backpropagation to beat two pace-setters (docs/q-learning.md).
task: runner
parameters:
  margin_reward: true
opponents: pacesetter.fll

controller:
  kind: mlp
  senses: [distance_left_m, speed_mps, gap_m, adp_j, glycogen_j, efficiency]
  hidden: [32, 32]

learner:
  kind: qnet
  copies: 2
  episodes: 256
  discount: 0.999
  return_steps: 10
  temperature: 0.1
  final_temperature: 0.005
  cooling_iterations: 300
  final_rate_share: 0.2
  replay: 200000

validation:
  episodes: 1024

iterations: 400

# Trains Q-networks by backpropagation to beat two pace-setters (docs/kinds/q-learning.md).
task: runner
parameters:
  margin_reward: true
opponents: pacesetter.fll

controller:
  kind: mlp
  senses: [distance_left_m, speed_mps, gap_m, adp_j, glycogen_j, efficiency]
  hidden: [32, 32]

# The reward comes at the end of a race, and one tick's choice changes little. So returns are long,
# and the temperature is low enough to tell such small differences apart.
learner:
  kind: qnet
  copies: 4
  episodes: 256
  discount: 0.999
  return_steps: 20
  temperature: 0.05
  final_temperature: 0.003
  cooling_iterations: 400
  final_rate_share: 0.2
  replay: 200000

# A Q-network's play varies from one iteration to the next, so each is judged, and on many races.
validation:
  episodes: 1024
  share: 1

iterations: 600

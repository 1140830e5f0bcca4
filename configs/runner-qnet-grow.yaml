# Nkya's growing algorithm: tries a hidden layer of 1 unit, then of 2, and so on, until a
# network wins 0.9 of its races (docs/kinds/q-learning.md).
task: runner
parameters:
  margin_reward: true
opponents: pacesetter.fll

controller:
  kind: mlp
  senses: [distance_left_m, speed_mps, gap_m, adp_j, glycogen_j, efficiency]
  hidden: [16]

learner:
  kind: qnet
  grow_every: 500
  copies: 2
  learning_rate: [0.002, 0.006]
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

critic:
  success_rate: 0.9
  every: 100
  episodes: 20000

iterations: 8000

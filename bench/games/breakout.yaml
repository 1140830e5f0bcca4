# Without sticky moves every episode is one of two, which a network learns by rote.
task: breakout.c
parameters: {stickiness: 0.1}
controller: {kind: mlp, hidden: [32, 64, 64], activation: relu}
learner:
  kind: ppo
  discount: 0.99
  lambda: 0.85
  learning_rate: 0.001
  entropy: 0.04
  batch: 256
  cooling_iterations: 146
  final_rate_share: 0.15
iterations: 146
validation: {episodes: 16, share: 0.04}

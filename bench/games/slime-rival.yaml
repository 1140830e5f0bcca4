# Slime Volleyball against the package's own opponent, which slimevolley.py writes.
task: ../../configs/slime.c
opponents: ../../runs/built-in.h5
iterations: 200
controller: {kind: mlp, hidden: [32, 32], decision_ticks: 2}
# Points are rare, so it learns from many worlds, in large batches, and from each decision once.
learner:
  kind: ppo
  discount: 0.99
  lambda: 0.9
  learning_rate: 0.005
  entropy: 0.005
  cooling_iterations: 200
  worlds: 1024
  batch: 4096
  epochs: 1
validation: {episodes: 64, share: 0.03}

# Slime Volleyball against the package's own opponent, which slimevolley.py writes.
task: ../../configs/slime.c
parameters: {lives: 1}
max_ticks: 1000
opponents: ../../runs/built-in.h5
iterations: 600
controller: {kind: mlp, hidden: [32, 32]}
learner: {kind: ppo, discount: 0.99, cooling_iterations: 600}

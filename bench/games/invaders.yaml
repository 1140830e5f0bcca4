task: invaders.c
controller: {kind: mlp, hidden: [32, 32], activation: relu}
learner: {kind: ppo, discount: 0.99, cooling_iterations: 136}
iterations: 136
validation: {episodes: 8}

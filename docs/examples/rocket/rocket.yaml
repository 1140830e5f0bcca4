task: rocket.c
learner: es
iterations: 150

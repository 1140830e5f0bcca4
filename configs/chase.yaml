# Trains the guard. `stampede help config` lists every key.
task: chase.c

# Any that the task declares.
parameters:
  intruders: 2

controller:
  kind: mlp # a neural network
  hidden: [16]

learner: es # the quickest here; try ppo if rewards are rare or senses many
iterations: 300

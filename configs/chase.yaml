# Trains the guard. `stampede help config` lists every key.
task: chase.c

# Any that the task declares.
parameters:
  intruders: 2

controller:
  kind: mlp # a neural network
  hidden: [16]

learner: es # or ga, or cma
iterations: 300

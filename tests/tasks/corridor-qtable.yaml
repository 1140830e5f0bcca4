task: corridor.c
controller: qtable
learner:
  kind: qlearn
  discount: 0.9
validation:
  episodes: 256
iterations: 30

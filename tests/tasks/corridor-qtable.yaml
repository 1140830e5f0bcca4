task: corridor.c
check: false # it is trained so often that the extra kernel would slow the tests
controller: qtable
learner:
  kind: qlearn
  discount: 0.9
validation:
  episodes: 256
iterations: 30

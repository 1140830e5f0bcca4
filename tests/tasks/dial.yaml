task: dial.c
controller:
  hidden: []
learner:
  population: 64
  episodes: 16
validation:
  episodes: 64
iterations: 20

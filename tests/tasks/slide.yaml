task: slide.c
controller:
  hidden: []
learner:
  population: 16
  episodes: 4
validation:
  episodes: 16
iterations: 5

task: dial.c
check: false # it is trained so often that the extra kernel would slow the tests
controller:
  hidden: []
learner:
  population: 64
  episodes: 16
validation:
  episodes: 64
iterations: 20

task: slide.c
check: false # it is trained so often that the extra kernel would slow the tests
controller:
  hidden: []
learner:
  population: 16
  episodes: 4
validation:
  episodes: 16
iterations: 5

task: scout.c
check: false # it is trained so often that the extra kernel would slow the tests
seats: 5
parameters:
  level: ../../configs/town.map
  stride: [0.3, 0.9]
  drift: [-0.1, 0.2]
controller:
  hidden: [4]
learner:
  population: 16
  episodes: 5
validation:
  episodes: 20
iterations: 4

task: herd.c
check: false # it is trained so often that the extra kernel would slow the tests
parameters:
  roughness: herd.csv
controller:
  hidden: [9]
  activation: tanh
  decision_ticks: 3
learner:
  population: 24
  episodes: 5
validation:
  episodes: 20
iterations: 4

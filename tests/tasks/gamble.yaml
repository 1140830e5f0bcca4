task: gamble.c
check: false
controller:
  kind: vector
learner:
  kind: elites
  metrics: [across, up]
  high: 1
  cells: [5, 4]
  population: 128
  episodes: 4
validation:
  episodes: 4
iterations: 60

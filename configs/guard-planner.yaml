# Tunes the costs, thresholds and speeds of a guard who plans.
task: chase.c

parameters:
  intruders: 3
  hint: 0 # a guard who can hunt already needs no reward but for catching

controller:
  kind: behaviour
  file: behaviours/planner.yaml

learner:
  kind: cma
  population: 32
  episodes: 128
  step_size: 0.3

iterations: 40

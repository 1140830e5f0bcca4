# Tunes the numbers of a guard who patrols, chases, rests and flees.
task: chase.c

parameters:
  intruders: 3

controller:
  kind: behaviour
  file: behaviours/guard.yaml

learner:
  kind: cma
  population: 32
  episodes: 64

iterations: 40

# The settings of Gerdelan's paper: tanks in one landscape, and a small GA on the 36 conclusions.
# It minimises the paper's equation 2, which does not ask a vehicle to arrive anywhere: the return is
# 1 - paper_fitness. To get a driver, use steering-gfs.yaml. bench/studies/steering_sweeps.py varies n, r and m.
task: steering
parameters:
  vehicle: tank
  landscape: 1
  rewarded_speed: ground

controller:
  kind: fuzzy
  file: steering-start.fll

learner:
  kind: ga
  population: 4 # n
  episodes: 1 # 40 vehicles, so 40 runs of two minutes
  selection: truncation
  parents: 2 # p
  hall_of_fame: 2 # they are the best of all generations
  elites: 0
  crossover: uniform
  crossover_rate: 1
  mutation_rate: 0.2 # r
  mutation_levels: 3 # m

validation:
  episodes: 8
iterations: 45

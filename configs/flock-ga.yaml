# Evolves the weights and radii of 48 boids toward a tidy flock that keeps clear of trees, of each
# other and of a hawk. For another kind of flock, try `--set parameters.wanted_spacing_m=5`.
task: flock

controller:
  kind: vector
  # A common first guess: separation is the strongest of the three rules, and has the shortest reach.
  start:
    separation_weight: 1.5
    separation_m: 4
    alignment_weight: 1
    alignment_m: 10
    cohesion_weight: 1
    cohesion_m: 15
    avoid_weight: 3
    avoid_m: 15
    flee_weight: 3
    flee_m: 15

learner:
  kind: ga
  population: 32
  episodes: 8
  elites: 2
  crossover: blend
  crossover_rate: 0.7
  mutation_rate: 0.4
  mutation_size: 0.2

validation:
  episodes: 64
iterations: 30

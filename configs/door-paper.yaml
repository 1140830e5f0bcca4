# Lach's experiment (docs/project/results.md), with Table 4.2's settings.
# bench/studies/guide_paths.py runs it with and without learner.guide_paths.
task: door
controller: tree

learner:
  kind: gp
  population: 250
  episodes: 10
  fixed_episodes: true
  until_solved: true
  crossover_rate: 0.9
  standard_rate: 0.01
  swap_rate: 0.01
  shrink_rate: 0.01
  layers:
    reach:
      iterations: 1000
      parameters:
        goal: reach

validation:
  episodes: 64

iterations: 2000

# Evolves a strategy tree that opens a door and passes through it, in two layers
# (docs/tasks/door.md).
task: door
controller: tree

learner:
  kind: gp
  population: 1000
  episodes: 16
  node_cost: 0.0001
  # The tree `reach` is learnt first, for touching the handle. The main tree may then call it.
  layers:
    reach:
      iterations: 100
      parameters:
        goal: reach

validation:
  episodes: 512

iterations: 400

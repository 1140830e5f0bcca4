# Evolves a strategy tree that opens a door and passes through it, in three layers
# (docs/tasks/door.md).
task: door
controller:
  kind: tree
  file: door-start.tree

learner:
  kind: gp
  population: 600
  episodes: 48
  node_cost: 0.0001
  # `reach` is learnt first, for touching the handle, and then `leave`, for going on from there.
  layers:
    reach:
      iterations: 80
      parameters:
        goal: reach
    leave:
      iterations: 40
      parameters:
        goal: leave

validation:
  episodes: 512
  target_return: 0.975

iterations: 320

# The door in two layers, from random trees.
task: door
controller: tree
learner:
  kind: gp
  node_cost: 0.0001
  layers:
    reach:
      parameters:
        goal: reach

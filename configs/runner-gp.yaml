# Evolves a strategy tree for the reference race, from the runner's own bins (docs/kinds/trees.md).
task: runner
parameters:
  margin_reward: true
opponents: pacesetter.fll

controller: tree

learner:
  kind: gp
  episodes: 32
  node_cost: 0.0003

validation:
  episodes: 1024

iterations: 150

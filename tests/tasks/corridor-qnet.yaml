task: corridor.c
controller:
  senses: cell
  one_hot: cell
  hidden: []
learner:
  kind: qnet
  discount: 0.9
  replay: 3000
validation:
  episodes: 256
iterations: 30

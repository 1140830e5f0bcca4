task: corridor.c
check: false # it is trained so often that the extra kernel would slow the tests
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

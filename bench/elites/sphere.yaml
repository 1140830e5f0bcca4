# sphere.py runs this. Its 989 iterations stay within the benchmark's 5.4 million evaluations, with
# those of holders and of validation counted.
task: sphere.c
check: false
controller:
  kind: vector
  start: {x_0: 0} # and so all the others too
learner:
  kind: elites
  metrics: [first_half, second_half]
  low: -256
  high: 256
  cells: 100
  population: 5400
  episodes: 1
  mutation_size: 0.002 # of half the range: 0.2
  line_size: 0.3
validation: {episodes: 128, share: 0.001}
iterations: 989

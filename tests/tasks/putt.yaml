task: putt.c
check: false # it is trained so often that the extra kernel would slow the tests
controller: vector
learner: {kind: es, population: 64, episodes: 8, step_size: 0.1, learning_rate: 0.05}
validation: {episodes: 200}
iterations: 150

# Gets the car up the hill with CMA-ES, at its default settings.
task: mountaincar.c
learner: cma
iterations: 80

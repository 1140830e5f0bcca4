# Balances the pole with an evolution strategy, at its default settings.
task: cartpole.c
learner: es
iterations: 12

# Balances the pole by policy gradients. So easy a task needs few iterations.
task: cartpole.c
learner: ppo
iterations: 8

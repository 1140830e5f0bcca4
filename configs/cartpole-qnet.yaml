# Balances the pole with a Q-network. Its values reach 100, so rewards are scaled to a hundredth.
task: cartpole.c
learner:
  kind: qnet
  reward_scale: 0.01
iterations: 150

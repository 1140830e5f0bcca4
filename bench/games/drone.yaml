task: drone.c
learner: ppo

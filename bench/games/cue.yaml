task: cue.c
controller: {memory: 4}
learner: ppo

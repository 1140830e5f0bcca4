task: corridor.c
controller: {hidden: 2, memory: 1, sense_noise: 0.1}
learner: es

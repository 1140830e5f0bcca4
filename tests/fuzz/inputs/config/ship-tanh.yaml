task: corridor.c
controller: {hidden: [2, 2], activation: tanh}
learner: es

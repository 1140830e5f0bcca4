task: corridor.c
controller: qtable
learner: qlearn

task: bowl.c
controller: vector
learner: cma

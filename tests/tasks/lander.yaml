task: lander.c

task: idioms.c

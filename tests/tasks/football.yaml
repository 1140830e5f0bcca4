task: football.c

task: platformer.c

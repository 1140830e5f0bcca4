task: climber.c

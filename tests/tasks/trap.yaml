task: trap.c
parameters: {level: trap.map}

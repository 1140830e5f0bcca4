task: recall.c
controller: {memory: 4}

task: quiz.c
learner: es
league: true

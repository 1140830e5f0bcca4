# Seat 1 is one of the duel's five scripts, which play inside the task's step.
task: ../games/duel.c
parameters: {rival: [expert, novice, rusher, turtle, spacer]}
opponents: [idle.yaml]

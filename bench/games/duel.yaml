# Judge it against a script with: eval RUN --set parameters.rival=expert
task: duel.c
learner: ppo
league: true

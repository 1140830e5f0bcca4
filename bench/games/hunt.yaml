# Judge a role against the other's script with: eval RUN/hunter.h5 --set parameters.script_prey=true
task: hunt.c
learner: ppo
roles:
  hunter: {seats: [0, 1], senses: ["h_*"], actions: ["h_*"]}
  prey: {seats: [2], senses: ["p_*"], actions: ["p_*"]}

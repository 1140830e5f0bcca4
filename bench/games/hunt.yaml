# Judge a role against the other's script with: eval RUN/hunter.h5 --set parameters.script_prey=true
task: hunt.c
iterations: 400
controller: {kind: mlp, hidden: [32, 32]}
learner: {kind: ppo, lambda: 0.95, cooling_iterations: 400}
roles:
  hunter:
    seats: [0, 1]
    senses: ["h_*"]
    actions: ["h_*"]
    # With a longer view, one hunter may learn to lie in wait on its own prey's route.
    learner: {discount: 0.975}
  prey: {seats: [2], senses: ["p_*"], actions: ["p_*"]}

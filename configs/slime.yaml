# Slime Volleyball by self-play alone. It trains on single points, which a whole game is made of.
# Play whole games with: eval RUN --set parameters.lives=5 --set max_ticks=3000
task: slime.c
parameters: {lives: 1}
max_ticks: 1000
iterations: 1000
controller: {kind: mlp, hidden: [32, 32], temperature: 0}
learner: {kind: ppo, cooling_iterations: 1000}
league: {size: 16, every: 25, episodes: 16}

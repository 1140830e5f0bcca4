task: errand.c
controller: {hidden: [12, 7]}
learner: {kind: ppo, worlds: 21, horizon: 6, segments: 2, batch: 80, race_every: 3}
validation: {episodes: 20}

task: moth.c
iterations: 2
controller: {hidden: 4}
learner: {kind: ga, population: 20, episodes: 3}
validation: {episodes: 20}

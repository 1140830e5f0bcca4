task: runner
seats: &few 3
max_ticks: 1_000
learner:
	population: 1e2
	episodes: *few
controller.hidden: [4, 2]

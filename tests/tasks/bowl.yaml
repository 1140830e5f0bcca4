task: bowl.c
controller:
  hidden: []
learner:
  episodes: 1
validation:
  episodes: 1

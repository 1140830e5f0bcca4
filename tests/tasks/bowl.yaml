task: bowl.c
check: false # it is trained so often that the extra kernel would slow the tests
controller:
  hidden: []
learner:
  episodes: 1
validation:
  episodes: 1

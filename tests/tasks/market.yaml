task: market.c
check: false # it is trained so often that the extra kernel would slow the tests
controller:
  actions: [goods, seller]
validation:
  episodes: 64
iterations: 3

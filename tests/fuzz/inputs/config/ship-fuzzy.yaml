task: runner
controller:
  kind: fuzzy
  file: pacesetter.fll
  tune: [conclusions, sets]
  lock_rules: [1]
  lock_sets: [energy_j.low]

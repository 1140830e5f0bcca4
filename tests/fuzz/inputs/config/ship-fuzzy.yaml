task: runner
controller: {kind: fuzzy, file: pacesetter.fll, tune: [conclusions, sets]}

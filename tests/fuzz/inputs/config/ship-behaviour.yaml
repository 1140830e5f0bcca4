task: runner
controller: {kind: behaviour, file: racer.yaml}

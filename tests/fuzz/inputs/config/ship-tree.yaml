task: door
controller: {kind: tree, file: door.tree, max_nodes: 64}
learner: gp

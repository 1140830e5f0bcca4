states:
  learnt:
    use: champion.h5
    go_to: {tree: seconds > 1 (0..2)}
  tree:
    use: door.tree

# Walks east at full pace, in the task trap.c.
states:
  walk:
    do: {pace: 1}

# A guard for chase.c. `0.5 (0.1..1)` is a number that starts at 0.5 and that training may move.
let:
  fresh: stamina > 0.8 (0.3..1)

states:
  duty:
    go_to:
      rest: winded or stamina < 0.1 (0..0.5)
    states:
      patrol: # circles the post, keeping it to the left
        do:
          turn: post_rad - 1.57 + 0.2 (0..0.6) * (post_m - 8 (2..14))
          effort: 0.4 (0.1..0.4) # any more would tire the guard
        go_to:
          rest: not fresh
          chase: seen
      chase:
        min_seconds: 1 (0..4)
        do:
          turn: 1 (0.2..3) * intruder_rad
          effort: 1 (0.4..1)
        go_to:
          patrol: not seen

  recover:
    go_to:
      duty: fresh
    states:
      rest:
        do: {effort: 0}
        go_to:
          flee: winded and intruder_m < 4 (1.5..9)
      flee:
        min_seconds: 0.5 (0..2)
        do:
          turn: intruder_rad - if(intruder_rad > 0, 3.14, -3.14) # away
          effort: 0.6 (0.1..1)
        go_to:
          rest: intruder_m > 6 (2..9.9) or not winded

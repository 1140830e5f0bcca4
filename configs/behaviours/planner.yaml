# A guard for chase.c who plans: in each decision, the first step of the cheapest plan acts.
facts:
  caught: false # the senses never say so, and the guard goes on to the next intruder
  seen: seen
  near: intruder_m < 5 (3..9.9)
  fresh: stamina > 0.8 (0.3..1)
  winded: winded

goal: caught

operators:
  rest: {needs: not near, gives: fresh and not winded, cost: 4}
  search: {needs: fresh, gives: seen, cost: 3}
  creep: {needs: seen and fresh, gives: near, cost: 2 (1..10)}
  pounce: {needs: near and not winded, gives: caught, state: sprint}
  run_down: {needs: seen and fresh, gives: caught, cost: 4 (1..10), state: sprint}
  flee: {needs: winded, gives: not near, cost: 2}

states:
  search: # circles the post, keeping it to the left
    do:
      turn: post_rad - 1.57 + 0.2 (0..0.6) * (post_m - 8 (2..14))
      effort: 0.4 (0.1..0.4) # any more would tire the guard
  creep:
    do: {turn: intruder_rad, effort: 0.3 (0.1..0.6)}
  rest:
    do: {turn: intruder_rad, effort: 0}
  flee:
    do:
      turn: intruder_rad - if(intruder_rad > 0, 3.14, -3.14) # away
      effort: 0.6 (0.1..1)
  sprint:
    min_seconds: 1 (0..4)
    do: {turn: 1 (0.2..3) * intruder_rad, effort: 1 (0.4..1)}

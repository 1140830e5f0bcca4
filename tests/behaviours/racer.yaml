# A runner with one of everything that needs no training.
ties: random
go_to:
  finish: distance_left_m < 30 (5..60)
states:
  set off:
    script:
      - {seconds: 1 (0.2..3), acceleration_mps2: 2}
      - {seconds: 0.5..2, acceleration_mps2: 1}
    go_to: {paced: done, moody: done, planned: done}
  paced:
    use: ../../configs/pacesetter.fll
    go_to: {moody: seconds > 2, planned: seconds > 3 (1..5) or gap_m < -5}
  moody:
    min_seconds: 1..3
    choose: blend
    rules: moods.fll
    go_to: {paced: true, planned: true}
    states:
      eager:
        weight: 1 (0.5..2)
        do: {acceleration_mps2: 2}
      spent:
        use: surge.yaml
  planned:
    facts: {ahead: gap_m > 0, fast: speed_mps > 5 (4..7), won: false}
    goal: won
    operators:
      speed up: {gives: fast, cost: 1..3}
      pass: {needs: fast, gives: ahead, state: cruise}
      cruise: {needs: ahead, gives: won, cost: 1..3}
      kick: {needs: fast, gives: won, cost: 3, state: speed up}
    go_to: {paced: seconds > 3}
    states:
      speed up: {do: {acceleration_mps2: 7 - speed_mps}}
      cruise: {use: ../../configs/pacesetter.fll}
  finish:
    use: surge.yaml

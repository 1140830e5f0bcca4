loop: true
script:
  - {seconds: 0.66 (0.2..2), acceleration_mps2: 1}
  - {seconds: 0.44, acceleration_mps2: speed_mps < 4}

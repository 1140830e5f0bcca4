task: runner
controller: {senses: [gap_m, adp_j, speed_mps], one_hot: gap_m, binned: adp_j, hidden: [3], memory: 2}

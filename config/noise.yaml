# The models with noise, and their rivals:
# make study-efficiency ARGS="--configfile config/noise.yaml"
efficiency:
  methods: [floor, consensus, dea, sfa, stoned, dea-and-sfa]
  own_methods:
    dea-and-sfa: { mean: [dea, sfa] }
  only: [reported, unseen]
  sets:
    unseen: [levelling, synergy]
  scenarios:
    levelling:
      technology: spillman
      shape: 1.5
      weights: [0.7, 0.5, 0.3]
      input_distribution: log-uniform
      inefficiency: uniform
      inefficiency_scale: 0.5
    synergy:
      technology: synergy
      weights: [0.35, 0.25, 0.2]
      outputs: 2
      inefficiency: gamma
      inefficiency_scale: 0.3
  vary:
    n: null
    size:
      "30": { n: 30, replications: 20 }
      "100": { n: 100, replications: 12 }
      "300": { n: 300, replications: 6 }
      "1000": { n: 1000, replications: 3 }

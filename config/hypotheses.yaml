# How often explain and returns_test reject at the 5% level: make study-hypotheses
hypotheses:
  replications: 200
  bootstrap: 199
  only: []

  # A scenario takes the keys of config/efficiency.yaml's, and the tests to run on it.
  vary:
    table:
      small: { n: 30, technology: ces, shape: 0.5, weights: [0.6, 0.4] }
      kinked:
        n: 100
        technology: leontief
        weights: [1.0, 0.7, 0.5]
        input_distribution: lognormal
        size_spread: 1.0
        inefficiency: gamma
        inefficiency_scale: 0.2
        orientation: input
      crossed:
        n: 80
        technology: ces
        shape: -1
        weights: [0.5, 0.3, 0.2]
        outputs: 2
        size_spread: 0.5
        inefficiency: exponential
        inefficiency_scale: 0.2
        errors_in: output
        orientation: input
      large:
        n: 300
        technology: additive
        weights: [1.0, 0.5]
        input_distribution: log-uniform
        inefficiency: uniform
        inefficiency_scale: 0.6

  # Returns are constant in all these tables. Context and groups go with size.
  scenarios:
    context: { tests: [explain, explain-published] }
    groups: { tests: [explain], setup: { groups: 3 } }
    two-groups: { tests: [explain], setup: { groups: 2 } }
    constant-returns: { tests: [returns] }
    effect: { tests: [explain, explain-published], setup: { effect: 0.1 }, replications: 100 }
    opposite-effect:
      { tests: [explain, explain-published], setup: { effect: -0.1 }, replications: 100 }
    group-effect: { tests: [explain], setup: { groups: 3, effect: 0.1 }, replications: 100 }
    falling-returns:
      tests: [returns]
      replications: 100
      technology: translog
      weights: [0.5, 0.35]
      size_spread: 0.5
      inefficiency_scale: 0.3
      vary: { table: null, n: [30, 100, 300] }
    rising-returns:
      tests: [returns]
      replications: 100
      technology: translog
      weights: [0.65, 0.5]
      size_spread: 0.5
      inefficiency_scale: 0.3
      vary: { table: null, n: [30, 100, 300] }
    panel:
      technology: ces
      weights: [0.6, 0.4]
      size_spread: 0.5
      n: 120
      setup: { periods: 4, frontier: own }
      vary: { table: null }

# The families on which consensus was designed, so that its figures can come from others. Run them by
# make study-families ARGS="--configfile config/design_families.yaml"
families:
  only: [design, design-wide, design-tenth]
  methods: [consensus, log-regression]
  sets:
    design:
      [design-cd, design-cd-noisy, design-cd-sizes, design-cd-uniform, design-ces-2, design-ces-05,
       design-ces-8, design-ces-30, design-ces-6-wide, design-ces2, design-additive, design-steps,
       design-steps-proxies, design-saturation, design-spillman, design-nested, design-nested-plus,
       design-returns, design-returns-plus, design-hidden100, design-hidden400, design-hidden1000,
       design-hidden-gamma, design-trait100, design-trait300, design-context, design-joint2,
       design-joint2-lop, design-joint2-cd, design-joint4, design-separate, design-separate0,
       design-cost, design-cost-ces, design-cost-2in, design-p-fixed, design-p-slow,
       design-p-passing, design-p-memory, design-p-short, design-p-long, design-p-mix,
       design-hill, design-hill-noisy, design-hill-sizes, design-hill-cost, design-hill-mix,
       design-hill-long, design-p-hill, design-p-hill-sharp,
       design-synergy, design-synergy-proxies, design-ces-30-sizes,
       design-trait-exponential, design-trait-synergy]
    design-wide: [design-cd-ten-idle, design-sizes-wide, design-cd-wide, design-cd-wider]
    design-tenth:
      [design-cd-tenth, design-noisy-tenth, design-ces-tenth, design-additive-tenth,
       design-sizes-tenth, design-tight-tenth, design-correlated-tenth, design-outputs-tenth,
       design-saturation-tenth, design-steps-tenth, design-ces-8-tenth]
  scenarios:
    design-cd: {n: 50, weights: [0.42, 0.28, 0.16, 0.08], irrelevant: 1}
    design-cd-noisy: {n: 120, weights: [0.42, 0.28, 0.16, 0.08], irrelevant: 2, noise: 0.2}
    design-cd-sizes: {n: 80, weights: [0.5, 0.27, 0.13], irrelevant: 3, noise: 0.08,
      inefficiency_scale: 0.3, input_distribution: lognormal, input_range: [2, 9], size_spread: 0.9}
    design-cd-uniform: {n: 60, weights: [0.42, 0.28, 0.16, 0.08], irrelevant: 2,
      inefficiency: uniform, inefficiency_scale: 0.9}
    design-ces-2: {n: 60, technology: ces, shape: -2, weights: [0.5, 0.25, 0.12, 0.05],
      irrelevant: 1}
    design-ces-05: {n: 70, technology: ces, shape: -0.5, weights: [0.42, 0.28, 0.16, 0.08],
      irrelevant: 2, inefficiency: gamma, inefficiency_scale: 0.35}
    design-ces-8: {n: 70, technology: ces, shape: -8, weights: [0.9, 0.06, 0.004, 0.0001],
      irrelevant: 1}
    design-ces-30: {n: 100, technology: ces, shape: -30, weights: [1, 0.0001, 1.0e-09],
      irrelevant: 3, noise: 0.05, input_distribution: lognormal, input_range: [2, 9],
      size_spread: 0.9}
    design-ces-6-wide: {n: 140, technology: ces, shape: -6, weights: [0.85, 0.1, 0.01, 0.001],
      irrelevant: 10, noise: 0.07}
    design-ces2: {n: 70, technology: ces, shape: 2, weights: [0.42, 0.28, 0.16, 0.08],
      irrelevant: 1, inefficiency_scale: 0.3}
    design-additive: {n: 90, technology: additive, weights: [0.5, 0.27, 0.13], irrelevant: 2,
      correlations: [{input: x4, follows: x1, rho: 0.9}, {input: x5, follows: x2, rho: 0.85}],
      inefficiency: gamma, inefficiency_scale: 0.25}
    design-steps: {n: 80, technology: steps, weights: [0.42, 0.28, 0.16, 0.08], irrelevant: 1,
      inefficiency_scale: 0.3}
    design-steps-proxies: {n: 180, technology: steps, weights: [0.5, 0.27, 0.13], irrelevant: 2,
      noise: 0.1, correlations: [{input: x4, follows: x1, rho: 0.9}, {input: x5, follows: x3,
      rho: 0.9}]}
    design-saturation: {n: 70, technology: saturation, weights: [0.7, 0.45, 0.27, 0.14],
      irrelevant: 1}
    design-spillman: {n: 100, technology: spillman, weights: [1, 0.65, 0.4, 0.2], irrelevant: 2,
      noise: 0.05, outliers: 0.04}
    design-nested: {n: 70, technology: nested, weights: [0.55, 0.2, 0.14, 0.03], irrelevant: 1}
    design-nested-plus: {n: 100, technology: nested, shape: 3, weights: [0.55, 0.2, 0.16, 0.03],
      irrelevant: 2, correlations: [{input: x5, follows: x1, rho: 0.9}], inefficiency: exponential,
      inefficiency_scale: 0.3}
    design-returns: {n: 80, technology: varying-returns, weights: [0.5, 0.27, 0.13], irrelevant: 2,
      noise: 0.05, inefficiency_scale: 0.3, input_distribution: lognormal, input_range: [2, 9],
      size_spread: 0.9}
    design-returns-plus: {n: 60, technology: varying-returns, shape: 1.5, weights: [0.42, 0.28,
      0.16, 0.08], irrelevant: 1}
    design-hidden100: {input_distribution: lognormal, input_range: [2, 8], size_spread: 1,
      weights: [0.6, 0.3], irrelevant: 3, inefficiency_scale: 0.3, scatter_by_size: -0.5,
      followers: [{input: x3, follows: size, blur: 0.3}, {input: x4, follows: size, blur: 0.15}],
      n: 100, noise: 0.05}
    design-hidden400: {input_distribution: lognormal, input_range: [2, 8], size_spread: 1,
      weights: [0.6, 0.3], irrelevant: 3, inefficiency_scale: 0.25, scatter_by_size: -0.5,
      followers: [{input: x3, follows: size, blur: 0.3}, {input: x4, follows: size, blur: 0.15}],
      n: 400, noise: 0.1, inefficiency: exponential}
    design-hidden1000: {input_distribution: lognormal, input_range: [2, 8], size_spread: 1,
      weights: [0.6, 0.3], irrelevant: 3, inefficiency_scale: 0.3, scatter_by_size: -0.5,
      followers: [{input: x3, follows: size, blur: 0.3}, {input: x4, follows: size, blur: 0.15}],
      n: 1000, noise: 0.05}
    design-hidden-gamma: {input_distribution: lognormal, input_range: [2, 8], size_spread: 1,
      weights: [0.6, 0.3], irrelevant: 3, inefficiency_scale: 0.3, scatter_by_size: -0.5,
      followers: [{input: x3, follows: size, blur: 0.3}, {input: x4, follows: size, blur: 0.15}],
      n: 400, noise: 0.0, inefficiency: gamma}
    design-trait100: {n: 100, weights: [0.5, 0.27, 0.13], irrelevant: 2, inefficiency_scale: 0.3,
      scatter_by_trait: -0.5, followers: [{input: x4, follows: trait, blur: 0.1}, {input: x5,
      follows: trait, blur: 1}]}
    design-trait300: {n: 300, technology: ces, weights: [0.5, 0.27, 0.13], irrelevant: 1,
      noise: 0.08, inefficiency_scale: 0.3, scatter_by_trait: -0.3, followers: [{input: x4,
      follows: trait, blur: 0.2}]}
    design-context: {n: 100, weights: [0.5, 0.27, 0.13], irrelevant: 2, noise: 0.05,
      inefficiency_scale: 0.3, scatter_by_trait: -0.3, shift_by_trait: 0.2, trait_is_context: true,
      followers: [{input: x4, follows: trait, blur: 0.4}]}
    design-joint2: {weights: [0.5, 0.27, 0.13], irrelevant: 2, inefficiency_scale: 0.3, n: 80,
      outputs: 2, followers: [{input: x4, follows: mix, blur: 0.1}]}
    design-joint2-lop: {weights: [0.5, 0.27, 0.13], irrelevant: 2, inefficiency_scale: 0.3, n: 100,
      technology: ces, outputs: 2, noise: 0.05, mix_shape: 1, mix_weights: [0.15, 0.85],
      followers: [{input: x4, follows: mix, blur: 0.1}, {input: x5, follows: mix, blur: 0.3}]}
    design-joint2-cd: {weights: [0.5, 0.27, 0.13], irrelevant: 2, inefficiency_scale: 0.3, n: 200,
      technology: additive, outputs: 2, noise: 0.05, mix_shape: 0, mix_weights: [0.2, 0.8],
      followers: [{input: x4, follows: mix, blur: 0.05}]}
    design-joint4: {weights: [0.7, 0.4, 0.2], irrelevant: 2, inefficiency_scale: 0.3, n: 80,
      technology: saturation, outputs: 4, mix_shape: 3, mix_weights: [0.2, 1, 2, 1],
      followers: [{input: x4, follows: mix, blur: 0.2}]}
    design-separate: {weights: [[0.7, 0, 0.1], [0.1, 0.45, 0.15]], irrelevant: 2,
      inefficiency_scale: 0.3, n: 80, noise: 0.05}
    design-separate0: {weights: [[0.7, 0, 0.1], [0.1, 0.45, 0.15]], irrelevant: 2,
      inefficiency_scale: 0.3, n: 100, technology: ces}
    design-cost: {weights: [0.5, 0.27, 0.13], irrelevant: 2, inefficiency_scale: 0.3, n: 80,
      cost: true, technology: additive, noise: 0.05, input_distribution: lognormal, input_range: [2,
      9], size_spread: 0.9}
    design-cost-ces: {weights: [0.42, 0.28, 0.16, 0.08], irrelevant: 2, inefficiency_scale: 0.3,
      n: 70, cost: true, technology: ces, shape: 2}
    design-cost-2in: {weights: [0.5, 0.27, 0.13], irrelevant: 2, inefficiency_scale: 0.3, n: 100,
      cost: true, technology: varying-returns, shape: 0.5, outputs: 2, mix_shape: -1,
      mix_weights: [1, 3], noise: 0.05, followers: [{input: x4, follows: mix, blur: 0.15}]}
    design-p-fixed: {n: 40, periods: 8, weights: [0.5, 0.27, 0.13], irrelevant: 3,
      inefficiency_scale: 0.4, trend: 0.02, lasting: 0.8, noise: 0.05}
    design-p-slow: {n: 40, periods: 8, weights: [0.5, 0.27, 0.13], irrelevant: 3,
      inefficiency_scale: 0.4, trend: 0.02, lasting: 0.7, noise: 0.05, input_change: 0.05,
      memory: 0.5, followers: [{input: x4, follows: time, blur: 0.2}]}
    design-p-passing: {n: 40, periods: 8, weights: [0.5, 0.27, 0.13], irrelevant: 3,
      inefficiency_scale: 0.4, trend: 0.02, technology: ces, shape: -2, lasting: 0,
      input_change: 0.1}
    design-p-memory: {n: 40, periods: 8, weights: [0.7, 0.4, 0.2], irrelevant: 3,
      inefficiency_scale: 0.4, trend: 0.02, technology: saturation, lasting: 0.2, memory: 0.8,
      noise: 0.03, input_change: 0.1, input_distribution: lognormal, input_range: [2, 9],
      size_spread: 0.9}
    design-p-short: {n: 80, periods: 3, weights: [0.5, 0.27, 0.13], irrelevant: 3,
      inefficiency_scale: 0.4, trend: 0.02, technology: additive, lasting: 0.6, noise: 0.1,
      input_change: 0.15}
    design-p-long: {n: 12, periods: 20, weights: [0.5, 0.27, 0.13], irrelevant: 3,
      inefficiency_scale: 0.4, trend: 0.02, lasting: 0.6, noise: 0.05, memory: 0.6,
      input_change: 0.08}
    design-p-mix: {n: 30, periods: 5, weights: [0.5, 0.27, 0.13], irrelevant: 3,
      inefficiency_scale: 0.4, trend: 0.02, outputs: 2, lasting: 0.7, noise: 0.05,
      input_change: 0.1, followers: [{input: x4, follows: mix, blur: 0.1}]}
    design-hill: {n: 70, technology: hill, weights: [0.42, 0.28, 0.16, 0.08], irrelevant: 1}
    design-hill-noisy: {n: 180, technology: hill, shape: 7, weights: [0.4, 0.22, 0.1],
      irrelevant: 2, noise: 0.12}
    design-hill-sizes: {n: 90, technology: hill, shape: 3, weights: [0.6, 0.35, 0.18],
      irrelevant: 2, noise: 0.05, input_distribution: log-uniform, size_spread: 0.4}
    design-hill-cost: {n: 70, cost: true, technology: hill, weights: [0.4, 0.22, 0.1],
      irrelevant: 2, noise: 0.08}
    design-hill-mix: {n: 90, technology: hill, shape: 8, weights: [0.35, 0.2, 0.1], irrelevant: 2,
      outputs: 2, noise: 0.05, inefficiency_scale: 0.3}
    design-p-hill: {n: 35, periods: 6, technology: hill, shape: 6, weights: [0.4, 0.22, 0.1],
      irrelevant: 2, trend: 0.02, lasting: 0.7, memory: 0.4, noise: 0.05, input_change: 0.07}
    design-hill-long: {n: 600, technology: hill, shape: 10, weights: [0.4, 0.22, 0.1],
      irrelevant: 3, noise: 0.05}
    design-p-hill-sharp: {n: 60, periods: 6, technology: hill, shape: 12, weights: [0.4, 0.22, 0.1],
      irrelevant: 4, trend: 0.01, lasting: 0.5, memory: 0.6, noise: 0.04, input_change: 0.04}
    design-synergy: {n: 70, technology: synergy, weights: [0.25, 0.1, 0.2, 0.1], irrelevant: 1}
    design-synergy-proxies: {n: 120, technology: synergy, weights: [0.25, 0.1, 0.2], irrelevant: 2,
      correlations: [{input: x4, follows: x1, rho: 0.92}, {input: x5, follows: x2, rho: 0.85}],
      inefficiency: gamma, inefficiency_scale: 0.35}
    design-ces-30-sizes: {n: 80, technology: ces, shape: -30, weights: [1, 0.001, 1.0e-07],
      irrelevant: 2, noise: 0.04, input_distribution: lognormal, size_spread: 1.2}
    design-cd-wide: {n: 100, weights: [0.5, 0.3, 0.1], irrelevant: 20, noise: 0.05}
    design-cd-ten-idle: {n: 60, weights: [0.5, 0.3, 0.1], irrelevant: 10, noise: 0.1}
    design-cd-wider: {n: 120, weights: [0.5, 0.3, 0.1], irrelevant: 45, noise: 0.1}
    design-sizes-wide: {n: 100, weights: [0.5, 0.3, 0.1], irrelevant: 12, noise: 0.1,
      input_distribution: lognormal, input_range: [2, 9], size_spread: 0.9}
    design-trait-exponential: {n: 120, technology: additive, weights: [0.5, 0.27, 0.13],
      irrelevant: 2, noise: 0.06, inefficiency: exponential, inefficiency_scale: 0.3,
      scatter_by_trait: -0.35, followers: [{input: x4, follows: trait, blur: 0.2}]}
    design-trait-synergy: {n: 200, technology: synergy, weights: [0.25, 0.1, 0.2], irrelevant: 1,
      noise: 0.04, inefficiency: gamma, inefficiency_scale: 0.25, scatter_by_trait: -0.5,
      followers: [{input: x4, follows: trait, blur: 0.5}]}

    # For the rule that drops inputs: the third holds just over a tenth of the importance.
    design-cd-tenth: {weights: [0.55, 0.3, 0.0957], irrelevant: 2, vary: {n: [12, 20, 40, 100]}}
    design-noisy-tenth: {weights: [0.55, 0.3, 0.0957], irrelevant: 2, noise: 0.15, vary: {n: [12,
      20, 40, 100]}}
    design-ces-tenth: {weights: [0.55, 0.3, 0.0563], irrelevant: 2, technology: ces, shape: -2,
      vary: {n: [12, 20, 40, 100]}}
    design-additive-tenth: {weights: [0.55, 0.3, 0.0933], irrelevant: 2, technology: additive,
      vary: {n: [12, 20, 40, 100]}}
    design-sizes-tenth: {weights: [0.55, 0.3, 0.0967], irrelevant: 2, size_spread: 1.0,
      input_distribution: lognormal, noise: 0.05, inefficiency_scale: 0.25, vary: {n: [12, 20, 40,
      100]}}
    design-tight-tenth: {weights: [0.55, 0.3, 0.0964], irrelevant: 2, size_spread: 1.0,
      input_distribution: lognormal, input_range: [3, 7], noise: 0.05, inefficiency_scale: 0.25,
      vary: {n: [12, 20, 40, 100]}}
    design-correlated-tenth: {weights: [0.55, 0.3, 0.141], irrelevant: 2, correlations: [{input: x3,
      follows: x1, rho: 0.9}, {input: x4, follows: x3, rho: 0.8}], vary: {n: [12, 20, 40, 100]}}
    design-outputs-tenth: {weights: [0.55, 0.3, 0.0957], irrelevant: 2, outputs: 2, noise: 0.05,
      vary: {n: [12, 20, 40, 100]}}
    design-saturation-tenth: {weights: [0.55, 0.3, 0.0946], irrelevant: 2, technology: saturation,
      noise: 0.05, vary: {n: [12, 20, 40, 100]}}
    design-steps-tenth: {weights: [0.55, 0.3, 0.0955], irrelevant: 2, technology: steps,
      vary: {n: [12, 20, 40, 100]}}
    design-ces-8-tenth: {weights: [0.55, 0.3, 0.00167], irrelevant: 2, technology: ces, shape: -8,
      inefficiency_scale: 0.3, vary: {n: [12, 20, 40, 100]}}

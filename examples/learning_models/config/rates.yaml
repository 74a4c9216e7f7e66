claim: 200 trials can tell one learning rate from separate rates for gains and losses.

recovery:
  rates:
    settings: {trials: 200}
    models:
      one_rate:
        simulate: "learners.py:simulate_delta"
        fit: "learners.py:fit_delta"
        ranges:
          rate: {distribution: beta, a: 3, b: 5}
          sharpness: [3, 10]
      two_rates:
        simulate: "learners.py:simulate_delta"
        fit: "learners.py:fit_two_rates"
        ranges:
          gain: {distribution: beta, a: 3, b: 5}
          loss: {distribution: beta, a: 3, b: 5}
          sharpness: [3, 10]

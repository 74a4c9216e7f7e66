claim: 200 trials can tell learning by a delta rule from staying after a win and shifting after a loss.

recovery:
  strategies:
    settings: {trials: 200}
    models:
      delta:
        simulate: "learners.py:simulate_delta"
        fit: "learners.py:fit_delta"
        ranges:
          rate: {distribution: beta, a: 3, b: 5}
          sharpness: [3, 10]
      stay_or_shift:
        simulate: "learners.py:simulate_stay_or_shift"
        fit: "learners.py:fit_stay_or_shift"
        ranges: {lapse: [0.05, 0.5]}

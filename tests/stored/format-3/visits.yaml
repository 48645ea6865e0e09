datasets: [{path: visits.csv, target: outcome, positive: missed, trust: [booked, due]}]
metric: f1
protocol: {outer: {folds: 2, repeats: 1}, inner: {folds: 2}}
models:
  logistic: {grid: {C: [0.1, 1]}}
  tree: {search: {trials: 1}}
strategies: [threshold]
ensemble: greedy
importance: true

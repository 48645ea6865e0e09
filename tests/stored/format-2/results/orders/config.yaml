# Written by `ensembench compare` (c746e9a3).
name: orders
seed: 0
metric: f1
datasets:
- positive: [cancelled]
  path: ../../orders.csv
  target: outcome
  name: orders
protocol:
  outer: {folds: 5, repeats: 1}
  inner: {folds: 3}
strategies: [threshold]
ensemble: greedy
importance: true
models:
  logistic:
    search: {trials: 2}
  tree:
    search: {trials: 2}

datasets: [hayes]
metric: f1
protocol: {outer: {folds: 2}, inner: {folds: 2}}
models:
  logistic: {grid: {C: [0.1, 1]}}
  tree: {grid: {max_depth: [2, null]}}
strategies: [none, threshold]

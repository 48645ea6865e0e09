datasets: [{path: customers.csv, target: status, positive: churned}]
metric: cost
costs: {fp: 1, fn: 3}
protocol: {outer: {folds: 2}, inner: {folds: 2}}
models:
  svm_rbf: {search: {trials: 2}}
  logistic: {grid: {C: [0.1, 1]}}
  hist_gradient_boosting: {search: {trials: 1}, params: {max_iter: 5, min_samples_leaf: 3}}
  fourier_boost: {params: {max_rounds: 4}}
strategies: [threshold]
ensemble: greedy
importance: true

datasets: [{path: customers.csv, target: plan}]
metric: log_loss
protocol: {outer: {folds: 2}, inner: {folds: 2}}
models:
  rff_boost: {search: {trials: 1}, params: {n_estimators: 4}}
strategies: [calibrated]

datasets: [{path: customers.csv, target: status, positive: churned}]
metric: f1
protocol: {outer: {folds: 2}, inner: {folds: 2}}
models:
  svm_rbf: {grid: {C: [1, 10]}}
  voting: {grid: {}}
  stacking: {grid: {}}
  lightgbm: {grid: {n_estimators: [3, 6]}, params: {min_child_samples: 3}}
  rff_boost: {grid: {n_estimators: [3, 6]}}
strategies: [smote, threshold]

description: A first look, with six small datasets from both groups and every family of ensembles.
seed: 0
# Fair to balanced and imbalanced datasets alike.
metric: balanced_accuracy
datasets: [heart, sonar, newthyroid, haberman, ecoli3, spectfheart]
protocol:
  outer: {folds: 5, repeats: 1}
  inner: {folds: 3}
# Small ensembles keep this under two minutes; balanced.yaml has grids to draw conclusions from.
models:
  logistic: {grid: {C: [0.1, 1, 10], l1_ratio: [0, 1]}}
  tree: {grid: {max_depth: [3, 5, null]}}
  stump: {grid: {}}
  svm_rbf: {grid: {C: [1, 10], gamma: [0.25/d, 1/d]}}
  bagging: {grid: {n_estimators: [10, 25]}}
  random_forest: {grid: {n_estimators: [25, 50]}}
  balanced_forest: {grid: {n_estimators: [25, 50]}}
  adaboost: {grid: {n_estimators: [25, 50]}}
  voting: {grid: {}}
  stacking: {grid: {C: [0.1, 1, 10]}}
  gradient_boosting: {grid: {n_estimators: [25, 50], max_depth: [2, 4]}}
  xgboost: {grid: {n_estimators: [25, 50], max_depth: [2, 4]}}
  lightgbm: {grid: {n_estimators: [25, 50], max_depth: [2, 4]}}
  rff_boost: {grid: {n_estimators: [25, 50], gamma: [0.25/d, 1/d]}}

description: A first look, with six small datasets from both groups and every family of ensembles.
seed: 0
# Fair to balanced and imbalanced datasets alike.
metric: balanced_accuracy
datasets: [heart, sonar, newthyroid, haberman, ecoli3, spectfheart]
protocol:
  outer: {folds: 5, repeats: 1}
  inner: {folds: 3}
models:
  logistic: {grid: {C: [0.1, 1, 10], l1_ratio: [0, 1]}}
  tree: {grid: {max_depth: [3, 5, null]}}
  stump: {grid: {}}
  svm_rbf: {grid: {C: [1, 10], gamma: [0.25/d, 1/d]}}
  bagging: {grid: {n_estimators: [25, 50]}}
  random_forest: {grid: {n_estimators: [50, 100]}}
  balanced_forest: {grid: {n_estimators: [50, 100]}}
  adaboost: {grid: {n_estimators: [50, 100]}}
  voting: {grid: {}}
  stacking: {grid: {C: [0.1, 1, 10]}}
  gradient_boosting: {grid: {n_estimators: [50, 100], max_depth: [2, 4]}}
  xgboost: {grid: {n_estimators: [50, 100], max_depth: [2, 4]}}
  lightgbm: {grid: {n_estimators: [50, 100], max_depth: [2, 4]}}
  rff_boost: {grid: {n_estimators: [50, 100], gamma: [0.25/d, 1/d]}}

description: Ensembles and their single learners, where the smaller class holds at least 30 % of the rows.
seed: 0
metric: accuracy
datasets: [
  australian, autompg, balance, bupa, german, glass, heart, housevotes, iono, mammographic,
  newthyroid, pima, saheart, sonar, spambase, splice, tic-tac-toe, wdbc, wine, wisconsin,
]
protocol:
  outer: {folds: 5, repeats: 2}
  inner: {folds: 3}
  scale: standard
models:
  # Single learners: the baselines that show whether combining helps.
  majority: {grid: {}}
  logistic: {grid: {C: [0.01, 0.1, 1, 10, 100], l1_ratio: [0, 1]}}  # 0 is L2, 1 is L1
  naive_bayes: {grid: {var_smoothing: [1e-9, 1e-3, 0.1]}}
  knn: {grid: {n_neighbors: [1, 3, 5, 9, 15, 25]}}
  tree: {grid: {max_depth: [3, 5, 8, null], min_samples_leaf: [1, 5]}}
  stump: {grid: {}}
  svm_linear: {grid: {C: [0.01, 0.1, 1, 10]}}
  # Wide, because these tables mostly want a small γ, and that wants a large C.
  svm_rbf: {grid: {C: [0.1, 1, 10, 100, 1000], gamma: [0.015625/d, 0.0625/d, 0.25/d, 1/d, 4/d]}}

  bagging: {grid: {n_estimators: [10, 25, 50], estimator__min_samples_leaf: [1, 5]}}
  bagging_svm: {grid: {n_estimators: [10, 25], estimator__C: [0.01, 0.1, 1, 10]}}
  random_forest: {grid: {n_estimators: [50, 100], max_features: [sqrt, 0.5]}}
  adaboost: {grid: {n_estimators: [25, 50, 100, 200]}}

  # The same five voters, with the same grid; the stack also tunes its combiner's C.
  voting:
    grid: {knn__n_neighbors: [5, 15], svm_rbf__C: [1, 10], tree__max_depth: [5, null]}
  stacking:
    grid:
      {C: [0.1, 1, 10], knn__n_neighbors: [5, 15], svm_rbf__C: [1, 10], tree__max_depth: [5, null]}

  # Four lengths and two depths or widths each; the trees' learning rate is 0.1. Where a default
  # can stop a model from fitting a small class, it is also tried switched off. scikit-learn's
  # trees have no such default.
  gradient_boosting: {grid: {n_estimators: [25, 50, 100, 200], max_depth: [2, 5]}}
  xgboost: {grid: {n_estimators: [25, 50, 100, 200], max_depth: [2, 5], min_child_weight: [1, 0.001]}}
  lightgbm: {grid: {n_estimators: [25, 50, 100, 200], max_depth: [2, 5], min_child_samples: [20, 1]}}
  rff_boost: {grid: {n_estimators: [25, 50, 100, 200], gamma: [0.5/d, 2/d], reg_lambda: [0.03125, 0]}}
  fourier_boost: {grid: {}}  # untuned: it stops by itself

description: The same models and four made for imbalance, where the smaller class holds under 30 % of the rows.
seed: 0
metric: f1
datasets: [
  abalone17, abalone20, abalone8, car-good, ecoli3, flare-F, haberman, hayes, hypothyroid,
  libras, pageblocks, pc1, satimage, segmentation, spectfheart, vehicle, vowel0, wine4, yeast3,
  yeast6,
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
  # Wide, because a rare class mostly wants a large C.
  svm_rbf: {grid: {C: [0.1, 1, 10, 100, 1000, 10000], gamma: [0.25/d, 1/d, 4/d]}}

  bagging: {grid: {n_estimators: [10, 25, 50], estimator__min_samples_leaf: [1, 5]}}
  bagging_svm: {grid: {n_estimators: [10, 25], estimator__C: [0.01, 0.1, 1, 10]}}
  random_forest: {grid: {n_estimators: [50, 100], max_features: [sqrt, 0.5]}}
  adaboost: {grid: {n_estimators: [25, 50, 100, 200]}}

  # The same five voters, with the same grid; the stack also tunes its combiner's C.
  voting:
    grid: {knn__n_neighbors: [5, 15], svm_rbf__C: [1, 10], tree__max_depth: [5, null]}
  stacking:
    grid:
      {C: [0.1, 1, 10, 100], knn__n_neighbors: [5, 15], svm_rbf__C: [1, 10], tree__max_depth: [5, null]}

  # Four lengths and two depths or widths each; the trees' learning rate is 0.1. Where a default
  # can stop a model from fitting a small class, it is also tried switched off. scikit-learn's
  # trees have no such default.
  gradient_boosting: {grid: {n_estimators: [25, 50, 100, 200], max_depth: [2, 5]}}
  xgboost: {grid: {n_estimators: [25, 50, 100, 200], max_depth: [2, 5], min_child_weight: [1, 0.001]}}
  lightgbm: {grid: {n_estimators: [25, 50, 100, 200], max_depth: [2, 5], min_child_samples: [20, 1]}}
  rff_boost: {grid: {n_estimators: [25, 50, 100, 200], gamma: [0.5/d, 2/d], reg_lambda: [0.03125, 0]}}
  fourier_boost: {grid: {}}  # untuned: it stops by itself

  # Ensembles that undersample for each member.
  balanced_forest: {grid: {n_estimators: [50, 100], max_features: [sqrt, 0.5]}}
  balanced_bagging: {grid: {n_estimators: [10, 25, 50], estimator__min_samples_leaf: [1, 5]}}
  # It stops at a learner that is no better than chance, which a stump soon is.
  rusboost: {grid: {n_estimators: [25, 50, 100, 200], learning_rate: [0.1, 1], estimator__max_depth: [1, 4]}}
  easy_ensemble: {grid: {n_estimators: [5, 10]}}
# The two share their fits: each model's own cut, and one tuned in the inner loop.
strategies: [none, threshold]

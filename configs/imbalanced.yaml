description: The same models and four made for imbalance, where the smaller class holds under 30 % of the rows.
seed: 0
metric: f1
datasets: [
  abalone17, abalone20, abalone8, car-good, ecoli3, flare-F, haberman, hayes, hypothyroid,
  libras, pageblocks, pc1, satimage, segmentation, spectfheart, vehicle, vowel0, wine4, yeast3,
  yeast6,
]
protocol:
  outer: {folds: 5, repeats: 1}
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
  svm_rbf: {grid: {C: [0.1, 1, 10, 100], gamma: [0.25/d, 1/d, 4/d]}}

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

  # The four gradient methods get eight candidates each; the trees' learning rate is 0.1.
  gradient_boosting: {grid: {n_estimators: [25, 50, 100, 200], max_depth: [2, 5]}}
  xgboost: {grid: {n_estimators: [25, 50, 100, 200], max_depth: [2, 5]}}
  lightgbm: {grid: {n_estimators: [25, 50, 100, 200], max_depth: [2, 5]}}
  rff_boost: {grid: {n_estimators: [25, 50, 100, 200], gamma: [0.5/d, 2/d]}}

  # Ensembles that undersample for each member.
  balanced_forest: {grid: {n_estimators: [50, 100], max_features: [sqrt, 0.5]}}
  balanced_bagging: {grid: {n_estimators: [10, 25, 50], estimator__min_samples_leaf: [1, 5]}}
  rusboost: {grid: {n_estimators: [25, 50, 100, 200], learning_rate: [0.1, 1]}}
  easy_ensemble: {grid: {n_estimators: [5, 10]}}
